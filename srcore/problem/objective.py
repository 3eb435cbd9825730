"""What a formula is judged by: a loss, and the scale on which it is taken. In plain NumPy."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from srcore.errors import UserError
from srcore.problem.dataset import Dataset
from srcore.problem.fields import setting
from srcore.problem.losses import Loss, Penalty, probability


@dataclass(frozen=True, kw_only=True)
class ObjectiveSettings:
    loss: Loss = setting(Loss.AUTO, "Error", " ".join(f"{loss}: {loss.help}." for loss in Loss))
    huber_threshold: float | None = setting(
        None,
        "Huber threshold",
        "The miss, in the target's units, beyond which a row counts as an outlier. "
        "By default a fifth of the target's median deviation.",
        within=(1e-307, 1e308),
        only=Loss.HUBER,
    )
    outlier_scale: float | None = setting(
        None,
        "Outlier scale",
        "The miss, in the target's units, at which a row counts half: about twice the noise. "
        "By default a fifth of the target's median deviation.",
        within=(1e-307, 1e308),
        only=Loss.ROBUST,
    )
    noise_floor: float | None = setting(
        None,
        "Noise floor",
        "The size of the target below which its noise no longer shrinks. "
        "By default 0, or a tenth of its mean size if it reaches zero.",
        within=(0, 1e308),
        only=Loss.PROPORTIONAL,
    )
    quantile: float = setting(
        0.9,
        "Quantile",
        "The share of rows that should lie below the formula.",
        within=(0.001, 0.999),
        only=Loss.QUANTILE,
    )
    log_target: bool = setting(
        False,
        "Search on the logarithm",
        "Fit the logarithm of a target that spans decades. Formulas still give the target's own units.",
    )

    @property
    def noise_model(self) -> dict[str, Any]:
        """The settings that `auto` chooses, by name."""
        return {"loss": self.loss, "outlier_scale": self.outlier_scale, "noise_floor": self.noise_floor}

    @property
    def classifies(self) -> bool:
        return self.loss.classifies


@dataclass(frozen=True, kw_only=True)
class Objective(ObjectiveSettings):
    """Predictions are in the target's own units, or for classes log-odds."""

    function: Callable[..., float] | None = None
    """A user's own, of targets and predictions or probabilities. It takes the place of the loss's measure."""
    weighted: bool = False
    """Whether to pass it `sample_weight` as well."""

    @property
    def name(self) -> str:
        """What axes and tables call the error."""
        return ("own loss" if self.function else self.loss.label) + " of log" * self.log_target

    @property
    def residual_name(self) -> str:
        if self.classifies:
            return "outcome − probability"
        if self.log_target:
            return "log(observed / predicted)"
        return "relative residual" if self.is_relative else "observed − predicted"

    @property
    def is_least_squares(self) -> bool:
        """Whether it is plain squared error, which takes the noise to be even, and is least at the mean."""
        return self.loss in (Loss.SQUARED, Loss.AUTO) and not (self.log_target or self.function)

    @property
    def is_relative(self) -> bool:
        """Whether a residual counts as a share of the value."""
        return self.log_target or self.loss in (Loss.RELATIVE, Loss.PROPORTIONAL)

    @property
    def is_minimax(self) -> bool:
        return self.loss == Loss.WORST

    @property
    def share_below(self) -> float | None:
        """The share of rows that should lie below the formula, if that is what the loss asks for."""
        return self.quantile if self.loss == Loss.QUANTILE else None

    @property
    def smooth(self) -> Self:
        """What parameters are fitted under: the same, unless this has no useful gradient."""
        return self if self.is_smooth else replace(self, loss=self.loss.smooth, function=None, weighted=False)

    @property
    def is_smooth(self) -> bool:
        return not (self.function or self.loss.measure)

    @property
    def power(self) -> int:
        """The error is the mean of the rows' `sizes` to this power, and then that root."""
        return 1 if self.loss.penalty in (Penalty.ABSOLUTE, Penalty.LOGISTIC) else 2

    @property
    def weight_power(self) -> float:
        """A row's size counts times its weight to this power."""
        return 0 if self.is_minimax else 1 / self.power

    @property
    def threshold(self) -> float:
        """The residual beyond which a squared penalty eases off."""
        thresholds = {Penalty.HUBER: self.huber_threshold, Penalty.CAUCHY: self.outlier_scale}
        return thresholds.get(self.loss.penalty) or np.inf

    @property
    def eases_off(self) -> bool:
        return self.loss.penalty in (Penalty.HUBER, Penalty.CAUCHY)

    @property
    def tilts(self) -> tuple[float, float]:
        """What a residual counts for below 0, and above."""
        return (1 - self.quantile, self.quantile) if self.share_below else (1.0, 1.0)

    def linked(self, values: np.ndarray) -> np.ndarray:
        """On the scale of the search."""
        return np.log(values) if self.log_target else values

    def unlinked(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.exp(values) if self.log_target else values

    def scales(self, observed: np.ndarray) -> np.ndarray | float:
        """What each row's residual is divided by, at least where the prediction is near."""
        if self.loss == Loss.PROPORTIONAL:
            return np.abs(observed) + (self.noise_floor or 0)
        return np.abs(observed) if self.loss == Loss.RELATIVE else 1.0

    def emphasis(self, observed: np.ndarray) -> np.ndarray | float:
        """What the scales do to each row's weight, as a share of the most."""
        scales = self.scales(observed)
        return (np.min(scales) / scales) ** self.power

    def residuals(self, predicted: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """For classes, of the probability."""
        with np.errstate(all="ignore"):
            if self.log_target:
                return np.log(observed / predicted)
            if self.loss == Loss.PROPORTIONAL:
                return (observed - predicted) / (self.scales(observed) / 2 + self.scales(predicted) / 2)
            return (observed - (probability(predicted) if self.classifies else predicted)) / self.scales(
                observed
            )

    def proportional_slopes(self, predicted: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """How fast each proportional residual falls as its prediction rises."""
        residuals = self.residuals(predicted, observed)
        with np.errstate(all="ignore"):
            return (2 + residuals * np.sign(predicted)) / (self.scales(observed) + self.scales(predicted))

    def bent(self, residuals: np.ndarray) -> np.ndarray:
        """The size of each residual of a number, bent or tilted as the penalty has it."""
        sizes = np.abs(residuals)
        if self.loss.penalty == Penalty.CAUCHY and self.threshold < np.inf:
            return self.threshold * np.sqrt(np.log1p((sizes / self.threshold) ** 2))
        if self.loss.penalty == Penalty.HUBER:
            near = np.minimum(sizes, self.threshold)
            return np.sqrt(near) * np.sqrt(2 * sizes - near)
        return sizes if self.tilts == (1, 1) else sizes * np.where(residuals > 0, *self.tilts[::-1])

    def sizes(self, predicted: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """What each row adds to the smooth error."""
        if self.classifies:
            return np.logaddexp(0, predicted * (1 - 2 * observed))
        return self.bent(self.residuals(predicted, observed))

    def influence(self, residuals: np.ndarray) -> np.ndarray:
        """The derivative of the penalty, which is halved if it is a square."""
        if self.loss.penalty == Penalty.ABSOLUTE:
            return np.sign(residuals) * np.where(residuals > 0, *self.tilts[::-1])
        return residuals * self.trust(residuals)

    def trust(self, residuals: np.ndarray) -> np.ndarray:
        """What each row counts for under a squared penalty: 1, or less where that eases off."""
        sizes = np.abs(residuals) / self.threshold
        return 1 / (1 + sizes**2 if self.loss.penalty == Penalty.CAUCHY else np.maximum(sizes, 1))

    def error(self, predicted: np.ndarray, observed: np.ndarray, weights: np.ndarray) -> float:
        """Infinite if any prediction is missing."""
        if not np.isfinite(predicted).all():
            return np.inf
        with np.errstate(all="ignore"):
            if self.function:
                more = {"sample_weight": weights} if self.weighted else {}
                error = float(
                    self.function(observed, probability(predicted) if self.classifies else predicted, **more)
                )
            elif self.loss.measure:
                error = self.loss.measure(
                    predicted if self.classifies else self.residuals(predicted, observed), observed, weights
                )
            else:
                sizes = self.sizes(predicted, observed)
                # Dividing by the largest keeps squares of very large or small numbers in range.
                largest = float(sizes.max()) or 1.0
                error = largest * float(np.average((sizes / largest) ** self.power, weights=weights)) ** (
                    1 / self.power
                )
        if error < 0:
            raise UserError(f"Your loss gave {error:g}. It must never be negative, and less must be better.")
        return error if error < np.inf else np.inf

    def typical(self, y: np.ndarray, weights: np.ndarray) -> float:
        """A constant that predicts about as well as any can."""
        if self.classifies:
            return float(np.log(weights @ y / (weights @ (1 - y))))
        if self.loss.penalty == Penalty.SQUARED:
            return float(y.min() / 2 + y.max() / 2 if self.is_minimax else np.average(y, weights=weights))
        return float(np.quantile(y, self.tilts[1] / sum(self.tilts)))

    def floor(self, dataset: Dataset) -> float:
        """The error below which a fit is exact: what is left is rounding. Plots draw lower errors here."""
        y, weights = dataset.y[~dataset.held_out], dataset.weights[~dataset.held_out]
        if self.classifies:
            # A score that counts rows has nothing between none wrong and a part of one.
            part = 0.1 * float(weights.min() / weights.sum()) ** self.loss.counts
            return part if self.loss.counts and not self.function else 1e-12
        spread = self.error(np.full_like(y, np.median(y)), y, weights)
        if self.function:
            return 1e-12 * spread if 0 < spread < np.inf else 1e-15
        rounding = self.error(y * (1 + 2e-15), y, weights)
        if self.log_target:
            rounding *= 1 + float(np.abs(np.log(y)).max())
        return max(1e-12 * spread, rounding) or 1e-15
