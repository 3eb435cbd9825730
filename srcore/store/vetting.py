"""Checks on a run from elsewhere. Each raises ValueError, or another symptom of damage.

Its numbers and ids end up in exported code, and its formulas and data in compiled code that checks no bounds.
So each must be what it claims to be, and no counter may promise more than the run holds.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import is_dataclass, replace
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from srcore.dynamics.equations import Names
from srcore.dynamics.record import Solution
from srcore.expressions.limits import MAX_GROUPS
from srcore.expressions.outputs import members_of
from srcore.expressions.tokens import from_tokens
from srcore.expressions.tree import Call, Tree, Variable, group_parameters, is_well_formed, nodes, size
from srcore.problem.dataset import Dataset
from srcore.problem.left_out import rows_left
from srcore.problem.model import Model
from srcore.problem.ruled_domain import ruled_domain
from srcore.store import ensembles, ids, marks, models, own, rates, verdicts
from srcore.store.about import About
from srcore.store.run import Run
from srcore.store.samples import Kept, Samples
from srcore.store.singles import Singles
from srcore.store.sketch import Sketch
from srcore.store.state import State
from srcore.store.system import Outline, System
from srcore.tables.encoding import Encoding
from srcore.tables.features import SECONDS_IN, Elapsed, Lagged, within
from srcore.tables.limits import MAX_CELLS, MAX_ROWS
from srcore.tables.recipe import MOST_TARGETS
from srcore.tables.table import Spelling
from srcore.verdict.record import Verdict

_MODEL_ID = re.compile(r"[msu][0-9]{1,12}|g[0-9]{1,10}-[0-9]{1,10}")
_LONGEST_RUN = 1e8
_MOST_NODES = 20_000
_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def check_about(about: About) -> None:
    _require(_conforms(about, About), "its description")
    rows = about.train_rows + about.validation_rows
    _require(
        0 < about.train_rows <= rows <= MAX_ROWS and rows * len(about.inputs) <= 10 * MAX_CELLS, "its size"
    )
    spellings = [*map(Spelling.from_json, about.source.spellings.values())]
    _require(_conforms(spellings, list[Spelling]), "the spelling of a column")
    _check_inputs(about.inputs, encoding := Encoding.from_json(about.source.encoding))
    _require(about.settings.per == (encoding.groups and encoding.groups.column), "its column of groups")


def check_dataset(dataset: Dataset, about: About) -> None:
    positive = [each for each in (dataset.weights, dataset.sigma) if each is not None]
    finite = all(np.isfinite(each).all() for each in (dataset.x, dataset.y, *positive))
    split = dataset.held_out.sum() == about.validation_rows
    are_numbered = not dataset.groups or set(dataset.x[-1].tolist()) == set(range(len(dataset.groups)))
    _require(are_numbered and len(dataset.groups) <= MAX_GROUPS, "its list of groups")
    _require(finite and split and all((each > 0).all() for each in positive), "its data")


def check_run(run: Run) -> None:
    results, user, inputs = run.results, run.user, len(run.first.inputs)
    state = State.read(results)
    _require(_conforms(state, State) and 0 <= state.seconds <= _LONGEST_RUN, "its state")
    _require(_conforms(run.about, About) and _conforms(marks.read(results), list[marks.Mark]), "a change")
    for shelf in results, user:
        for key in shelf.all_keys():
            kind, _, id = key.partition("/")
            if kind in ("model", "own") and id:
                model = models.find(shelf, id) if kind == "model" else own.find(shelf, id)
                _require(model is not None and model.id == id and _MODEL_ID.fullmatch(id), "a model's id")
                assert model is not None
                for each in group_parameters(model.tree):
                    is_whole = each.column == inputs - 1 and len(each.values) == len(run.first.groups) > 0
                    _require(is_whole and each.name.isidentifier(), f"the table of the model {id}")
                _require(_is_sound(model.tree, inputs) and _conforms(model, type(model)), f"the model {id}")
            elif kind == "guess":
                kept = Kept(**shelf.get_json(key))
                _require(_is_sound(from_tokens(kept.tokens), inputs) and _conforms(kept, Kept), "a guess")
            elif kind == "ensemble":
                _check_ensemble(ensembles.find(shelf, id))
            elif kind == "note" or key in ("name", "chosen"):
                _require(_conforms(shelf.get_json(key), str), "a name or a note")
    for arrival in run.arrivals():
        typed = all(map(_conforms, arrival, _hints(models.Arrival).values()))
        _require(typed and f"model/{arrival.id}" in results, "the list of models")
    _require(_conforms(user.get_json("ensembles", 0), int), "the list of ensembles")
    _require(user.get_json("own", {"made": 0})["made"] <= len(user), "the list of edited models")
    _require(Samples(results).is_plausible() and Singles(results).is_plausible(), "the list of rounds")
    _require(math.isclose(run.stream.totals().seconds, state.seconds, abs_tol=1), "its length")
    front = set(state.front)
    _require(len(front) == len(state.front) and set(state.picks.values()) <= {None, *front}, "its front")
    _require(_conforms(verdicts.read(results, state), Verdict | None), "its verdict")
    run.summary()
    run.pins()
    _require(_conforms(run.renamed(), dict[str, str]), "a symbol")
    run.symbols()
    if chosen := run.chosen():
        run.model(chosen)
    _require(_conforms(sketch := Sketch.read(user), Sketch), "a mark")
    marked = replace(run.about.settings, **sketch.changes_to(run.about.settings))
    ruled_domain(rows_left(run.stored_dataset, marked.without_rows), marked)


def check_outline(outline: Outline) -> None:
    _require(_conforms(outline, Outline) and 0 < len(outline.names) <= MOST_TARGETS, "its outline")


def check_system(system: System) -> None:
    for run in system.members:
        check_run(run)
    _require(_conforms(system.user.get_json("name"), str | None), "its name")
    if combination := system.combination():
        for model, run in zip(combination, system.members, strict=True):
            sound = _is_sound(model.tree, len(run.first.inputs)) and _conforms(model, Model)
            _require(sound and _MODEL_ID.fullmatch(model.id), "a recommended model")
    if rates.has_rates(system):
        _check_rates(system)


def _check_rates(system: System) -> None:
    record, solution = rates.record_of(system), rates.solution_of(system)
    names = record.names
    typed = _conforms((names, record.labels, record.dates), tuple[Names, tuple[str, ...], Elapsed | None])
    agrees = names.measured == system.outline.names and all(
        run.first.inputs == names.inputs for run in system.members
    )
    _require(typed and agrees and record.is_sound(), "its series")
    if solution:
        counts = len(solution.trees), len(solution.start), len(solution.training.errors)
        fits = counts == (len(names.measured), len(names.states), len(names.measured))
        sound = all(_is_sound(tree, len(names.inputs)) for tree in solution.trees)
        _require(_conforms(solution, Solution) and fits and sound, "its equations")
        _require(0 <= solution.series < len(record.labels), "its equations")


def _check_inputs(inputs: tuple[str, ...], encoding: Encoding) -> None:
    _require(_conforms(encoding, Encoding), "the encoding of its inputs")
    _require(0 < len(inputs) == len(set(inputs)) == len(encoding.features), "its list of inputs")
    for leaf in (leaf for feature in encoding.features for leaf in within(feature)):
        _require(not isinstance(leaf, Lagged) or (_conforms(leaf, Lagged) and leaf.steps > 0), "a lag")
        _require(not isinstance(leaf, Elapsed) or leaf.unit in SECONDS_IN, "a unit of time")


def _check_ensemble(ensemble: ensembles.Ensemble | None) -> None:
    if ensemble is None or not ensembles.is_id(ensemble.id):
        raise ValueError("an ensemble's id is not valid")
    sound = all(_is_sound(member, len(ensemble.inputs)) for member in members_of(ensemble.tree))
    named = all(
        ids.is_id(ids.parent_of(run) or run) and _MODEL_ID.fullmatch(model) for run, model in ensemble.sources
    )
    typed = _conforms(ensemble, ensembles.Ensemble)
    _require(sound and named and typed, f"the ensemble {ensemble.id}")
    _check_inputs(ensemble.inputs, ensemble.encoding)


def _require(condition: Any, what: str) -> None:
    if not condition:
        raise ValueError(f"{what} is not valid")


def _is_sound(tree: Tree, inputs: int) -> bool:
    return size(tree) <= _MOST_NODES and is_well_formed(tree, inputs)


def _conforms(value: Any, kind: Any) -> bool:
    """Whether a value is of its annotated type, all the way down. Lists and tuples stand for each other."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Any:
        return True
    if origin in (Union, UnionType):
        return any(_conforms(value, part) for part in parts)
    if origin in (tuple, list, Sequence):
        if not isinstance(value, tuple | list):
            return False
        if origin is not tuple or parts[-1] is ...:
            return all(_conforms(each, parts[0]) for each in value)
        return len(value) == len(parts) and all(map(_conforms, value, parts))
    if origin in (dict, Mapping):
        return isinstance(value, dict) and all(all(map(_conforms, pair, parts)) for pair in value.items())
    if not isinstance(value, int | float if kind is float else kind):
        return False
    if isinstance(value, int):
        return abs(value) < 2**63
    if isinstance(value, Call):  # its operators are ours, and its constants were made floats
        return all(type(node.column) is int for node in nodes(value) if isinstance(node, Variable))
    if is_dataclass(value):
        return all(_conforms(getattr(value, name), hint) for name, hint in _hints(type(value)).items())
    return True
