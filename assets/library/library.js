// The library: its address, its region and its chosen model. See app/pages/library.
(() => {
  const choose = (row) => row && dash_clientside.set_props("library-model", { data: row.dataset.model });
  const rows = () => [...document.querySelectorAll("#library-table .pooled-row")];

  addEventListener("click", ({ target }) => {
    choose(target.closest?.("#library-table .pooled-row"));
    const set = target.closest?.("#variable-sets button");
    if (set) dash_clientside.set_props("chosen-variables", { value: JSON.parse(set.dataset.names) });
  });
  addEventListener("focusin", ({ target }) => {
    if (target.closest?.(".library-runs")) dash_clientside.set_props("library-wants-runs", { data: Date.now() });
  });
  addEventListener("keydown", (event) => {
    if (event.target.id !== "library-table") return;
    const at = rows().findIndex((row) => row.ariaSelected === "true");
    const to = { ArrowDown: at + 1, ArrowUp: Math.max(at - 1, 0), Home: 0, End: rows().length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    choose(rows()[to]);
  });

  function fit(formula) {
    for (const size of [19, 17, 15, 13]) {
      formula.style.fontSize = `${size}px`;
      formulas.fitWidth(formula);
      if (formula.scrollHeight <= formula.clientHeight) return;
    }
    formulas.setBreaks(formula, "anywhere", true);
  }
  const resizes = new ResizeObserver(([{ target }]) => (target.isConnected ? fit(target) : resizes.unobserve(target)));

  let listed;
  function list(models) {
    if (models === listed && rows().length) return;
    listed = models;
    const made = models.map(([id, ...cells]) => {
      const row = Object.assign(document.createElement("div"), { className: "pooled-row", role: "option" });
      row.dataset.model = id;
      row.innerHTML = cells.map((cell) => `<span>${cell}</span>`).join(""); // the server has escaped every name
      return row;
    });
    document.getElementById("library-table").replaceChildren(...made);
  }

  function markRow(id) {
    for (const row of rows()) {
      row.ariaSelected = row.dataset.model === id;
      const table = row.parentElement;
      const top = row.offsetTop - table.scrollTop;
      if (row.dataset.model === id && (top < 0 || top + row.offsetHeight > table.clientHeight)) {
        table.scrollTop = row.offsetTop - Math.max(table.clientHeight - row.offsetHeight, 0) / 2;
      }
    }
  }

  window.dash_clientside ??= {};
  window.dash_clientside.library = {
    update: () => `${Date.now()}-${Math.random()}`,

    address(runs, view, region, model) {
      const parts = { runs: runs.join(","), view: view === "variables" ? "" : view, region: region?.join(","), model };
      if (location.pathname === "/library") dash_clientside.shell.showQuery(parts);
      return `library-page ${view}-view`;
    },

    remember(variables, metavariables, typed, sums, fields, added, suggested, subject) {
      const { recall, remember } = dash_clientside.shell;
      const tables = recall("library") ?? {};
      const names = { ...tables[subject]?.names, ...Object.fromEntries(fields.map(({ index }, at) => [index, typed[at]])) };
      remember("library", { ...tables, [subject]: { variables, metavariables, names, sums, added, suggested } });
    },

    region(selected) {
      if (dash_clientside.callback_context.triggered_id === "clear-region") return null;
      if (!selected?.range) return dash_clientside.no_update; // Plotly also deselects on every redraw
      const ends = ["x", "y"].flatMap((axis) => selected.range[axis].toSorted((a, b) => a - b));
      return ends.map((end) => Number(end.toPrecision(6)));
    },

    click: (clicked) => clicked?.points[0].customdata ?? dash_clientside.no_update,

    show(model, models) {
      const formula = document.getElementById("library-formula");
      if (!model || !formula) return;
      formula.innerHTML = `<div>${model.html}</div>`; // the server has escaped every name
      formula.ariaLabel = model.spoken;
      document.getElementById("library-legend").textContent = model.legend;
      fit(formula);
      resizes.observe(formula);
      list(models ?? []);
      markRow(model.id);
    },

    inputs(variables, metavariables) {
      const count = (names, noun) => `${names.length} ${noun}${names.length === 1 ? "" : "s"}`;
      const inputs = [...variables, ...metavariables];
      const ticked = `${count(variables, "variable")} and ${count(metavariables, "metavariable")} are ticked.`;
      return [inputs.length ? ticked : "Tick the inputs for a new search.", inputs.join("\n")];
    },
  };
})();
