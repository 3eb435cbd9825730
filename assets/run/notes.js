// Pins' notes, stored at every keystroke. See app/server/notes.py.
(() => {
  const page = Math.random().toString(36).slice(2);
  const unsaved = new Map(); // the latest text by address, until the server has it
  let [changes, sending] = [0, false];

  const post = (address, { text, change }, keepalive) =>
    fetch(`${address}?page=${page}&change=${change}`, { method: "POST", body: text, keepalive });

  function report(problem) {
    const notice = document.getElementById("model-notice");
    if (!notice || !(problem || notice.textContent.startsWith("The note"))) return;
    notice.textContent = problem && `The note was not stored. ${problem}`;
    notice.classList.toggle("error", Boolean(problem));
  }

  // One request at a time. A note that failed is tried again with the next keystroke.
  async function save() {
    if (sending) return;
    sending = true;
    const tried = new Set();
    for (const [address, note] of unsaved) {
      tried.add(note);
      try {
        const response = await post(address, note, false);
        report(response.ok ? "" : response.status < 500 ? await response.text() : "The server failed.");
        if (response.status < 500 && unsaved.get(address) === note) unsaved.delete(address);
      } catch {
        report("The server does not answer.");
      }
    }
    sending = false;
    if ([...unsaved.values()].some((note) => !tried.has(note))) save();
  }

  addEventListener("input", ({ target }) => {
    if (!target.matches?.(".pin-note")) return;
    unsaved.set(target.dataset.address, { text: target.value, change: ++changes });
    save();
  });

  // Only these requests outlive the page. Browsers allow few bytes of them, so the others go without.
  addEventListener("pagehide", () => unsaved.forEach((note, address) => post(address, note, true)));
})();
