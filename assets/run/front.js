// The table of the front, and its replay. Rows are kept while their model lasts, and so are focus and scroll.
(() => {
  const NOW = 100;
  const REPLAY_STEP = 3;
  const REPLAY_PAUSE_MS = 90;
  let nextStep;

  const choose = (row) => row && dash_clientside.set_props("chosen-model", { data: row.dataset.model });

  function newRow({ id, cells }) {
    const row = Object.assign(document.createElement("div"), { id: `row-${id}`, className: "model-row", role: "option" });
    row.dataset.model = id;
    row.title = cells[1];
    row.append(...cells.map(() => document.createElement("span")));
    return row;
  }

  function fill(table, models) {
    const wanted = new Set(models.map((model) => model.id));
    for (const row of [...table.children]) if (!wanted.has(row.dataset.model)) row.remove();
    models.forEach((model, position) => {
      let row = table.children[position];
      if (row?.dataset.model !== model.id) row = table.insertBefore(newRow(model), row ?? null);
      model.cells.forEach((text, column) => {
        if (row.children[column].textContent !== String(text)) row.children[column].textContent = text;
      });
    });
  }

  function reveal(table, row) {
    const top = row.offsetTop - table.scrollTop;
    if (top < 0 || top + row.offsetHeight > table.clientHeight) {
      table.scrollTop = row.offsetTop - row.offsetHeight * Math.floor(table.clientHeight / row.offsetHeight / 2);
    }
  }

  addEventListener("pointerdown", (event) => {
    if (event.button === 0 && event.pointerType === "mouse") choose(event.target.closest?.("#front-table .model-row"));
  });
  addEventListener("click", (event) => choose(event.target.closest?.("#front-table .model-row")));
  addEventListener("keydown", (event) => {
    if (event.target.id !== "front-table") return;
    const rows = [...event.target.children];
    const at = rows.findIndex((row) => row.ariaSelected === "true");
    const to = { ArrowDown: at + 1, ArrowUp: Math.max(at - 1, 0), Home: 0, End: rows.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    choose(rows[to]);
  });

  window.dash_clientside ??= {};
  window.dash_clientside.front = {
    list(models, selected, chosen) {
      const table = document.getElementById("front-table");
      if (!table) return;
      const untouched = table.scrollTop === Number(table.dataset.left ?? 0);
      fill(table, models ?? []);
      table.parentElement.toggleAttribute("data-listed", table.children.length > 0);
      table.parentElement.toggleAttribute("data-own", table.querySelector('[data-model^="u"]') !== null);
      for (const row of table.children) row.ariaSelected = row.dataset.model === selected;
      const row = document.getElementById(`row-${selected}`);
      if (!row) return table.removeAttribute("aria-activedescendant");
      table.setAttribute("aria-activedescendant", row.id);
      // Once the user has scrolled, only their own choice moves the table.
      if (untouched || (chosen === selected && table.dataset.revealed !== chosen)) {
        reveal(table, row);
        Object.assign(table.dataset, { left: table.scrollTop, revealed: selected });
      }
    },

    // Each step waits for the figure of the one before, so a slow machine replays more slowly.
    play(clicks, figure, position) {
      const button = document.getElementById("replay-play");
      const pressed = dash_clientside.callback_context.triggered.some((each) => each.prop_id.endsWith("n_clicks"));
      const restart = pressed && position >= NOW;
      const playing = button.classList.contains("playing") !== pressed && (restart || position < NOW);
      button.classList.toggle("playing", playing);
      clearTimeout(nextStep);
      if (!playing) return;
      const value = restart ? 0 : Math.min(position + REPLAY_STEP, NOW);
      nextStep = setTimeout(() => button.isConnected && dash_clientside.set_props("replay", { value }), REPLAY_PAUSE_MS);
    },
  };
})();
