import numpy as np
from selenium.webdriver.support.wait import WebDriverWait

from srcore.store.catalog import list_runs


def test_the_split_in_the_preview_is_that_of_the_run(dashboard, tmp_path):
    batches = np.repeat(np.arange(12), 20 + 7 * np.arange(12))
    lines = [f"{batch},{np.sin(row)},{np.cos(row)}" for row, batch in enumerate(batches)]
    (path := tmp_path / "batches.csv").write_text("\n".join(["batch,x,y", *lines]))
    browser = dashboard("/new", path, "--group=batch", "--guesses=100", "--workers=1")
    browser.shows("#summary", "held out")
    preview = browser.find_element("#summary").text
    browser.click("#start")
    (run,) = WebDriverWait(browser.driver, 30).until(lambda _: list_runs())
    browser.wait_for_element("#front-plot")
    assert preview == f"1 input · {run.about.train_rows} rows to fit · {run.about.validation_rows} held out"
