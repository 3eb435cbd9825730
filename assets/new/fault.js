// After Start, puts the cursor on the fault in a formula, in whichever field holds it.
window.dash_clientside ??= {};
window.dash_clientside.fault = {
  show({ text, position }) {
    const typed = text.trim(); // blanks may stand for a leading "y ="
    const fields = [...document.querySelectorAll(".new-page :is(input, textarea)")].filter(({ value }) => typed && value.includes(typed));
    const field = fields.find(({ value }) => value.trim() === typed) ?? fields[0];
    if (!field) return;
    field.closest("details")?.setAttribute("open", "");
    const at = field.value.indexOf(typed) - text.indexOf(typed) + [...text].slice(0, position).join("").length; // Python counts code points
    field.focus();
    field.setSelectionRange(at, at + (/^(\w+|.)/su.exec(field.value.slice(at))?.[0].length ?? 0));
  },
};
