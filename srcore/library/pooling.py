"""Gathering the good models of several runs, scoring them on common terms, and dropping repeats."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from srcore.errors import UserError
from srcore.expressions.algebra import form
from srcore.expressions.origins import Origin
from srcore.expressions.tokens import from_tokens
from srcore.expressions.tree import Variable, nodes, size, substituted
from srcore.library.merging import Merger
from srcore.library.models import Library, Member, Pooled, Terms
from srcore.problem.front import front_of
from srcore.problem.losses import Loss
from srcore.problem.model import Model, Scores
from srcore.problem.scoring import Scorer
from srcore.store.catalog import open_run
from srcore.store.listing import Entry
from srcore.store.run import Run, Summary
from srcore.store.samples import Samples
from srcore.workbench.near_misses import level_at, runners_up

MOST_RUNS = 100
MOST_RUNNERS_UP = 40
_SAME_FORM = 1.05
_SAME_PREDICTIONS = 1e-7


@dataclass(frozen=True)
class _Harvest:
    summary: Summary
    models: list[Model]
    guesses: list[Model]
    """Near misses, which no search has scored in full or checked for admission to a front."""


def pool(run_ids: Sequence[str]) -> Library:
    """The first run sets the loss, the complexity and the weights."""
    ids = list(dict.fromkeys(run_ids))
    if not ids:
        raise UserError("Choose at least one run.")
    if len(ids) > MOST_RUNS:
        raise UserError(f"A library can have up to {MOST_RUNS} runs, not {len(ids):,}.")
    merger = Merger(open_run(ids[0]))
    harvests = [_harvest(open_run(ids[0]))]
    for run in map(open_run, ids[1:]):
        merger.add(run)
        harvests.append(_harvest(run))
    terms = merger.terms()
    models: list[Pooled] = []
    guesses: list[Pooled] = []
    members = []
    for harvest in harvests:
        run_id, summary = harvest.summary.id, harvest.summary
        own = list(_scored(harvest.models, run_id, merger, terms, merger.errors_hold(run_id)))
        models += own
        guesses += _scored(harvest.guesses, run_id, merger, terms, False)
        pick = next((model for model in own if model.id_in_run == summary.state.recommended), None)
        about = summary.about
        members.append(
            Member(run_id, summary.name, summary.state.live, about.settings.strategy, len(about.inputs), pick)
        )
    front = front_of(models)
    models += [guess for guess in guesses if guess.train_error > level_at(front, guess.complexity)]
    symbols = [harvest.summary.symbols for harvest in harvests]
    return Library(
        **vars(terms),
        runs=tuple(members),
        models=_without_repeats(models, terms.settings.loss),
        runs_symbols=tuple(each for own in symbols for each in own.all),
    )


def runs_like(listed: Sequence[Entry], most: int) -> list[str]:
    """The first run that can be read, and as many of the others as can be pooled with it."""
    merger, table, ids = None, None, list[str]()
    for entry in listed:
        if len(ids) < most and table in (None, own := (entry.target, entry.file, entry.columns)):
            with suppress(UserError):
                if merger:
                    merger.add(open_run(entry.id))
                else:
                    merger, table = Merger(open_run(entry.id)), own
                ids.append(entry.id)
    return ids


def _harvest(run: Run) -> _Harvest:
    with run.snapshot():
        summary = run.summary()
        harvest, samples = _Harvest(summary, list(summary.front), []), Samples(run.results)
        for id in runners_up(run, summary, MOST_RUNNERS_UP):
            if not id.startswith("g"):
                harvest.models.append(run.as_stored(id))
            elif kept := samples.find(id):
                tree = from_tokens(kept.tokens)
                harvest.guesses.append(
                    Model(id, tree, Scores(size(tree), 0, math.inf, None), Origin(kept.origin), 0.0)
                )
    return harvest


def _scored(
    models: Iterable[Model], run_id: str, merger: Merger, terms: Terms, errors_hold: bool
) -> Iterator[Pooled]:
    """A model that fails on one of the common training rows is left out."""
    inputs, scorer = merger.inputs_of(run_id), Scorer(terms.dataset, terms.settings)
    unmoved = all(tree == Variable(position) for position, tree in inputs.items())
    for model in models:
        if not unmoved:
            model = model.rewritten(substituted(model.tree, inputs), terms.dataset.inputs, terms.settings)
        if not errors_hold:
            model = scorer.rescored(model)
        if model.train_error < math.inf:
            named = replace(model, id=f"{run_id}/{model.id}")
            yield Pooled(**vars(named), run=run_id, id_in_run=model.id, found_by=(run_id,))


def _without_repeats(models: Iterable[Pooled], loss: Loss) -> tuple[Pooled, ...]:
    """A repeat is the same form with about the same error, or a rearrangement with the very same error."""
    kept: list[Pooled] = []
    by_leaves: dict[Hashable, list[int]] = {}
    by_inputs: dict[Hashable, list[int]] = {}
    form_at = cache(lambda at: form(kept[at].tree))
    for model in sorted(models, key=lambda model: (model.complexity, model.train_error, model.size)):
        leaves = sorted(node.column for node in nodes(model.tree) if isinstance(node, Variable))
        error, rivals = model.train_error, by_inputs.setdefault(frozenset(leaves), [])
        # A form is slow to work out, and only models with the same leaves can share one.
        alike = by_leaves.setdefault((model.complexity, *leaves), [])
        shape = form(model.tree) if alike else None
        twin = next((at for at in reversed(alike) if form_at(at) == shape), None)
        if twin is None or error > _SAME_FORM * kept[twin].train_error:
            # Under a loss that counts rows, unlike formulas often tie.
            candidates = () if loss.counts else rivals
            same = (at for at in candidates if abs(kept[at].train_error - error) <= _SAME_PREDICTIONS * error)
            twin = next(same, None)
        if twin is None:
            alike.append(len(kept))
            rivals.append(len(kept))
            kept.append(model)
        elif model.run not in kept[twin].found_by:
            kept[twin] = replace(kept[twin], found_by=(*kept[twin].found_by, model.run))
    return tuple(kept)
