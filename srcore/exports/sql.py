"""A query. It is standard SQL with SQLite's names for functions."""

from collections.abc import Mapping, Sequence

from srcore.exports.language import Atom, Language, entries, in_one_piece, literal
from srcore.exports.subject import Holds, Subject
from srcore.tables.features import Indicator, Lookup

# Only a number with an exponent is a float. SQL Server rounds POWER(2.0, x) to one place, and 1.0 / 3 to six.
_SQL = Language(
    "sql", function=str.upper, power="POWER({0}, {1})", exponent="e0", has_helpers=False, longest=1_000_000
)
_WANTED = {
    Holds.BOOLEAN: "true, yes or 1, or else false, no or 0",
    Holds.DATE: "ISO text such as 2024-12-31 18:30, which JULIANDAY reads in SQLite",
    Holds.TEXT: "text",
}
_READS = {
    Holds.NUMBER: "CAST({0} AS DOUBLE PRECISION)",
    Holds.BOOLEAN: "(CASE WHEN LOWER(CAST({0} AS TEXT)) IN ('true', 'yes', '1', '1.0') THEN 1e0 "
    "WHEN LOWER(CAST({0} AS TEXT)) IN ('false', 'no', '0', '0.0') THEN 0e0 END)",
    Holds.DATE: "ROUND((JULIANDAY({0}) - JULIANDAY('1970-01-01')) * 86400.0, 3)",
    Holds.TEXT: "{0}",
}


def export(subject: Subject) -> str:
    return _query({"prediction": subject})


def export_several(subjects: Sequence[Subject]) -> str:
    return _query({_quoted(f"prediction_{subject.target}"): subject for subject in subjects})


def _query(subjects: Mapping[str, Subject]) -> str:
    parts = {name: _selected(subject) for name, subject in subjects.items()}
    comments = [
        *(line for _, lines in parts.values() for line in lines),
        "Put your table's name in place of data.",
    ]
    selected = "".join(f",\n  {formula} AS {name}" for name, (formula, _) in parts.items())
    return "".join(f"-- {line}\n" for line in comments) + f"SELECT t.*{selected}\nFROM data AS t;\n"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _selected(subject: Subject) -> tuple[str, list[str]]:
    """The formula, and comments."""
    # Without the table's name, SQLite takes a quoted name that it cannot find for a string.
    columns = {column: f"t.{_quoted(name)}" for column, name in _names(subject).items()}

    def code(atom: Atom) -> str:
        holds = subject.columns[atom.column]
        value = _READS[holds].format(columns[atom.column])
        if isinstance(atom, Lookup):
            cases = (
                f"\n    WHEN {label} THEN {entry}"
                for label, entry in entries(atom, holds, _string, _SQL).items()
            )
            return f"(CASE {value}{''.join(cases)} END)"
        if not isinstance(atom, Indicator):
            return value
        label, *known = (literal(each, holds, _string) for each in (atom.label, *atom.known))
        return f"(CASE WHEN {value} = {label} THEN 1e0 WHEN {value} IN ({', '.join(known)}) THEN 0e0 END)"

    tree, atoms = in_one_piece(subject, _SQL)
    formula = _SQL.checked(_SQL.write(tree, list(map(code, atoms))))
    # SQLite casts a blank or "n/a", as an imported CSV file holds them, to 0. A number equals its cast.
    numbers = [columns[name] for name, holds in subject.columns.items() if holds is Holds.NUMBER]
    checks = [f"{each} = {_READS[Holds.NUMBER].format(each)}" for each in numbers]
    for name, column in columns.items():
        checks += [f"{_READS[Holds.NUMBER].format(column)} <> {each}" for each in subject.placeholders(name)]
    if guard := "\n    AND ".join(checks):
        formula = f"CASE WHEN {guard}\n  THEN {formula}\n  END"
    comments = [
        *subject.heading(),
        *(
            f"  {columns[column] if column.isprintable() else repr(columns[column])}: "
            f"{subject.column_note(column, _WANTED)}."
            for column in columns
        ),
    ]
    return formula, comments


def _names(subject: Subject) -> dict[str, str]:
    """Most databases take `T` and `t` for one column, so the second gets a number."""
    taken = {column.lower() for column in subject.columns}
    names: dict[str, str] = {}
    for column in subject.columns:
        name, number = column.replace("\0", " "), 1
        if name.lower() in map(str.lower, names.values()):
            while name.lower() in taken:
                number += 1
                name = f"{column}_{number}"
        taken.add(name.lower())
        names[column] = name
    return names


def _string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
