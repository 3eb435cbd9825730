// A run's page: the user's choices, the one selection, and the one request that brings the panels up to date.
// See app/pages/run/panels.py. Other scripts listen for the events "run:panel" and "run:model".
(() => {
  const TICK_MS = 750; // from the end of one refresh to the start of the next
  const FIRST_TICK_MS = 60; // until the first guesses are in. The longer they take, the less often it asks
  const CHOOSING_MS = 300; // for which a click has the page to itself
  const LONGEST_WAIT_MS = 3000; // of a tick, for a user who keeps choosing
  const SILENCE_MS = 9000;
  const OF_ONE_FRONT = /-plot\.[xy]$|^(replay|part|term|similar|renaming|threshold)$/; // among the choices
  let page = null;

  const announce = (name, detail) => dispatchEvent(new CustomEvent(`run:${name}`, { detail }));
  const post = (address, body, signal) =>
    fetch(address, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal });

  async function* messages(response) {
    if (!response.ok) throw new Error(response.statusText);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop();
      for (const line of lines) yield JSON.parse(line);
    }
  }

  // A click ends the request under way. A drag or a tick waits for it, or none would ever be answered.
  function refresh({ atOnce = false, tick = false } = {}) {
    if (!page) return;
    page.isTickDue ||= tick;
    page.isBehind = true;
    if (atOnce) page.request?.abort();
    if (atOnce || !page.request) ask(page);
  }

  async function ask(own) {
    const request = (own.request = new AbortController());
    const choices = { ...own.choices, theme: document.documentElement.dataset.mantineColorScheme };
    const body = { choices, bases: own.bases, chosen: own.chosen, members: own.members, click: own.click, tick: own.isTickDue };
    if (own.isTickDue) own.tickedAt = performance.now();
    own.isBehind = own.isTickDue = false;
    const silence = setTimeout(() => request.signal.aborted || setAnswering(false), SILENCE_MS);
    try {
      for await (const message of messages(await post(`/panels/${own.id}`, body, request.signal))) {
        clearTimeout(silence);
        await own.frozen;
        if (request.signal.aborted) return;
        try {
          (message.panel ? showPanel : showState)(message);
        } catch (fault) {
          reportError(fault); // of this script, and no silence of the server's
        }
      }
    } catch {
      if (request.signal.aborted) return;
      setAnswering(false);
    } finally {
      clearTimeout(silence);
    }
    if (own.request !== request || own !== page) return;
    own.request = null;
    if (own.isBehind) refresh();
    if (own.isLive || Object.values(own.bases).some((basis) => "clock" in basis)) {
      const wait = own.model ? TICK_MS : Math.min(Math.max((performance.now() - own.openedAt) / 10, FIRST_TICK_MS), TICK_MS);
      own.timer ??= setTimeout(() => ((own.timer = null), refresh({ tick: true })), wait);
    }
  }

  function setAnswering(isAnswering) {
    document.getElementById("run-no-answer").hidden = isAnswering;
    if (isAnswering) return;
    document.title = "Not answering · paretoscope";
    page.isLive = true;
  }

  function showState({ title, live, model, chosen, members, selection, stale, message }) {
    setAnswering(true);
    document.title = title;
    document.getElementById("run-message").textContent = page.problem || message;
    Object.assign(page, { isLive: live, chosen, selection, click: null });
    Object.assign(page.members, members);
    page.root.toggleAttribute("data-live", live);
    page.root.toggleAttribute("data-empty", !model);
    page.bar.toggleAttribute("data-gone", !stale);
    if (!page.isRoomChosen) giveRoom(live);
    showAddress();
    for (const panel of document.querySelectorAll("[data-panel]")) panel.ariaBusy = Boolean(stale?.includes(panel.id));
    if (model !== page.model) announce("model", (page.model = model));
  }

  function showAddress() {
    const [chosen, front] = [Object.values(page.members), Object.keys(page.members).indexOf(page.id) + 1];
    const query = [chosen.some(Boolean) && `model=${chosen.map((id) => id ?? "recommended")}`, front > 1 && `front=${front}`].filter(Boolean);
    const address = `/runs/${page.whole}${query.length ? "?" : ""}${query.join("&")}`;
    if (!location.pathname.startsWith("/runs/") || location.pathname + location.search === address) return;
    history.replaceState(history.state, "", address); // the Back button is for pages
  }

  function showPanel({ panel, html, figures, basis }) {
    const element = document.getElementById(panel);
    morph(element, html);
    element.ariaBusy = false;
    page.bases[panel] = basis;
    announce("panel", element);
    for (const [id, figure] of Object.entries(figures)) plots.show(id, figure);
  }

  function giveRoom(toSearch) {
    page.root.dataset.room = toSearch ? "search" : "model";
    document.getElementById("swap-room").textContent = toSearch ? "Less room" : "More room";
  }

  function set(changes, atOnce = true) {
    if (!page || Object.entries(changes).every(([name, value]) => JSON.stringify(page.choices[name]) === JSON.stringify(value))) return;
    Object.assign(page.choices, changes);
    for (const tab of document.querySelectorAll("#model-tabs [role=tab]")) {
      tab.ariaSelected = tab.value === page.choices.tab;
      tab.tabIndex = tab.value === page.choices.tab ? 0 : -1;
    }
    if ("tab" in changes) {
      page.root.querySelector(".model-panel").dataset.tab = changes.tab;
      Object.assign(page.choices, plots.rooms());
    }
    if ("inside" in changes) {
      page.root.toggleAttribute("data-inside", Boolean(changes.inside));
      Object.assign(document.getElementById("look-inside"), { value: changes.inside ? "" : "open", ariaExpanded: Boolean(changes.inside) });
      giveRoom((page.isRoomChosen = Boolean(changes.inside)) || page.isLive);
    }
    refresh({ atOnce });
  }

  // By a model's id, or a pick's name.
  function choose(click) {
    if (!page) return;
    Object.assign(page, { click, clickedAt: performance.now() });
    if (page.clickedAt - page.tickedAt < LONGEST_WAIT_MS) page.timer = clearTimeout(page.timer);
    refresh({ atOnce: true });
  }

  // Another front of a parent. The tab and the fields stay as they are.
  function show(member) {
    if (member === page.id) return;
    page.members[page.id] = runPage.wanted;
    Object.assign(page, { id: member, chosen: page.members[member], click: null, model: null, bases: {} });
    for (const name of Object.keys(page.choices)) if (OF_ONE_FRONT.test(name)) delete page.choices[name];
    for (const frame of page.root.querySelectorAll("[data-zoomed]")) zooms.forget(frame.firstElementChild), frame.removeAttribute("data-zoomed");
    refresh({ atOnce: true });
  }

  // The selection follows the recommended model, but must not leave one that the user is working on.
  // A simulation's start and zoom suit any equations.
  const hold = () => page?.model && page.choices.tab !== "Simulation" && !runPage.wanted && choose(page.model);

  // Nothing on the page moves until the function that this returns is called.
  function freeze() {
    let thaw;
    page.frozen = new Promise((resolve) => (thaw = resolve));
    return thaw;
  }

  async function act(request) {
    const own = page;
    let outcome;
    try {
      outcome = await (await post(`/actions/${own.id}`, request)).json();
    } catch {
      outcome = { error: "paretoscope did not answer, so this may not have been done." };
    }
    if (own !== page) return {};
    if (outcome.launch) dash_clientside.set_props("launch", { data: outcome.launch });
    if (outcome.follow) page.chosen = page.click = null;
    if ("select" in outcome) page.click = outcome.select ?? "recommended";
    refresh({ atOnce: true, tick: true });
    return outcome;
  }

  // Dash takes as long over the dialogs as Plotly over the plots, so they come last.
  async function dialogs() {
    const own = page;
    if (own?.dialogs) dash_clientside.set_props("run-dialogs", { children: own.dialogs });
    if (own) own.dialogs = null;
    while (own && own === page && !document.getElementById("export-code")) await new Promise((resolve) => setTimeout(resolve, 10));
  }
  addEventListener("run:drawn", () => page?.dialogs && setTimeout(dialogs, TICK_MS));

  // A control with a name is a choice. One with `data-choices` makes several.
  const within = ({ target }, selector) => target.closest?.("run-page, #run-head") && target.closest(selector);

  for (const type of ["input", "change"]) {
    addEventListener(type, (event) => {
      const field = within(event, "[name]");
      if (field) set({ [field.name]: controls.valueOf(field) }, false);
    });
  }
  addEventListener("click", async (event) => {
    const [button, front] = [within(event, "button"), within(event, "[data-member]")];
    if (front && (button || getSelection().isCollapsed)) show(front.dataset.member);
    if (!button) return;
    const { choices, model, steer, dialog } = button.dataset;
    if (button.name) set({ [button.name]: button.value });
    if (choices) set(JSON.parse(choices));
    if (model && !button.dataset.action) choose(model);
    if (dialog) await dialogs(), dash_clientside.set_props("steer-purpose", { data: { run: page.id, purpose: dialog, at: event.timeStamp } });
    if (button.id === "swap-room") giveRoom((page.isRoomChosen = true) && page.root.dataset.room === "model");
    if (steer && !page.isSteering) {
      const own = Object.assign(page, { isSteering: true, problem: "" });
      const { error, launch } = await act({ action: steer });
      // A new run's page is on its way, and until then no second search may start.
      Object.assign(own, { isSteering: Boolean(launch) && launch !== own.whole, problem: error });
      if (error && own === page) document.getElementById("run-message").textContent = error;
    }
  });
  addEventListener("focusin", (event) => within(event, "#model-tab :is(input, select, textarea), .editor, .symbols input") && hold());

  // A run that has ended is not polled, and may have been resumed from a terminal since.
  addEventListener("focus", () => refresh({ tick: true }));
  new MutationObserver(() => page && page.theme !== (page.theme = document.documentElement.dataset.mantineColorScheme) && refresh())
    .observe(document.documentElement, { attributeFilter: ["data-mantine-color-scheme"] });

  // Dash does not say when it takes a page away, but an element of our own does.
  customElements.define("run-page", class extends HTMLElement {
    disconnectedCallback() {
      this.state.request?.abort();
      this.state.bar.remove();
      clearTimeout(this.state.timer);
      if (page !== this.state) return;
      page = null;
      document.documentElement.classList.remove("of-a-run");
      document.title = "paretoscope";
    }
  });

  async function open({ visit, id, whole, members, tab, live, html, dialogs }) {
    const place = () => document.querySelector(`#run-page[data-visit="${visit}"]`);
    while (!place()) {
      if (!location.pathname.startsWith("/runs/")) return;
      await new Promise((resolve) => setTimeout(resolve, 5)); // until Dash has put its page in place
    }
    const root = Object.assign(document.createElement("run-page"), { innerHTML: html });
    const bar = root.querySelector("#run-head");
    members = Object.fromEntries(members); // what is chosen on each front. A run without a parent has one
    root.state = { id, whole, members, chosen: members[id], root, bar, dialogs, bases: {}, choices: { tab }, model: null, isLive: live, openedAt: performance.now() };
    place().replaceChildren(root);
    document.getElementById("page-bar").append(bar);
    page = Object.assign(root.state, { theme: document.documentElement.dataset.mantineColorScheme });
    document.documentElement.classList.add("of-a-run");
    giveRoom(live);
    scrollTo(0, 0);
    Object.assign(page.choices, plots.rooms());
    refresh({ tick: true });
  }

  window.runPage = {
    set, choose, hold, freeze, act, within, dialogs,
    isChoosing: () => performance.now() - page?.clickedAt < CHOOSING_MS,
    get id() { return page?.id; },
    get whole() { return page?.whole; },
    get selection() { return page?.selection; },
    get model() { return page?.model; },
    get chosen() { return page?.chosen; },
    get wanted() { return page?.click ?? page?.chosen; }, // a click counts before the server has answered it
    choice: (name) => page?.choices[name],
  };
  window.dash_clientside ??= {};
  window.dash_clientside.run = { open: (start) => (open(start), dash_clientside.no_update), lookAgain: () => refresh({ tick: true }) };
})();
