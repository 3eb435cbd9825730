// The theme, the address bar, and what pages remember.
(() => {
  const THEME_KEY = "paretoscope-theme";
  const MOST_RUNS = 100; // in a library
  const preferred = () =>
    localStorage.getItem(THEME_KEY) ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  document.documentElement.dataset.mantineColorScheme = preferred();

  // The token is in a cookie by now. Taking it out of the address keeps it out of bookmarks and screenshots.
  const address = new URL(location);
  if (address.searchParams.has("token")) {
    address.searchParams.delete("token");
    history.replaceState(null, "", address);
  }

  const propsOf = (id) => window.dash_component_api?.getLayout(id)?.props;
  const revisit = () => dash_clientside.set_props("revisit", { data: Math.random() });

  // Dash makes a page anew only for another path. These listeners come before its own, so "url" is still the old address.
  for (const type of ["popstate", "_dashprivate_pushstate"]) {
    addEventListener(type, () => {
      const shown = propsOf("url");
      if (shown?.pathname === location.pathname && shown.search !== location.search) setTimeout(revisit);
    });
  }

  function go(address) {
    history.pushState({}, "", address);
    dispatchEvent(new CustomEvent("_dashprivate_pushstate"));
    scrollTo(0, 0);
  }

  window.dash_clientside ??= {};
  window.dash_clientside.shell = {
    go,
    revisit,
    // For a page that already shows what the query says. Replacing the entry keeps the Back button for pages.
    showQuery(parts) {
      const address = new URL(location);
      const query = new URLSearchParams(Object.entries(parts).filter(([, value]) => value));
      address.search = String(query).replaceAll("%2C", ",").replaceAll("%2F", "/");
      history.replaceState(null, "", address);
      dash_clientside.set_props("url", { search: address.search, href: address.href });
    },
    // The page's layout gets this back on its next visit in this tab.
    remember: (page, state) => dash_clientside.set_props("memory", { data: { ...propsOf("memory").data, [page]: state } }),
    recall: (page) => propsOf("memory").data?.[page],
    chooseTheme(clicks, current) {
      if (clicks) localStorage.setItem(THEME_KEY, current === "dark" ? "light" : "dark");
      return [preferred(), preferred()];
    },
    openRun(launched) {
      if (Array.isArray(launched)) {
        // Runs that start from a library join it, so that they can be held against its own.
        const before = location.pathname === "/library" && new URLSearchParams(location.search).get("runs");
        const runs = [...(before ? before.split(",") : []), ...launched].slice(-MOST_RUNS);
        go(`/library?runs=${runs.join(",")}&view=compare`);
      } else if (location.pathname !== `/runs/${launched}`) go(`/runs/${launched}`);
      return dash_clientside.no_update;
    },
  };
})();
