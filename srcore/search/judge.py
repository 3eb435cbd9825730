"""Python's side of a loss without a useful gradient: kernels call back with each guess's predictions."""

import ctypes

import numpy as np

from srcore.kernels import layout
from srcore.search.training import TrainingProblem


class Judge:
    """Kernels hold only the address of its function, so it must live as long as `data` is in use."""

    def __init__(self, problem: TrainingProblem, data: layout.Data) -> None:
        self._problem, self._failure = problem, list[BaseException]()
        self._rows = [*map(self._rows_of, data.double), (problem.observed, problem.weights)]
        self._function = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int64)(self._verdict)
        self.data = data._replace(
            predicted=np.empty(max(len(problem.y), *(sheet.shape[1] for sheet in data.double))),
            judge=ctypes.cast(self._function, ctypes.c_void_p).value or 0,
        )

    def raise_failure(self) -> None:
        """What a user's function raised cannot pass through a kernel, so it waits for the round to end."""
        if self._failure:
            raise self._failure.pop()

    def error_of(self, predicted: np.ndarray, sample: int) -> float:
        """Of predictions of the target itself on a sample's rows, in the error's own units."""
        observed, weights = self._rows[sample]
        return self._problem.objective.error(predicted[: len(observed)], observed, weights)

    def _rows_of(self, sheet: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        settings, count = self._problem.settings, np.flatnonzero(sheet[layout.SHARE])[-1] + 1
        y = sheet[layout.LABEL, :count].round() if settings.classifies else sheet[layout.TARGET, :count]
        return settings.objective.unlinked(y), sheet[layout.SHARE, :count]

    def _verdict(self, sample: int) -> float:
        if self._failure:
            return np.inf
        try:
            predicted = self.data.predicted[: len(self._rows[sample][0])]
            return self.error_of(self._problem.objective.unlinked(predicted), sample) / self._problem.unit
        except BaseException as failure:
            self._failure.append(failure)
            return np.inf
