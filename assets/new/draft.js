// Keeps the form for as long as the tab lasts. See draft.py.
(() => {
  addEventListener("click", ({ target }) => {
    if (target.id !== "clear-form") return;
    dash_clientside.shell.remember("new", {});
    dash_clientside.shell.revisit();
  });

  window.dash_clientside ??= {};
  window.dash_clientside.draft = {
    remember() {
      const { inputs_list, states_list } = dash_clientside.callback_context;
      const draft = {};
      for (const each of [...inputs_list, ...states_list]) {
        if (!Array.isArray(each)) draft[each.id] = each.value ?? null;
        else if (each.length) draft[each[0].id.part] = each.map(({ value }) => value ?? null);
      }
      dash_clientside.shell.remember("new", draft);
    },
  };
})();
