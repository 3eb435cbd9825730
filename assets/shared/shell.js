// The theme and the address bar.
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

  window.dash_clientside ??= {};
  window.dash_clientside.shell = {
    chooseTheme(clicks, current) {
      if (clicks) localStorage.setItem(THEME_KEY, current === "dark" ? "light" : "dark");
      return [preferred(), preferred()];
    },
    openRun(launched) {
      if (!Array.isArray(launched)) {
        const path = `/runs/${launched}`;
        return location.pathname === path ? [dash_clientside.no_update, dash_clientside.no_update] : [path, ""];
      }
      // Runs that start from a library join it, so that they can be held against its own.
      const before = location.pathname === "/library" && new URLSearchParams(location.search).get("runs");
      const runs = [...(before ? before.split(",") : []), ...launched].slice(-MOST_RUNS);
      return ["/library", `?runs=${runs.join(",")}&view=compare`];
    },
  };
})();
