"""What a model has in each hole of its form."""

from dataclasses import dataclass

import numpy as np

from srcore.expressions.forms import Form
from srcore.expressions.tree import Tree, evaluate, in_group
from srcore.fitting.forms import form_for
from srcore.problem.dataset import Dataset
from srcore.problem.rows import spans_decades, training_sample
from srcore.problem.settings import Settings

_CURVE_POINTS = 200


@dataclass(frozen=True, eq=False)
class Hole:
    name: str
    arguments: tuple[str, ...]
    """An input's name, or a letter for what is worked out or differs between uses."""
    body: Tree
    """Its variables are the arguments."""
    values: np.ndarray
    """Arguments by training rows, of one use after another."""

    def curve(self, argument: int = 0, group: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Along one argument, with the others at their medians. Without a group, own parameters are too."""
        x = np.repeat(np.nanmedian(self.values, axis=1)[:, None], _CURVE_POINTS, axis=1)
        seen = self.values[argument][np.isfinite(self.values[argument])]
        x[argument] = (np.geomspace if spans_decades(seen) else np.linspace)(
            seen.min(), seen.max(), x.shape[1]
        )
        return x[argument], evaluate(in_group(self.body, group), x)


def holes_of(tree: Tree, dataset: Dataset, settings: Settings, names: tuple[str, ...] = ()) -> list[Hole]:
    """None without a form, or if an edit has left it. `names` are what to call the inputs."""
    form = form_for(dataset, settings) if settings.form else None
    if form is None or (parts := form.parts_of(tree)) is None:
        return []
    x = training_sample(dataset).x
    return [
        Hole(
            name,
            form.argument_names(name, names or dataset.inputs),
            parts[name],
            np.hstack([[evaluate(Form(each).filled(parts), x) for each in use] for use in uses]),
        )
        for name, uses in form.holes.items()
    ]
