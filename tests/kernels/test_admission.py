import pytest

from srcore.expressions.parsing import parse
from srcore.kernels.constraints.admission import admit
from srcore.problem.complexity import complexity
from srcore.problem.settings import Complexity
from tests.searching import EVERY_OPERATOR, NAMES, dataset_of, island_of, program_of, random_trees

DATASET = dataset_of(lambda a, b, c: a)


@pytest.mark.parametrize("measure", Complexity)
def test_complexity_matches_its_plain_twin(measure):
    costs = (("sin", 4), ("constant", 2), ("add", 0)) if measure == Complexity.COSTS else ()
    island = island_of(DATASET, operators=EVERY_OPERATOR, complexity=measure, costs=costs, max_nesting=5)
    for tree in random_trees(300):
        program = program_of(tree)
        assert admit(island.state, program)
        assert program["complexity"] == complexity(tree, NAMES, island.problem.settings)


@pytest.mark.parametrize(
    ("formula", "settings", "admitted"),
    [
        ("sin(a + cos(b))", {}, False),
        ("sin(a + cos(b))", {"max_nesting": 2}, True),
        ("sin(a)*exp(cos(b))", {}, True),
        ("log(exp(sin(a)) + b)", {}, False),
        ("a + b*c", {"max_size": 4}, False),
        ("a + b*c", {"max_size": 5, "max_height": 3}, True),
        ("a + b*c", {"max_height": 2}, False),
        ("tanh(a)", {}, False),
        ("a**0.8", {}, True),
        ("a**b", {}, False),
        ("a**0.8", {"operators": ("add", "mul", "exp")}, False),
    ],
)
def test_limits(formula, settings, admitted):
    assert admit(island_of(DATASET, **settings).state, program_of(parse(formula, NAMES))) == admitted
