// The theme and the address bar.
(() => {
  const THEME_KEY = "paretoscope-theme";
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
    openRun: (id) => [`/runs/${id}`, ""],
  };
})();
