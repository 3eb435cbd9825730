// A slider for each input of an ensemble. See app/pages/library/parts.py. Each keeps its value from one ensemble to the next.
(() => {
  const STEPS = 200;
  const SEND_EVERY_MS = 150; // Dash drops an answer that a newer request overtakes

  function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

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
    const { key, name, levels, typical, digits } = wanted;
    const start = controls.values?.[key] ?? (levels.length ? typical : +typical.toPrecision(digits));
    const changed = (value) => set(controls, key, value);
    const output = element("span", { className: "value" });
    let input;
    if (levels.length) {
      input = element("select", {}, ...levels.map((level, code) => new Option(level, code, false, code === start)));
      input.onchange = () => changed(Number(input.value));
    } else input = slider(wanted, start, output, changed);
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

  window.dash_clientside ??= {};
  window.dash_clientside.sliders = {
    fill(wanted, id) {
      const controls = document.getElementById(id);
      if (controls && wanted) fillControls(Object.assign(controls, { wanted }));
    },
  };
})();
