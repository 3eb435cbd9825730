// Drawing a run's plots, enlarging them, and clicking in them. See also shared/zoom.js.
(() => {
  const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: "autosize" };
  const EDGE = 12; // pixels outside the axes that still take a click
  const MODEL_SIZE = 6; // pixels. A press on a point this large is no start of a drag, and chooses at once
  const SLIP = 5; // pixels that the pointer may move in a click
  const DOUBLE_CLICK_MS = 250;
  const STRETCH_MS = 70; // for which plots are drawn with no pause to paint them
  const due = new Set();
  let [plotly, isDrawing, press, pendingClick] = [];

  const graphOf = (frame) => frame.firstElementChild;
  const sizeOf = (frame) => [frame.clientWidth, frame.clientHeight];

  // Dash loads the same script for its own graphs, unless it finds it here.
  // Starting it holds up the page, so it is only fetched early, and starts once the answer is there.
  const loaded = () => window.Plotly ?? (plotly ??= new Promise((onload) => {
    document.head.append(Object.assign(document.createElement("script"), { src: "/_dash-component-suites/plotly/package_data/plotly.min.js", onload }));
  }));

  async function redraw(frame) {
    due.add(frame);
    if (isDrawing) return;
    isDrawing = true;
    try {
      await new Promise(requestAnimationFrame); // words are painted first
      await loaded();
      for (let next, until = 0; due.size; ) {
        if (!next || performance.now() > until) {
          await new Promise((resolve) => setTimeout(resolve)); // and a click gets in between two plots
          until = performance.now() + STRETCH_MS;
        }
        next = [...due].find((each) => !each.matches(".live-plot") || !graphOf(each).data?.length) ?? (runPage.isChoosing() ? null : [...due][0]);
        due.delete(next);
        if (next?.isConnected && next.figure && next.clientWidth) draw(next);
      }
      dispatchEvent(new Event("run:drawn"));
    } finally {
      isDrawing = false;
    }
  }

  function draw(frame) {
    const [graph, [width, height], { data, layout }] = [graphOf(frame), sizeOf(frame), JSON.parse(frame.figure)];
    const isNew = !graph.on;
    frame.drawnSize = String(sizeOf(frame));
    frame.parentElement.style.minHeight = layout.height && !frame.popover ? `${layout.height}px` : "";
    Plotly.react(graph, { data, layout: { width, height, ...layout, ...(frame.popover && layout.meta?.large) }, config: CONFIG });
    if (!isNew || !frame.matches(".live-plot")) return;
    graph.on("plotly_afterplot", () => placeMark(frame));
    graph.on("plotly_relayout", () => setTimeout(() => reportZoom(frame)));
    placeMark(frame);
  }

  function reportZoom(frame) {
    const { xaxis: x, yaxis: y } = zooms.of(graphOf(frame));
    frame.toggleAttribute("data-zoomed", Boolean(x || y));
    if (!x && !y) redraw(frame);
    runPage.set({ [`${frame.id}.x`]: x, [`${frame.id}.y`]: y });
  }

  // The server lays some figures out for the room that they have.
  const rooms = () => Object.fromEntries([...document.querySelectorAll(".frame[data-measured]")].map((frame) => [`${frame.id}.room`, sizeOf(frame)]));
  const resizes = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      if (!target.isConnected) resizes.unobserve(target), window.Plotly?.purge(graphOf(target));
      else if (target.drawnSize !== String(sizeOf(target))) redraw(target);
    }
    runPage.set(rooms(), false);
  });

  addEventListener("click", (event) => {
    const frame = runPage.within(event, ".frame > button")?.parentElement;
    if (!frame) return;
    if (event.target.matches(".reset")) return zooms.forget(graphOf(frame)), reportZoom(frame);
    if (frame.popover) return frame.hidePopover();
    frame.popover = "auto";
    frame.showPopover();
  });
  addEventListener("toggle", ({ target, newState }) => target.matches?.(".frame") && newState === "closed" && (target.popover = null), true);

  function placeMark(frame) {
    const place = JSON.parse(document.getElementById("model-formula")?.dataset.places ?? "{}")[frame.id];
    const [{ _fullLayout: axes, data }, { style }] = [graphOf(frame), frame.querySelector(".mark")];
    style.display = "none";
    if (!place || place[0] === null || !data?.length) return;
    const { xaxis, yaxis } = axes;
    const [x, y] = [xaxis.d2p(place[0]), yaxis.d2p(place[1])];
    if (x >= 0 && x <= xaxis._length && y >= 0 && y <= yaxis._length) {
      Object.assign(style, { display: "block", left: `${xaxis._offset + x}px`, top: `${yaxis._offset + y}px` });
    }
  }
  addEventListener("run:panel", ({ detail }) => detail.id === "model-head" && document.querySelectorAll(".live-plot").forEach(placeMark));

  // The model whose point has its rim nearest to the pointer.
  // Plotly's own click event is lost when a redraw falls between the last hover and the click.
  function aim(frame, event) {
    const graph = graphOf(frame);
    if (!graph.data?.length) return null;
    const [{ xaxis, yaxis }, { left, top }] = [graph._fullLayout, graph.getBoundingClientRect()];
    const [x, y] = [event.clientX - left - xaxis._offset, event.clientY - top - yaxis._offset];
    if (Math.min(x, y, xaxis._length - x, yaxis._length - y) < -EDGE) return null;
    let [model, nearest, isOnModel] = [null, Infinity, false];
    for (const trace of graph.data) {
      trace.customdata?.forEach((id, index) => {
        if (trace.y[index] === null) return;
        const distance = Math.hypot(xaxis.d2p(trace.x[index]) - x, yaxis.d2p(trace.y[index]) - y) - (trace.marker?.size ?? 0) / 2;
        if (distance <= nearest) [model, nearest, isOnModel] = [id, distance, distance <= 1 && trace.marker?.size >= MODEL_SIZE];
      });
    }
    return model && { model, isOnModel };
  }

  addEventListener("pointerdown", (event) => {
    const frame = event.button === 0 && runPage.within(event, ".js-plotly-plot")?.parentElement;
    if (!frame) return;
    if (!frame.matches(".chooses")) return graphOf(frame)._fullLayout.xaxis.fixedrange || runPage.hold(); // a zoom belongs to its model
    const isSecond = pendingClick !== undefined;
    pendingClick = clearTimeout(pendingClick);
    const { model, isOnModel } = (!isSecond && aim(frame, event)) || {};
    if (isOnModel && event.pointerType === "mouse" && !frame.hasAttribute("data-zoomed")) runPage.choose(model);
    else press = { event, frame, target: model };
  }, true);

  function letGo(event) {
    if (!press) return;
    const { event: start, frame, target } = press;
    press = null;
    const moved = Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > SLIP;
    if (!target || moved || event.type === "pointercancel") return;
    if (!frame.hasAttribute("data-zoomed")) return runPage.choose(target);
    // This may be half of the double click that resets the zoom.
    pendingClick = setTimeout(() => ((pendingClick = undefined), runPage.choose(target)), DOUBLE_CLICK_MS);
  }
  addEventListener("pointerup", letGo, true);
  addEventListener("pointercancel", letGo, true);

  window.plots = {
    rooms,
    get isDrawing() { return isDrawing; },
    // The figure is JSON text, since Plotly writes into what it is given.
    show(id, figure) {
      const frame = document.getElementById(id);
      if (frame.figure === figure) return;
      if (!frame.figure) resizes.observe(frame);
      redraw(Object.assign(frame, { figure }));
    },
  };
})();
