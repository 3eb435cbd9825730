// Keeps the user's zoom in plots that are redrawn: live ones, and any whose figure keeps its `uirevision`.
// Plotly alone loses a drag that a redraw falls into, and a zoom as soon as the figure's own range moves.
(() => {
  const zooms = new WeakMap(); // by graph: the figure's `revision`, and `ranges` by the axis' name
  let press = null;
  let plainReact;

  // Dash draws with `Plotly.react`. A figure may have been under way since before the zoom, so this comes last.
  async function react(graph, figure, ...rest) {
    if (!zooms.has(graph)) return plainReact(graph, figure, ...rest);
    while (press?.graph === graph) await press.released;
    const zoom = zooms.get(graph);
    const layout = { ...figure.layout };
    const revision = graph.closest(".live-plot") ? "live" : layout.uirevision;
    if (!revision || revision !== zoom.revision) Object.assign(zoom, { revision, ranges: {} });
    for (const [axis, range] of Object.entries(zoom.ranges)) {
      if (layout[axis]) layout[axis] = { ...layout[axis], range: [...range], autorange: false };
    }
    return plainReact(graph, { ...figure, layout }, ...rest);
  }

  // A drag reports the ends of a range one by one. A double click reports the whole range, or `autorange`.
  function note(graph, change) {
    const { ranges } = zooms.get(graph);
    for (const [key, value] of Object.entries(change)) {
      const [, axis, end] = key.match(/^([xy]axis\d*)\.(?:autorange|range(?:\[([01])\])?)$/) ?? [];
      if (end) (ranges[axis] ??= [...graph._fullLayout[axis].range])[end] = value;
      else if (axis) delete ranges[axis];
    }
  }

  function follow(graph) {
    if (!plainReact) [plainReact, Plotly.react] = [Plotly.react, react];
    if (zooms.has(graph)) return;
    zooms.set(graph, { revision: graph.closest(".live-plot") ? "live" : graph.layout.uirevision, ranges: {} });
    graph.on("plotly_relayout", (change) => note(graph, change));
  }

  function letGo() {
    const ended = press;
    // After Plotly has finished its zoom.
    setTimeout(() => {
      if (press === ended) press = null;
      ended?.release();
    });
  }

  addEventListener("pointerdown", ({ button, target }) => {
    const graph = button === 0 && target.closest?.(".js-plotly-plot");
    if (!graph?.on) return;
    follow(graph);
    letGo();
    press = { graph };
    press.released = new Promise((resolve) => (press.release = resolve));
  }, true);
  for (const type of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(type, letGo, true);

  window.zooms = {
    of: (graph) => structuredClone(zooms.get(graph)?.ranges ?? {}),
    forget: (graph) => zooms.has(graph) && (zooms.get(graph).ranges = {}),
  };
})();
