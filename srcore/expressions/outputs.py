"""What stands between formulas and a prediction: the median of several, and a probability from log-odds.

Both are trees, so whatever evaluates, prints or exports a tree does so for an ensemble and a classifier.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NoReturn

from srcore.expressions.operators import Code, Operator
from srcore.expressions.tree import Call, Literal, Tree, call

_LARGEST_EXPONENT = 700.0


def probability(log_odds: Tree, capped: bool = False) -> Tree:
    """`capped` is for languages that fail or warn when `exp` overflows. It changes nothing above 1e-304."""
    exponent = call("neg", log_odds)
    if capped:
        exponent = call("min", exponent, Literal(_LARGEST_EXPONENT))
    return call("inverse", call("add", Literal(1.0), call("exp", exponent)))


def log_odds(tree: Tree) -> Tree:
    """Of a formula that is written as `probability` writes it. Any other stays as it is."""
    match tree:
        case Call(
            Operator("inverse"), (Call(Operator("add"), (Literal(1), Call(Operator("exp"), (power,)))),)
        ):
            if isinstance(power, Call) and power.operator.name == "neg":
                return power.operands[0]
            return call("neg", power)
    return tree


def median(members: Sequence[Tree]) -> Tree:
    """Of two or more. It has a value only where every member has one."""
    return Call(_median_operator(len(members)), tuple(members))


def members_of(tree: Tree) -> tuple[Tree, ...]:
    """None, unless the tree is a median."""
    return tree.operands if isinstance(tree, Call) and tree.operator.name == "median" else ()


@cache
def _median_operator(count: int) -> Operator:
    """It is not in the table of operators, so no search and no typed formula has it."""
    slots = [f"{{{place}}}" for place in range(count)]
    listed, rows = ", ".join(slots), "\n      UNION ALL ".join(f"SELECT {slot} AS y" for slot in slots)
    code = Code(
        python=f"np.median(np.broadcast_arrays({listed}), axis=0)",
        c="median_of((double[]){{" + listed + "}}, " + f"{count})",
        r=f"apply(cbind({listed}), 1, stats::median)",
        matlab=f"median_of({listed})",
        sql=f"(SELECT CASE WHEN COUNT(y) = {count}"
        f" THEN AVG(CASE WHEN place IN ({(count + 1) // 2}, {count // 2 + 1}) THEN y END) END"
        "\n    FROM (SELECT y, ROW_NUMBER() OVER (ORDER BY y) AS place FROM ("
        f"\n      {rows}\n    ) AS members) AS ranked)",
    )
    return Operator("median", count, _middle, _no_derivatives, f"median({listed})", "median", code=code)


def _middle(m: Any, *values: Any) -> Any:
    return m.median(m.where(m.isfinite(values), values, m.nan), axis=0)


def _no_derivatives(*_: Any) -> NoReturn:
    raise TypeError("a median is never fitted or differentiated")


def logarithm(tree: Tree) -> Tree:
    """What a search on the logarithm works with: `u` for `exp(u)`."""
    return tree.operands[0] if isinstance(tree, Call) and tree.operator.name == "exp" else call("log", tree)
