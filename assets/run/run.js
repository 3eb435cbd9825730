// The head of a run's page, and its one selection. See selection.py and head.py in app/pages/run.
(() => {
  const closeDetails = (but) =>
    document.querySelectorAll(".run-head .run-details[open]").forEach((each) => each !== but && (each.open = false));
  addEventListener("pointerdown", ({ target }) => closeDetails(target.closest?.(".run-details")));
  addEventListener("keydown", ({ key }) => key === "Escape" && closeDetails());
  // Dash does not report that a details element was opened.
  addEventListener("toggle", ({ target }) => {
    if (target.matches(".run-head .run-details[open]")) closeDetails(target);
    if (target.matches(".outlook")) dash_clientside.set_props("outlook-open", { data: target.open });
  }, true);
  // A run that has ended is not polled, and may have been resumed from a terminal since.
  addEventListener("focus", () => {
    if (document.querySelector(".run-head")) dash_clientside.set_props("run-steered", { data: Date.now() });
  });
})();

window.dash_clientside ??= {};
window.dash_clientside.run = {
  select(chosen, picks, selected) {
    const address = new URL(location);
    if (address.searchParams.get("model") !== (chosen ?? null) && document.querySelector(".run-page")) {
      // Replacing the entry keeps the Back button for pages.
      address.search = chosen ? new URLSearchParams({ model: chosen }) : "";
      history.replaceState(null, "", address);
      dash_clientside.set_props("url", { search: address.search, href: address.href });
    }
    const id = chosen ?? picks?.recommended;
    return id && id !== selected ? id : dash_clientside.no_update;
  },
  isAnswering(tick, answered, before) {
    const answering = (tick ?? 0) - (answered?.tick ?? 0) < 12;
    const title = answering ? answered?.title : "Not answering · paretoscope";
    if (title && location.pathname.startsWith("/runs/")) document.title = title;
    return answering === before ? dash_clientside.no_update : answering;
  },
  resetTitle(path) {
    if (!path.startsWith("/runs/")) document.title = "paretoscope";
  },
  whileOpen: (open) => (open ? Date.now() : dash_clientside.no_update),
  pick(...clicksThenPicks) {
    const picks = clicksThenPicks.at(-1);
    const kind = dash_clientside.callback_context.triggered_id.replace("pick-", "");
    return picks?.[kind] ?? dash_clientside.no_update;
  },
};
