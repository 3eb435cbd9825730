"""Making an ensemble of a library's models, saving it with a run, and listing what to measure next."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from srcore.analysis.digits import digits_needed
from srcore.analysis.ensembles import choose_members
from srcore.analysis.experiments import Experiments, Limits, suggest
from srcore.analysis.factors import Factor, factors_of, factors_used
from srcore.analysis.rows import predictions
from srcore.formulas.origins import Origin
from srcore.formulas.outputs import median
from srcore.formulas.printing import short_text
from srcore.formulas.tree import size
from srcore.library.models import Library, Pooled
from srcore.runs.exporting import training_ranges
from srcore.runs.spreadsheets import inert
from srcore.search.scoring import error, error_name
from srcore.store import damage, ensembles
from srcore.store.ensembles import Ensemble, Source
from srcore.store.run import Run

_LONGEST_SHOWN = 150


@dataclass(frozen=True)
class Gathering:
    members: list[Pooled]
    """The best first."""
    ensemble: Ensemble
    """It has no id until it is saved."""
    factors: list[Factor]
    """Those that a member uses."""
    doubt: str


def gather(library: Library, models: Sequence[Pooled], count: int) -> Gathering:
    factors = factors_of(library.dataset, library.encoding.features)
    positions, doubt = choose_members(models, library.dataset, library.settings, factors, count)
    members = [models[each] for each in positions]
    ensemble = _ensemble_of(library, members)
    return Gathering(members, ensemble, factors_used(ensemble.tree, factors), doubt)


def experiments_for(
    library: Library, found: Gathering, limits: Mapping[str, Limits], count: int
) -> Experiments:
    trees = [member.tree for member in found.members]
    return suggest(trees, library.dataset, library.settings, found.factors, limits, count)


def _ensemble_of(library: Library, members: Sequence[Pooled]) -> Ensemble:
    data, tree = library.dataset, median([member.tree for member in members])
    predicted = predictions(tree, data)
    train, validation = (
        error(predicted[rows], data.y[rows], data.weights[rows], library.settings) if rows.any() else None
        for rows in (~data.held_out, data.held_out)
    )
    assert train is not None
    return Ensemble(
        "",
        tree,
        size(tree),
        sum(member.complexity for member in members),
        train,
        validation,
        Origin.TYPED,
        0.0,
        tuple(Source(member.run, member.id_in_run) for member in members),
        error_name(library.settings),
        data.inputs,
        library.encoding,
        training_ranges(tree, data),
    )


def member_text(library: Library, member: Pooled) -> str:
    """With as many digits as its fit needs."""
    if member.size > _LONGEST_SHOWN:
        return f"A formula of {member.size:,} nodes"
    digits = digits_needed(member.tree, library.dataset, library.settings)
    return short_text(member.tree, library.dataset.inputs, digits)


def save(run: Run, ensemble: Ensemble) -> Ensemble:
    with damage.reported(run.folder):
        return ensembles.add(run.user, ensemble)


def saved(run: Run) -> list[Ensemble]:
    with damage.reported(run.folder):
        return ensembles.listed(run.user)


def experiments_csv(experiments: Experiments, classifies: bool) -> str:
    output = io.StringIO()
    writer = csv.writer(output)
    names = [inert(factor.name) for factor in experiments.factors]
    results = ["lowest_member", "highest_member", "probability" if classifies else "prediction"]
    writer.writerow([*names, *(name + "_" * (name in names) for name in results)])
    outcomes = zip(experiments.lowest, experiments.highest, experiments.predicted, strict=True)
    for settings, outcome in zip(experiments.settings.T, outcomes, strict=True):
        cells = [
            inert(factor.levels[int(value)]) if factor.levels else f"{value:.15g}"
            for factor, value in zip(experiments.factors, settings, strict=True)
        ]
        writer.writerow([*cells, *map(float, outcome)])
    return output.getvalue()
