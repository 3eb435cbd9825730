// One press, one search. Dash disables a button only once its callback is under way, and enables it again
// before the run's page has come.
(() => {
  const STARTERS = [
    "#start", "#run-again", ".run-row .again", "#start-replicates", "#start-race", "#search-again",
    "[data-action|=search]", "#steer-confirm", "#steer-apply", "[data-tell=search-marks]",
  ].join();
  const REPEAT_MS = 1000;
  let pressedAt = null; // of a starter, if the user has done nothing else since

  addEventListener("input", () => (pressedAt = null), true);
  addEventListener("click", (event) => {
    const starts = event.target.closest?.(STARTERS);
    // The second half of a double click may land on the next page, or on what a dialog covered.
    const isRepeat = pressedAt !== null && (event.detail > 1 || (starts && event.timeStamp - pressedAt < REPEAT_MS));
    if (isRepeat || (starts && document.getElementById("page").ariaBusy === "true")) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else pressedAt = starts ? event.timeStamp : null;
  }, true);
})();
