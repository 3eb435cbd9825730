// Sends a chosen, dropped or pasted table to the server as a stream, on the page that starts a search.
(() => {
  const chooseButton = () => document.getElementById("choose-file");
  const set = (id, props) => chooseButton() && window.dash_clientside.set_props(id, props);

  // Until the new file has arrived, Start would search the one before it.
  function showBusy(busy) {
    set("upload-progress", { hidden: !busy, value: "0" });
    set("start", { disabled: busy });
  }

  function upload(content, name) {
    set("read-error", { children: null });
    showBusy(true);
    window.sendUpload(content, chooseButton().dataset, {
      progress: (share) => set("upload-progress", { value: `${share}` }),
      end({ key, error }) {
        if (key) set("source", { data: { key, name } });
        else set("read-error", { children: `${name}: ${error}` });
        showBusy(false);
      },
    });
  }

  // Dash has no plain file input, and its own upload component holds the whole file in memory.
  const picker = Object.assign(document.createElement("input"), { type: "file", id: "file-picker", hidden: true });
  document.body.append(picker);
  picker.addEventListener("change", () => {
    const [file] = picker.files;
    if (file) upload(file, file.name);
    picker.value = "";
  });
  document.addEventListener("click", (event) => event.target === chooseButton() && picker.click());

  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!chooseButton() || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      const [file] = event.dataTransfer.files;
      if (type === "drop" && file) upload(file, file.name);
    });
  }

  document.addEventListener("paste", (event) => {
    if (!chooseButton() || event.target.closest?.("input:not([type=checkbox]), textarea")) return;
    // Spreadsheets put a picture of the cells on the clipboard too, so text comes first.
    const text = event.clipboardData.getData("text/plain");
    const [file] = event.clipboardData.files;
    if (/[\r\n]/.test(text.trim())) upload(new Blob([text]), "Pasted cells");
    else if (file) upload(file, file.name);
    else set("read-error", { children: "To paste a table, copy at least two of its rows." });
  });
})();
