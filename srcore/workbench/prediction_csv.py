"""Predictions as CSV, beside the file's own cells as they were written, safe to open in a spreadsheet."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from srcore.workbench.prediction import Prediction
from srcore.workbench.spreadsheets import FORMULA_STARTS

_AMOUNT = r"\p{Sc}?[.,]?[0-9][0-9.,:'’\p{Zs}]*([eE][-+]?[0-9]+ ?)?"
_NUMBER = rf"^[-+]?({_AMOUNT}((±|\+/?-) ?{_AMOUNT})?([%°\p{{Sc}}\pL][\pL/²³]*)?)?$"
"""Such as -1 234,5, -5 °C, -2 ± 0.1 and a lone sign, which start like a formula and can call nothing."""
_ROWS_AT_ONCE = 4096
_MARKS = ("far_from_training_rows", "outside_training_range")


def write_csv(predictions: Sequence[Prediction], sink: BinaryIO) -> None:
    """UTF-8, with commas. The added columns have decimal points, whatever the file had."""
    prediction = predictions[0]
    written = {each.name: each.written for each in prediction.table.columns if each.written is not None}
    names, results = list(written), _results(prediction) if len(predictions) == 1 else _joined(predictions)
    for added in results:
        earlier = added
        while earlier in names:
            earlier = f"earlier {earlier}"
        names = [earlier if name == added else name for name in names]
    sink.write(_lines([pa.array([name]) for name in (*names, *results)]))
    arrays = [*written.values(), *results.values()]
    for start in range(0, prediction.table.rows, _ROWS_AT_ONCE):
        sink.write(_lines([each.slice(start, _ROWS_AT_ONCE) for each in arrays]))


def _results(prediction: Prediction) -> dict[str, pa.Array]:
    missing = np.isnan(prediction.values)
    far = pa.nulls(len(missing)) if prediction.far is None else pa.array(prediction.far.astype(np.int8))
    results = dict(zip(_MARKS, (far, pa.array(prediction.outside.astype(np.int8))), strict=True))
    for name, values in zip(("lowest_member", "highest_member"), prediction.band or (), strict=False):
        results[name] = pa.array(values, mask=missing)
    values = pa.array(prediction.values, mask=missing)
    if prediction.called is None or not (classes := prediction.subject.classes):
        return results | {"prediction": values}
    called = pa.array(classes.labels).take(pa.array(prediction.called.astype(np.int8), mask=missing))
    return results | {"probability": values, "prediction": called}


def _joined(predictions: Sequence[Prediction]) -> dict[str, pa.Array]:
    """A row is marked if it is for any target. The predictions come last, in the targets' order."""
    results = {each.subject.target: _results(each) for each in predictions}
    marks = {name: pc.max_element_wise(*(each.pop(name) for each in results.values())) for name in _MARKS}
    return marks | {
        f"{name}_{target}": each[name]
        for name in ("probability", "prediction")
        for target, each in results.items()
        if name in each
    }


def _lines(columns: Sequence[pa.Array]) -> bytes:
    """Arrow's writer would quote every number that is kept as text, and Python's no text with a semicolon,
    at which a spreadsheet may start a new cell.
    """
    cells = _inert(pa.concat_arrays([each.cast(pa.string()) for each in columns]).fill_null(""))
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    cells = pc.if_else(pc.match_substring_regex(cells, r"^[\w.+-]*$"), cells, quoted)
    rows = len(columns[0])
    lines = pc.binary_join_element_wise(*(cells.slice(at, rows) for at in range(0, len(cells), rows)), ",")
    return "\n".join([*lines.to_pylist(), ""]).encode()


def _inert(cells: pa.Array) -> pa.Array:
    """As `spreadsheets.inert`, but that numbers stay numbers."""
    first = pc.utf8_slice_codeunits(pc.utf8_ltrim_whitespace(cells), 0, 1)
    runs = pc.and_not(pc.is_in(first, pa.array(FORMULA_STARTS)), pc.match_substring_regex(cells, _NUMBER))
    return pc.if_else(runs, pc.binary_join_element_wise("'", cells, ""), cells)
