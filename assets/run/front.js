// The table of the front, its replay, and scoring it on another file. See app/pages/run/front.py.
(() => {
  const NOW = 100;
  const REPLAY_STEP = 3;
  const REPLAY_PAUSE_MS = 90;
  let nextStep;

  const table = () => document.getElementById("front-table");
  const choose = (row) => row && row.dataset.model !== runPage.wanted && runPage.choose(row.dataset.model);

  function markSelected() {
    for (const each of document.querySelectorAll("run-page [data-follows]")) each.ariaCurrent = each.dataset.follows === runPage.model;
    const [list, row] = [table(), document.getElementById(`row-${runPage.model}`)];
    if (!list) return;
    for (const each of list.querySelectorAll(".model-row")) each.ariaSelected = each === row;
    // Once the user has scrolled, only their own choice moves the table. A filter that shortens it is no scrolling.
    const leftAt = Math.min(list.leftAt ?? 0, list.scrollHeight - list.clientHeight);
    const isScrolled = Math.abs(list.scrollTop - leftAt) > 1;
    list.style.overflowAnchor = isScrolled ? "auto" : "none"; // the browser's own scrolling would pass for the user's
    if (!isScrolled) list.leftAt = list.scrollTop;
    if (!row) return list.removeAttribute("aria-activedescendant");
    list.setAttribute("aria-activedescendant", row.id);
    if (isScrolled && (!runPage.chosen || list.revealed === runPage.chosen)) return;
    const top = row.offsetTop - list.scrollTop;
    const wanted = row.offsetTop - (list.clientHeight - row.offsetHeight) / 2;
    if (top < 0 || top + row.offsetHeight > list.clientHeight) list.scrollTop = [...list.children].find((each) => each.offsetTop >= wanted)?.offsetTop ?? row.offsetTop;
    Object.assign(list, { leftAt: list.scrollTop, revealed: runPage.model });
  }
  addEventListener("run:model", markSelected);
  addEventListener("run:panel", ({ detail: { id } }) => {
    if (["front-list", "front-view", "model-tab"].includes(id)) markSelected();
    if (id === "front-view") play();
  });

  // A row may move between the press and the release.
  let wasPressed = false;
  addEventListener("pointerdown", (event) => {
    wasPressed = event.button === 0 && event.pointerType === "mouse";
    if (wasPressed) choose(runPage.within(event, "#front-table .model-row"));
  });
  addEventListener("click", (event) => {
    if (!wasPressed) choose(runPage.within(event, "#front-table .model-row"));
    wasPressed = false;
    if (event.target.id === "replay-play") play(true);
    if (event.target.id === "score-file") picker.click();
  });
  addEventListener("keydown", (event) => {
    if (event.target !== table()) return;
    const rows = [...table().querySelectorAll(".model-row")];
    const at = rows.findIndex((row) => row.ariaSelected === "true");
    const to = { ArrowDown: at + 1, ArrowUp: Math.max(at - 1, 0), Home: 0, End: rows.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    if (rows[to]) for (const row of rows) row.ariaSelected = row === rows[to]; // a held key outruns the answers
    choose(rows[to]);
  });

  // Each step waits for the figure of the one before, so a slow machine replays more slowly.
  function play(isPressed = false) {
    const slider = document.getElementById("replay");
    if (!slider) return;
    const [position, restart] = [Number(slider.value), isPressed && slider.value >= NOW];
    clearTimeout(nextStep);
    const { classList } = document.getElementById("front-view");
    if (!classList.toggle("playing", classList.contains("playing") !== isPressed && (restart || position < NOW))) return;
    nextStep = setTimeout(() => {
      slider.value = restart ? 0 : position + REPLAY_STEP;
      if (slider.isConnected) runPage.set({ replay: slider.value }, false);
    }, REPLAY_PAUSE_MS);
  }

  function score(file) {
    const [name, run] = [file.name, runPage.whole];
    const set = (test) => run === runPage.whole && runPage.set({ test, "test.sheet": "", "test.decimal": "", "test.date_order": "" }, false);
    sendUpload(file, document.querySelector(".run-columns").dataset, {
      progress: (share) => set({ name, share: Math.floor(10 * share) / 10 }),
      end: ({ key, error }) => set({ name, key, error }),
    });
  }

  const picker = Object.assign(document.createElement("input"), { type: "file", id: "score-picker", hidden: true });
  document.body.append(picker);
  picker.addEventListener("change", () => {
    if (picker.files[0]) score(picker.files[0]);
    picker.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      const page = runPage.within(event, "run-page");
      if (!page || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      page.toggleAttribute("data-dropping", type === "dragover");
      if (type === "drop" && event.dataTransfer.files[0]) score(event.dataTransfer.files[0]);
    });
  }
})();
