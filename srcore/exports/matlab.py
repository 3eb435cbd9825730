"""A function on arrays, for MATLAB and Octave."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Self

from srcore.exports.functions import Function
from srcore.exports.identifiers import identifiers
from srcore.exports.language import Language
from srcore.exports.subject import Holds

_RESERVED = """
arguments break case catch classdef continue do else elseif enumeration events for function global if
methods otherwise parfor persistent properties return spmd switch try until unwind_protect
unwind_protect_cleanup while end end_try_catch end_unwind_protect endarguments endclassdef endenumeration
endevents endfor endfunction endif endmethods endparfor endproperties endspmd endswitch endwhile nargin
nargout varargin varargout char double ismember cellfun arrayfun cellstr strcmp sum each
predict_model prediction median_of
"""
_MEDIAN = """
function middle = median_of(varargin)
    % blank has the members' common shape, and is NaN where one of them has no value.
    blank = 0;
    for k = 1:nargin
        blank = blank + 0 .* varargin{k};
    end
    members = cellfun(@(each) each + blank, varargin, 'UniformOutput', false);
    middle = median(cat(ndims(blank) + 1, members{:}), ndims(blank) + 1);
end"""


class Matlab(Function):
    language = Language("matlab", power="{0}.^{1}", times=" .* ", over=" ./ ")
    name = "predict_model"  # `predict` would hide MATLAB's own
    comment_mark = "    %"
    reserved = set(_RESERVED.split())
    wanted = {
        Holds.BOOLEAN: "true or false",
        Holds.DATE: "a serial date number from datenum, in UTC",
        Holds.TEXT: "text or a cell array of text",
    }
    conversions = {
        Holds.NUMBER: "double({0})",
        Holds.BOOLEAN: "double({0})",
        Holds.DATE: "round(({0} - 719529) * 86400000) / 1000",
    }
    blanking = "{0} + 0 ./ ({0} ~= {1})"

    def string(self, text: str) -> str:
        escaped, controls = re.subn(
            r"[\x00-\x1f\x7f]", lambda match: f"' char({ord(match[0])}) '", text.replace("'", "''")
        )
        return f"['{escaped}']" if controls else f"'{escaped}'"

    def lookup(self, value: str, table: Mapping[str, str], holds: Holds) -> str:
        values, labels = f"[{', '.join(table.values())}]", ", ".join(table)
        if holds is Holds.TEXT:
            found = f"cellfun(@(each) sum({values} .* strcmp(each, {{{labels}}})), cellstr({value}))"
            return f"{found} ./ ismember({value}, {{{labels}}})"
        found = f"arrayfun(@(each) sum({values} .* (each == [{labels}])), {value})"
        return f"{found} ./ ismember({value}, [{labels}])"

    def indicator(self, value: str, label: str, known: list[str], holds: Holds) -> str:
        members = "ismember({0}, {{{1}}})" if holds is Holds.TEXT else "ismember({0}, [{1}])"
        return f"{members.format(value, label)} ./ {members.format(value, ', '.join(known))}"

    def source(self) -> Iterator[str]:
        return self.definition()

    @classmethod
    def joined(cls, functions: Sequence[Self], gathering: Iterable[str]) -> Iterator[str]:
        """A file is called by its first function."""
        yield from gathering
        for function in functions:
            yield from ("", *function.definition())

    def gathering(self, parameters: Sequence[str], calls: Mapping[str, str]) -> Iterator[str]:
        results = identifiers(list(calls), lambda name: self.is_allowed(name) and name not in parameters)
        yield f"function [{', '.join(results)}] = {Matlab.name}({', '.join(parameters)})"
        yield from (f"    {result} = {call};" for result, call in zip(results, calls.values(), strict=True))
        yield "end"

    def definition(self) -> Iterator[str]:
        yield f"function prediction = {self.name}({', '.join(self.parameters.values())})"
        yield from self.comments()
        if helpers := self.helpers():
            yield "    % 0 ./ (condition) adds NaN where there is no real value."
        yield from (f"    {name} = @({', '.join(operands)}) {body};" for name, operands, body in helpers)
        yield from (f"    {name} = {value};" for name, value in self.assignments())
        yield f"    prediction = {self.result};\nend"
        if self.subject.members:
            yield _MEDIAN
