"""Show a run: its status, its front and the verdict."""

import argparse

from srcore.boosting.outline import outline
from srcore.diagnostics.digits import digits_needed
from srcore.expressions.printing import quoted, short_number, short_text, text
from srcore.problem.model import Model
from srcore.runs.document import document
from srcore.runs.verdicts import verdict_on
from srcore.selection.pick_names import picked_as
from srcore.store import marks
from srcore.store.catalog import open_run
from srcore.store.run import Run, Summary

from .output import add_json_option, print_json, print_table, safe


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="the run's id, such as brisk-otter")
    add_json_option(parser)


def main(options: argparse.Namespace) -> None:
    print_run(open_run(options.run), options.json)


def print_run(run: Run, as_json: bool) -> None:
    if as_json:
        print_json(document(run))
        return
    summary = run.summary()
    about, state = summary.about, summary.state
    held_out = f"{about.validation_rows:,}" if about.validation_rows else "none"
    print(safe(f"{run.id}: {about.target} from {about.source.file}, {state.status}. {state.message}".strip()))
    print(
        f"{state.guesses:,} guesses in {state.seconds:.1f} s, seed {about.settings.seed}. "
        f"{about.train_rows:,} training rows, {held_out} held out."
    )
    for mark in marks.read(run.results):
        print(safe(f"At {mark.time:.1f} s: {mark.text}"))
    if not summary.front:
        print("There are no models.")
        return
    print()
    _print_front(run, summary)
    print()
    linear = state.linear_error
    baseline = "" if linear is None else f" A linear fit has {short_number(linear)} on the training rows."
    print(f"Errors are {about.settings.objective.name}.{baseline}")
    if state.elbow != state.recommended:
        print("The elbow is only the bend in the training errors, and may fit noise.")
    if model := summary.recommended:
        left = about.left_side if about.settings.classifies else quoted(about.target)
        print(safe(f"Recommended: {left} = {_readable(run, model)}"))
        print(safe(f"Recommended, in full: {left} = {text(model.tree, about.inputs)}"))
        print()
        for line in verdict_on(run, summary, model).lines:
            print(safe(line))


def _readable(run: Run, model: Model) -> str:
    inputs, settings = run.about.inputs, run.about.settings
    return outline(model.tree, inputs, settings) or short_text(
        model.tree, inputs, digits_needed(model.tree, run.dataset, settings)
    )


def _print_front(run: Run, summary: Summary) -> None:
    about, state = summary.about, summary.state

    def row(model: Model) -> list[str]:
        errors = [each for each in (model.train_error, model.validation_error) if each is not None]
        return [
            model.id,
            str(model.complexity),
            *(short_number(error) if error < float("inf") else "fails" for error in errors),
            picked_as(state.picks, model.id),
            _readable(run, model),
        ]

    errors = ["Training", "Validation"] if about.validation_rows else ["Training"]
    headers = ["Model", "Complexity", *errors, "Pick", "Formula"]
    print_table(headers, map(row, summary.front), right=range(1, 2 + len(errors)))
