"""What the exports that define a function share: parameters, steps that make the inputs, and a result."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Self

from srcore.exports.identifiers import identifiers, is_plain
from srcore.exports.language import Atom, Language, entries, literal, spelt_out
from srcore.exports.steps import Steps
from srcore.exports.subject import Holds, Subject
from srcore.expressions.tree import Variable, substituted
from srcore.tables.features import Indicator, Lookup, Number


class Function(ABC):
    """Its parameters are the raw columns. A subclass spells the parts, and joins them in `definition`."""

    language: Language
    reserved: Collection[str]
    """Keywords, and the names that the subclass writes. Those in the operator table are known already."""
    wanted: Mapping[Holds, str]
    """In what form the caller gives a column, in words."""
    conversions: Mapping[Holds, str]
    """Templates that make a parameter floats, or text. A date becomes seconds since 1970."""
    blanking: str
    """A template that gives its first operand, or no value where that equals the second."""

    name = "predict"
    comment_mark = "#"

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        atoms: dict[Atom, int] = {Number(name): position for position, name in enumerate(subject.columns)}
        whole, features, inputs = subject.looked_up
        trees = {position: spelt_out(feature, atoms) for position, feature in features.items()}
        steps = Steps(first=len(atoms))
        for position, tree in trees.items():
            if not isinstance(tree, Variable):
                trees[position] = steps.add(subject.inputs[position], tree)
        result = steps.shortened(substituted(whole, trees))
        if subject.classes:
            result = subject.output(steps.add("log odds", result), self.language.minds_overflow)
        labelled = [atom for atom in atoms if isinstance(atom, Indicator | Lookup)]
        called = {feature: inputs[position] for position, feature in features.items()}
        called |= {each: f"{each.column} is {each.label}" for each in labelled if isinstance(each, Indicator)}
        names = identifiers(
            [*subject.columns, *(called[each] for each in labelled), *steps.names],
            self.is_allowed,
        )
        self.parameters = dict(zip(subject.columns, names, strict=False))
        """By column."""
        values = [*map(self._by_label, labelled), *(self.language.write(t, names) for t in steps.trees)]
        self.steps = list(zip(names[len(subject.columns) :], values, strict=True))
        self.result = self.language.write(result, names)
        self._trees = [result, *steps.trees]

    @abstractmethod
    def string(self, text: str) -> str: ...

    @abstractmethod
    def indicator(self, value: str, label: str, known: list[str], holds: Holds) -> str:
        """Code for 1 where the value is the label, 0 where it is another known one, and otherwise NaN."""

    @abstractmethod
    def lookup(self, value: str, table: Mapping[str, str], holds: Holds) -> str:
        """Code for the table's entry under the value, or NaN if it has none."""

    @abstractmethod
    def definition(self) -> Iterable[str]: ...

    @abstractmethod
    def gathering(self, parameters: Sequence[str], calls: Mapping[str, str]) -> Iterable[str]:
        """A function of these parameters, which gives the value of each target's call."""

    def preamble(self) -> Iterable[str]:
        """What several definitions in one file share."""
        return ()

    def source(self) -> Iterable[str]:
        return *self.comments(), *self.preamble(), *self.definition()

    @classmethod
    def joined(cls, functions: Sequence[Self], gathering: Iterable[str]) -> Iterable[str]:
        yield from dict.fromkeys(part for function in functions for part in function.preamble())
        for function in functions:
            yield from (*function.comments(), *function.definition(), "\n")
        yield from gathering

    @classmethod
    def export(cls, subject: Subject) -> str:
        return "\n".join(cls(subject).source()) + "\n"

    @classmethod
    def export_several(cls, subjects: Sequence[Subject]) -> str:
        """A function for each target, and one under the usual name that calls them all."""
        functions = list(map(cls, subjects))
        columns = {column: holds for subject in subjects for column, holds in subject.columns.items()}
        wanted = [*columns, *(f"predict {subject.target}" for subject in subjects)]
        names = identifiers(wanted, functions[0].is_allowed)
        parameters, calls = dict(zip(columns, names, strict=False)), {}
        for function, name in zip(functions, names[len(columns) :], strict=True):
            function.name = name
            calls[function.subject.target] = (
                f"{name}({', '.join(map(parameters.__getitem__, function.parameters))})"
            )
        declared = [functions[0].declared(parameters[column], holds) for column, holds in columns.items()]
        return "\n".join(cls.joined(functions, functions[0].gathering(declared, calls))) + "\n"

    def declared(self, identifier: str, holds: Holds) -> str:
        return identifier

    @classmethod
    def is_allowed(cls, name: str) -> bool:
        return is_plain(name) and name not in cls.reserved and name not in cls.language.operator_words

    def comments(self) -> list[str]:
        notes = [
            f"  {identifier}: {self.subject.column_note(column, self.wanted)}."
            for column, identifier in self.parameters.items()
        ]
        return [f"{self.comment_mark} {line}" for line in (*self.subject.heading(), *notes)]

    def assignments(self) -> list[tuple[str, str]]:
        converted = [
            (identifier, self.conversions[holds].format(identifier))
            for column, identifier in self.parameters.items()
            if (holds := self.subject.columns[column]) in self.conversions
        ]
        blanked = [
            (identifier, self.blanking.format(identifier, placeholder))
            for column, identifier in self.parameters.items()
            for placeholder in self.subject.placeholders(column)
        ]
        return converted + blanked + self.steps

    def helpers(self) -> list[tuple[str, str, str]]:
        return self.language.helpers(self._trees)

    def _by_label(self, feature: Indicator | Lookup) -> str:
        holds = self.subject.columns[feature.column]
        if isinstance(feature, Lookup):
            table = entries(feature, holds, self.string, self.language)
            return self.lookup(self.parameters[feature.column], table, holds)
        label, *known = (literal(each, holds, self.string) for each in (feature.label, *feature.known))
        return self.indicator(self.parameters[feature.column], label, known, holds)
