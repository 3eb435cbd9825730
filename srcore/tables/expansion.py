"""Formulas with their derived columns written out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from srcore.expressions.tree import Tree, Variable, columns_used, substituted
from srcore.tables.encoding import Encoding
from srcore.tables.features import Elapsed, Feature, Formula, Indicator, Leaf, leaves


@dataclass(frozen=True)
class Expansion:
    inputs: tuple[str, ...]
    """The run's own, in their places, and then those that only a derived column reads."""
    encoding: Encoding
    written_out: tuple[Tree, ...]
    """For each of the run's inputs."""

    def of(self, tree: Tree) -> Tree:
        return substituted(tree, dict(enumerate(self.written_out)))


def expansion_of(inputs: Sequence[str], encoding: Encoding) -> Expansion:
    names, features = list(inputs), list(encoding.features)
    positions = {feature: position for position, feature in enumerate(features)}
    for leaf in [leaf for feature in features for leaf in leaves(feature)]:
        if leaf not in positions:
            name = _name(leaf)
            while name in names:
                name += "'"
            positions[leaf] = len(features)
            names.append(name)
            features.append(leaf)

    def written_out(feature: Feature) -> Tree:
        if isinstance(feature, Formula):
            return substituted(feature.tree, dict(enumerate(map(written_out, feature.parts))))
        return Variable(positions[feature])

    trees = tuple(map(written_out, encoding.features))
    return Expansion(tuple(names), replace(encoding, features=tuple(features)), trees)


def in_own_inputs(inputs: Sequence[str], features: tuple[Feature, ...]) -> list[Tree]:
    """Each input, written out if it is derived from the others alone. It then moves with them."""
    whole = expansion_of(inputs, Encoding(features, {})).written_out
    return [
        tree if max(columns_used(tree), default=0) < len(features) else Variable(position)
        for position, tree in enumerate(whole)
    ]


def _name(leaf: Leaf) -> str:
    if isinstance(leaf, Indicator):
        return f"{leaf.column} = {leaf.label}"
    return f"{leaf.column} ({leaf.scale})" if isinstance(leaf, Elapsed) else leaf.column
