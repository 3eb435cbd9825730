"""The file of test rows that the user has dropped on the page."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from srcore.errors import UserError
from srcore.problem.model import Model
from srcore.tables.reading import sheet_names
from srcore.tables.table import DATE_ORDERS, DECIMALS, Reading
from srcore.workbench.scoring import NewRows, new_rows

from ...views.subject import remembered
from .. import uploads
from ..new.fields import worded
from .screen import Screen

_MENUS: dict[str, Mapping[str, str]] = {
    "decimal": {"": "automatic decimal mark"} | {mark: f"decimal {name}" for name, mark in DECIMALS.items()},
    "date_order": {"": "automatic dates"} | dict(DATE_ORDERS),
}


@dataclass(frozen=True, eq=False)
class OtherFile:
    name: str
    rows: NewRows | None = None
    problem: str = ""
    menus: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The choices that may mend its reading, by the field of `Reading`."""
    _errors: dict[object, float] = field(default_factory=dict)

    def error(self, model: Model) -> float:
        assert self.rows
        if model.tree not in self._errors:
            self._errors[model.tree] = self.rows.error(model)
        return self._errors[model.tree]


def other_file(screen: Screen) -> OtherFile | None:
    if not (sent := screen.choice("test")):
        return None
    if screen.has_rates:
        return OtherFile(
            sent["name"], problem="To test the equations on other series, use 'paretoscope score'."
        )
    if "share" in sent:
        return OtherFile(f"{sent['name']}: {sent['share']:.0%}")
    if sent.get("error"):
        return OtherFile(sent["name"], problem=sent["error"])
    reading = Reading(**{name: screen.choice(f"test.{name}") or None for name in ("sheet", *_MENUS)})
    # Only the last is kept, since it may be as large as the table.
    last: dict[object, OtherFile] = remembered(screen.run.dataset, "other file", dict)
    key = sent["key"], repr(reading), screen.summary.about.settings
    if (found := last.get(key)) is None:
        last.clear()
        found = last[key] = _read(screen, sent["name"], sent["key"], reading)
    return found


def _read(screen: Screen, name: str, key: str, reading: Reading) -> OtherFile:
    menus = {}
    try:
        path = uploads.path_of(key)
        if len(sheets := sheet_names(path)) > 1:
            menus["sheet"] = {"": "automatic sheet"} | {sheet: sheet for sheet in sheets}
        rows = new_rows(screen.run, path, reading)
    except UserError as error:
        wanted = {each: _MENUS[each] for each in _MENUS if f"--{each.replace('_', '-')}" in str(error)}
        return OtherFile(name, problem=worded(error), menus={**menus, **wanted, **_in_use(reading)})
    return OtherFile(name, rows, menus={**menus, **_in_use(reading)})


def _in_use(reading: Reading) -> dict[str, Mapping[str, str]]:
    return {name: choices for name, choices in _MENUS.items() if getattr(reading, name)}
