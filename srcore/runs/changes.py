"""Putting a request into effect in the store: new settings, a mark, and the front scored again."""

from dataclasses import fields
from typing import Any

from srcore.diagnostics.baselines import linear_error
from srcore.expressions.printing import short_number
from srcore.problem.fields import names_in
from srcore.problem.model import Model
from srcore.problem.rules import HAS_VALUE
from srcore.problem.settings import Settings
from srcore.problem.shape_settings import ShapeSettings
from srcore.runs.setting_aside import renewal
from srcore.search.checkpoint import Checkpoint
from srcore.search.rescoring import scores_alike
from srcore.selection.noise import with_noise_model
from srcore.selection.pick_names import PICKS, picked
from srcore.store import islands, models
from srcore.store.marks import Kind
from srcore.store.requests import Request
from srcore.store.run import Run
from srcore.store.state import State
from srcore.store.writer import Writer


def stored_checkpoint(run: Run) -> Checkpoint:
    with run.snapshot():
        state = State.read(run.results)
        front = tuple(map(run.model, state.front))
        return Checkpoint(
            front, state.guesses, models.count(run.results), state.rounds, islands.read(run.results)
        )


def serve(run: Run, writer: Writer, request: Request) -> None:
    before, state = run.about.settings, writer.state
    after = with_noise_model(request.applied_to(before), run.dataset)
    sentences = ["Resumed."] * request.resumes + _described(before, after, request)
    renewed = renewal(run, after)
    if renewed:
        sentences += ["The models are scored again."] * (
            not scores_alike(before, after)
        ) + renewed.sentences()
        changes = _with_the_front(run, renewed.after, after)
    with writer.transaction():
        writer.set_settings(after)
        if renewed:
            writer.start_anew(renewed.after, after.objective.floor(run.dataset_under(after)), **changes)
        writer.mark(Kind.RESUMED if request.resumes else Kind.CHANGED, " ".join(sentences), bool(renewed))
        handed = tuple(dict.fromkeys([*state.handed, *request.formulas]))
        costs = state.rule_costs if after.rules == before.rules and not renewed else ()
        writer.update(requests=state.requests + 1, handed=handed, rule_costs=costs)


def _with_the_front(run: Run, front: tuple[Model, ...], settings: Settings) -> dict[str, Any]:
    """The fields of the state that change with it."""
    dataset = run.dataset_under(settings)
    return {
        **dict.fromkeys(PICKS) | picked(front, dataset, settings),
        "linear_error": linear_error(dataset, settings.objective),
        "random_error": None,
        "random_guesses": 0,
    }


def _described(before: Settings, after: Settings, request: Request) -> list[str]:
    sentences = [
        f"Rule added: {rule.words}." for rule in after.rules if rule not in (*before.rules, HAS_VALUE)
    ]
    sentences += [
        f"Rule dropped: {rule.words}." for rule in before.rules if rule not in (*after.rules, HAS_VALUE)
    ]
    for entry in fields(Settings):
        old, new = getattr(before, entry.name), getattr(after, entry.name)
        if old == new or (entry.name in names_in(ShapeSettings) and entry.name != "domain"):
            continue
        label = entry.metadata["label"]
        if entry.name == "operators":
            moves = {"added": [each for each in new if each not in old]}
            moves["removed"] = [each for each in old if each not in new]
            sentences += [f"Operators {how}: {', '.join(names)}." for how, names in moves.items() if names]
        else:
            sentences.append(f"{label}: {_words(old)} → {_words(new)}.")
    return sentences + [f"Formula handed in: {formula}." for formula in request.formulas]


def _words(value: Any) -> str:
    match value:
        case None | ():
            return "none"
        case bool():
            return "on" if value else "off"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.0f}" if 100 <= value < 1e9 else short_number(value)
        case tuple():
            return ", ".join(each if isinstance(each, str) else "{}={}".format(*each) for each in value)
    return str(value)
