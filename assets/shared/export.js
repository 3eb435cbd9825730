// The Export menu: copying code, sending a file to predict, and saving figures.
(() => {
  const set = (id, props) => document.getElementById("predict-choose") && dash_clientside.set_props(id, props);
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  let runId = null;

  // navigator.clipboard exists only on localhost and HTTPS, and a dashboard on a server is on neither.
  function copy(button) {
    const write = (event) => {
      event.clipboardData.setData("text/plain", document.getElementById("export-code").textContent.trimEnd());
      event.preventDefault();
    };
    document.addEventListener("copy", write);
    button.classList.toggle("done", document.execCommand("copy"));
    document.removeEventListener("copy", write);
    setTimeout(() => button.classList.remove("done"), 1200);
  }

  const picker = make("input", { type: "file", id: "predict-picker", hidden: true });
  document.body.append(picker);
  picker.addEventListener("change", () => {
    const [file] = picker.files;
    picker.value = "";
    if (!file) return;
    set("predict-file", { data: null });
    window.sendUpload(file, document.getElementById("predict-choose").dataset, {
      progress: (share) => set("predict-state", { children: `${file.name}: ${Math.round(100 * share)}%` }),
      end(data) {
        set("predict-state", { children: file.name });
        set("predict-file", { data });
      },
    });
  });

  const FIGURE_NAMES = { guess: "Every guess", front: "Pareto front", residual: "Residuals", "row-error": "Each row's error" };

  // The plots are clear, to lie on their panel. A file needs a ground, and any labels that stand beside the plot.
  function picture(plot, format) {
    const ground = getComputedStyle(document.documentElement).getPropertyValue("--panel").trim();
    const figure = { data: plot.data, layout: { ...plot.layout, ...plot.layout.meta?.saved, paper_bgcolor: ground } };
    const { width, height } = plot.querySelector(".svg-container").getBoundingClientRect();
    return Plotly.toImage(figure, { format, width, height, scale: format === "png" ? 3 : 1 });
  }

  async function figureCard(plot, model) {
    const id = plot.closest("[id]").id.replace(/-plot$/, "");
    const words = id.replace(/\W+/g, " ").trim();
    const title = FIGURE_NAMES[id] ?? words[0].toUpperCase() + words.slice(1);
    const stem = [runId, ...(plot.closest(".model-panel") ? [model] : []), words.replaceAll(" ", "-")].join("-");
    const save = (format) => async () => {
      make("a", { href: await picture(plot, format), download: `${stem}.${format}` }).click();
    };
    const buttons = ["svg", "png"].map((format) =>
      make("button", { className: "button", value: format, onclick: save(format) }, format.toUpperCase()),
    );
    const preview = make("img", { src: await picture(plot, "svg"), alt: "" });
    return make("figure", {}, preview, make("figcaption", {}, make("span", {}, title), ...buttons));
  }

  async function listFigures(model) {
    const list = document.getElementById("export-figure-list");
    const plots = [...document.querySelectorAll(".run-page .js-plotly-plot")];
    list.replaceChildren();
    for (const plot of plots.filter((each) => each.offsetWidth && each.data?.length)) {
      list.append(await figureCard(plot, model));
    }
  }

  addEventListener("click", ({ target }) => {
    if (target.id === "export-copy") copy(target);
    if (target.id === "predict-choose") picker.click();
  });

  // The slider is absent until the Classes tab has been opened.
  const called = (percent) => (percent == null ? {} : { threshold: Math.round(10 * percent) / 1000 });

  window.dash_clientside ??= {};
  window.dash_clientside.exports = {
    open(_, dialog, model, run, percent) {
      document.getElementById("export").focus(); // where the dialog returns the focus, as the menu will be gone
      if (dialog === "export-figures") listFigures(model);
      const titles = { "export-formula": `Export ${model}`, "export-predictions": `Predict with ${model}` };
      return [true, titles[dialog] ?? "Save a figure", { run, model, ...called(percent) }];
    },
    links(model, _, run, percent) {
      runId = run;
      const report = `/downloads/${run}/report?${new URLSearchParams({ model, ...called(percent) })}`;
      return [`/downloads/${run}/front`, report, `${report}&rows=1`, !model];
    },
  };
})();
