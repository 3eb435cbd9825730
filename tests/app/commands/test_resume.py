def test_resume_adds_to_a_run_under_changed_settings(cli, noisy_file):
    first = cli("search", noisy_file, "--guesses", 1000, "--workers", 1, "--json").json()
    assert cli("pause", first["id"]).code == 2
    more = "--seconds", 0.05, "--loss", "absolute", "--seed-formulas", "k*a*b"
    second = cli("resume", first["id"], *more, "--json").json()
    assert second["guesses"] == second["guesses_plotted"] > 1000
    assert second["seconds"] >= first["seconds"] + 0.05
    assert (second["status"], second["error"]) == ("finished", "MAE")
    assert "Formula handed in: k*a*b." in cli("show", first["id"]).out
