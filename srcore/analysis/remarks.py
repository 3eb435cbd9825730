"""What a person who sees no plots should know of the recommended model."""

from srcore.analysis.noise import assumes_even_noise, is_noise_relative
from srcore.analysis.poles.among_data import pole_among_data
from srcore.formulas.printing import short_text
from srcore.formulas.tree import columns_used, evaluate
from srcore.search.rounds import Model
from srcore.search.scoring import error_floor
from srcore.search.settings import Settings
from srcore.tables.dataset import Dataset


def remarks(model: Model, dataset: Dataset, settings: Settings) -> list[str]:
    is_exact = model.train_error <= error_floor(dataset, settings)
    if not columns_used(model.tree):
        return [] if is_exact else ["No formula found so far beats a constant by more than chance would."]
    lines = []
    if pole := pole_among_data(model.tree, dataset):
        lines.append(f"It has a pole among the rows, where {short_text(pole[0], dataset.inputs)} is zero.")
    if (
        assumes_even_noise(settings)
        and not is_exact
        and is_noise_relative(evaluate(model.tree, dataset.x), dataset)
    ):
        lines.append("Its misses grow with the target. If the noise does too, search with --loss relative.")
    return lines
