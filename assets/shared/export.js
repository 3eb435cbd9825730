// The Export menu: copying code, sending a file to predict, and saving figures.
(() => {
  const set = (id, props) => document.getElementById("predict-choose") && dash_clientside.set_props(id, props);
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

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

  // One file is predicted, and new groups are fitted to the other.
  for (const name of ["predict", "predict-fit"]) {
    const picker = make("input", { type: "file", id: `${name}-picker`, hidden: true });
    document.body.append(picker);
    addEventListener("click", ({ target }) => target.id === `${name}-choose` && picker.click());
    picker.addEventListener("change", () => {
      const [file] = picker.files;
      picker.value = "";
      if (!file) return;
      set(`${name}-file`, { data: null });
      window.sendUpload(file, document.getElementById(`${name}-choose`).dataset, {
        progress: (share) => set(`${name}-state`, { children: `${file.name}: ${Math.round(100 * share)}%` }),
        end(data) {
          set(`${name}-state`, { children: file.name });
          set(`${name}-file`, { data });
        },
      });
    });
  }

  // The plots are clear, to lie on their panel. A file needs a ground, and the labels that a small plot does without.
  function picture(plot, format) {
    const ground = getComputedStyle(document.documentElement).getPropertyValue("--panel").trim();
    const figure = { data: plot.data, layout: { ...plot.layout, ...plot.layout.meta?.large, paper_bgcolor: ground } };
    const { width, height } = plot.layout.meta?.large ? { width: 640, height: 400 } : plot.layout;
    return Plotly.toImage(figure, { format, width, height, scale: format === "png" ? 3 : 1 });
  }

  async function figureCard(plot, model) {
    const [name, title] = [plot.parentElement.id.replace(/-plot$/, ""), plot.parentElement.dataset.title];
    const stem = [runPage.id, ...(plot.closest(".model-panel") ? [model] : []), name].join("-");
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
    const plots = [...document.querySelectorAll("run-page .js-plotly-plot")];
    list.replaceChildren();
    for (const plot of plots.filter((each) => each.offsetWidth && each.data?.length)) {
      list.append(await figureCard(plot, model));
    }
  }

  // For classes, predictions and the report follow the threshold on the page.
  function chosen() {
    const percent = runPage.choice("threshold");
    return { ...(runPage.selection && { model: runPage.selection }), ...(percent && { threshold: Math.round(10 * percent) / 1000 }) };
  }

  async function open(dialog) {
    const { whole: run, selection: model } = runPage;
    await runPage.dialogs();
    const titles = { "export-formula": `Export ${model}`, "export-predictions": `Predict with ${model}` };
    if (dialog === "export-figures") listFigures(runPage.model);
    set(dialog, { opened: true, title: titles[dialog] ?? "Save a figure" });
    set(`${dialog}-model`, { data: { run, ...chosen(), model } });
  }

  addEventListener("click", ({ target }) => {
    const [item, report] = ["[data-export]", "[data-report]"].map((selector) => target.closest?.(selector));
    if (target.id === "export-copy") copy(target);
    if (item) open(item.dataset.export);
    if (report) report.search = new URLSearchParams({ ...chosen(), rows: report.dataset.report });
  });
})();
