"""A C99 function on doubles."""

import re
from collections.abc import Iterator, Mapping, Sequence

from srcore.exports.functions import Function
from srcore.exports.language import Language
from srcore.exports.subject import Holds

_RESERVED = """
alignas alignof asm auto bool break case char const constexpr continue default do double else enum extern
false float for goto if inline int long nullptr register restrict return short signed sizeof static
static_assert struct switch thread_local true typedef typeof typeof_unqual union unsigned void volatile
while and and_eq bitand bitor catch class compl concept decltype delete explicit export friend mutable
namespace new noexcept not not_eq operator or or_eq private protected public requires template this throw
try typeid typename using virtual xor xor_eq I complex imaginary errno linux unix i386 math_errhandling
strcmp NULL INFINITY MAXFLOAT HUGE DOMAIN SING OVERFLOW UNDERFLOW TLOSS PLOSS median_of predictions
"""
"""The keywords of C and C++, and the macros that compilers and common headers define."""
_MEDIAN = """\
static double median_of(double *values, int count)
{
    for (int i = 0; i < count; i++) {
        const double value = values[i];
        int place = i;
        if (!isfinite(value)) return NAN;
        for (; place > 0 && values[place - 1] > value; place--) values[place] = values[place - 1];
        values[place] = value;
    }
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
"""


class C(Function):
    language = Language("c", power="pow({0}, {1})", whole=".0")
    reserved = set(_RESERVED.split())
    wanted = {
        Holds.BOOLEAN: "1 for true or yes and 0 for false or no",
        Holds.DATE: "in seconds since 1970-01-01 UTC",
        Holds.TEXT: "a UTF-8 string",
    }
    comment_mark = "//"
    conversions = {}
    blanking = "{0} == {1} ? NAN : {0}"

    @classmethod
    def is_allowed(cls, name: str) -> bool:
        return super().is_allowed(name) and not re.match("(M|FP|HUGE|MATH)_[A-Z0-9]|SNAN", name)

    def string(self, text: str) -> str:
        # A question mark could start a trigraph.
        escaped = re.sub(rb'[^ -~]|["\\?]', lambda match: b"\\%03o" % match[0][0], text.encode())
        return f'"{escaped.decode()}"'

    def lookup(self, value: str, table: Mapping[str, str], holds: Holds) -> str:
        equal = "strcmp({0}, {1}) == 0" if holds is Holds.TEXT else "{0} == {1}"
        cases = (f"\n        {equal.format(value, label)} ? {entry} :" for label, entry in table.items())
        return "".join(cases) + " NAN"

    def indicator(self, value: str, label: str, known: list[str], holds: Holds) -> str:
        equal = "strcmp({0}, {1}) == 0" if holds is Holds.TEXT else "{0} == {1}"
        is_known = " || ".join(equal.format(value, each) for each in known)
        return f"({is_known}) ? (double)({equal.format(value, label)}) : NAN"

    def declared(self, identifier: str, holds: Holds) -> str:
        return ("const char *" if holds is Holds.TEXT else "double ") + identifier

    def preamble(self) -> Iterator[str]:
        holds = self.subject.columns
        yield "#include <math.h>\n" + "#include <string.h>\n" * (Holds.TEXT in holds.values())
        for name, operands, body in self.helpers():
            yield f"static double {name}(double {', double '.join(operands)}) {{ return {body}; }}\n"
        if self.subject.members:
            yield _MEDIAN

    def gathering(self, parameters: Sequence[str], calls: Mapping[str, str]) -> Iterator[str]:
        yield f"void predict({', '.join([*parameters, f'double predictions[{len(calls)}]'])})\n{{"
        yield from (f"    predictions[{place}] = {call};" for place, call in enumerate(calls.values()))
        yield "}"

    def definition(self) -> Iterator[str]:
        holds = self.subject.columns
        parameters = ", ".join(self.declared(name, holds[column]) for column, name in self.parameters.items())
        yield f"double {self.name}({parameters or 'void'})\n{{"
        for name, value in self.assignments():
            yield f"    {'const double ' * (name not in self.parameters.values())}{name} = {value};"
        yield f"    return {self.result};\n}}"
