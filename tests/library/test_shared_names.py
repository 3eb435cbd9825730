from srcore.expressions.printing import text
from srcore.library.pooling import pool
from srcore.library.standings import entrants_of, terms_of
from srcore.tables.recipe import Derived, Recipe
from tests.pooled import stored


def with_meta1(table, formula, inputs=("meta1", "c")):
    return stored(
        table, ["meta1 + c"], Recipe(target="y", inputs=inputs, derived=(Derived("meta1", formula),))
    )


def test_different_metavariables_of_one_name_are_not_replicates(table):
    runs = [with_meta1(table, formula).summary() for formula in ("a/b", "a*b", "a / b")]
    entrants = [(each.name, len(each.runs)) for each in entrants_of(runs)]
    assert entrants == [("meta1 = a/b", 2), ("meta1 = a*b", 1)]


def test_different_derived_targets_of_one_name_share_no_axes(table):
    recipes = [Recipe(target="t", derived=(Derived("t", formula),)) for formula in ("log(y)", "1/y")]
    assert len({terms_of(stored(table, ["a"], recipe).about) for recipe in recipes}) == 2


def test_a_library_keeps_the_meaning_of_each(table):
    ids = [with_meta1(table, formula).id for formula in ("a/b", "a*b")]
    kept = pool(ids).source.recipe["derived"]
    assert [(each["name"], each["formula"]) for each in kept] == [("meta1", "a/b"), ("meta1'", "a*b")]
    library = pool([*ids, stored(table, ["a"]).id])
    meanings = {name: text(tree, library.dataset.inputs) for name, tree in library.written_out.items()}
    assert meanings == {"meta1": "a/b", "meta1'": "a*b"}
