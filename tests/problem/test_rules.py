from dataclasses import replace

import pytest

from srcore.errors import UserError
from srcore.problem.rule_checks import with_rules_checked
from srcore.problem.rules import parsed, without
from srcore.problem.settings import Settings
from srcore.problem.symbols import symbols_for
from tests.searching import dataset_of

ROWS = dataset_of(lambda a, b, c: a * b, low=-2, high=3)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("increasing age where age=..28", "rises with age where age is at most 28"),
        ("-1.5e3..60 where t=4..7,w=18", "stays between -1500 and 60 where t is between 4 and 7 and w is 18"),
        ("0 where x=inf", "tends to 0 as x grows without end"),
        ("2 where Mass (kg, dry)=1,kind = a=0", "is 2 where Mass (kg, dry) is 1 and kind = a is 0"),
        ('convex "a, b"', "is convex in a, b"),
    ],
)
def test_a_rule_is_put_in_words_and_its_text_reads_back(text, words):
    (rule,) = parsed(text)
    assert rule.words == words
    assert parsed(rule.text) == [rule]


def test_each_rule_can_be_taken_back_alone():
    told = {"increasing": ("a", "b"), "bounds": "0..", "through": ("a=0:0",), "domain": ("a=0..9",)}
    settings = Settings(**told, symmetric=("a", "b"), rule=("concave a,b where c=1..2",))
    assert len(settings.rules) == 8
    for rule in settings.rules:
        assert set(Settings(**settings.to_json() | without(settings, [rule])).rules) == {*settings.rules} - {
            rule
        }


@pytest.mark.parametrize(
    ("told", "message"),
    [
        ({"increasing": ("a", "b"), "decreasing": ("a",)}, "other: 'rises with a' and 'falls with a'."),
        ({"bounds": "0..", "through": ("b=0:-1",)}, "'stays at least 0' and 'is -1 where b is 0'"),
        (
            {"increasing": ("a",), "through": ("a=0:2", "a=1,b=1:1")},
            "'rises with a', 'is 2 where a is 0' and",
        ),
        ({"convex": ("a",), "through": ("a=0:0", "a=1:5", "a=2:6")}, "contradict each other"),
        ({"odd": ("a",), "bounds": "1.."}, "'stays at least 1' and 'is odd in a'"),
        ({"even": ("a",), "increasing": ("a",), "domain": ("a=-3..3",)}, "'rises with a' and 'is even in a'"),
        ({"increasing": ("aa",)}, "'aa', which is not an input. Did you mean 'a'?"),
        ({"bounds": "5..1"}, "runs backwards"),
        ({"bounds": "positive"}, "Write the target's bounds as"),
        ({"through": ("a=0",)}, "Write a point as"),
        ({"domain": ("a=7..",)}, "outside the range of 'a'"),
        ({"rule": ("wiggly a",)}, "Cannot read the rule"),
        ({"symmetric": ("a",)}, "two or more inputs"),
        ({"bounds": "0..", "strategy": "boosting"}, "Boosting cannot"),
    ],
)
def test_rules_that_cannot_hold_are_refused_by_name(told, message):
    with pytest.raises(UserError) as refusal:
        with_rules_checked(Settings(**told), ROWS)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "told",
    [
        {"rule": ("increasing a where a=..1", "decreasing a where a=1..")},
        {"rule": ("increasing a where b=..0", "decreasing a where b=1..")},
        {"increasing": ("a", "b"), "through": ("a=0:0",)},
        {"convex": ("a",), "concave": ("a",)},
        {"odd": ("a",), "through": ("a=inf:0", "a=0:0"), "rule": ("0.. where a=0..",)},
        {"increasing": ("a",), "concave": ("a",), "through": ("a=inf:5", "a=0:0")},
    ],
)
def test_rules_that_some_curve_obeys_are_taken(told):
    assert with_rules_checked(Settings(**told), ROWS) == Settings(**told)


def test_a_rule_may_name_an_input_by_its_label():
    dataset = replace(dataset_of(lambda a, b, c: a), inputs=("Age (day)", "Water (kg)", "water"))
    settings = Settings(increasing=("age", "water"), domain=("Age=1..9",))
    checked = with_rules_checked(settings, dataset, symbols=symbols_for(dataset.inputs, "y"))
    assert (checked.increasing, checked.domain) == (("Age (day)", "water"), ("Age (day)=1..9",))
