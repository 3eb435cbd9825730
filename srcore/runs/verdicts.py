"""Verdicts on the models of a stored run."""

from typing import TYPE_CHECKING

from srcore.problem.dataset import Dataset
from srcore.problem.model import Model
from srcore.problem.ruled_domain import ruled_domain
from srcore.store import damage, verdicts
from srcore.store.run import Run, Summary
from srcore.tables.encoding import Encoding
from srcore.verdict.record import Verdict

if TYPE_CHECKING:
    from srcore.verdict.case import Grounds


def verdict_on(run: Run, summary: Summary, model: Model) -> Verdict:
    with damage.reported(run.folder):
        if model.id == summary.state.recommended and (stored := verdicts.read(run.results, summary.state)):
            return stored
    # A command that only prints a stored verdict need not wait for this.
    from srcore.verdict.judging import judge

    verdict = judge(model, summary.front, grounds_for(run, run.dataset_for(model)), summary.recommended)
    return verdict.warned(summary.state.rule_costs)


def grounds_for(run: Run, dataset: Dataset) -> "Grounds":
    from srcore.verdict.case import Grounds

    about = run.about
    features = Encoding.from_json(about.source.encoding).features
    return Grounds(dataset, about.settings.objective, features, ruled_domain(dataset, about.settings))


def keep_verdict(run: Run) -> None:
    """For the process that holds the run, once its search has ended."""
    summary = run.summary()
    if summary.recommended:
        verdicts.write(run.results, summary.state, verdict_on(run, summary, summary.recommended))
