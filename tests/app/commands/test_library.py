from tests.pooled import stored, table_file


def test_the_library_of_replicates_names_the_inputs_and_the_ratio_that_matter(cli, tmp_path):
    table = table_file(tmp_path / "table.csv")
    runs = cli(
        "search", table, "--replicates=2", "--guesses=8000", "--workers=1", "--seed=1", "--json"
    ).json()
    ids = [run["id"] for run in runs]
    library = cli("library", *ids, "--json").json()
    assert {each["name"] for each in library["variables"][:3]} == {"a", "b", "c"}
    assert "a/b" in [each["formula"] for each in library["metavariables"][:3]]
    assert library["front"][-1]["train_error"] == min(run["front"][-1]["train_error"] for run in runs)
    assert "Metavariable" in cli("library", *ids).out
    assert cli("library", *ids, "--json", "--max-complexity=3").json()["metavariables"] == []

    other = stored(table_file(tmp_path / "other.csv", seed=1), ["a"])
    refused = cli("library", ids[0], other.id, "--json")
    assert (refused.code, refused.out) == (2, "")
    assert "other.csv) is on another table" in refused.err
