import csv

import numpy as np
import pytest
from paretoscope.report.page import report

from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe
from srcore.workbench.editing import refitted, typed

NAMES = ["</script><img src=x>", "<!--<script> {{ 7*7 }}", "<b>温度</b> $y$"]


@pytest.fixture
def opened(chromium, tmp_path, wait_for):
    """Opens a report from the disk. The test fails if the console is not clean or anything is fetched."""

    def open_report(content):
        (tmp_path / "report.html").write_text(content, encoding="utf-8")
        chromium.get_logs()
        chromium.driver.get((tmp_path / "report.html").as_uri())
        wait_for(lambda: not chromium.find_elements(".plot script"))
        return chromium

    yield open_report
    assert chromium.driver.execute_script("return performance.getEntriesByType('resource')") == []
    assert chromium.get_logs() == []


def test_a_report_shows_pins_front_data_and_settings_and_keeps_text_text(search, opened, tmp_path):
    a, b, noise = np.random.default_rng(0).uniform(1, 3, (3, 60))
    with (tmp_path / "a&b.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([NAMES, *zip(a, b, a * b + noise / 10, strict=True)])
    run = search(tmp_path / "a&b.csv", guesses=2000)
    own = refitted(run, typed(run, f"k*`{NAMES[1]}`/(`{NAMES[0]}` - 2)"), all_rows=True)
    run.pin(own.id)
    run.set_note(own.id, "<i>Ask</i> first\n& then")
    run.set_symbols({name: name for name in NAMES})
    run.rename("</title><h1>mine")

    browser, summary = opened(report(run, with_rows=True)), run.summary()
    assert [each.text for each in browser.find_elements("h1")] == ["</title><h1>mine"]
    models = [each.get_attribute("id") for each in browser.find_elements(".model")]
    assert models == [own.id, summary.state.recommended]
    assert browser.find_element(f"#{own.id} blockquote").text == "<i>Ask</i> first\n& then"
    assert {each.text for each in browser.find_elements(f"#{own.id} .formula var")} == set(NAMES)
    pinned = browser.find_element(f"#{own.id}").text
    assert "grows without end" in pinned and "RMSE, validation" not in pinned
    assert tuple(each.text for each in browser.find_elements(".front td:first-child")) == summary.state.front
    assert all(name in browser.find_element("#data").text for name in NAMES)
    assert f"{a.max():.6g}" in browser.find_element("#data").text
    assert "Seed\n1" in browser.find_element("#search").text
    drawn = browser.driver.execute_script(
        "return [...document.images].map((image) => image.naturalWidth > 0)"
    )
    assert drawn == [True] * 6


def test_a_run_without_models_has_a_report_that_says_so(opened, noisy_file):
    run = create(read_table(noisy_file), Recipe(), Settings(), "noisy.csv")
    assert "has found no model" in opened(report(run)).find_element("#front").text
