"""A cell's formula, or a few, for the first row of data in a sheet that shows the searched file."""

import re
from collections.abc import Sequence
from dataclasses import replace

from srcore.errors import UserError
from srcore.exports.language import Atom, Language, entries, in_one_piece, literal
from srcore.exports.steps import Steps
from srcore.exports.subject import Holds, Subject
from srcore.expressions.tree import Tree, columns_used
from srcore.tables.features import Indicator, Lookup
from srcore.tables.phrases import listed, named

# A spreadsheet takes -x^2 for (-x)^2, and POWER leaves no such doubt.
_EXCEL = Language(
    "excel",
    str.upper,
    "POWER({0},{1})",
    times="*",
    over="/",
    comma=",",
    has_helpers=False,
    minds_overflow=True,
    longest=8192,
)
_READS = {
    Holds.NUMBER: "{0}",
    Holds.BOOLEAN: 'IF(OR(LOWER({0})={{"true","yes","1"}}),1,0)',
    # A spreadsheet keeps 20240131 as a plain number, which is larger than any of its dates.
    Holds.DATE: "ROUND((IF({0}>1E7,DATE(LEFT({0},4),MID({0},5,2),RIGHT({0},2)),{0})-DATE(1970,1,1))*86400,3)",
    Holds.TEXT: "{0}",
}
_CLOCK = "ROUND({0}*86400,6)"
"""A spreadsheet keeps a time in days."""
_DEEPEST, _MOST_ARGUMENTS = 64, 255
_STRING_LENGTH = 120
"""Excel allows 255 units of UTF-16."""


def export(subject: Subject) -> str:
    """Tabs part the cells, as in a row that was copied from a sheet."""
    return "\t".join(_Row(subject).cells()) + "\n"


def warning(subject: Subject) -> str:
    row, sheet, lines = _Row(subject), subject.sheet, []
    if (count := len(row.cells())) > 1:
        lines.append(
            f"This model is too large for one cell, so it takes {count}, parted by tabs. Paste them at "
            f"{row.address(0)}, in empty columns and nowhere else, and fill down. "
            f"The last, {row.address(count - 1)}, is the prediction."
        )
    elif sheet.row != 2:
        lines.append(f"Paste it into row {sheet.row}, where the data starts, and fill down.")
    if row.by_heading:
        lines.append(
            "This run did not keep where its columns stood, so the formula finds them by their headings. "
            f"It gives #N/A unless row {sheet.heading_row} has {named(subject.columns, 20)}."
        )
    elif unsure := [name for name in subject.columns if not sheet.recorded or name not in sheet.positions]:
        places = [f"{name!r} in {row.cell_of(name)}" for name in unsure]
        lines.append(f"The formula expects {listed(places)}. See that your sheet has it so.")
    return " ".join(lines)


def export_several(subjects: Sequence[Subject]) -> str:
    return "\t".join(cell for row in _side_by_side(subjects) for cell in row.cells()) + "\n"


def warning_of_several(subjects: Sequence[Subject]) -> str:
    rows = _side_by_side(subjects)
    results = (f"{row.address(len(row.cells()) - 1)} is {row.subject.target!r}" for row in rows)
    cells = {name: row.cell_of(name) for row in rows for name in row.subject.columns}
    made = [f"{name!r} in {cell}" for name, cell in cells.items() if name not in subjects[0].sheet.positions]
    return f"The cells are parted by tabs. Paste them at {rows[0].address(0)}, and fill down: " + (
        f"{listed(results, 40)}." + f" They expect {listed(made, 40)}." * bool(made)
    )


def _side_by_side(subjects: Sequence[Subject]) -> list["_Row"]:
    sheet, rows = subjects[0].sheet, []
    for subject in subjects:
        sheet = sheet.including(subject.columns)
    for subject in subjects:
        rows.append(_Row(replace(subject, sheet=sheet)))
        # No column is named like these, which keep the place of the cells so far.
        sheet = sheet.including(f" {sheet.width + place}" for place in range(len(rows[-1].cells())))
    return rows


class _Row:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.sheet = sheet = subject.sheet.including(subject.columns)
        # MATCH ignores case.
        headings = [name.lower() for name in sheet.positions]
        distinct = all(headings.count(name.lower()) == 1 for name in subject.columns)
        self.by_heading = bool(not sheet.recorded and sheet.heading_row and distinct and subject.columns)
        self.tree, self.atoms = in_one_piece(subject, _EXCEL)

    def address(self, place: int) -> str:
        """Of a cell to the right of the data."""
        return self.sheet.address(self.sheet.width + place)

    def cell_of(self, column: str) -> str:
        if not self.by_heading:
            return self.sheet.address(self.sheet.positions[column])
        row, top = self.sheet.row, self.sheet.heading_row
        heading = _string(re.sub(r"[~*?]", r"~\g<0>", column))
        return f"INDEX({row}:{row},MATCH({heading},${top}:${top},0))"

    def cells(self) -> list[str]:
        try:
            return [self._cell(self.tree)]
        except UserError:
            steps = Steps(first=len(self.atoms))
            result = steps.shortened(self.tree)
            if not steps.trees:
                raise
        # Pasted elsewhere, the last cell would take whatever stands at these addresses for its parts.
        in_place = f"COLUMN()=COLUMN({self.address(len(steps.trees) - 1)})+1"
        return [*map(self._cell, steps.trees), self._cell(result, in_place)]

    def _cell(self, tree: Tree, *guards: str) -> str:
        """An empty cell would count as 0, so the formula gives #N/A unless every input is there."""
        used = columns_used(tree)
        atoms = {position: self.atoms[position] for position in used if position < len(self.atoms)}
        holds = self.subject.columns
        cells = {atom.column: self.cell_of(atom.column) for atom in atoms.values()}
        checks = [_guard(cell, holds[name]) for name, cell in cells.items() if holds[name] is not Holds.TEXT]
        checks += [f"{cells[name]}<>{each:g}" for name in cells for each in self.subject.placeholders(name)]
        names = [""] * len(self.atoms)
        names += map(self.address, range(max(used, default=0) + 1 - len(self.atoms)))
        for position, atom in atoms.items():
            clock = self.subject.encoding.spellings[atom.column].clock
            value = (_CLOCK if clock else _READS[holds[atom.column]]).format(cells[atom.column])
            names[position], *known = _read(atom, value, holds[atom.column])
            checks += known
        formula = _EXCEL.write(tree, names)
        if checks := list(dict.fromkeys([*guards, *checks])):
            formula = (
                f"IF({checks[0] if len(checks) == 1 else 'AND(' + ','.join(checks) + ')'},{formula},NA())"
            )
        # N of text is 0, which makes it a formula's only kind of comment.
        notes = [
            f"{'It reads' if self.by_heading else cell + ' is'} {_note(self.subject, column)}"
            for column, cell in cells.items()
        ]
        if self.subject.classes and (guards or tree is self.tree):
            notes.append(self.subject.purpose())
        return _within_limits(f"={formula}" + "".join(f"+N({_string(note)})" for note in notes))


def _read(atom: Atom, value: str, holds: Holds) -> list[str]:
    """The code for an atom, and for one that goes by labels also a check that its label is known."""
    equal = "EXACT({0},{1})" if holds is Holds.TEXT else "{0}={1}"
    if isinstance(atom, Lookup):
        cases = {
            equal.format(value, label): entry
            for label, entry in entries(atom, holds, _string, _EXCEL).items()
        }
        return [
            "(" + "+".join(f"IF({test},{entry},0)" for test, entry in cases.items()) + ")",
            f"OR({','.join(cases)})",
        ]
    if not isinstance(atom, Indicator):
        return [value]
    label, *known = (equal.format(value, literal(each, holds, _string)) for each in (atom.label, *atom.known))
    return [f"IF({label},1,0)", f"OR({','.join(known)})"]


def _within_limits(formula: str) -> str:
    arguments: list[int] = []
    """For each open bracket, with 0 for one that belongs to no function."""
    for token in re.findall(r"[A-Z]?\(|[),]", re.sub(r'"[^"]*"', "", _EXCEL.checked(formula))):
        if token == ")":
            arguments.pop()
        elif token == ",":
            arguments[-1] += 1
        else:
            arguments.append(len(token) - 1)
        if sum(map(bool, arguments)) > _DEEPEST or max(arguments, default=0) > _MOST_ARGUMENTS:
            raise UserError(
                f"Excel allows {_DEEPEST} levels of functions, each with {_MOST_ARGUMENTS} arguments, "
                "and this formula needs more. Choose a simpler model or another format."
            )
    return formula


def _guard(cell: str, holds: Holds) -> str:
    if holds is Holds.BOOLEAN:
        return f'OR(LOWER({cell})={{"true","yes","1","false","no","0"}})'
    return f"ISNUMBER({cell})"


def _note(subject: Subject, column: str) -> str:
    spelling = subject.encoding.spellings[column]
    if column in subject.lags:
        return subject.making(subject.lags[column])
    if spelling.clock:
        return f"{column!r}, a time"
    return repr(column) + (f" in {spelling.unit!r}" if spelling.unit not in ("", "fraction") else "")


def _string(text: str) -> str:
    """It holds no tab or line break, which would end the cell when the formula is pasted."""
    parts = re.findall(rf"[\x00-\x1f]|[^\x00-\x1f]{{1,{_STRING_LENGTH}}}", text)
    return "&".join(
        f"CHAR({ord(part)})" if part < " " else '"' + part.replace('"', '""') + '"' for part in parts
    )
