"""An R function on vectors."""

from collections.abc import Iterator, Mapping, Sequence

from srcore.exports.functions import Function
from srcore.exports.language import Language
from srcore.exports.subject import Holds

_RESERVED = """
if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA
NA_integer_ NA_real_ NA_character_ NA_complex_
"""


class R(Function):
    language = Language("r")
    name = "predict_model"  # `predict` would hide R's own
    reserved = set(_RESERVED.split())
    wanted = {Holds.BOOLEAN: "TRUE or FALSE", Holds.DATE: "a Date or POSIXct", Holds.TEXT: "text or a factor"}
    conversions = {
        Holds.NUMBER: "as.numeric({0})",
        Holds.BOOLEAN: "as.numeric({0})",
        Holds.DATE: 'as.numeric(as.POSIXct({0}, tz = "UTC"))',
        Holds.TEXT: "as.character({0})",
    }
    blanking = "ifelse({0} == {1}, NA, {0})"

    def string(self, text: str) -> str:
        escaped = text.replace("\\", "\\\\").replace('"', '\\"')
        return (
            '"' + "".join(each if each.isprintable() else f"\\U{{{ord(each):x}}}" for each in escaped) + '"'
        )

    def lookup(self, value: str, table: Mapping[str, str], holds: Holds) -> str:
        values, labels = (",\n    ".join(each) for each in (table.values(), table))
        return f"c({values})[match({value}, c({labels}))]"

    def indicator(self, value: str, label: str, known: list[str], holds: Holds) -> str:
        return f"ifelse({value} %in% c({', '.join(known)}), as.numeric({value} == {label}), NA)"

    def gathering(self, parameters: Sequence[str], calls: Mapping[str, str]) -> Iterator[str]:
        entries = ",\n".join(f"    {self.string(target)} = {call}" for target, call in calls.items())
        yield f"{R.name} <- function({', '.join(parameters)}) {{\n  list(\n{entries}\n  )\n}}"

    def definition(self) -> Iterator[str]:
        yield f"{self.name} <- function({', '.join(self.parameters.values())}) {{"
        for name, operands, body in self.helpers():
            yield f"  {name} <- function({', '.join(operands)}) {body}"
        yield from (f"  {name} <- {value}" for name, value in self.assignments())
        yield f"  {self.result}\n}}"
