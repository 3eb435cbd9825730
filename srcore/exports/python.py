"""A Python function on numbers or NumPy arrays."""

import keyword
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from srcore.exports.functions import Function
from srcore.exports.language import Language
from srcore.exports.subject import Holds


class Python(Function):
    language = Language("python", function="np.{}".format, power="{0}**{1}", whole=".0", minds_overflow=True)
    reserved = {*keyword.kwlist, "np", "__debug__"}
    wanted = {
        Holds.BOOLEAN: "True or False",
        Holds.DATE: "a datetime or ISO text such as '2024-12-31 18:30', in UTC",
        Holds.TEXT: "text",
    }
    conversions = {
        Holds.NUMBER: "np.asarray({0}, dtype=np.float64)",
        Holds.BOOLEAN: "np.asarray({0}, dtype=np.float64)",
        Holds.DATE: '(np.asarray({0}, dtype="datetime64[us]") - np.datetime64("1970"))'
        ' / np.timedelta64(1, "s")',
        Holds.TEXT: "np.asarray({0}, dtype=np.str_)",
    }
    blanking = "np.where({0} == {1}, np.nan, {0})"

    @classmethod
    def is_allowed(cls, name: str) -> bool:
        # Python normalises identifiers, so that `µ` would define a parameter that `**{"µ": 1}` misses.
        unchanged = unicodedata.is_normalized("NFKC", name) and name.isprintable()
        return name.isidentifier() and unchanged and name not in cls.reserved

    def string(self, text: str) -> str:
        return repr(text)

    def lookup(self, value: str, table: Mapping[str, str], holds: Holds) -> str:
        entries = "".join(f"\n        {label}: {entry}," for label, entry in table.items())
        return f"np.vectorize({{{entries}\n    }}.get, otypes=[np.float64])({value})"

    def indicator(self, value: str, label: str, known: list[str], holds: Holds) -> str:
        return f"np.where(np.isin({value}, [{', '.join(known)}]), {value} == {label}, np.nan)"

    def preamble(self) -> Iterator[str]:
        yield "import numpy as np\n\n"
        for name, operands, body in self.helpers():
            yield f"def {name}({', '.join(operands)}):\n    return {body}\n\n"

    def gathering(self, parameters: Sequence[str], calls: Mapping[str, str]) -> Iterator[str]:
        yield f"def predict({', '.join(parameters)}):\n    return {{"
        yield from (f"        {target!r}: {call}," for target, call in calls.items())
        yield "    }"

    def definition(self) -> Iterator[str]:
        yield f"def {self.name}({', '.join(self.parameters.values())}):"
        yield from (f"    {name} = {value}" for name, value in self.assignments())
        yield f"    return {self.result}"
