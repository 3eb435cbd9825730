"""`paretoscope show`."""

import argparse
from functools import partial

from srcore.boosting.outline import outline
from srcore.diagnostics.digits import digits_needed
from srcore.diagnostics.holes import holes_of
from srcore.dynamics.notation import notation_of
from srcore.expressions.printing import quoted, short_number, short_text, text
from srcore.expressions.tree import group_parameters
from srcore.problem.model import Model
from srcore.runs.document import document
from srcore.runs.verdicts import verdict_on
from srcore.store import marks
from srcore.store.catalog import open_any
from srcore.store.rates import has_rates, record_of, solution_of
from srcore.store.run import Run, Summary
from srcore.store.system import System
from srcore.units.account import account_of, groups_sentence

from .front_table import SCREEN_LINES, FrontTable, broken, error_text, paragraph, screen_width
from .output import print_json, safe

_GROUPS_SHOWN = 6


def main(options: argparse.Namespace) -> None:
    print_run(open_any(options.run), options)


def print_run(run: Run | System, options: argparse.Namespace) -> None:
    if options.json:
        print_json(document(run))
        return
    if isinstance(run, System):
        _print_system(run, options)
        return
    summary = run.summary()
    above = _heading(run, summary, options.all)
    if not summary.front:
        print(*above, "There are no models.", sep="\n")
        return
    above += paragraph(_errors(summary))
    below = _answer(run, summary, summary.recommended, options.all) if summary.recommended else []
    table = FrontTable(summary.front, summary.state.picks, run.symbols(), partial(readable, run))
    front = table.whole() if options.all else table.within(SCREEN_LINES - len(above) - len(below) - 2)
    print(*above, "", *front, "", *below, sep="\n")


def _print_system(system: System, options: argparse.Namespace) -> None:
    summary = system.summary()
    about, state = summary.about, summary.state
    for sentence in (
        f"{system.id}: {system.outline.title} from {about.source.file}, {state.status}. {state.message}",
        f"{state.guesses:,} guesses in {state.seconds:.1f} s, seed {about.settings.seed}.",
    ):
        print(*paragraph(sentence), sep="\n")
    if has_rates(system):
        print("", *_equations(system, options.all), sep="\n")
    for run, member, model in zip(system.members, summary.members, summary.models, strict=True):
        if has_rates(system) and not options.all:
            break
        print()
        if options.all:
            print_run(run, options)
        elif model:
            errors = f"{error_text(model.train_error)} on {member.about.train_rows:,} training rows"
            if model.validation_error is not None:
                errors += (
                    f", {error_text(model.validation_error)} on {member.about.validation_rows:,} held out"
                )
            heading = f"{run.id}, model {model.id}: {member.about.settings.objective.name} {errors}."
            legend = run.symbols().legend_text(model.tree)
            lines = [*paragraph(heading), *_answer(run, member, model, False)]
            print(*lines, *paragraph(legend and f"Legend. {legend}."), sep="\n")
        else:
            print(
                *paragraph(f"{run.id}: no models of {member.about.target}. {member.state.message}"), sep="\n"
            )
    if not options.all:
        print(f"\n'paretoscope show {system.members[0].id}' prints one front, and --all prints everything.")


def _equations(system: System, whole: bool) -> list[str]:
    if not (solution := solution_of(system)):
        return ["No system could be simulated yet. Search for longer."]
    symbols, lines = system.members[0].symbols(), ["Recommended, fitted on the trajectory:"]
    notation = notation_of(record_of(system), symbols, solution.trees)
    for run, left, tree in zip(system.members, notation.left_sides, solution.trees, strict=True):
        digits = 17 if whole else digits_needed(tree, run.dataset, run.about.settings)
        first, *others = broken(f"{left} = {short_text(tree, notation.names, digits)}", screen_width() - 4)
        lines += [f"  {first}", *(f"    {line}" for line in others)]
    sentences = [
        *map(symbols.in_words, solution.verdict.lines),
        notation.legend and f"Legend. {notation.legend}.",
    ]
    sentences.append(f"'paretoscope simulate {system.id}' runs them from any start.")
    return lines + [line for sentence in sentences for line in paragraph(sentence)]


def readable(run: Run, model: Model) -> str:
    names, settings = run.symbols().names, run.about.settings
    return outline(model.tree, names, settings) or short_text(
        model.tree, names, digits_needed(model.tree, run.dataset, settings)
    )


def _heading(run: Run, summary: Summary, whole: bool) -> list[str]:
    about, state = summary.about, summary.state
    held_out = f"{about.validation_rows:,}" if about.validation_rows else "none"
    target = run.symbols().in_words(about.target)
    sentences = [
        f"{run.id}: {target} from {about.source.file}, {state.status}. {state.message}",
        f"{state.guesses:,} guesses in {state.seconds:.1f} s, seed {about.settings.seed}. "
        f"{about.train_rows:,} training rows, {held_out} held out.",
        *(f"At {mark.time:.1f} s: {mark.text}" for mark in marks.read(run.results)[0 if whole else -1 :]),
    ]
    return [line for sentence in sentences for line in paragraph(sentence)]


def _errors(summary: Summary) -> str:
    linear = summary.state.linear_error
    baseline = "" if linear is None else f" A linear fit has {short_number(linear)} on the training rows."
    return f"Errors are {summary.about.settings.objective.name}.{baseline}"


def _parts(run: Run, model: Model, whole: bool) -> list[str]:
    """What is in each hole, and the groups' values."""
    from srcore.diagnostics.groups import group_table  # SciPy is slow to load, and most runs need none

    from .group_table import group_lines

    dataset, settings, lines = run.dataset, run.about.settings, []
    digits = digits_needed(model.tree, dataset, settings)
    for hole in holes_of(model.tree, dataset, settings, run.symbols().names):
        formula = (
            f"{hole.name}({', '.join(hole.arguments)}) = {short_text(hole.body, hole.arguments, digits)}"
        )
        lines += [f"  {line}" for line in broken(formula, screen_width() - 2)]
    if group_parameters(model.tree):
        table = group_table(model.tree, dataset, settings, bool(run.about.source.recipe.get("balance")))
        lines += group_lines(table, dataset.inputs[-1], None if whole else _GROUPS_SHOWN)
    return lines


def _answer(run: Run, summary: Summary, model: Model, whole: bool) -> list[str]:
    about, symbols = summary.about, run.symbols()
    first, *others = broken(f"Recommended: {run.left_side()} = {readable(run, model)}", screen_width() - 2)
    lines = [first, *(f"  {line}" for line in others)]
    if about.settings.is_composed:
        lines += _parts(run, model, whole)
    if whole:
        left = about.left_side if about.settings.classifies else quoted(about.target)
        lines.append(safe(f"Recommended, in full: {left} = {text(model.tree, about.inputs)}"))
        if summary.state.elbow != model.id:
            lines.append("The elbow is only the bend in the training errors, and may fit noise.")
    if units := about.settings.units_of(run.dataset):
        lines += paragraph(account_of(model.tree, units).sentence)
        lines += paragraph(groups_sentence(units, (*symbols.names, symbols.target.name)))
    verdict = verdict_on(run, summary, model).lines
    return lines + [line for sentence in verdict for line in paragraph(symbols.in_words(sentence))]
