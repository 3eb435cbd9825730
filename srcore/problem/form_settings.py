"""What the user knows of the formula itself: its form, its groups, and how its inputs may enter."""

from dataclasses import dataclass

from srcore.errors import UserError
from srcore.expressions.operators import Operator, operator_named
from srcore.problem.fields import listed_names, setting
from srcore.problem.ranges import range_in


@dataclass(frozen=True, kw_only=True)
class FormSettings:
    form: str | None = setting(
        None,
        "Form",
        "Fixed text, such as dose*f(time) + c. An unknown function is a hole for the search to fill, "
        "and an unknown name is a parameter to fit.",
        typed_as="F",
    )
    limit: tuple[str, ...] = setting(
        (),
        "Limits on parameters",
        "Bounds on a named parameter, such as k=0..2.5. Either end may be blank.",
        typed_as="NAME=LOW..HIGH",
        repeated=True,
    )
    per: str | None = setting(
        None,
        "Parameters for each",
        "The column that tells groups apart, such as subjects. All share one form, but not all its numbers.",
        typed_as="COLUMN",
    )
    require: tuple[str, ...] = setting((), "Required inputs", "Inputs that every formula must use.")
    only_in: tuple[str, ...] = setting(
        (),
        "Operators for some inputs",
        "Operators that may act on some inputs only, such as sin,cos=angle.",
        typed_as="OPERATORS=INPUTS",
        repeated=True,
    )

    @property
    def is_composed(self) -> bool:
        """Whether a guess is made of parts, or has parameters for each group."""
        return self.form is not None or self.per is not None

    @property
    def limits(self) -> dict[str, tuple[float, float]]:
        """By the parameter's name."""
        limits: dict[str, tuple[float, float]] = {}
        for name, bounds in map(_limit, self.limit):
            if limits.setdefault(name, bounds) != bounds:
                raise UserError(f"{name!r} is given two limits (--limit). Choose one.")
        return limits

    @property
    def confinements(self) -> dict[Operator, tuple[str, ...]]:
        """The inputs that each of some operators may act on."""
        inputs: dict[Operator, tuple[str, ...]] = {}
        for text in self.only_in:
            operators, _, names = map(listed_names, text.partition("="))
            if not (operators and names):
                raise UserError(
                    f"--only-in takes operators and inputs, as in sin,cos=angle, not {text[:60]!r}."
                )
            for operator in map(operator_named, operators):
                if operator.name in ("add", "sub", "mul"):
                    raise UserError(
                        f"Scaling and adding are always allowed, so --only-in cannot take {operator}."
                    )
                inputs[operator] = (*inputs.get(operator, ()), *names)
        return inputs


def _limit(text: str) -> tuple[str, tuple[float, float]]:
    name, _, bounds = text.partition("=")
    if not (ends := range_in(bounds)) or ends[0] == ends[1]:
        raise UserError(
            f"--limit takes a name and a rising range, as in k=0..2.5 or k=0.., not {text[:60]!r}."
        )
    return name.strip(), ends
