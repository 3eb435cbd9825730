"""Settings that hold for one of several targets."""

import re
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from srcore.errors import UserError
from srcore.problem.fields import listed_names
from srcore.problem.losses import Loss
from srcore.problem.settings import Settings
from srcore.tables.phrases import named

_OWN = {
    entry.name: entry
    for entry in fields(Settings)
    if (entry.metadata["typed_as"] or isinstance(entry.default, tuple | Loss))
    and entry.name not in ("costs", "for_target")
}
"""What is known of a target, and not how long or where it is searched for."""


def own_settings(settings: Settings, target: str, targets: Sequence[str]) -> Settings:
    """Those of one of the targets. A list gains what is given for it, and anything else is replaced."""
    changes: dict[str, Any] = {"for_target": ()}
    for whose, name, text in (_read(line, targets) for line in settings.for_target):
        if whose != target:
            continue
        if isinstance(common := changes.get(name, getattr(settings, name)), tuple):
            changes[name] = (*common, *((text,) if _OWN[name].metadata["repeated"] else listed_names(text)))
        elif name == "loss" and text not in list(Loss):
            raise UserError(f"The loss of {target!r} must be one of {', '.join(Loss)}, not {text[:40]!r}.")
        else:
            changes[name] = text
    return replace(settings, **changes)


def _read(line: str, targets: Sequence[str]) -> tuple[str, str, str]:
    if not targets:
        raise UserError("A setting for one target (--for-target) needs several of them (--targets).")
    pattern = rf"({'|'.join(map(re.escape, targets))})\s*:\s*-*([\w-]+)\s*=\s*(\S.*)"
    if not (match := re.fullmatch(pattern, line, re.DOTALL)):
        raise UserError(
            f"Write a setting for one target as '{targets[0]}:bounds=0..', not {line[:80]!r}. "
            f"The targets are {named(targets, 20)}."
        )
    if (name := match[2].replace("-", "_")) not in _OWN:
        choices = ", ".join(_OWN).replace("_", "-")
        raise UserError(f"{match[2][:40]!r} cannot be set for one target. Choose from: {choices}.")
    return match[1], name, match[3]
