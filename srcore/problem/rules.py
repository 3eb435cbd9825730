"""A rule on the target's shape: as it is typed, and in words."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise
from typing import Any, NamedTuple

from srcore.errors import UserError
from srcore.expressions.tree import UNBOUNDED
from srcore.problem.fields import as_list, listed_names
from srcore.problem.ranges import range_in, range_text
from srcore.problem.shape_settings import ShapeSettings
from srcore.tables.phrases import listed

MOST_RULES = 100
_LONGEST = 20_000


class Claim(StrEnum):
    """Each but the first is also the name of a setting that lists inputs."""

    WITHIN = "within"
    INCREASING = "increasing"
    DECREASING = "decreasing"
    CONVEX = "convex"
    CONCAVE = "concave"
    ODD = "odd"
    EVEN = "even"
    SYMMETRIC = "symmetric"

    @property
    def order(self) -> int:
        """Of the derivative whose sign it gives, or 0."""
        return {Claim.INCREASING: 1, Claim.DECREASING: 1, Claim.CONVEX: 2, Claim.CONCAVE: 2}.get(self, 0)

    @property
    def sign(self) -> int:
        return -1 if self in (Claim.DECREASING, Claim.CONCAVE) else 1


SHAPES = tuple(Claim)[1:]
_VERBS = {Claim.INCREASING: "rises with", Claim.DECREASING: "falls with"}


class Stretch(NamedTuple):
    """Of one input. An infinite end is left open; with two alike, the input grows without end."""

    name: str
    low: float
    high: float

    @property
    def text(self) -> str:
        return f"{self.name}={range_text(self.low, self.high)}"


@dataclass(frozen=True)
class Rule:
    claim: Claim
    inputs: tuple[str, ...] = ()
    limits: tuple[float, float] = UNBOUNDED
    """Of the target, for `WITHIN`. Without any, it only has to have a value."""
    where: tuple[Stretch, ...] = ()

    @property
    def text(self) -> str:
        """As the setting `rule` takes it."""
        claim = f"{self.claim} {as_list(self.inputs)}" if self.inputs else range_text(*self.limits)
        return claim + f" where {self.place}" * bool(self.where)

    @property
    def place(self) -> str:
        return ",".join(each.text for each in self.where)

    @property
    def far(self) -> list[Stretch]:
        """The inputs that grow without end, if it gives a limit."""
        return [each for each in self.where if math.isinf(each.low) and each.low == each.high]

    @property
    def names(self) -> set[str]:
        return {*self.inputs, *(each.name for each in self.where)}

    def renamed(self, name: Callable[[str], str]) -> "Rule":
        where = tuple(each._replace(name=name(each.name)) for each in self.where)
        return replace(self, inputs=tuple(map(name, self.inputs)), where=where)

    @property
    def words(self) -> str:
        """What the target does, as in `rises with age`."""
        (low, high), far = self.limits, self.far
        if self.inputs:
            claim = f"{_VERBS.get(self.claim, f'is {self.claim} in')} {listed(self.inputs)}"
        elif self.limits == UNBOUNDED:
            claim = "has a value" + " over the whole domain" * (not self.where)
        else:
            verb = "tends to" if far and low == high else "is" if low == high else "stays"
            claim = f"{verb} {_range_words(low, high)}"
        ends = [f"{each.name} {'grows' if each.low > 0 else 'falls'} without end" for each in far]
        places = [f"{each.name} is {_range_words(*each[1:])}" for each in self.where if each not in far]
        return claim + f" as {listed(ends)}" * bool(ends) + f" where {listed(places)}" * bool(places)


HAS_VALUE = Rule(Claim.WITHIN)
"""What a domain asks by itself."""


def rules_of(settings: ShapeSettings) -> tuple[Rule, ...]:
    """Each once."""
    rules = [Rule(Claim.WITHIN, limits=_limits(settings.bounds))] if settings.bounds else []
    for claim in SHAPES:
        rules += _shapes(claim, getattr(settings, claim))
    rules += [*map(_through, settings.through), *(each for text in settings.rule for each in parsed(text))]
    rules += [HAS_VALUE] * bool(domain_of(settings))
    if len(distinct := tuple(dict.fromkeys(rules))) > MOST_RULES:
        raise UserError(f"A search takes up to {MOST_RULES} rules, not {len(distinct)}.")
    return distinct


def domain_of(settings: ShapeSettings) -> tuple[Stretch, ...]:
    stretches = _stretches(",".join(settings.domain), "the domain as 'age=0..365'") if settings.domain else ()
    for each in stretches:
        if each.low == each.high:
            raise UserError(f"The domain of {each.name!r} needs two different ends, as in {each.name}=0..10.")
    return stretches


def without(settings: ShapeSettings, rules: Collection[Rule]) -> dict[str, Any]:
    """The changes of settings that take some rules back."""
    changes: dict[str, Any] = {
        "through": tuple(text for text in settings.through if _through(text) not in rules),
        "rule": tuple(each.text for text in settings.rule for each in parsed(text) if each not in rules),
        "domain": () if HAS_VALUE in rules else settings.domain,
    }
    for claim in SHAPES:
        kept = [each for each in _shapes(claim, getattr(settings, claim)) if each not in rules]
        changes[claim.value] = tuple(dict.fromkeys(name for each in kept for name in each.inputs))
    if settings.bounds and Rule(Claim.WITHIN, limits=_limits(settings.bounds)) in rules:
        changes["bounds"] = None
    return changes


def renamed_in(settings: ShapeSettings, name: Callable[[str], str]) -> dict[str, Any]:
    """The changes of settings that give the inputs other names. A text that needs none stays as typed."""

    def rewritten(texts: tuple[str, ...], rules: list[Rule], write: Callable[[Rule], str]) -> tuple[str, ...]:
        return texts if (new := [rule.renamed(name) for rule in rules]) == rules else tuple(map(write, new))

    domain = [Rule(Claim.WITHIN, where=(each,)) for each in domain_of(settings)]
    points, parts = (
        [*map(_through, settings.through)],
        [each for text in settings.rule for each in parsed(text)],
    )
    return {claim.value: tuple(map(name, getattr(settings, claim))) for claim in SHAPES} | {
        "domain": rewritten(settings.domain, domain, lambda rule: rule.place),
        "through": rewritten(
            settings.through, points, lambda rule: f"{rule.place}:{range_text(*rule.limits)}"
        ),
        "rule": rewritten(settings.rule, parts, lambda rule: rule.text),
    }


def parsed(text: str) -> list[Rule]:
    """One for each input that the text names."""
    claim, is_partial, ranges = text.strip().partition(" where ")
    where = _stretches(ranges, "a rule's place as 'age=1..28,water=180'") if is_partial else ()
    word, _, names = claim.partition(" ")
    if word in SHAPES and (inputs := listed_names(names)):
        return [replace(rule, where=where) for rule in _shapes(Claim(word), inputs)]
    if not range_in(claim):
        raise UserError(
            f"Cannot read the rule {text[:80]!r}. Begin with a value, with bounds such as 0..10, "
            f"or with one of {', '.join(SHAPES)} and an input."
        )
    return [Rule(Claim.WITHIN, limits=_limits(claim, may_be_value=True), where=where)]


def _shapes(claim: Claim, names: tuple[str, ...]) -> list[Rule]:
    if claim != Claim.SYMMETRIC:
        return [Rule(claim, (name,)) for name in names]
    if len(set(names)) == 1:
        raise UserError(f"A symmetry needs two or more inputs that can swap places, not only {names[0]!r}.")
    return [Rule(claim, pair) for pair in pairwise(dict.fromkeys(names))]


def _through(text: str) -> Rule:
    pattern = "a point as 'x=0,y=1:5'"
    places, _, value = text.rpartition(":")
    if not (places and range_in(value)):
        raise UserError(f"Write {pattern}, not {text[:80]!r}.")
    return Rule(Claim.WITHIN, limits=_limits(value, may_be_value=True), where=_stretches(places, pattern))


def _stretches(text: str, pattern: str) -> tuple[Stretch, ...]:
    """A name may hold commas and equals signs, so each stretch ends where a range does."""
    if len(text) > _LONGEST:
        raise UserError(f"A rule may have up to {_LONGEST:,} characters.")
    stretches, pending = {}, ""
    for piece in text.split(","):
        name, _, ends = (pending + piece).rpartition("=")
        name, limits = name.strip().strip('`"'), range_in(ends)
        pending = "" if name and limits else f"{pending}{piece},"
        if name in stretches and limits:
            raise UserError(f"{name!r} is given twice in {text[:80]!r}.")
        if name and limits:
            stretches[name] = Stretch(name, *limits)
    if pending:
        raise UserError(f"Write {pattern}, not {pending[:-1][:80]!r}.")
    return tuple(stretches.values())


def _limits(text: str, may_be_value: bool = False) -> tuple[float, float]:
    low, high = range_in(text) or UNBOUNDED
    if (math.isinf(low) and math.isinf(high)) or (low == high and not may_be_value):
        raise UserError(f"Write the target's bounds as '0..100', '0..' or '..100', not {text[:80]!r}.")
    return low, high


def _range_words(low: float, high: float) -> str:
    if low == high:
        return f"{low:.10g}"
    if math.isinf(low) or math.isinf(high):
        return f"at least {low:.10g}" if math.isinf(high) else f"at most {high:.10g}"
    return f"between {low:.10g} and {high:.10g}"
