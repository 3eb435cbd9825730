// The model panel: fitting the formula and the tree to their room, and selecting a part.
(() => {
  // One line is best, then lines that break between terms, and then lines that break anywhere.
  // Fractions written in the line take the least height.
  const SETTINGS = [
    ...[22, 20, 18, 17].map((size) => [size, "never"]),
    ...[18, 17, 16, 15, 14, 13].map((size) => [size, "terms"]),
    ...[16, 15, 14, 13].map((size) => [size, "anywhere"]),
    ...[15, 14, 13, 12, 11].map((size) => [size, "anywhere", true]),
  ];

  function fitFormula() {
    const formula = document.getElementById("model-formula");
    for (const [size, breaks, flat] of formula ? SETTINGS : []) {
      formula.style.fontSize = `${size}px`;
      formulas.setBreaks(formula, breaks, flat);
      if (formula.scrollHeight <= formula.clientHeight && formula.scrollWidth <= formula.clientWidth) break;
    }
  }

  const resizes = new ResizeObserver(([{ target }]) => {
    if (!target.isConnected) return resizes.unobserve(target);
    fitFormula();
    const room = [target.offsetWidth - 1, target.offsetHeight - 1];
    if (!target.offsetWidth || String(room) === target.dataset.room) return; // another tab is, or was, open
    target.dataset.room = room;
    dash_clientside.set_props("tree-room", { data: room });
  });
  addEventListener("resize", fitFormula);

  // The tree's axes are in pixels, and each node holds its path as "0.1".
  const drawnTree = () => document.querySelector("#tree-plot .js-plotly-plot");
  const drawnNodes = () => drawnTree()?.data?.find(({ name }) => name === "nodes");
  let selectedPart = null;

  function selectPart(path) {
    selectedPart = path;
    const node = path === null ? null : { model: drawnTree().layout.meta.model, path: path.match(/\d/g)?.map(Number) ?? [] };
    dash_clientside.set_props("tree-node", { data: node });
    if (node) dash_clientside.set_props("chosen-model", { data: node.model }); // or a new recommendation would replace it
  }

  addEventListener("pointerdown", ({ target, button, clientX, clientY }) => {
    const nodes = button === 0 && target.closest?.("#tree-plot") && drawnNodes();
    if (!nodes) return;
    const frame = drawnTree().getBoundingClientRect();
    const [x, y] = [clientX - frame.left, clientY - frame.top];
    const hit = (left, at) => x >= left - 2 && x <= left + nodes.x[at] + 2 && Math.abs(y - nodes.y[at]) <= nodes.width / 2 + 2;
    const path = nodes.customdata[nodes.base.findIndex(hit)] ?? null;
    if (path !== null || selectedPart !== null) selectPart(path === selectedPart ? null : path);
  }, true);

  addEventListener("keydown", (event) => {
    const paths = event.target.matches?.(".model-panel .tree") && drawnNodes()?.customdata.toSorted();
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, Escape: Infinity }[event.key];
    if (!paths || !step) return;
    event.preventDefault();
    selectPart(paths[paths.indexOf(selectedPart) + step] ?? null);
  });

  window.dash_clientside ??= {};
  window.dash_clientside.model = {
    leavePart(clicks, selected, node) {
      const stays = dash_clientside.callback_context.triggered_id !== "show-whole" && node?.model === selected;
      if (!stays) selectedPart = null;
      return stays || !node ? dash_clientside.no_update : null;
    },

    show(model, picks, names) {
      const formula = document.getElementById("model-formula");
      if (!formula) return [dash_clientside.no_update, dash_clientside.no_update];
      resizes.observe(document.querySelector(".model-panel .tree"));
      if (!model) return ["Model", null];
      if (formula.dataset.model !== model.id) {
        formula.innerHTML = `<div>${model.html}</div>`; // the server has escaped every name
        formula.ariaLabel = model.spoken;
        formula.dataset.model = model.id;
        formula.parentElement.toggleAttribute("data-shown", true);
        fitFormula();
      }
      const labels = Object.keys(picks ?? {}).filter((kind) => picks[kind] === model.id).map((kind) => names[kind]);
      return [model.title, labels.join(", ") || null];
    },
  };
})();
