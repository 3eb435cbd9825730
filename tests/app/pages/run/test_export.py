import codecs
import csv
import io
from xml.etree import ElementTree

import openpyxl
import pytest
from selenium.webdriver import Keys

from srcore.exports.formats import FORMATS
from srcore.library.ensembles import saved as saved_ensembles
from srcore.workbench.editing import typed
from srcore.workbench.exporting import subject_of
from srcore.workbench.guesses import openable


@pytest.fixture
def download(chromium, tmp_path, wait_for):
    """Clicks something, and returns the content of the file that it saves under a name."""
    folder = tmp_path / "downloads"
    chromium.driver.execute_cdp_cmd(
        "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)}
    )

    def click(selector, name):
        click_when_shown(chromium, selector, wait_for)
        return wait_for(lambda: (folder / name).exists() and (folder / name).read_bytes())

    return click


def click_when_shown(browser, selector, wait_for):
    """Menus and dialogs slide in, and a click on the way would miss."""
    script = """
        const element = document.querySelector(arguments[0]), box = element?.getBoundingClientRect();
        const top = box?.width && document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
        return element?.contains(top || null) && !element.disabled
            && !document.getAnimations().length && element;"""
    wait_for(lambda: browser.driver.execute_script(script, selector)).click()


@pytest.fixture
def click(chromium, wait_for):
    return lambda *selectors: [click_when_shown(chromium, each, wait_for) for each in selectors]


def rows_of(content):
    assert content.startswith(codecs.BOM_UTF8)
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_a_guess_is_shown_copied_and_saved_in_each_format(
    dashboard, search, noisy_file, click, download, wait_for
):
    run = search(noisy_file)
    guess = run.model(openable(run)[-1].id)
    browser = dashboard(f"/runs/{run.id}?model={guess.id}")
    click("#export", "#open-export-formula")
    for name, format in FORMATS.items():
        click(f".export-dialog [role=tab][id$=-{name}]")
        code = format.write(subject_of(run, guess))
        wait_for(lambda code=code: browser.find_element("#export-code").get_attribute("textContent") == code)
    listen = "addEventListener('copy', (event) => window.copied = event.clipboardData.getData('text/plain'))"
    browser.driver.execute_script(listen)
    click("#export-copy")
    assert browser.driver.execute_script("return copied") == code.rstrip()
    assert download("#export-download", f"{run.id}_{guess.id}.json".replace("-", "_")) == code.encode()

    browser.find_element("#export-copy").send_keys(Keys.ESCAPE)
    click("#export")
    front = rows_of(download("#export-front", f"{run.id}-front.csv"))
    assert [row["id"] for row in front] == list(run.summary().state.front)
    click("#export")
    assert f"<h2>Model {guess.id}</h2>".encode() in download("#export-report", f"{run.id}-report.html")

    click("#export", "#open-export-figures")
    card = "#export-figure-list figure:nth-child({}) [value={}]"
    assert download(card.format(1, "png"), f"{run.id}-guess.png").startswith(b"\x89PNG")
    drawing = ElementTree.fromstring(download(card.format(2, "svg"), f"{run.id}-front.svg"))
    assert "complexity: how much there is to read" in drawing.itertext()


def test_an_own_model_predicts_an_uploaded_file(dashboard, search, noisy_file, tmp_path, click, download):
    run = search(noisy_file, guesses=2000)
    own = typed(run, "a*b")
    browser = dashboard(f"/runs/{run.id}?model={own.id}")
    click("#export")
    for focused in ("#export", "#open-export-formula", "#open-export-predictions"):
        key = Keys.ENTER if focused.endswith("predictions") else Keys.ARROW_DOWN
        browser.wait_for_element(f"{focused}:focus").send_keys(key)
    browser.wait_for_contains_text("#predict-needs", "'a' and 'b'")

    (tmp_path / "wrong.csv").write_text("a,<b>c</b>\n1,2\n")
    browser.find_element("#predict-picker").send_keys(str(tmp_path / "wrong.csv"))
    browser.wait_for_contains_text("#predict-result .error", "needs 'b', which the file lacks")
    assert "<b>c</b>" in browser.find_element("#predict-result").text

    book = openpyxl.Workbook()
    for sheet, rows in ((book.active, [(2, 1.5), (20, 2)]), (book.create_sheet("Later"), [(2.5, 2)])):
        for row in [("b", "a"), *rows]:
            sheet.append(row)
    book.save(tmp_path / "new.xlsx")
    browser.find_element("#predict-picker").send_keys(str(tmp_path / "new.xlsx"))
    browser.wait_for_contains_text("#predict-result", "Predicted 2 of 2 rows")
    assert len(browser.find_elements("#predict-result .badge")) == 1
    saved = tmp_path / "downloads" / f"{run.id}-{own.id}-predictions.csv"
    rows = rows_of(download("#predict-download", saved.name))
    assert [(row["outside_training_range"], row["prediction"]) for row in rows] == [("0", "3"), ("1", "40")]

    saved.unlink()
    click("#predict-sheet", "[role=option][value=Later]")
    browser.wait_for_contains_text("#predict-result", "Predicted 1 of 1 row")
    assert [row["prediction"] for row in rows_of(download("#predict-download", saved.name))] == ["5"]
    assert not browser.find_element("#predict-decimal").is_displayed()

    (tmp_path / "unsure.csv").write_text("a\tb\n1,250\t2\n")
    browser.find_element("#predict-picker").send_keys(str(tmp_path / "unsure.csv"))
    browser.wait_for_contains_text("#predict-result .error", "1,250 can be 1250 or 1.25")
    for mark, product in (",", "2.5"), (".", "2500"):
        saved.unlink()
        click("#predict-decimal", f"[role=option][value='{mark}']")
        browser.wait_for_text_to_equal("#predict-result td:nth-child(2)", product)
        assert [row["prediction"] for row in rows_of(download("#predict-download", saved.name))] == [product]


def test_an_ensemble_is_drawn_asked_what_to_measure_exported_and_predicts(
    dashboard, search, noisy_file, click, download, wait_for
):
    run = search(noisy_file, guesses=8000)
    browser = dashboard(f"/library?runs={run.id}&view=ensemble")
    traces = "return document.querySelector('#ensemble-plot .js-plotly-plot')?.data?.map((each) => each.name)"
    wait_for(lambda: "band" in (browser.driver.execute_script(traces) or ()))

    browser.wait_for_element("[aria-label='a, from']").send_keys("7")
    browser.wait_for_contains_text("#experiment-table", "runs backwards")
    browser.find_element("[aria-label='a, to']").send_keys("8")
    browser.wait_for_element("#experiment-table table")
    rows = rows_of(download("#experiment-download", "measure-next.csv"))
    assert len(rows) == 10 and all(7 <= float(row["a"]) <= 8 for row in rows)

    browser.driver.execute_script("scrollTo(0, 0)")
    click(".ensemble .panel-head [id*=Export]")
    browser.wait_for_contains_text("#export-code", "median(")
    browser.find_element("#export-copy").send_keys(Keys.ESCAPE)
    click("#ensemble-saved [id*=Predict]")
    browser.wait_for_contains_text("#predict-needs", "'a' and 'b'")
    browser.find_element("#predict-picker").send_keys(str(noisy_file))
    browser.wait_for_contains_text("#predict-result", "Highest member")
    assert [each.id for each in saved_ensembles(run)] == ["e1"]


def test_predicted_labels_follow_the_threshold_on_the_page(dashboard, search, tmp_path, click, download):
    rows = [f"{n % 10},{'bad' if n % 10 + n % 4 > 6 else 'ok'}" for n in range(100)]
    (tmp_path / "parts.csv").write_text("\n".join(["wear,state", *rows]))
    (tmp_path / "new.csv").write_text("code,wear\n007,4.0\n07,4.9\n7,5.5\n")
    run = search(tmp_path / "parts.csv", guesses=500, loss="log")
    own = typed(run, "wear - 5")
    browser = dashboard(f"/runs/{run.id}?model={own.id}")
    click("#export", "#open-export-predictions")
    browser.find_element("#predict-picker").send_keys(str(tmp_path / "new.csv"))
    browser.wait_for_contains_text("#predict-result", "above 0.5.")
    browser.find_element("#predict-choose").send_keys(Keys.ESCAPE)

    click(".views [value=Classes]")
    browser.wait_for_contains_text("#threshold-rule", "50%")
    browser.find_element("#threshold").send_keys(Keys.LEFT * 5)
    browser.wait_for_contains_text("#threshold-rule", "45%")
    click("#export", "#open-export-predictions")
    browser.wait_for_contains_text("#predict-result", "above 0.45.")
    shown = [cell.text for cell in browser.find_elements("#predict-result td:nth-child(2)")]
    saved = rows_of(download("#predict-download", f"{run.id}-{own.id}-predictions.csv"))
    assert shown == [row["prediction"] for row in saved] == ["ok", "bad", "bad"]
    assert [row["code"] for row in saved] == ["007", "07", "7"]

    browser.find_element("#predict-choose").send_keys(Keys.ESCAPE)
    for item, with_rows in ("#export-report", False), ("#export-report-rows", True):
        click("#export")
        report = download(item, f"{run.id}-report.html")
        assert b"a probability of 0.45" in report and (b'class="plot fit"' in report) == with_rows
        (tmp_path / "downloads" / f"{run.id}-report.html").unlink()
