// Menus, tabs and sliders on a run's page.
(() => {
  const menus = () => document.querySelectorAll("details.run-menu[open]");
  const close = (menu) => (menu.open = false);

  addEventListener("pointerdown", ({ target }) => menus().forEach((menu) => menu.contains(target) || close(menu)));
  addEventListener("click", ({ target }) => {
    const menu = target.closest?.(".run-menu .item")?.closest(".run-menu");
    if (menu) close(menu), menu.firstElementChild.focus();
  }, true);
  addEventListener("toggle", ({ target }) => {
    if (!target.matches?.(".run-menu")) return;
    if (target.open) menus().forEach((menu) => menu === target || close(menu));
    if (target.dataset.name) runPage.set({ [target.dataset.name]: target.open }); // it is filled only while it is open
  }, true);

  function stepThrough(event, items, keys) {
    const step = { [keys[0]]: -1, [keys[1]]: 1 }[event.key];
    if (!step || !items.length) return null;
    event.preventDefault();
    const next = items.at((items.indexOf(event.target) + step) % items.length);
    next.focus();
    return next;
  }

  addEventListener("keydown", (event) => {
    const [tabs, menu] = ["#model-tabs", "details.run-menu[open]"].map((selector) => runPage.within(event, selector));
    if (tabs) stepThrough(event, [...tabs.children], ["ArrowLeft", "ArrowRight"])?.click();
    if (menu) stepThrough(event, [...menu.querySelectorAll(".item:not([hidden])")], ["ArrowUp", "ArrowDown"]);
    if (event.key === "Escape") menus().forEach(close), menu?.firstElementChild.focus();
  });

  window.controls = {
    // A slider with `data-low` moves in steps between two values, which may be steps of the logarithm.
    valueOf({ type, checked, value, max, dataset }) {
      if (type === "checkbox") return checked;
      if (!dataset.low) return value;
      const [low, high, share] = [Number(dataset.low), Number(dataset.high), value / max];
      return +("logarithmic" in dataset ? low * (high / low) ** share : low + (high - low) * share).toPrecision(dataset.digits);
    },
  };
})();
