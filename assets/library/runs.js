// The list of runs: its buttons, its address, and comparing the ticked runs. See app/pages/runs.py.
(() => {
  const button = () => document.getElementById("import-run");
  const set = (id, props) => button() && dash_clientside.set_props(id, props);

  function send(file) {
    set("runs-problem", { children: null });
    set("import-run", { disabled: true });
    window.sendUpload(file, button().dataset, {
      progress: (share) => set("import-run", { children: `Importing… ${Math.floor(100 * share)}%` }),
      end({ key, error }) {
        if (key) return set("runs-upload", { data: { key, name: file.name } });
        set("runs-problem", { children: `${file.name}: ${error}` });
        set("import-run", { disabled: false, children: "Import a run" });
      },
    });
  }

  const picker = Object.assign(document.createElement("input"), { type: "file", id: "run-picker", hidden: true });
  document.body.append(picker);
  picker.addEventListener("change", () => {
    if (picker.files[0]) send(picker.files[0]);
    picker.value = "";
  });
  document.addEventListener("click", (event) => event.target === button() && picker.click());
  document.addEventListener("click", ({ target, timeStamp }) => {
    if (target.id === "untick-runs") set("runs-ticked", { value: [] });
    if (!target.matches?.(".run-row [data-action]")) return;
    const { action, run } = target.dataset;
    set(action === "again" ? "runs-again" : "runs-asked", { data: { action, run, at: timeStamp } });
  });

  window.dash_clientside ??= {};
  window.dash_clientside.runs = {
    address(find, page) {
      if (button() && ["/", "/runs"].includes(location.pathname)) dash_clientside.shell.showQuery({ find, page: page > 1 && page });
    },
    compare(ids) {
      dash_clientside.shell.remember("runs", ids);
      const label = ids.length > 1 ? `Compare ${ids.length} runs` : "Open in the library";
      return [`/library?runs=${ids.join(",")}`, label, !ids.length, !ids.length];
    },
  };
})();
