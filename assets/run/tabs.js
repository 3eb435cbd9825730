// The model panel's tabs. See app/pages/run/tabs.
(() => {
  const STEPS = 200;
  const SEND_EVERY_MS = 150; // Dash drops an answer that a newer request overtakes
  const ROUNDS_PER_HEATMAP = 16;
  const LONG_FORMULA = 80; // characters
  const skip = () => dash_clientside.no_update;
  const slug = (tab) => tab.toLowerCase().replaceAll(" ", "-");
  const isMounted = (panel) => dash_component_api.getLayout(panel).props.children.length > 0;

  function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  const fitFormulas = (place) => place.querySelectorAll(".formula").forEach(formulas.fitWidth);
  const formulaPlaces = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      if (target.isConnected) requestAnimationFrame(() => fitFormulas(target)); // which changes its height
      else formulaPlaces.unobserve(target);
    }
  });

  function set(controls, key, value) {
    controls.values = { ...controls.values, [key]: value };
    controls.sending ??= setTimeout(() => {
      controls.sending = null;
      if (controls.isConnected) dash_clientside.set_props(`${controls.id}-values`, { data: controls.values });
    }, SEND_EVERY_MS);
  }

  function slider({ low, high, logarithmic, digits }, start, output, changed) {
    const [warp, unwarp] = logarithmic ? [Math.log, Math.exp] : [Number, Number];
    const span = warp(high) - warp(low);
    const input = element("input", { type: "range", max: STEPS, disabled: !span });
    input.value = (STEPS * (warp(start) - warp(low))) / (span || 1);
    const show = (value) => (output.textContent = input.ariaValueText = String(+value.toPrecision(digits)).replace("-", "−"));
    show(start);
    input.oninput = () => {
      const value = +unwarp(warp(low) + (span * input.value) / STEPS).toPrecision(digits);
      show(value);
      changed(value);
    };
    return input;
  }

  function newControl(controls, wanted) {
    const { key, name, levels, typical, digits, text } = wanted;
    const start = controls.values?.[key] ?? (levels.length ? typical : text ?? +typical.toPrecision(digits));
    const changed = (value) => set(controls, key, value);
    const output = element("span", { className: "value" });
    let input;
    if (levels.length) {
      input = element("select", {}, ...levels.map((level, code) => new Option(level, code, false, code === start)));
      input.onchange = () => changed(Number(input.value));
    } else if (controls.matches(".sliders")) {
      input = slider(wanted, start, output, changed);
    } else {
      input = element("input", { type: "text", value: start, autocomplete: "off", spellcheck: false });
      input.oninput = () => changed(input.value);
    }
    input.ariaLabel = name;
    const head = element("span", { className: "head" }, element("span", { className: "name", title: name }, name), output);
    const control = element("label", { className: "control" }, head, input, element("span", { className: "note" }));
    Object.assign(control.dataset, { key, rank: wanted.rank });
    return control;
  }

  // A control that the new model lacks stays until the user has left it.
  function fillControls(controls) {
    const keys = new Set(controls.wanted.map(({ key }) => key));
    for (const control of [...controls.children]) {
      const unused = !keys.has(control.dataset.key);
      control.classList.toggle("unused", unused);
      if (unused && !control.contains(document.activeElement)) control.remove();
      else if (unused) control.lastChild.textContent = "not in this model";
    }
    for (const wanted of controls.wanted) {
      const present = [...controls.children];
      let control = present.find(({ dataset }) => dataset.key === wanted.key);
      const next = present.find(({ dataset }) => Number(dataset.rank) > wanted.rank);
      control ??= controls.insertBefore(newControl(controls, wanted), next ?? null);
      control.lastChild.textContent = wanted.note;
    }
  }

  addEventListener("focusout", ({ target }) => {
    const controls = target.closest?.(".control.unused")?.parentElement;
    if (controls) setTimeout(() => fillControls(controls));
  });

  addEventListener("click", ({ target }) => {
    const row = target.closest?.("#similar-list .similar-row");
    if (row) dash_clientside.set_props("chosen-model", { data: row.value });
    if (target.closest?.(".scores .poles")) dash_clientside.set_props("model-tab", { value: "Checks" });
  });

  window.dash_clientside ??= {};
  window.dash_clientside.tabs = {
    mount(tab, contents) {
      return dash_clientside.callback_context.outputs_list.map(({ id }) =>
        id === `panel-of-${slug(tab)}` && contents[id] && !isMounted(id) ? structuredClone(contents[id]) : skip(),
      );
    },

    follow(selected, tab) {
      const id = `shown-in-${slug(tab)}`;
      if (selected && selected !== dash_clientside.callback_context.states[`${id}.data`]) {
        dash_clientside.set_props(id, { data: selected });
      }
    },

    controls(wanted, id) {
      const controls = document.getElementById(id);
      if (controls && wanted) fillControls(Object.assign(controls, { wanted }));
    },

    typeset(rows, id) {
      const made = (rows ?? []).map(({ title = "", note = "", label = "", html }) => {
        const head = element("p", {}, element("b", {}, title), element("span", { className: "hint" }, note));
        const formula = element("div", { innerHTML: html ?? "" }); // the server has escaped every name
        if (html && label) formula.prepend(`${label} `);
        const frame = element("div", { className: "formula", role: "math", hidden: !html }, formula);
        frame.classList.toggle("long", formula.textContent.length > LONG_FORMULA);
        return element("div", {}, ...(title || note ? [head] : []), frame);
      });
      const place = document.getElementById(`${id}-rows`);
      if (!place) return;
      place.replaceChildren(...made);
      fitFormulas(place);
      formulaPlaces.observe(place);
    },

    heatmapDue(tab, view, model, pulse, theme, before) {
      if (tab !== "Residuals" || view !== "Whole front") return skip();
      const due = { model, theme, stage: pulse?.stage, age: Math.floor(pulse?.rounds / ROUNDS_PER_HEATMAP) };
      return JSON.stringify(due) === JSON.stringify(before) ? skip() : due;
    },

    reference: (shown, rows) => (rows?.some(({ id }) => id === shown) ? skip() : shown),

    similar(rows, shown) {
      const list = document.getElementById("similar-list");
      if (!list || !rows) return;
      if (list.rows !== rows) {
        const pieces = (text) => String(text).split(/(?=[·/])/); // a line may break between these
        const cell = (text) => element("span", {}, ...pieces(text).flatMap((piece) => [piece, element("wbr")]));
        list.replaceChildren(...rows.map(({ id, cells }) => element("button", { className: "similar-row", value: id }, ...cells.map(cell))));
        list.rows = rows;
      }
      for (const row of list.children) row.ariaCurrent = row.value === shown;
    },
  };
})();
