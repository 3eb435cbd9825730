// The head of a run's page, and its one selection. See selection.py and head.py in app/pages/run.
addEventListener("pointerdown", ({ target }) => {
  if (!target.closest?.(".run-details")) document.querySelector(".run-details")?.removeAttribute("open");
});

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
    const answering = (tick ?? 0) - (answered ?? 0) < 12;
    return answering === before ? dash_clientside.no_update : answering;
  },
  pick(elbowClicks, recommendedClicks, picks) {
    const kind = dash_clientside.callback_context.triggered_id.replace("pick-", "");
    return picks?.[kind] ?? dash_clientside.no_update;
  },
};
