// What browser.py asks of a page. It runs before the page's own scripts.
(() => {
  const UNDER_WAY = ["requested", "prioritized", "blocked", "executing", "watched", "executed"];
  const isShown = (element) => element?.checkVisibility({ visibilityProperty: true });

  // A search would take a core, so a test that needs none notes the request instead.
  const plainFetch = fetch;
  window.fetch = (address, options) => {
    const asked = !watch.isSearching && String(address).includes("_dash-update-component") && JSON.parse(options.body);
    if (asked?.inputs?.[0]?.id !== "launch") return plainFetch(address, options);
    watch.launches.push(asked.inputs[0].value);
    return Promise.resolve(new Response(null, { status: 204 }));
  };

  window.watch = {
    isSearching: true,
    launches: [],

    // No question to the server is open, but for that of a search.
    isAtRest() {
      if (location.protocol === "file:") return true; // a report
      const { callbacks } = dash_stores[0].getState();
      const isOpen = UNDER_WAY.some((stage) => callbacks[stage].some((each) => !each.callback.background));
      return document.querySelector("#page > *") && !isOpen && !document.querySelector("run-page")?.state.request;
    },

    text(selector) {
      const element = document.querySelector(selector);
      return element && (isShown(element) ? (element.innerText ?? element.textContent) : "").replaceAll("\u00a0", " ").trim();
    },

    usable(selector) {
      const element = watch.isAtRest() && !document.querySelector(".model-panel[aria-busy=true]") && document.querySelector(selector);
      return element && isShown(element) && !element.disabled && element;
    },

    option: (label) => watch.isAtRest() && [...document.querySelectorAll("[role=option]")].find((each) => isShown(each) && each.innerText === label),

    aim(element) {
      if (!element || document.getAnimations().length) return null;
      const { x, y, width, height } = element.getClientRects()[0];
      if (element.contains(document.elementFromPoint(x + width / 2, y + height / 2))) return element;
      element.scrollIntoView({ block: "center" });
    },

    inPlot(id, read) {
      const graph = document.querySelector(`#${id} .js-plotly-plot`);
      return graph?.data && read(graph, (name) => graph.data.find((each) => each.name === name));
    },

    pixel(graph, x, y) {
      const [{ left, top }, { xaxis, yaxis }] = [graph.getBoundingClientRect(), graph._fullLayout];
      return [left + xaxis._offset + xaxis.d2p(x), top + yaxis._offset + yaxis.d2p(y)].map(Math.round);
    },
  };
})();
