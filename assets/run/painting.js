// Painting on a curve, lassoing rows, and typing the same. See app/pages/run/telling.py.
(() => {
  const SLIP = 4; // pixels: less is no drag, and painted numbers are no finer
  const OPEN = 12; // pixels past the axes, from which a box has no end there
  let [drag, isSending] = [];

  async function send(request, origin) {
    const home = origin.closest("#knowledge-view, #model-tab");
    const { error } = await runPage.act({ ...request, model: runPage.model });
    const notice = home?.querySelector(".refusal");
    if (error && origin.popover) origin.hidePopover(); // an enlarged plot would cover the reason
    (notice ?? document.getElementById("model-notice")).textContent = error ?? "";
    return !error;
  }

  const sliders = (scope) => (scope === "sliders" ? JSON.parse(document.getElementById("response-curves")?.dataset.held ?? "{}") : null);

  // To a step of 1 or 5 in the last digit that the pointer can tell apart.
  function valueAt(axis, pixel) {
    const within = Math.min(Math.max(pixel, 0), axis._length);
    const fine = Math.abs(axis.p2d(within + SLIP / 2) - axis.p2d(within - SLIP / 2));
    const decade = 10 ** Math.floor(Math.log10(fine));
    const step = fine >= 5 * decade ? 5 * decade : decade;
    return +(Math.round(axis.p2d(within) / step) * step).toPrecision(14);
  }

  function strokeOf({ tool, axes: { xaxis, yaxis }, path, curve }) {
    const [[x0, y0], [x1, y1]] = [path[0], path.at(-1)];
    if (tool === "point") return { x: valueAt(xaxis, x1), y: valueAt(yaxis, y1) };
    let [left, right] = [Math.min(x0, x1), Math.max(x0, x1)].map((x) => valueAt(xaxis, x));
    // To slip past zero with an input that never gets there would bar every logarithm and root of it.
    const least = Number(curve.dataset.least);
    if (least >= 0 && left <= 0 && right > least) left = least;
    if (Math.abs(x1 - x0) < SLIP || left === right) return null;
    if (tool !== "within") return { left, right };
    const [top, foot] = [Math.min(y0, y1), Math.max(y0, y1)];
    return { left, right, low: foot > yaxis._length + OPEN ? null : valueAt(yaxis, foot), high: top < -OPEN ? null : valueAt(yaxis, top) };
  }

  function inWords({ x, y, left, right, low, high }) {
    if (x !== undefined) return `${y} at ${x}`;
    const limits = low === undefined ? "" : low === null ? `at most ${high ?? "∞"}, ` : high === null ? `at least ${low}, ` : `${low} to ${high}, `;
    return `${limits}from ${left} to ${right}`;
  }

  function outline({ tool, path, axes: { xaxis, yaxis } }) {
    if (tool === "lasso") return `M${path.join("L")}Z`;
    const inside = ([x, y]) => [Math.min(Math.max(x, 0), xaxis._length), Math.min(Math.max(y, 0), yaxis._length)];
    const [[x0, y0], [x1, y1]] = [path[0], path.at(-1)].map(inside);
    if (tool === "point") return `M${x1} ${y1 - 5}l5 5-5 5-5-5Z`;
    return tool === "within" ? `M${x0} ${y0}H${x1}V${y1}H${x0}Z` : `M${x0} 0H${x1}V${yaxis._length}H${x0}Z`;
  }

  function rowsIn({ frame, axes: { xaxis, yaxis }, trail }) {
    const [shape, pen] = [new Path2D(trail.querySelector("path").getAttribute("d")), new OffscreenCanvas(1, 1).getContext("2d")];
    return frame.firstElementChild.data
      .filter(({ name, customdata }) => customdata && ["training", "validation"].includes(name))
      .flatMap(({ x, y, customdata }) => customdata.filter((_, at) => y[at] !== null && pen.isPointInPath(shape, xaxis.d2p(x[at]), yaxis.d2p(y[at]))));
  }

  function follow(event) {
    if (event.pointerId !== drag?.pointer) return;
    const { frame, axes: { xaxis, yaxis }, path, trail, tool } = drag;
    const { left, top } = frame.firstElementChild.getBoundingClientRect();
    path.push([event.clientX - left - xaxis._offset, event.clientY - top - yaxis._offset]);
    trail.querySelector("path").setAttribute("d", outline(drag));
    const stroke = tool !== "lasso" && strokeOf(drag);
    trail.lastElementChild.textContent = stroke ? inWords(stroke) : "";
  }

  // While a tool is in hand, a sheet of the frame's own lies over the plot, so Plotly sees no pointer.
  addEventListener("pointerdown", (event) => {
    const frame = event.button === 0 && !drag && event.target.matches?.("[data-tool] .frame") && event.target;
    const axes = frame && frame.firstElementChild._fullLayout;
    if (!axes?.xaxis?._length) return;
    event.preventDefault();
    frame.setPointerCapture(event.pointerId);
    const trail = Object.assign(document.createElement("div"), { className: "trail", innerHTML: "<svg><path/></svg><output></output>" });
    trail.style.cssText = `left: ${axes.xaxis._offset}px; top: ${axes.yaxis._offset}px`;
    frame.append(trail);
    const { tool, scope } = frame.closest("[data-tool]").dataset;
    drag = { frame, axes, trail, tool, held: sliders(scope), curve: frame.closest(".curve"), path: [], pointer: event.pointerId, thaw: runPage.freeze() };
    follow(event);
  });
  addEventListener("pointermove", follow);

  async function end(isKept) {
    const { frame, trail, tool, curve, held, thaw } = drag;
    const [rows, stroke] = !isKept ? [] : tool === "lasso" ? [rowsIn(drag)] : [null, strokeOf(drag)];
    drag = null;
    thaw();
    if (rows?.length) await send({ action: "leave-out", rows: rows.join() }, frame);
    if (stroke && (await send({ action: "mark", tool, factor: curve.dataset.key, held, ...stroke }, frame))) {
      addEventListener("run:drawn", () => trail.remove(), { once: true });
      setTimeout(() => trail.remove(), 1000); // a mark may change no plot
    } else trail.remove();
  }
  addEventListener("pointerup", (event) => event.pointerId === drag?.pointer && (follow(event), end(true)));
  addEventListener("pointercancel", (event) => event.pointerId === drag?.pointer && end(false));
  addEventListener("keydown", (event) => event.key === "Escape" && drag && (event.preventDefault(), end(false)));

  addEventListener("click", async (event) => {
    if (runPage.within(event, "[name=tool], [name=lasso]")?.value) runPage.hold(); // the plots stay while the user aims
    if (runPage.within(event, "#type-mark")) document.getElementById("knowledge").open = true, document.getElementById("what-i-know").focus();
    const button = runPage.within(event, "button[data-tell]");
    // After an Undo, the next one slides under the second half of a double click.
    if (!button || isSending || event.detail > 1) return;
    isSending = true;
    await send({ action: button.dataset.tell, text: button.dataset.text }, button).finally(() => (isSending = false));
  });

  addEventListener("submit", async (event) => {
    const form = runPage.within(event, "form[data-tell]");
    if (!form) return;
    event.preventDefault();
    const fields = [...form.querySelectorAll("[data-field]")].filter((field) => field.offsetParent);
    const { scope, ...typed } = Object.fromEntries(fields.map(({ dataset, value }) => [dataset.field, value]));
    if (await send({ action: form.dataset.tell, held: sliders(scope), ...typed }, form)) form.querySelectorAll("input").forEach((field) => (field.value = ""));
  });
})();
