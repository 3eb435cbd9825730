// Editing and pinning. See app/pages/run/actions.py. Typed text lives here, so that no update can move it.
(() => {
  const drafts = new Map(); // text that was typed but not applied, by run and model
  let noticeIsFor = null;

  const editor = () => document.getElementById("edit-formula");
  const panel = () => document.querySelector(".model-panel");
  const draftKey = (model) => `${runPage.id} ${model}`;

  function say(text, isError) {
    const notice = document.getElementById("model-notice");
    notice.textContent = text ?? "";
    notice.classList.toggle("error", Boolean(isError));
  }

  async function send(request) {
    const own = panel();
    if (own.ariaBusy === "true") return;
    own.ariaBusy = true;
    say("");
    const { error, position, select, remark, keepText, launch } = await runPage.act(request);
    own.ariaBusy = Boolean(launch);
    if (!own.isConnected) return;
    say(error ?? remark, error);
    noticeIsFor = select;
    if (Number.isInteger(position) && editor()?.value === request.text) {
      const at = [...request.text].slice(0, position).join("").length; // Python counts code points
      editor().focus();
      editor().setSelectionRange(at, at + (/^(\w+|.)/su.exec(request.text.slice(at))?.[0].length ?? 0));
    }
    if (select === undefined) return;
    if (drafts.get(draftKey(request.model)) === request.text) drafts.delete(draftKey(request.model));
    if (keepText) drafts.set(draftKey(select), request.text);
  }

  // A button names its action and its model in data attributes.
  function press(button) {
    const request = { ...button.dataset };
    if ("withText" in request) request.text = editor().value;
    if (request.action === "fix") request.value = button.closest(".constant").querySelector("input").value;
    if (request.action === "prune") request.path ??= document.getElementById("edit-part").value;
    send(request);
  }

  addEventListener("click", (event) => {
    const button = runPage.within(event, "button[data-action]");
    if (button) press(button);
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && event.target === editor()) {
      editor().select();
      document.execCommand("insertText", false, editor().dataset.text); // unlike setting the value, this can be undone
    }
    const field = event.key === "Enter" && !event.shiftKey && !event.isComposing && runPage.within(event, "#edit-formula, .constant input");
    if (!field) return;
    event.preventDefault();
    press(field.closest(".constant, .editor").querySelector('[data-action="apply"], [data-action="fix"]'));
  });
  addEventListener("input", ({ target }) => target === editor() && drafts.set(draftKey(target.dataset.model), target.value));
  addEventListener("run:model", ({ detail }) => detail === noticeIsFor || say(""));
  addEventListener("run:panel", ({ detail }) => {
    if (detail.id !== "model-tab" || !editor()) return;
    const text = drafts.get(draftKey(editor().dataset.model)) ?? editor().dataset.text;
    if (editor().value !== text) editor().value = text;
  });
})();
