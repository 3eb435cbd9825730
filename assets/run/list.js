// The list of runs: importing a packed run, running one again, and comparing the ticked ones. See app/pages/runs.py.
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
    if (target.matches?.(".run-row .again")) set("runs-again", { data: { run: target.dataset.run, at: timeStamp } });
  });

  window.dash_clientside ??= {};
  window.dash_clientside.runs = {
    compare(ticked, listed) {
      const ids = (listed ?? []).map(([id]) => id).filter((id) => ticked?.includes(id));
      const label = ids.length > 1 ? `Compare ${ids.length} runs` : "Open in the library";
      return [`/library?runs=${ids.join(",")}`, label, !ids.length];
    },
  };
})();
