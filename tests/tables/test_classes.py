import numpy as np
import pytest

from srcore.errors import UserError
from srcore.problem.losses import Loss
from srcore.problem.preparation import prepare
from srcore.problem.settings import Settings
from srcore.problem.tasks import agreed
from srcore.tables.classes import Classes
from srcore.tables.encoding import Encoding
from srcore.tables.recipe import Recipe, RowRange, Split, Task
from srcore.tables.validation import hold_out

X = [3, 1, 4, 1.5, 9, 2.6]


@pytest.mark.parametrize(
    ("labels", "negative", "positive", "y"),
    [
        ("Yes|no|yes |No|Yes|No", "No", "Yes", "101010"),
        ("TRUE|FALSE|TRUE|TRUE|TRUE|", "FALSE", "TRUE", "10111"),
        ("2|-1|2.0|2|NA|-1", "-1", "2", "10110"),
        ("ok|OK|ok|failed|ok|failed", "ok", "failed", "000101"),
        ("Y|Y|Y|Y|N|Y", "N", "Y", "111101"),
        ("spam|spam|not spam|spam|spam|spam", "not spam", "spam", "110111"),
        ("Aa|AA|AA|AA|Aa|AA", "AA", "Aa", "100010"),
    ],
)
def test_two_values_of_any_type_are_classes_in_the_files_own_words(table_of, labels, negative, positive, y):
    dataset, encoding = prepare(table_of(x=X, state=labels.split("|")), Recipe(), 0)
    assert Encoding.from_json(encoding.to_json()).classes == Classes(negative, positive)
    assert dataset.y.dtype == np.float64
    assert dataset.target == "state" and dataset.y.tolist() == list(map(int, y))


def test_one_class_is_told_from_the_rest_in_this_file_and_another(table_of):
    table = table_of(x=X, kind=list("abcabc"))
    with pytest.raises(UserError, match=r"3 classes: 'a' \(2 rows\).*--positive"):
        prepare(table, Recipe(target="kind"), 0)
    with pytest.raises(UserError, match="no class 'd'"):
        prepare(table, Recipe(positive="d"), 0)
    dataset, encoding = prepare(table, Recipe(positive="B"), 0)
    assert dataset.y.tolist() == [0, 1, 0, 0, 1, 0] and encoding.classes.labels == ("not b", "b")
    other = table_of(x=X[:4], kind=["c", "B", "new", ""]).column("kind")
    np.testing.assert_equal(encoding.classes.observed(other), [0, 1, np.nan, np.nan])


def test_a_slip_in_a_label_is_named_and_does_not_change_the_target(table_of):
    table = table_of(x=range(31), age=range(50, 81), state=["sick", "healthy"] * 15 + ["sick."])
    with pytest.raises(UserError, match=r"'sick\.' \(1 row\)"):
        prepare(table, Recipe(), 0)


def test_the_task_and_the_loss_follow_each_other(table_of):
    table = table_of(x=X, y=[5, 7, 5, 7, -9, 5])
    two = Recipe(ranges=(RowRange("y", high="-9"),))
    assert agreed(table, Recipe(), Settings())[1].loss == Loss.AUTO
    assert agreed(table, two, Settings())[1].loss == Loss.LOG
    for settings in (Settings(loss=Loss.ABSOLUTE), Settings(log_target=True)):
        assert prepare(table, agreed(table, two, settings)[0], 0)[0].y.tolist() == [5, 7, 5, 7, 5]
    with pytest.raises(UserError, match="'f1' is for classification"):
        agreed(table, Recipe(task=Task.REGRESSION), Settings(loss=Loss.F1))


def test_a_split_that_leaves_one_class_to_learn_from_is_refused(table_of):
    with pytest.raises(UserError, match="'1' would be held out"):
        prepare(table_of(x=X, y=[0, 0, 0, 0, 1, 1]), Recipe(split=Split.LAST, validation=0.4), 0)


@pytest.mark.parametrize("seed", range(20))
def test_each_class_is_held_out_in_its_share_and_keeps_a_training_row(seed):
    random = np.random.default_rng(seed)
    counts, share = random.integers(1, [3, 30, 300]), random.uniform(0.1, 0.7)
    strata = random.permutation(np.repeat([0, 1, 2], counts))
    held_out, _ = hold_out(np.arange(len(strata))[None], None, Recipe(validation=share), seed, strata)
    held = np.bincount(strata[held_out], minlength=3)
    assert (held < counts).all() and np.abs(held - share * counts).max() < 1.5


def test_whole_groups_are_held_out_with_both_classes():
    groups = np.arange(200) // 10
    for seed in range(5):
        held_out, _ = hold_out(np.arange(200)[None], groups, Recipe(group="g"), seed, groups < 5)
        assert held_out.sum() == 40 and (groups[held_out] < 5).sum() == 10
