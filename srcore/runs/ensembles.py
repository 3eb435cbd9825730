"""Making an ensemble of a library's models, saving it with a run, and listing what to measure next."""

import csv
import io
from collections.abc import Sequence

from srcore.analysis.ensembles import choose_members
from srcore.analysis.experiments import Experiments
from srcore.analysis.rows import predictions
from srcore.formulas.origins import Origin
from srcore.formulas.outputs import median
from srcore.formulas.tree import size
from srcore.library.models import Library, Pooled
from srcore.runs.exporting import training_ranges
from srcore.runs.spreadsheets import inert
from srcore.search.scoring import error, error_name
from srcore.store import damage, ensembles
from srcore.store.ensembles import Ensemble, Source
from srcore.store.run import Run


def members_from(library: Library, models: Sequence[Pooled], count: int) -> list[Pooled]:
    """The most accurate first."""
    trees, errors = [model.tree for model in models], [model.train_error for model in models]
    return [models[each] for each in choose_members(trees, errors, library.dataset, library.settings, count)]


def ensemble_of(library: Library, members: Sequence[Pooled]) -> Ensemble:
    """It has no id until it is saved."""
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
