"""A model as it predicts and is exported: a tree, what its value means, and how its inputs are made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import count

from srcore.exports.sheet import Sheet
from srcore.expressions.outputs import members_of, probability
from srcore.expressions.printing import text, values_by_group
from srcore.expressions.tree import GroupParameter, Tree, Variable, columns_used, group_parameters, rebuilt
from srcore.problem.dataset import Dataset
from srcore.problem.model import Model
from srcore.problem.settings import Settings
from srcore.problem.symbols import Symbols
from srcore.tables.classes import Classes
from srcore.tables.encoding import Encoding
from srcore.tables.features import Elapsed, Feature, Formula, Indicator, Lagged, Lookup, Number, Step, leaves
from srcore.tables.phrases import counted, named
from srcore.tables.table import Kind


class Holds(Enum):
    """What a raw column holds, as far as an export cares."""

    NUMBER = auto()
    BOOLEAN = auto()
    DATE = auto()
    TEXT = auto()


_HOLDS = {
    Kind.BOOLEAN: Holds.BOOLEAN,
    Kind.DATE: Holds.DATE,
    Kind.CATEGORY: Holds.TEXT,
    Kind.TEXT: Holds.TEXT,
}


@dataclass(frozen=True)
class Evidence:
    """What a model's parameters were fitted to."""

    tree: Tree
    """In the dataset's inputs, even where the export writes derived columns out."""
    dataset: Dataset
    settings: Settings
    balanced: bool


@dataclass(frozen=True)
class Subject:
    """Its sentences hold users' text only through `repr`, so they are printable and on one line."""

    run_id: str
    model: Model
    error_name: str
    target: str
    inputs: Sequence[str]
    encoding: Encoding
    ranges: Mapping[int, tuple[float, float]]
    """Of the inputs in the formula, over the training rows. Those that the search never had are absent."""
    sheet: Sheet
    symbols: Symbols
    evidence: Evidence | None
    """An ensemble has none."""

    @property
    def tree(self) -> Tree:
        """For classes, it gives log-odds."""
        return self.model.tree

    @property
    def members(self) -> tuple[Tree, ...]:
        """Of an ensemble. Any other model has none."""
        return members_of(self.tree)

    @property
    def classes(self) -> Classes | None:
        return self.encoding.classes

    def output(self, value: Tree, capped: bool = False) -> Tree:
        """What an export gives, from the tree or from whatever stands for its value."""
        return probability(value, capped) if self.classes else value

    @property
    def output_name(self) -> str:
        return f"P({self.target} = {self.classes.positive})" if self.classes else self.target

    @cached_property
    def features(self) -> dict[int, Feature]:
        """Of the inputs in the formula, by position."""
        return {position: self.encoding.features[position] for position in columns_used(self.tree)}

    @property
    def groups(self) -> Lookup | None:
        """What numbers them, if the formula has parameters for each."""
        return next((each for each in self.features.values() if isinstance(each, Lookup)), None)

    @cached_property
    def looked_up(self) -> tuple[Tree, dict[int, Feature], list[str]]:
        """For code: the tree with the groups' parameters as further inputs, its features and all names."""
        own, first = group_parameters(self.tree), len(self.inputs)
        places = {each.name: first + place for place, each in enumerate(own)}
        features = {at: each for at, each in self.features.items() if each != self.groups}
        if groups := self.groups:
            features |= {places[each.name]: replace(groups, values=each.values) for each in own}
        tree = rebuilt(
            self.tree,
            lambda _, node: Variable(places[node.name]) if isinstance(node, GroupParameter) else node,
        )
        return tree, features, [*self.inputs, *places]

    @cached_property
    def columns(self) -> dict[str, Holds]:
        """The raw columns that the formula needs."""
        names = (leaf.column for feature in self.features.values() for leaf in leaves(feature))
        return {name: _HOLDS.get(self.encoding.spellings[name].kind, Holds.NUMBER) for name in names}

    def placeholders(self, column: str) -> tuple[float, ...]:
        """The numbers, such as -999, that stood for no value in the searched file."""
        return self.encoding.spellings[column].found_placeholders

    def heading(self) -> list[str]:
        """Python looks for an encoding in a file's first two lines, so no user's text stands there."""
        errors = f"{self.error_name}: {self.model.train_error:.4g} in training"
        if self.model.validation_error is not None:
            errors += f", {self.model.validation_error:.4g} in validation"
        kind = f": the median of {len(self.members)} formulas" if self.members else ""
        title = f"Model {self.model.id} of the paretoscope run {self.run_id}"
        if self.run_id == self.model.id:
            title = f"The paretoscope ensemble {self.run_id}"
        return [f"{title}{kind}.", f"{errors}.", self.purpose()]

    def purpose(self) -> str:
        if self.classes:
            return f"It gives the probability that {self.target!r} is {self.classes.positive!r}."
        return f"It predicts {self.target!r}."

    def column_note(self, name: str, wanted: Mapping[Holds, str]) -> str:
        """`wanted` says in what form a language takes each kind of column."""
        if self.columns[name] is not Holds.NUMBER:
            return f"column {name!r}, {wanted[self.columns[name]]}"
        feature = self.lags.get(name, Number(name))
        ranges = [ends for each, ends in self.ranges.items() if self.features.get(each) == feature]
        return self.making(feature) + "".join(f", trained from {a:.6g} to {b:.6g}" for a, b in ranges)

    def making(self, feature: Feature) -> str:
        """Exactly how an input is made."""
        match feature:
            case Lagged():
                return _looking_back(feature)
            case Number(column) if self.columns[column] is Holds.BOOLEAN:
                return f"1 where column {column!r} is true or yes, and 0 where it is false or no"
            case Number(column) if self.encoding.spellings[column].clock:
                return f"column {column!r}, a time in seconds (1:30:00 is 5400)"
            case Number(column):
                unit = self.encoding.spellings[column].unit
                units = {"": "", "fraction": " as a fraction (12% is 0.12)"}
                return f"column {column!r}" + units.get(unit, f" in {unit!r}")
            case Indicator(column, label, known):
                others = named((each for each in known if each != label), len(known))
                zero = f"0 where it is {'one of ' * (len(known) > 2)}{others}, " if others else ""
                return f"1 where column {column!r} is {label!r}, {zero}and otherwise without a value"
            case Lookup(column, known):
                return f"which of {len(known):,} groups column {column!r} names"
            case Elapsed(column):
                year = " (a year is 365.25 days)" if feature.unit == "years" else ""
                return f"column {column!r} in {feature.scale} UTC{year}"
            case Formula(tree, parts):
                stand_ins = (each for each in map("u{}".format, count(1)) if each not in self.columns)
                made = dict(zip(filter(self._is_made, parts), stand_ins, strict=False))
                names = [made[part] if part in made else next(leaves(part)).column for part in parts]
                meanings = " and ".join(f"{name} is [{self.making(part)}]" for part, name in made.items())
                return f"the formula {text(tree, names)!r}" + (f", where {meanings}" if made else "")

    def made_inputs(self) -> list[str]:
        """A sentence for each input that is not a column's number as it stands, and for each group."""
        groups = self.groups
        table = (
            [
                f"Where {groups.column!r} is {label!r}: "
                + ", ".join(f"{name} = {value!r}" for name, value in own.items())
                for label, own in values_by_group(self.tree, groups.known).items()
            ]
            if groups
            else []
        )
        return [
            f"{self.inputs[position]!r} is {self.making(feature)}."
            for position, feature in self.features.items()
            if self._is_made(feature) and feature != groups
        ] + table

    @cached_property
    def lags(self) -> dict[str, Feature]:
        """Those of its columns that follow from earlier rows."""
        found = (leaf for feature in self.features.values() for leaf in leaves(feature))
        return {leaf.column: leaf for leaf in found if isinstance(leaf, Lagged)}

    def _is_made(self, feature: Feature) -> bool:
        if isinstance(feature, Lagged) or not isinstance(feature, Number):
            return True
        spelling = self.encoding.spellings[feature.column]
        return spelling.kind is Kind.BOOLEAN or spelling.unit == "fraction" or spelling.clock


def _looking_back(lagged: Lagged) -> str:
    what, earlier = repr(_spelt(lagged.part)), f"{counted(lagged.steps, 'row')} earlier"
    value = {
        Step.LAG: f"the value of {what} {earlier}",
        Step.DIFF: f"{what} less its value {earlier}",
        Step.CUMSUM: f"the sum of {what} from the first row to this one",
    }[lagged.step]
    series = f" in the same series of {lagged.series!r}" * bool(lagged.series)
    return value + series + f", in order of {lagged.time!r}" * bool(lagged.time)


def _spelt(feature: Feature) -> str:
    """In the file's columns."""
    match feature:
        case Formula(tree, parts):
            return text(tree, list(map(_spelt, parts)))
        case Indicator(column, label):
            return f"{column} = {label}"
        case Elapsed(column):
            return f"{column} ({feature.scale})"
    return feature.column
