"""Between the models of a form or of groups, and the genomes that kernels breed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import accumulate, islice

import numpy as np

from srcore.expressions.forms import Form, applied
from srcore.expressions.limits import MAX_OWN
from srcore.expressions.operators import is_hole
from srcore.expressions.outputs import logarithm
from srcore.expressions.tree import (
    UNBOUNDED,
    Call,
    Constant,
    GroupParameter,
    Parameter,
    Tree,
    Variable,
    call,
    columns_used,
    evaluate,
    nodes,
    rebuilt,
    total,
)
from srcore.fitting.starts import drawn_values
from srcore.kernels import layout
from srcore.kernels.translation import code_of
from srcore.problem.groups import own_names
from srcore.search.seeding import direct_fits
from srcore.search.training import TrainingProblem

DRAWN_STARTS = 96
"""Of a form's named parameters. Each is a guess."""
_SEEDING_GROUPS = 3
_ROWS = 1000
_NUDGE = 1e-6


class Genomes:
    """In a genome, the holes' arguments are numbered in one sequence."""

    def __init__(self, problem: TrainingProblem, form: Form) -> None:
        self._problem, self._form = problem, form
        self.arguments = [each for uses in form.holes.values() for each in zip(*uses, strict=True)]
        """What each stands for, in each use."""
        arities = [0] * len(form.parameters) + [len(uses[0]) for uses in form.holes.values()]
        self._firsts = [0, *accumulate(arities)]
        self._text = logarithm(form.tree) if problem.settings.log_target else form.tree
        taken = {*problem.inputs, *problem.shown_names, *form.parameters}
        self._letters = list(islice(own_names(taken), MAX_OWN))

    def write(self, state: np.void) -> None:
        problem, form, record, rules = self._problem, self._form, state["form"], state["rules"]
        text, names, holes = record["text"], form.names, len(form.holes)
        for place, node in reversed(list(enumerate(nodes(self._text)))):
            name = node.name if isinstance(node, Parameter) else ""
            name = node.operator.name if isinstance(node, Call) and is_hole(node.operator) else name
            text["code"][place], text["value"][place] = (~names.index(name), 0) if name else code_of(node)
            text["size"] = max(text["size"], place + 1)
            if name:
                record["first_use"][names.index(name)] = place
        record["parts"], record["named"] = len(names), len(form.parameters)
        record["first_argument"][: len(self._firsts)] = self._firsts
        limits = [each.bounds for each in form.parameters.values()] + [UNBOUNDED] * holes
        record["low"][: len(names)], record["high"][: len(names)] = np.transpose(limits)
        record["is_limited"][: len(names)] = [each != UNBOUNDED for each in limits]
        record["room"] = 2 * len(form.parameters) + 6 * max(holes - 1, 0)
        rules["composed"], rules["first_own"] = True, layout.VARIABLE + problem.lines - layout.HANDLES
        rules["odds"]["residual_match"] *= holes > 0
        rules["max_parameters"] = max(rules["max_parameters"], len(names))
        barred = rules["barred_over"][: len(problem.x)].copy()
        for place, uses in enumerate(self.arguments):
            rules["positive"][place] = all(map(self._is_positive, uses))
            rules["barred_over"][place] = np.bitwise_or.reduce(barred[columns_used(total(uses))])
        if groups := problem.groups:
            record["most_own"] = min(MAX_OWN, rules["max_parameters"] // len(groups.order))
            record["screened"] = screened = state["blocks"]["groups"][layout.SCREEN]
            record["screened_group"][:screened] = groups.order[:screened]

    def _is_positive(self, argument: Tree) -> bool:
        is_fixed = not any(isinstance(node, Parameter) for node in nodes(argument))
        return is_fixed and bool((evaluate(argument, self._problem.x) >= 0).all())

    def of_parts(self, parts: Mapping[str, Tree]) -> Tree:
        bodies = (
            applied(parts[name], [*map(Variable, range(first, stop))])
            for name, first, stop in zip(self._form.names, self._firsts, self._firsts[1:], strict=False)
        )
        return reduce(lambda chained, body: call("add", chained, body), bodies)

    def of_model(self, tree: Tree) -> Tree | None:
        """None if it does not have the form."""
        parts = self._form.parts_of(tree)
        return None if parts is None else self.of_parts(parts)

    def parts_of(self, genome: Tree) -> dict[str, Tree] | None:
        """None if a tree from outside is no genome of this form."""
        parts: dict[str, Tree] = {}
        for place, name in reversed(list(enumerate(self._form.names))):
            body, (first, stop) = genome, self._firsts[place : place + 2]
            if place:
                if not (isinstance(genome, Call) and genome.operator.name == "add"):
                    return None
                genome, body = genome.operands
            used = [node.column for node in nodes(body) if isinstance(node, Variable)]
            if not all(first <= each < stop for each in used) or (first == stop and isinstance(body, Call)):
                return None
            parts[name] = applied(body, [*map(Variable, range(-first, stop - first))])
        return parts

    def model_of(self, genome: Tree, table: np.ndarray | None) -> Tree:
        """`table` has its own parameters by groups, in the kernels' order. A mere guess has none."""
        groups, lines = self._problem.groups, iter(() if table is None else table)

        def with_values(_: int, node: Tree) -> Tree:
            if not (isinstance(node, GroupParameter) and groups):
                return node
            node = replace(node, column=len(self._problem.x))
            return node if table is None else node.with_values(groups.in_order(next(lines)))

        parts, letters = self.parts_of(rebuilt(genome, with_values)), iter(self._letters)
        assert parts is not None

        def lettered(_: int, node: Tree) -> Tree:
            return replace(node, name=next(letters)) if isinstance(node, GroupParameter) else node

        return self._form.filled(parts | {hole: rebuilt(parts[hole], lettered) for hole in self._form.holes})

    def starts(self, random: np.random.Generator) -> Iterator[Tree]:
        """The plainest genome, and the form's named parameters at values on the data's own scales."""
        problem, form = self._problem, self._form
        lines = {
            hole: total([Parameter(1.0), *map(Variable, range(len(uses[0])))])
            for hole, uses in form.holes.items()
        }
        for parts in (form.blank, form.blank | lines):
            yield from self._shared_and_own(parts)
        if not form.parameters:
            return
        columns = np.vstack([problem.x[columns_used(form.tree)]] * 2 + [problem.observed])
        for turn, values in enumerate(drawn_values(columns, (DRAWN_STARTS, len(form.parameters)), random)):
            parts = form.blank | (lines if turn % 2 else {})
            for (name, parameter), value in zip(form.parameters.items(), values.tolist(), strict=True):
                low, high = parameter.bounds
                is_outside = not low <= value <= high and np.isfinite(high - low)
                parts[name] = Parameter(random.uniform(low, high) if is_outside else value)
            yield from self._shared_and_own(parts)

    def _shared_and_own(self, parts: Mapping[str, Tree]) -> Iterator[Tree]:
        yield (genome := self.of_parts(parts))
        if self._problem.groups:
            yield rebuilt(
                genome, lambda _, node: GroupParameter(node.value) if isinstance(node, Parameter) else node
            )

    def direct_fits(self, model: Tree | None) -> Iterator[Tree]:
        """For each hole, to what it should have been in a model, to first order. Groups give theirs alone."""
        problem, form = self._problem, self._form
        parts = (model and form.parts_of(model)) or form.blank
        x = problem.x if problem.groups is None else np.vstack([problem.x, problem.groups.of_rows])
        edges = problem.groups.starts[: _SEEDING_GROUPS + 1] if problem.groups else [0, len(problem.y)]
        for start, stop in zip(edges, edges[1:], strict=False):
            rows = np.arange(start, stop)[:: 1 + (stop - start) // _ROWS]
            for hole in form.holes:
                for body in self._fits_to_hole(parts, hole, x[:, rows], rows):
                    if problem.groups:
                        body = rebuilt(body, _as_own)
                    yield self.of_parts({**parts, hole: body})

    def _fits_to_hole(
        self, parts: Mapping[str, Tree], hole: str, x: np.ndarray, rows: np.ndarray
    ) -> Sequence[Tree]:
        problem, form = self._problem, self._form

        def values(text: Tree, parts: Mapping[str, Tree]) -> np.ndarray:
            return evaluate(Form(text).filled(parts), x)

        arguments = form.holes[hole][0]
        inputs = np.array([values(each, parts) for each in arguments])
        value = values(next(_calls_of(form.tree, hole)), parts)
        nudge = _NUDGE * float(np.nan_to_num(np.abs(value)).max() or 1)
        nudged = {**parts, hole: call("add", parts[hole], Parameter(nudge))}
        predicted = values(self._text, parts)
        with np.errstate(all="ignore"):
            slope = (values(self._text, nudged) - predicted) / nudge
            aim = value + (problem.y[rows] - predicted) / slope
            weights = problem.fit_weights(problem.y[rows], problem.weights[rows]) * np.abs(slope)
            usable = np.isfinite(aim * weights * inputs.sum(axis=0)) & (weights > 0)
        return direct_fits(inputs[:, usable], aim[usable], weights[usable]) if usable.sum() > 2 else []


def _calls_of(tree: Tree, hole: str) -> Iterator[Tree]:
    return (node for node in nodes(tree) if isinstance(node, Call) and node.operator.name == hole)


def _as_own(_: int, node: Tree) -> Tree:
    is_exponent = isinstance(node, Constant) and 2 * node.value % 1 == 0 and node.value != 2.0
    return GroupParameter(node.value) if isinstance(node, Parameter) and not is_exponent else node
