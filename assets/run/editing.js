// Editing and pinning. See app/pages/run/editing.py. Typed text lives here, so that no update can move it.
(() => {
  const drafts = new Map(); // text that was typed but not applied, by page and model
  let [selected, pinned, node, shown] = [null, [], null, null];

  const set = (id, data) => dash_clientside.set_props(id, { data });
  const openEditor = () => dash_clientside.set_props("model-tab", { value: "Edit" });
  const editor = () => document.getElementById("edit-formula");
  const panel = () => document.querySelector(".model-panel");
  const draftKey = (model) => `${location.pathname} ${model}`;

  function say(text, isError) {
    const inPins = document.querySelector(".tab-pins")?.ariaSelected === "true";
    for (const notice of document.querySelectorAll(".edit-notice")) {
      notice.textContent = inPins === Boolean(notice.closest(".pins")) ? text ?? "" : "";
      notice.classList.toggle("error", Boolean(isError));
    }
    if (isError && !inPins) openEditor();
  }

  function send(request) {
    if (!request.model || panel().ariaBusy === "true") return;
    panel().ariaBusy = "true";
    say("");
    set("edit-request", { ...request, at: Date.now() });
    // If the server never answers, the controls must not stay dead.
    clearTimeout(panel().giveUp);
    panel().giveUp = setTimeout(() => panel()?.removeAttribute("aria-busy"), 60_000);
  }

  function press(button) {
    const request = { model: shown?.id, ...button.dataset };
    switch (request.action) {
      case "select":
        return set("chosen-model", request.model);
      case "apply":
      case "refit":
      case "refit-all":
      case "search":
        return send({ ...request, text: editor().value });
      case "fix":
        return send({ ...request, value: button.closest(".constant").querySelector("input").value });
      case "prune":
        return send({ ...request, path: JSON.parse(document.getElementById("edit-part").value) });
      case "prune-node":
        return node && send({ action: "prune", model: node.model, path: node.path });
    }
    send(request);
  }

  addEventListener("click", ({ target }) => {
    if (!target.closest?.(".model-panel")) return;
    if (target.id === "pin") send({ action: pinned.includes(selected) ? "unpin" : "pin", model: selected });
    else if (target.id === "edit") {
      if (selected) set("chosen-model", selected);
      openEditor();
      setTimeout(() => editor()?.focus(), 150);
    } else if (target.matches("button[data-action]")) press(target);
  });

  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && event.target === editor() && shown) {
      editor().select();
      document.execCommand("insertText", false, shown.text); // unlike setting the value, this can be undone
    }
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    const field = event.target.matches?.("#edit-formula, .constant input") && event.target;
    if (!field) return;
    event.preventDefault();
    press(field.closest(".constant, .editor").querySelector('[data-action="apply"], [data-action="fix"]'));
  });

  // While the search goes on, the selection follows the recommended model. It must not leave one being edited.
  addEventListener("focusin", ({ target }) => {
    if (selected && target.closest?.(".editor")) set("chosen-model", selected);
  });

  addEventListener("input", ({ target }) => {
    if (target.id === "edit-formula" && shown) drafts.set(draftKey(shown.id), target.value);
  });

  window.dash_clientside ??= {};
  window.dash_clientside.editing = {
    follow(model, saved, clicked) {
      if (model !== selected && !panel()?.keepsNotice) say("");
      if (panel()) panel().keepsNotice = false;
      [selected, pinned, node] = [model, saved?.pinned ?? [], clicked];
      for (const pin of document.querySelectorAll(".pin-card")) pin.ariaCurrent = pin.dataset.model === model;
      return pinned.includes(model) ? "Unpin" : "Pin";
    },

    fill(model) {
      if (!model || !editor()) return void (shown = null);
      // What was typed before the first formula arrived is that model's draft.
      if (!shown && editor().value) drafts.set(draftKey(model.id), editor().value);
      shown = model;
      const text = drafts.get(draftKey(model.id)) ?? model.text;
      if (editor().value !== text) editor().value = text;
    },

    answered({ request, error, position, select, remark, keepText }) {
      if (!panel()) return;
      panel().removeAttribute("aria-busy");
      say(error ?? remark, error);
      if (Number.isInteger(position) && editor().value === request.text) {
        const at = [...request.text].slice(0, position).join("").length; // Python counts code points
        editor().focus();
        editor().setSelectionRange(at, at + (/^(\w+|.)/su.exec(request.text.slice(at))?.[0].length ?? 0));
      }
      if (select === undefined) return;
      if (drafts.get(draftKey(request.model)) === request.text) drafts.delete(draftKey(request.model));
      if (keepText) drafts.set(draftKey(select), request.text);
      panel().keepsNotice = select !== selected;
      set("chosen-model", select);
    },
  };
})();
