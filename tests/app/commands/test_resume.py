def test_resume_adds_to_a_run_under_changed_settings(cli, noisy_file):
    first = cli("search", noisy_file, "--guesses", 1000, "--workers", 1, "--json").json()
    assert cli("pause", first["id"]).code == 2
    more = "--seconds", 0.05, "--loss", "absolute", "--seed-formulas", "k*a*b"
    second = cli("resume", first["id"], *more, "--json").json()
    assert second["guesses"] == second["guesses_plotted"] > 1000
    assert second["seconds"] >= first["seconds"] + 0.05
    assert (second["status"], second["error"]) == ("finished", "MAE")
    assert "Formula handed in: k*a*b." in cli("show", first["id"]).out


def test_resume_says_first_what_a_change_sets_aside_and_brings_back(cli, noisy_file):
    first = cli("search", noisy_file, "--guesses=2000", "--workers=1", "--seed=1", "--json").json()
    barred = sum(model["size"] > 4 for model in first["front"])
    said = cli("resume", first["id"], "--guesses=1", "--max-size=4").err
    assert said.startswith(f"This sets aside {barred} of the front's {len(first['front'])} models")
    undone = cli(
        "resume", first["id"], "--guesses=1", f"--max-size={first['settings']['max_size']}", "--json"
    )
    assert undone.err.startswith("This brings back")
    assert undone.json()["front"][-1]["formula"] == first["front"][-1]["formula"]
