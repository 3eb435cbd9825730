import argparse

import pytest
from paretoscope.commands.recipe_options import add_recipe_options, recipe_from

from srcore.errors import UserError
from srcore.tables.recipe import Derived, Recipe, RowRange


def recipe(*arguments):
    parser = argparse.ArgumentParser()
    add_recipe_options(parser)
    return recipe_from(parser.parse_args(arguments))


def test_no_options_leave_every_choice_to_the_defaults():
    assert recipe() == Recipe()


def test_a_name_with_a_comma_goes_in_quotes():
    assert recipe("--inputs", 'Post Hour, "mass, dry",b').inputs == ("Post Hour", "mass, dry", "b")


def test_formulas_and_ranges_are_split_at_the_right_sign():
    made = recipe("--derive", "d = 2*`Type = Photo`", "--keep", "t=-1.5..", "--leave-out", "a=b=999")
    assert made.derived == (Derived("d", "2*`Type = Photo`"),)
    assert made.ranges == (RowRange("t", "-1.5", "", keep=True), RowRange("a=b", "999", "999"))


@pytest.mark.parametrize("arguments", [("--derive", "a/b"), ("--keep", "t>3"), ("--keep", "t=1...5")])
def test_a_malformed_option_shows_the_form(arguments):
    with pytest.raises(UserError, match="'(ratio|speed)="):
        recipe(*arguments)
