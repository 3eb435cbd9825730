// The selected model: fitting its formula to the room, renaming its symbols, and choosing a part of its tree.
(() => {
  // One line is best, then lines that break between terms, and then lines that break anywhere.
  // What fits in none of these ways gets more room, since a formula is never smaller than 16 pixels.
  const SETTINGS = [
    ...[26, 23, 21, 19].map((size) => [size, "never"]),
    ...[20, 18].map((size) => [size, "terms"]),
    [17, "never"], [16, "terms"],
  ];
  const TALL = [[16, "terms"], [16, "anywhere"]];
  const FLAT = [16, "anywhere", true]; // with fractions written in the line
  const MOST_ROOMS = 2; // that a formula may take before it is written flat
  const SLACK = 45; // pixels that may go unused before the plots are resized

  function fitFormula() {
    const formula = document.getElementById("model-formula");
    if (!formula?.firstElementChild) return;
    const room = parseFloat(getComputedStyle(formula).minHeight) + 1;
    const fits = (height) => (setting) => (apply(formula, setting), formula.scrollWidth <= formula.clientWidth && formula.offsetHeight <= height);
    if (!SETTINGS.some(fits(room)) && !TALL.some(fits(MOST_ROOMS * room))) apply(formula, FLAT);
  }

  function apply(formula, [size, breaks, flat]) {
    formula.style.fontSize = `${size}px`;
    formulas.setBreaks(formula, breaks, flat);
  }

  // The tabs get the height that the recommended model's answer leaves, or else that of the first on show.
  function shareHeight() {
    const panel = document.querySelector(".model-panel");
    const before = parseFloat(panel.style.getPropertyValue("--needed"));
    if (before && !("recommended" in document.getElementById("model-formula").dataset)) return;
    const answer = Object.assign(panel.querySelector(".answer"), { style: "min-height: 0" });
    const needed = answer.offsetHeight;
    answer.style = "";
    if (!(needed <= before && needed > before - SLACK)) panel.style.setProperty("--needed", `${needed}px`);
  }

  function fit(panel) {
    if (panel.id === "model-head") fitFormula();
    else panel.querySelectorAll(".formula").forEach(formulas.fitWidth);
  }

  const resizes = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      if (!target.isConnected) resizes.unobserve(target);
      else if (target.fittedAt !== (target.fittedAt = target.clientWidth)) requestAnimationFrame(() => target.isConnected && (fit(target), shareHeight())); // not in here: heights change
    }
  });
  addEventListener("run:panel", ({ detail: panel }) => {
    if (panel.id === "model-verdict" && panel.firstChild) shareHeight();
    if (!panel.matches("#model-head, #model-tab")) return;
    panel.fittedAt = panel.clientWidth;
    fit(panel);
    resizes.observe(panel);
    if (panel.id === "model-head" && document.activeElement === document.body) panel.querySelector(".symbols input")?.select();
  });

  // The tree's axes are in pixels, and each node holds its path as "0.1".
  const drawnTree = () => document.querySelector("#tree-plot .js-plotly-plot");
  const drawnNodes = () => drawnTree()?.layout.meta?.model && drawnTree().data.find(({ name }) => name === "nodes");
  const chosenPart = () => (runPage.choice("part")?.model === runPage.model ? runPage.choice("part").path : null);

  function choosePart(path) {
    if (path === null) return runPage.set({ part: null });
    runPage.set({ part: { model: drawnTree().layout.meta.model, path }, tab: "Fit" });
    runPage.hold();
  }

  addEventListener("pointerdown", ({ target, button, clientX, clientY }) => {
    const nodes = button === 0 && target.closest?.("#tree-plot .js-plotly-plot") && drawnNodes();
    if (!nodes) return;
    const frame = drawnTree().getBoundingClientRect();
    const scale = drawnTree().layout.xaxis.range[1] / drawnTree().layout.width;
    const [x, y] = [scale * (clientX - frame.left), scale * (clientY - frame.top)];
    const hit = (left, at) => x >= left - 2 && x <= left + nodes.x[at] + 2 && Math.abs(y - nodes.y[at]) <= nodes.width / 2 + 2;
    const path = nodes.customdata[nodes.base.findIndex(hit)] ?? null;
    choosePart(path === chosenPart() ? null : path);
  }, true);

  addEventListener("keydown", (event) => {
    const paths = event.target.matches?.(".model-tree") && drawnNodes()?.customdata?.toSorted();
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, Escape: Infinity }[event.key];
    if (!paths || !step) return;
    event.preventDefault();
    choosePart(paths[paths.indexOf(chosenPart()) + step] ?? null);
  });

  addEventListener("submit", async (event) => {
    if (!runPage.within(event, "form.symbols")) return;
    event.preventDefault();
    const changed = [...event.target.querySelectorAll("input")].filter((field) => field.value !== field.defaultValue);
    const { error } = await runPage.act({ action: "rename", symbols: Object.fromEntries(changed.map((field) => [field.dataset.column, field.value])) });
    if (error) event.target.querySelector(".notice").textContent = error;
    else runPage.set({ renaming: "" });
  });
  addEventListener("keydown", (event) => event.key === "Escape" && runPage.within(event, "form.symbols") && runPage.set({ renaming: "" }));
})();
