"""What the user has said of each column: its role, and texts such as its symbol.

Only what was said is kept. Every other column follows the defaults, which change with the target.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Any

from srcore.problem.fields import names_in
from srcore.problem.settings import Settings
from srcore.tables.recipe import Recipe
from srcore.tables.roles import Roles, usual_drivers
from srcore.units.columns import line_for

from .fields import column_and_text


class Use(StrEnum):
    INPUT = "input"
    CATEGORY = "category"
    UNUSED = "unused"
    TARGET = "targets"
    """Beside the one in the form's own field."""
    STATE = "rates"
    """With any, the search is for differential equations, and the form's target is just the first state."""


@dataclass(frozen=True)
class Role:
    label: str
    use: Use | None = Use.UNUSED
    """None leaves the column's use as it was, for when it no longer has the post."""
    post: str | None = None
    """The field, of the recipe or the settings, that names the one column with this role."""


_SETTINGS = {entry.name: entry.metadata for entry in fields(Settings)}
SETTING_POSTS = tuple(name for name, about in _SETTINGS.items() if about["typed_as"] == "COLUMN")
"""A setting that names one column is a role."""
RECIPE_POSTS = ("sigma", "weights", "group", "time", "series")
ROLES = {
    "input": Role("Input", Use.INPUT),
    "category": Role("Input, as categories", Use.CATEGORY),
    "unused": Role("Unused"),
    "target": Role("Target", None, "target"),
    "targets": Role("Another target", Use.TARGET),
    "rates": Role("State: find its rate", Use.STATE),
    "sigma": Role("Error bar", post="sigma"),
    "group": Role("Group, held out whole", post="group"),
    "group-input": Role("Group and input", Use.INPUT, "group"),
    "weights": Role("Weights", post="weights"),
    "weights-input": Role("Weights and input", Use.INPUT, "weights"),
    "time": Role("Time", post="time"),
    "time-input": Role("Time and input", Use.INPUT, "time"),
    "series": Role("Series", post="series"),
    "series-input": Role("Series and input", Use.INPUT, "series"),
    **{name: Role(_SETTINGS[name]["label"], post=name) for name in SETTING_POSTS},
}
TEXTS = ("symbol", "unit")
"""The settings of lines `COLUMN=TEXT` that have a cell in the table of columns."""
IN_THE_TABLE = (*SETTING_POSTS, *TEXTS)


@dataclass(frozen=True)
class Choices:
    """`assets/new/columns.js` edits these."""

    names: list[str] | None = None
    """The file's columns. None until the choices have met a table."""
    target: str | None = None
    """The one that they were last settled for. The form's own field holds the target."""
    uses: dict[str, str] = field(default_factory=dict)
    posts: dict[str, str] = field(default_factory=dict)
    texts: dict[str, dict[str, str]] = field(default_factory=dict)
    """By setting, and then by column."""
    only: bool = False
    """Whether the columns that are not in `uses` are yet to be marked as unused."""

    @classmethod
    def of(cls, recipe: Recipe, settings: Settings) -> "Choices":
        posts = {name: getattr(recipe, name) for name in RECIPE_POSTS}
        posts |= {name: getattr(settings, name) for name in SETTING_POSTS}
        uses: dict[str, str] = dict.fromkeys(recipe.inputs or (), Use.INPUT)
        for name in recipe.categories:
            if name in uses or (recipe.inputs is None and name not in posts.values()):
                uses[name] = Use.CATEGORY
        return cls(
            uses=uses
            | dict.fromkeys(recipe.targets[1:], Use.TARGET)
            | dict.fromkeys(recipe.rates, Use.STATE),
            posts={post: name for post, name in posts.items() if name},
            texts={name: dict(map(column_and_text, getattr(settings, name))) for name in TEXTS},
            only=recipe.inputs is not None,
        )

    @property
    def mentioned(self) -> list[str]:
        return [*self.uses, *self.posts.values(), *(name for each in self.texts.values() for name in each)]

    def states(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name for name in names if self.uses.get(name) == Use.STATE)

    def settled(self, names: Collection[str], target: str) -> "Choices":
        """For this target, among these columns. Error bars belong to the target that they were chosen for."""
        rest = [name for name in names if name != target] * self.only
        posts = {post: name for post, name in self.posts.items() if name in names and name != target}
        uses = dict.fromkeys(rest, str(Use.UNUSED)) | self.uses
        return replace(self, target=target, uses=uses, posts=posts, only=False)

    def recipe_fields(self, names: Iterable[str]) -> dict[str, Any]:
        """All but the inputs, which follow from the roles that these give."""
        coded = (name for name in self.names or () if self.uses.get(name) == Use.CATEGORY)
        posts = {post: name for post, name in self.posts.items() if post in names_in(Recipe)}
        others = [
            name for name in names if self.uses.get(name) in (Use.TARGET, Use.STATE) and name != self.target
        ]
        targets = (self.target, *others) if others else ()
        return posts | {
            "categories": tuple(name for name in coded if name != self.target),
            "targets": targets,
        }

    def inputs(self, roles: Roles) -> tuple[str, ...]:
        usual = set(roles.default_inputs) - set(map(self.posts.get, SETTING_POSTS))
        if self.states(roles.table.names):
            usual = {each.name for each in usual_drivers(roles, self.posts.get("time"))}
        return tuple(
            name
            for name in roles.table.names
            if roles.is_usable(name)
            and (self.uses[name] != Use.UNUSED if name in self.uses else name in usual)
        )

    def settings_fields(self, names: Collection[str]) -> dict[str, Any]:
        """What was typed for a derived column that has since gone is passed over."""
        lines = {
            setting: tuple(line_for(name, text) for name, text in self.said(setting).items() if name in names)
            for setting in TEXTS
        }
        return lines | {post: self.posts.get(post) for post in SETTING_POSTS}

    def said(self, setting: str) -> Mapping[str, str]:
        return {name: text for name, text in self.texts.get(setting, {}).items() if text}

    def role_of(self, name: str, is_input: bool) -> str:
        """A key of `ROLES`."""
        if self.uses.get(name) == Use.STATE:
            return Use.STATE
        if name == self.target:
            return "target"
        held = [key for key, role in ROLES.items() if role.post and self.posts.get(role.post) == name]
        if held:
            return next((key for key in held if (ROLES[key].use is Use.INPUT) == is_input), held[0])
        use = self.uses.get(name, Use.INPUT)
        return use if is_input or use == Use.TARGET else Use.UNUSED
