"""The settings by which a user says what shape the target has."""

from dataclasses import dataclass

from srcore.problem.fields import setting


@dataclass(frozen=True, kw_only=True)
class ShapeSettings:
    """Rules that every model on the front obeys."""

    increasing: tuple[str, ...] = setting((), "Rises with", "Inputs with which the target never falls.")
    decreasing: tuple[str, ...] = setting((), "Falls with", "Inputs with which the target never rises.")
    convex: tuple[str, ...] = setting((), "Convex in", "Inputs in which the target only curves upwards.")
    concave: tuple[str, ...] = setting((), "Concave in", "Inputs in which the target only curves downwards.")
    odd: tuple[str, ...] = setting((), "Odd in", "Inputs whose change of sign flips the target's sign.")
    even: tuple[str, ...] = setting((), "Even in", "Inputs whose sign makes no difference.")
    symmetric: tuple[str, ...] = setting((), "Symmetric in", "Two or more inputs that can swap places.")
    bounds: str | None = setting(
        None, "Bounds", "The target stays within them. Either end may be blank.", typed_as="LOW..HIGH"
    )
    through: tuple[str, ...] = setting(
        (),
        "Passes through",
        "The target's value where some inputs have given values, whatever the others. "
        "x=inf:0 says that it tends to 0 as x grows.",
        typed_as="A=0,B=1:VALUE",
        repeated=True,
    )
    domain: tuple[str, ...] = setting(
        (),
        "Domain",
        "Where the model must have a value and obey the rules. "
        "By default, each input's range in the rows, and out to the places that rules name.",
        typed_as="COLUMN=LOW..HIGH",
        repeated=True,
    )
    rule: tuple[str, ...] = setting(
        (),
        "Rules for a part",
        "A shape, bounds or a value over part of the domain, as in 'increasing age where age=..28' "
        "or '35..60 where age=400..700,water=180'.",
        typed_as="CLAIM where RANGES",
        repeated=True,
    )
