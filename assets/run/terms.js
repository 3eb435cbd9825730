// The tab of a boosted sum. See app/pages/run/tabs/terms.py.
(() => {
  const resizes = new ResizeObserver(([{ target }]) => {
    if (!target.isConnected) return resizes.unobserve(target);
    const room = [target.offsetWidth - 1, target.offsetHeight - 1];
    if (!target.offsetWidth || String(room) === target.dataset.room) return;
    target.dataset.room = room;
    dash_clientside.set_props("term-room", { data: room });
  });

  // A click would be lost while the figure is redrawn.
  addEventListener("pointerdown", ({ target, button, clientX }) => {
    const area = button === 0 && target.closest?.("#rounds-plot .nsewdrag");
    const plot = area && area.closest(".js-plotly-plot");
    if (!plot?.data?.length) return;
    const [{ left, width }, [low, high], { x, customdata }] = [area.getBoundingClientRect(), plot.layout.xaxis.range, plot.data[0]];
    const distances = x.map((terms) => Math.abs(terms - low - ((clientX - left) / width) * (high - low)));
    dash_clientside.set_props("chosen-model", { data: customdata[distances.indexOf(Math.min(...distances))] });
  }, true);

  window.dash_clientside ??= {};
  window.dash_clientside.terms = {
    due(tab, model, pulse, theme, before) {
      if (tab !== "Terms" || !model) return dash_clientside.no_update;
      const tree = document.querySelector(".term-tree");
      if (tree) resizes.observe(tree);
      const due = { model, theme, rounds: pulse?.rounds };
      return JSON.stringify(due) === JSON.stringify(before) ? dash_clientside.no_update : due;
    },
  };
})();
