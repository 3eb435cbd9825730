// Line breaks in a typeset formula, for the dashboard and the report. See formula.css.
window.formulas = {
  // `breaks` is "never", "terms" or "anywhere". No line breaks under a bar or a root, where it would look
  // like another term: one that is too wide, or with `flat` every one, is written in the line with brackets.
  setBreaks(formula, breaks, flat = false) {
    formula.dataset.breaks = breaks;
    const boxes = [...formula.querySelectorAll(".fraction, .root, .bars")];
    for (const box of boxes) box.classList.remove("inline");
    if (breaks !== "anywhere") return;
    const room = formula.clientWidth - 5 * parseFloat(getComputedStyle(formula).fontSize); // less a sign and brackets
    for (const box of boxes.filter((each) => flat || each.offsetWidth > room)) box.classList.add("inline");
    for (const half of formula.querySelectorAll(".inline > :is(.over, .under)")) {
      half.classList.toggle("lone", /^[\p{L}\p{N}_.]+$/u.test(half.textContent) && !half.querySelector(":not(var)"));
    }
  },

  fitWidth(formula) {
    for (const breaks of ["never", "terms", "anywhere"]) {
      formulas.setBreaks(formula, breaks);
      if (formula.scrollWidth <= formula.clientWidth) return;
    }
    formulas.setBreaks(formula, "anywhere", true);
  },
};
