"""A library as plain records, for `paretoscope library --json`."""

from itertools import islice
from typing import Any

from srcore.boosting.outline import outline
from srcore.diagnostics.digits import digits_needed
from srcore.expressions.printing import short_text, sympy_text
from srcore.library.metavariables import Census
from srcore.library.models import Library, Pooled
from srcore.library.variables import usage
from srcore.problem.settings import Settings
from srcore.selection.pick_names import PICKS

MOST_METAVARIABLES = 20


def document(library: Library, models: tuple[Pooled, ...]) -> dict[str, Any]:
    """Variables and metavariables are counted among `models`."""
    data, used = library.dataset, usage(models, library.dataset.inputs)

    def record(model: Pooled) -> dict[str, Any]:
        plain = ("id", "run", "size", "complexity", "train_error", "validation_error", "found_by")
        named = {"model": model.id_in_run, "formula": sympy_text(model.tree, data.inputs)}
        return {name: getattr(model, name) for name in plain} | named

    return {
        "target": data.target,
        "rows": {"train": int((~data.held_out).sum()), "validation": int(data.held_out.sum())},
        "error": library.settings.objective.name,
        "notes": library.notes,
        "runs": [
            {"id": run.id, "name": run.name, "recommended": run.recommended and record(run.recommended)}
            for run in library.runs
        ],
        "models": len(models),
        "front": [record(model) for model in library.front],
        **dict.fromkeys(PICKS) | library.picks,
        "variables": [
            {"name": name, "share": float(share), "runs": int(runs)}
            for name, share, runs in zip(used.names, used.shares, used.runs, strict=True)
        ],
        "metavariables": [
            {
                "formula": sympy_text(each.tree, data.inputs),
                "share": each.share,
                "runs": each.runs,
                "order": each.order,
            }
            for each in islice(Census(library, models).commonest(), MOST_METAVARIABLES)
        ],
    }


def short_formula(library: Library, model: Pooled) -> str:
    names = library.symbols.names
    return outline(model.tree, names, own_settings(library, model)) or short_text(
        model.tree, names, digits_needed(model.tree, library.dataset, library.settings)
    )


def own_settings(library: Library, model: Pooled) -> Settings:
    """The library's, with the strategy that found the model. A boosted sum is shown in short."""
    strategy = library.member(model.run).strategy
    if strategy == library.settings.strategy:
        return library.settings
    return Settings(strategy=strategy, log_target=library.settings.log_target)
