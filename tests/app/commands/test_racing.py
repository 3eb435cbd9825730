import statistics

import pytest

from srcore.expressions.printing import short_number
from srcore.store.catalog import list_runs

QUICK = "--guesses=600", "--workers=1", "--seed=3"


def test_replicates_are_a_list_of_documents_whose_guesses_leave_out_the_random_level(cli, noisy_file):
    runs = cli("search", noisy_file, *QUICK, "--replicates=2", "--json").json()
    assert [(run["status"], run["settings"]["seed"]) for run in runs] == [("finished", 3), ("finished", 4)]
    assert {(run["guesses"], run["guesses_plotted"], run["random_guesses"]) for run in runs} == {(600,) * 3}


def test_a_race_prints_medians_and_random_guessing_reaches_the_random_level(cli, noisy_file):
    printed = cli("search", noisy_file, *QUICK, "--replicates=3", "--race=random").out
    random = [run for run in list_runs() if run.about.settings.strategy == "random"]
    errors = [run.front[-1].train_error for run in random]
    (row,) = (line.split() for line in printed.splitlines() if line.startswith("random"))
    assert row[1:3] == ["3", short_number(statistics.median(errors))]
    assert errors == [run.state.random_error for run in random]


def test_a_race_on_a_small_table_names_the_error_that_was_chosen_and_no_validation(cli, growing_file):
    printed = cli("search", growing_file, "--guesses=3000", "--workers=1", "--race=random").out
    assert "Errors are proportional error." in printed and "Validation" not in printed


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--replicates=0", "1 or more"),
        ("--race=luck", "'luck' is not one of"),
        ("--parsimony=0.1", "only with --strategy classic"),
        ("--quantile=0.1", "only with --loss quantile"),
    ],
)
def test_mistakes_are_named_before_any_run_is_made(cli, noisy_file, option, message):
    result = cli("search", noisy_file, option)
    assert (result.code, list_runs()) == (2, []) and message in result.err
