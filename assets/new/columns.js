// Draws the table of columns, and keeps what the user says in it. See columns_panel.py and choices.py.
(() => {
  let roles = [], units = {};
  const set = (id, props) => dash_clientside.set_props(id, props);
  const propsOf = (id) => dash_component_api.getLayout(id).props;
  const element = (tag, className, ...children) => {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  };

  function change(edit) {
    const choices = structuredClone(propsOf("column-choices").data);
    edit(choices);
    set("column-choices", { data: choices });
  }

  function assign(name, { use, post }) {
    change((choices) => {
      for (const [each, holder] of Object.entries(choices.posts)) if (holder === name) delete choices.posts[each];
      // Error bars are weights, so a table has one or the other.
      if (post === "sigma" || post === "weights") for (const each of ["sigma", "weights"]) delete choices.posts[each];
      if (post && post !== "target") choices.posts[post] = name;
      if (use) choices.uses = { ...choices.uses, [name]: use };
    });
    if (post === "target") set("target", { value: name });
    else if (propsOf("target").value === name) set("target", { value: null });
  }

  function newRow({ name, texts }) {
    const role = Object.assign(element("select", "role"), { ariaLabel: `Role of ${name}` });
    role.append(...roles.map(({ key, label }) => new Option(label, key)));
    role.onchange = () => assign(name, roles.find(({ key }) => key === role.value));
    const fields = Object.keys(texts).map((setting) => {
      const field = Object.assign(element("input", setting), { ariaLabel: `The ${setting} of ${name}`, spellcheck: false });
      field.onchange = () =>
        change(({ texts }) => (texts[setting] = { ...texts[setting], [name]: field.value.trim() }));
      return element("label", "", element("span", "hint", setting), field);
    });
    const about = element("div", "about", element("b", "", name), element("span", "hint"), element("span", "badge"));
    const row = element("div", "column-row", about, element("div", "thumbnail", element("div", "dots")), role, ...fields);
    row.dataset.name = name;
    return row;
  }

  function update(row, { facts, caution, plot, role, open, texts }) {
    row.dataset.role = role;
    row.querySelector(".about .hint").textContent = facts;
    row.querySelector(".about .badge").textContent = caution;
    row.querySelector(".thumbnail").style.visibility = plot ? "" : "hidden";
    row.querySelector(".dots").style.maskImage = plot ? `url("${plot}")` : "";
    const select = row.querySelector("select");
    for (const option of select.options) option.disabled = option.hidden = !open.includes(option.value);
    select.value = role;
    for (const [setting, [text, hint]] of Object.entries(texts)) {
      const field = row.querySelector(`input.${setting}`);
      field.placeholder = hint;
      if (field !== document.activeElement) field.value = text;
    }
  }

  addEventListener("click", ({ target }) => {
    if (target.id === "take-error-bars") assign(target.value, { post: "sigma" });
    if (target.id === "take-units") change(({ texts }) => (texts.unit = { ...texts.unit, ...units }));
    if (target.id === "all-inputs" || target.id === "no-inputs") {
      change((choices) => {
        choices.uses = Object.fromEntries(Object.entries(choices.uses).filter(([, use]) => ["targets", "rates"].includes(use)));
        choices.only = target.id === "no-inputs";
      });
    }
  });

  window.dash_clientside ??= {};
  window.dash_clientside.columns = {
    draw(shown) {
      const table = document.getElementById("column-rows");
      if (!table || !shown) return;
      roles = shown.roles ?? roles;
      units = shown.units ?? {};
      document.getElementById("units-offer").hidden = !Object.keys(units).length;
      document.getElementById("offered-units").textContent = shown.offer;
      const old = new Map([...table.children].map((row) => [row.dataset.name, row]));
      const rows = shown.rows.map((each) => old.get(each.name) ?? newRow(each));
      rows.forEach((row, at) => update(row, shown.rows[at]));
      // A row that stays is not moved, since that would take the focus from it.
      for (const row of [...table.children]) if (!rows.includes(row)) row.remove();
      rows.forEach((row, at) => table.children[at] === row || table.insertBefore(row, table.children[at] ?? null));
      if (shown.message) table.append(element("p", "hint", shown.message));
    },
  };
})();
