// Starting races, and comparing runs. See race_form.py and compare.py.
(() => {
  const NARROWEST_PLOT = 235;
  const columns = () => {
    const width = document.getElementById("compare")?.clientWidth || innerWidth;
    return Math.min(Math.max(Math.floor((width - 90) / NARROWEST_PLOT), 2), 5);
  };
  let shownColumns;
  addEventListener("resize", () => {
    if (!document.getElementById("compare") || columns() === shownColumns) return;
    dash_clientside.set_props("compare-columns", { data: (shownColumns = columns()) });
  });
  window.dash_clientside ??= {};
  window.dash_clientside.races = {
    isIdle: (chosen, rivals, needed) => chosen !== needed && !rivals?.includes(needed),
    startLabel(replicates, rivals, strategy) {
      const runs = (Number(replicates) || 1) * new Set([strategy, ...rivals]).size;
      return Number.isInteger(runs) && runs > 1 ? `Start ${runs} runs` : "Start";
    },
    columns: () => (shownColumns = columns()),
    openModel({ points: [{ customdata: [run, model] }] }) {
      dash_clientside.shell.go(`/runs/${run}?${new URLSearchParams({ model })}`);
    },
  };
})();
