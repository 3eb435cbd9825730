// Zooming and clicking in plots that are redrawn every second. See zoom.js and app/pages/run/live_plot.py.
// Plotly's own click event is lost when a redraw falls between the last hover and the click.
(() => {
  const REACH = 12; // pixels within which a click takes a model's point
  const SLIP = 5; // pixels that the pointer may move in a click
  const DOUBLE_CLICK_MS = 250;
  let press = null;
  let pendingClick;

  function aim(plot, event) {
    const graph = plot.querySelector(".js-plotly-plot");
    if (!graph?.data?.length) return null;
    const { xaxis, yaxis } = graph._fullLayout;
    const frame = graph.getBoundingClientRect();
    const x = event.clientX - frame.left - xaxis._offset;
    const y = event.clientY - frame.top - yaxis._offset;
    let model = null;
    let nearest = REACH;
    for (const trace of graph.data) {
      trace.customdata?.forEach((id, index) => {
        if (trace.y[index] === null) return;
        const distance = Math.hypot(xaxis.d2p(trace.x[index]) - x, yaxis.d2p(trace.y[index]) - y);
        if (distance <= nearest) [model, nearest] = [id, distance];
      });
    }
    if (model) return { model };
    if (x < 0 || x > xaxis._length || y < 0 || y > yaxis._length) return null;
    const spans = [xaxis, yaxis].map((axis) => Math.abs(axis.p2l(400) - axis.p2l(0)));
    return { spot: { plot: graph.parentElement.id, x: xaxis.p2l(x), y: yaxis.p2l(y), spans, at: event.timeStamp } };
  }

  function choose({ model, spot }) {
    if (model) dash_clientside.set_props("chosen-model", { data: model });
    else dash_clientside.set_props("cloud-click", { data: spot });
  }

  addEventListener("pointerdown", (event) => {
    const plot = event.button === 0 && event.target.closest?.(".live-plot");
    if (!plot) return;
    const second = pendingClick !== undefined;
    pendingClick = clearTimeout(pendingClick);
    press = { event, plot, target: second ? null : aim(plot, event) };
  }, true);

  // A zoom belongs to the model that is shown, so the selection stops following the search.
  addEventListener("pointerdown", ({ button, target }) => {
    const graph = button === 0 && target.closest?.(".model-panel .draglayer")?.closest(".js-plotly-plot");
    const model = document.getElementById("model-formula")?.dataset.model;
    if (graph && model && !graph._fullLayout.xaxis.fixedrange) choose({ model });
  }, true);

  function letGo(event) {
    if (!press) return;
    const { event: start, plot, target } = press;
    press = null;
    const moved = Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > SLIP;
    if (!target || moved || event.type === "pointercancel") return;
    if (!plot.dataset.zoomed) return choose(target);
    // This may be half of the double click that resets the zoom.
    pendingClick = setTimeout(() => {
      pendingClick = undefined;
      choose(target);
    }, DOUBLE_CLICK_MS);
  }
  addEventListener("pointerup", letGo, true);
  addEventListener("pointercancel", letGo, true);

  function placeMark(plot) {
    const graph = plot.querySelector(".js-plotly-plot");
    if (!plot.isConnected) return;
    if (!graph?.on) return requestAnimationFrame(() => placeMark(plot)); // Plotly is still loading
    if (!plot.followsRedraws) graph.on("plotly_afterplot", (plot.followsRedraws = () => placeMark(plot)));
    const { xaxis, yaxis } = graph._fullLayout;
    const [x, y] = [xaxis.d2p(plot.selectedPlace[0]), yaxis.d2p(plot.selectedPlace[1])];
    const inView = graph.data.length && plot.selectedPlace[0] !== null && x >= 0 && x <= xaxis._length && y >= 0 && y <= yaxis._length;
    const style = { display: inView ? "block" : "none", left: `${xaxis._offset + x}px`, top: `${yaxis._offset + y}px` };
    Object.assign(plot.querySelector(".mark").style, style);
  }

  window.dash_clientside ??= {};
  window.dash_clientside.plots = {
    zoom(change, resets, view, id) {
      const graph = document.querySelector(`#${id} .js-plotly-plot`);
      const reset = dash_clientside.callback_context.triggered.some((each) => each.prop_id.endsWith("n_clicks"));
      if (reset) zooms.forget(graph);
      const { xaxis: x, yaxis: y } = zooms.of(graph);
      const next = { ...(x && { x }), ...(y && { y }) };
      const isSame = JSON.stringify(next) === JSON.stringify(view);
      if (isSame && change?.autosize) return [dash_clientside.no_update, dash_clientside.no_update];
      return [next, !x && !y];
    },

    draw(figure, view, id) {
      const plot = document.getElementById(id)?.closest(".live-plot");
      if (!figure || !plot) return dash_clientside.no_update;
      plot.dataset.zoomed = view.x || view.y ? "yes" : "";
      const layout = structuredClone(figure.layout); // Plotly writes into the layout that it is given
      for (const [axis, range] of Object.entries(view)) layout[`${axis}axis`].range = [...range];
      return { data: figure.data, layout };
    },

    mark(model, id) {
      const plot = document.getElementById(id)?.closest(".live-plot");
      if (!model || !plot) return;
      plot.selectedPlace = model.places[id];
      placeMark(plot);
    },
  };
})();
