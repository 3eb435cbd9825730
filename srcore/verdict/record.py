"""The verdict, as it is shown and stored."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Self


@dataclass(frozen=True)
class Shape:
    """A curve that has a name, with the numbers by which people describe it."""

    name: str
    parameters: dict[str, float]


@dataclass(frozen=True)
class Verdict:
    trusted: bool
    reasons: tuple[str, ...]
    """The first is the main one: the error to expect, or why the model cannot be trusted."""
    warnings: tuple[str, ...] = ()
    expected_error: float | None = None
    """The RMSE on new rows, in the target's units. None for classes and quantiles, and if it is infinite."""
    shape: Shape | None = None
    rules: dict[str, str] = field(default_factory=dict)
    """How the model stands to each of the user's rules."""

    def warned(self, first: tuple[str, ...]) -> Self:
        return replace(self, warnings=(*first, *self.warnings))

    @property
    def lines(self) -> list[str]:
        return [*self.reasons, *(f"Warning: {each}" for each in self.warnings)]

    @property
    def lead_and_rest(self) -> tuple[str, str]:
        """The reasons as one paragraph, parted after the words to stress."""
        lead = re.split(r", against | \(", self.reasons[0])[0] if self.trusted else self.reasons[0]
        return lead, " ".join(self.reasons)[len(lead) :]

    def __str__(self) -> str:
        return "\n".join(self.lines)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        typed: dict[str, Any] = {name: tuple(stored[name]) for name in ("reasons", "warnings")}
        typed["shape"] = stored["shape"] and Shape(**stored["shape"])
        return cls(**stored | typed)
