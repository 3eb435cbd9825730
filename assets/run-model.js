// The model panel: fitting the formula and the tree to their room, and copying.
(() => {
  // One line is best, then lines that break between terms, and then lines that break anywhere.
  const SETTINGS = [
    ...[22, 20, 18, 17].map((size) => [size, "never"]),
    ...[18, 17, 16, 15, 14, 13].map((size) => [size, "terms"]),
    ...[16, 15, 14, 13, 12, 11].map((size) => [size, "anywhere"]),
  ];
  let shown = null;

  function fitFormula() {
    const formula = document.getElementById("model-formula");
    for (const [size, breaks] of formula ? SETTINGS : []) {
      formula.dataset.breaks = breaks;
      formula.style.fontSize = `${size}px`;
      if (formula.scrollHeight <= formula.clientHeight && formula.scrollWidth <= formula.clientWidth) break;
    }
  }

  const resizes = new ResizeObserver(([{ target }]) => {
    if (!target.isConnected) return resizes.unobserve(target);
    fitFormula();
    dash_clientside.set_props("tree-room", { data: [target.offsetWidth - 1, target.offsetHeight - 1] });
  });

  // navigator.clipboard exists only on localhost and HTTPS, and a dashboard on a server is on neither.
  addEventListener("click", ({ target }) => {
    if (!target.matches?.(".model-panel .copy") || !shown) return;
    const write = (event) => {
      event.clipboardData.setData("text/plain", shown[target.value]);
      event.preventDefault();
    };
    document.addEventListener("copy", write, { once: true });
    target.classList.toggle("copied", document.execCommand("copy"));
    document.removeEventListener("copy", write);
    setTimeout(() => target.classList.remove("copied"), 1200);
  });

  window.dash_clientside ??= {};
  window.dash_clientside.model = {
    show(model, picks) {
      const formula = document.getElementById("model-formula");
      shown = model;
      if (!formula) return [dash_clientside.no_update, dash_clientside.no_update];
      resizes.observe(document.querySelector(".model-panel .tree"));
      if (!model) return ["Model", null];
      if (formula.dataset.model !== model.id) {
        formula.innerHTML = `<div>${model.html}</div>`; // the server has escaped every name
        formula.ariaLabel = model.spoken;
        formula.dataset.model = model.id;
        fitFormula();
      }
      const labels = Object.keys(picks ?? {}).filter((kind) => picks[kind] === model.id);
      return [model.title, labels.join(", ") || null];
    },
  };
})();
