"""One cell's formula, for row 2 of a sheet whose columns stand as in the searched file."""

import re
from string import ascii_uppercase

from srcore.exports.language import Atom, Language, literal, spelt_out, substituted
from srcore.exports.subject import Holds, Subject
from srcore.tables.features import Indicator

# A spreadsheet takes -x^2 for (-x)^2, and POWER leaves no such doubt.
_EXCEL = Language(
    "excel", str.upper, "POWER({0},{1})", times="*", over="/", comma=",", has_helpers=False, longest=8192
)
_READS = {
    Holds.NUMBER: "{0}",
    Holds.BOOLEAN: 'IF(OR(LOWER({0})={{"true","yes","1"}}),1,0)',
    Holds.DATE: "ROUND(({0}-DATE(1970,1,1))*86400,3)",
    Holds.TEXT: "{0}",
}
_STRING_LENGTH = 120
"""Excel allows 255 units of UTF-16."""


def export(subject: Subject) -> str:
    """An empty cell would count as 0, so the formula gives #N/A unless every input is there."""
    order = list(dict.fromkeys([*subject.file_columns, *subject.columns]))
    cells = {column: f"{_letters(order.index(column))}2" for column in subject.columns}
    guards = [
        _guard(cells[name], holds) for name, holds in subject.columns.items() if holds is not Holds.TEXT
    ]

    def code(atom: Atom) -> str:
        holds = subject.columns[atom.column]
        value = _READS[holds].format(cells[atom.column])
        if not isinstance(atom, Indicator):
            return value
        equal = "EXACT({0},{1})" if holds is Holds.TEXT else "{0}={1}"
        label, *known = (
            equal.format(value, literal(each, holds, _string)) for each in (atom.label, *atom.known)
        )
        guards.append(f"OR({','.join(known)})")
        return f"IF({label},1,0)"

    atoms: dict[Atom, int] = {}
    inputs = {position: spelt_out(feature, atoms) for position, feature in subject.features.items()}
    formula = _EXCEL.write(substituted(subject.tree, inputs), list(map(code, atoms)))
    if guards := list(dict.fromkeys(guards)):
        formula = f"IF({guards[0] if len(guards) == 1 else 'AND(' + ','.join(guards) + ')'},{formula},NA())"
    # N of text is 0, which makes it a formula's only kind of comment.
    notes = (f"+N({_string(f'{cell} is {_note(subject, column)}')})" for column, cell in cells.items())
    return _EXCEL.checked(f"={formula}{''.join(notes)}") + "\n"


def _guard(cell: str, holds: Holds) -> str:
    if holds is Holds.BOOLEAN:
        return f'OR(LOWER({cell})={{"true","yes","1","false","no","0"}})'
    return f"ISNUMBER({cell})"


def _note(subject: Subject, column: str) -> str:
    unit = subject.encoding.spellings[column].unit
    return repr(column) + (f" in {unit!r}" if unit not in ("", "fraction") else "")


def _letters(position: int) -> str:
    higher, last = divmod(position, 26)
    return (_letters(higher - 1) if higher else "") + ascii_uppercase[last]


def _string(text: str) -> str:
    """It holds no tab or line break, which would end the cell when the formula is pasted."""
    parts = re.findall(rf"[\x00-\x1f]|[^\x00-\x1f]{{1,{_STRING_LENGTH}}}", text)
    return "&".join(
        f"CHAR({ord(part)})" if part < " " else '"' + part.replace('"', '""') + '"' for part in parts
    )
