import signal

import psutil


def test_with_nothing_compiled_a_run_shows_its_scores_and_ctrl_c_ends_the_compiler(
    chromium, serve, search, noisy_file, tmp_path, wait_for, capfd
):
    run = search(noisy_file, guesses=300)
    server = serve(XDG_CACHE_HOME=str(tmp_path / "empty"))

    def compilers():
        return [each for each in psutil.Process(server.pid).children() if "-P" in each.cmdline()]

    compiler, *_ = wait_for(compilers)
    compiler.suspend()  # however fast the machine, the page comes first
    try:
        chromium.driver.get(f"{server.origin}/runs/{run.id}?{server.query}")
        chromium.wait_for_contains_text("#model-scores", "checking for poles…")
        assert "complexity" in chromium.find_element("#model-scores").text
    finally:
        chromium.driver.get("about:blank")
    server.send_signal(signal.SIGINT)
    assert server.wait(60) == 0
    assert not compiler.is_running()
    assert capfd.readouterr().err == ""
