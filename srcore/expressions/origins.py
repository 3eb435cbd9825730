"""The ways in which a guess is made."""

from enum import IntEnum


class Origin(IntEnum):
    """The numbers are stored with every guess: add to them, never renumber."""

    RANDOM = 0
    DIRECT_FIT = 1
    CROSSOVER = 2
    POINT_MUTATION = 3
    HOIST_MUTATION = 4
    SUBTREE_MUTATION = 5
    INSERTION = 6
    CONSTANT_MUTATION = 7
    RESIDUAL_MATCH = 8
    TIDYING = 9
    MIGRATION = 10
    TYPED = 11
    NODE_MUTATION = 12
    POLISHING = 13
    BOOSTING = 14
    SHAPE_MUTATION = 15
