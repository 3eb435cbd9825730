"""An island's formulas on their way out of its record, and back in.

They come back as any other formula does, through the inbox, where each is admitted, fitted and scored
under the settings of the day. Nothing but a few bounded counters is written into the record itself.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from srcore.expressions.operators import OPERATORS
from srcore.expressions.origins import Origin
from srcore.expressions.tree import Tree
from srcore.kernels import layout
from srcore.kernels.translation import write_own_values, write_program
from srcore.search.snapshots import CONSTANT_NODE, FIRST_OPERATOR, LITERAL, OWN, Snapshot

_MOST_COUNT = 1 << 30
_WRITTEN = ("size", "code", "length", "value")


def snapshot_of(state: np.void, pools: Sequence[str]) -> Snapshot:
    sizes, codes, values = zip(*(_members(state[name]) for name in pools), strict=True)
    code = np.concatenate(codes)
    kinds = np.select([code >= state["rules"]["first_own"], code == layout.LITERAL], [OWN, LITERAL])
    code[kinds == OWN] = layout.PARAMETER
    nodes = np.where(code >= layout.VARIABLE, code - layout.VARIABLE, CONSTANT_NODE)
    nodes = np.where(code < layout.PARAMETER, FIRST_OPERATOR - code, nodes)
    counters = {name: int(state[name]) for name in ("epoch", "epoch_size", "epoch_age")}
    return Snapshot(
        OPERATORS,
        dict(zip(pools, map(len, sizes), strict=True)),
        {**counters, "precise": int(state["rules"]["precise"])},
        np.concatenate(sizes),
        nodes,
        np.concatenate(values)[nodes == CONSTANT_NODE],
        kinds[nodes == CONSTANT_NODE],
    )


def _members(pool: np.void) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sizes, and codes and values end to end. The best of each complexity leads, to be restored first."""
    members = pool["member"][: pool["count"]]
    order = np.lexsort((members["fitness"], members["complexity"]))
    sizes = members["size"][order]
    width = sizes.max(initial=0)
    codes, values = members["code"][order, :width], members["value"][order, :width]
    used = np.arange(width) < sizes[:, None]
    return sizes, codes[used], np.nan_to_num(values[used])


def post(state: np.void, trees: Sequence[Tree], origin: Origin) -> int:
    """Returns how many there was room for. The inbox is a stack: the first tree goes in last."""
    inbox = state["inbox"]
    taken = trees[: layout.MAX_MAIL - inbox["count"]]
    for tree in reversed(taken):
        program = inbox["program"][inbox["count"]]
        written = _program_of(tree)
        for name in _WRITTEN:
            program[name] = written[name]
        if screened := state["form"]["screened"]:
            groups = state["form"]["screened_group"][:screened]
            write_own_values(tree, program, state["rules"]["first_own"], groups)
        program["origin"], program["staleness"] = origin, 0
        inbox["count"] += 1
    return len(taken)


@lru_cache(layout.MAX_MAIL)
def _program_of(tree: Tree) -> np.void:
    """Every island gets the same migrants."""
    program = np.zeros(1, layout.PROGRAM)[0]
    write_program(tree, program)
    return program


class Restoration:
    """Formulas that wait to be tried again. Those of the population are kept apart from the archive's."""

    def __init__(self, population: list[Tree], archive: list[Tree], life: Mapping[str, int]) -> None:
        self._queues = [population, archive] if population else [archive]
        self._life: Mapping[str, int] | None = life

    def go_on(
        self, state: np.void, stream: np.ndarray, work: int, evolve: Callable[[np.ndarray, int], None]
    ) -> bool:
        """Try as many as the round has room for. True once all are tried."""
        if self._life is not None:
            evolve(stream[:0], work)  # a new island stocks its bank in its first call
            _set_counters(state, self._life)
            self._life = None
        inbox = state["inbox"]
        while self._queues:
            queue = self._queues[0]
            del queue[: post(state, queue, Origin.MIGRATION)]
            if not inbox["count"]:
                del self._queues[0]
                if self._queues:
                    _move_archive_to_population(state)
            elif work <= 0 or state["guesses"] == len(stream) or state["outbox"]["count"] >= layout.MAX_MAIL:
                return False
            else:
                evolve(stream[: state["guesses"] + inbox["count"]], work)
                work -= int(state["work"])
        return True


def _set_counters(state: np.void, life: Mapping[str, int]) -> None:
    rules = state["rules"]
    state["epoch"] = min(life.get("epoch") or 1, _MOST_COUNT)
    state["epoch_size"] = min(life.get("epoch_size") or rules["max_size"], rules["max_size"])
    state["epoch_age"] = state["epoch_improved"] = min(life.get("epoch_age", 0), _MOST_COUNT)
    state["epoch_best"] = np.inf
    rules["precise"] |= bool(life.get("precise"))


def _move_archive_to_population(state: np.void) -> None:
    """The inbox leads only to the archive."""
    archive, population = state["archive"], state["population"]
    for name in set(layout.POOL.names or ()) - {"member"}:
        population[name] = archive[name]
    population["member"][: archive["count"]] = archive["member"][: archive["count"]]
    archive["count"] = archive["slot"] = 0
