"""What to measure next, for an ensemble of a library's models."""

import csv
import io
from collections.abc import Mapping

from srcore.diagnostics.experiments import Experiments, Limits, suggest
from srcore.diagnostics.questions import questions_of
from srcore.library.ensembles import Gathering
from srcore.library.models import Library
from srcore.workbench.spreadsheets import inert


def experiments_for(
    library: Library, found: Gathering, limits: Mapping[str, Limits], count: int
) -> Experiments:
    trees, questions = (
        [member.tree for member in found.members],
        questions_of(library.dataset, library.encoding),
    )
    return suggest(trees, library.dataset, library.settings.objective, questions, limits, count)


def experiments_csv(experiments: Experiments, classifies: bool) -> str:
    """With the file's own columns, so that `predict` takes it."""
    output = io.StringIO()
    writer = csv.writer(output)
    names = [inert(factor.name) for factor in experiments.factors]
    results = ["lowest_member", "highest_member", "probability" if classifies else "prediction"]
    writer.writerow([*names, *(name + "_" * (name in names) for name in results)])
    outcomes = zip(experiments.lowest, experiments.highest, experiments.predicted, strict=True)
    for settings, outcome in zip(experiments.settings.T, outcomes, strict=True):
        cells = [
            inert(factor.written(value)) if factor.levels else factor.written(value)
            for factor, value in zip(experiments.factors, settings, strict=True)
        ]
        writer.writerow([*cells, *map(float, outcome)])
    return output.getvalue()
