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
        chromium.click(selector)
        return wait_for(lambda: (folder / name).exists() and (folder / name).read_bytes())

    return click


def rows_of(content):
    assert content.startswith(codecs.BOM_UTF8)
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_a_guess_is_shown_copied_and_saved_in_each_format(dashboard, search, noisy_file, download):
    run = search(noisy_file, guesses=2000)
    guess = run.model(openable(run)[-1].id)
    browser = dashboard(f"/runs/{run.id}?model={guess.id}")
    browser.click("#export", "#open-export-formula")
    for name, format in FORMATS.items():
        browser.click(f".export-dialog [role=tab][id$=-{name}]")
        code = format.write(subject_of(run, guess))
        browser.until("document.getElementById('export-code').textContent === arguments[0]", code)
    listen = "addEventListener('copy', (event) => window.copied = event.clipboardData.getData('text/plain'))"
    browser.driver.execute_script(listen)
    browser.click("#export-copy")
    assert browser.driver.execute_script("return copied") == code.rstrip()
    assert download("#export-download", f"{run.id}_{guess.id}.json".replace("-", "_")) == code.encode()

    browser.press("#export-copy", Keys.ESCAPE)
    browser.click("#export")
    front = rows_of(download("#export-front", f"{run.id}-front.csv"))
    assert [row["id"] for row in front] == list(run.summary().state.front)
    browser.click("#export")
    assert f"<h2>Model {guess.id}</h2>".encode() in download("#export-report", f"{run.id}-report.html")

    browser.click("#export", "#open-export-figures")
    card = "#export-figure-list figure:nth-child({}) [value={}]"
    assert download(card.format(1, "png"), f"{run.id}-guess.png").startswith(b"\x89PNG")
    drawing = ElementTree.fromstring(download(card.format(2, "svg"), f"{run.id}-front.svg"))
    assert "complexity: how much there is to read" in drawing.itertext()


def test_an_own_model_predicts_an_uploaded_file(dashboard, search, noisy_file, tmp_path, download):
    run = search(noisy_file, guesses=2000)
    own = typed(run, "a*b")
    browser = dashboard(f"/runs/{run.id}?model={own.id}")
    browser.click("#export")
    for focused in ("#export", "#open-export-formula", "#open-export-predictions"):
        key = Keys.ENTER if focused.endswith("predictions") else Keys.ARROW_DOWN
        browser.press(f"{focused}:focus", key)
    browser.shows("#predict-needs", "'a' and 'b'")

    (tmp_path / "wrong.csv").write_text("a,<b>c</b>\n1,2\n")
    browser.upload(tmp_path / "wrong.csv", "predict")
    browser.shows("#predict-result .error", "needs 'b', which the file lacks")
    assert "<b>c</b>" in browser.find_element("#predict-result").text

    book = openpyxl.Workbook()
    for sheet, rows in ((book.active, [(2, 1.5), (20, 2)]), (book.create_sheet("Later"), [(2.5, 2)])):
        for row in [("b", "a"), *rows]:
            sheet.append(row)
    book.save(tmp_path / "new.xlsx")
    browser.upload(tmp_path / "new.xlsx", "predict")
    browser.shows("#predict-result", "Predicted 2 of 2 rows")
    assert len(browser.find_elements("#predict-result .badge")) == 1
    saved = tmp_path / "downloads" / f"{run.id}-{own.id}-predictions.csv"
    rows = rows_of(download("#predict-download", saved.name))
    assert [(row["outside_training_range"], row["prediction"]) for row in rows] == [("0", "3"), ("1", "40")]

    saved.unlink()
    browser.click("#predict-sheet", "[role=option][value=Later]")
    browser.shows("#predict-result", "Predicted 1 of 1 row")
    assert [row["prediction"] for row in rows_of(download("#predict-download", saved.name))] == ["5"]
    assert not browser.find_element("#predict-decimal").is_displayed()

    (tmp_path / "unsure.csv").write_text("a\tb\n1,250\t2\n")
    browser.upload(tmp_path / "unsure.csv", "predict")
    browser.shows("#predict-result .error", "1,250 can be 1250 or 1.25")
    for mark, product in (",", "2.5"), (".", "2500"):
        saved.unlink()
        browser.click("#predict-decimal", f"[role=option][value='{mark}']")
        browser.wait_for_text_to_equal("#predict-result td:nth-child(2)", product)
        assert [row["prediction"] for row in rows_of(download("#predict-download", saved.name))] == [product]


def test_an_ensemble_is_drawn_asked_what_to_measure_exported_and_predicts(
    dashboard, search, noisy_file, download
):
    run = search(noisy_file, guesses=4000)
    browser = dashboard(f"/library?runs={run.id}&view=ensemble")
    browser.plotted("ensemble-plot", "trace('band')")

    browser.press("[aria-label='a, from']", "7")
    browser.shows("#experiment-table", "runs backwards")
    browser.press("[aria-label='a, to']", "8")
    browser.wait_for_element("#experiment-table table")
    rows = rows_of(download("#experiment-download", "measure-next.csv"))
    assert len(rows) == 10 and all(7 <= float(row["a"]) <= 8 for row in rows)

    browser.driver.execute_script("scrollTo(0, 0)")
    browser.click(".ensemble .panel-head [id*=Export]")
    browser.shows("#export-code", "median(")
    browser.press("#export-copy", Keys.ESCAPE)
    browser.click("#ensemble-saved [id*=Predict]")
    browser.shows("#predict-needs", "'a' and 'b'")
    browser.upload(noisy_file, "predict")
    browser.shows("#predict-result", "Highest member")
    assert [each.id for each in saved_ensembles(run)] == ["e1"]


def test_predicted_labels_follow_the_threshold_on_the_page(dashboard, search, tmp_path, download):
    rows = [f"{n % 10},{'bad' if n % 10 + n % 4 > 6 else 'ok'}" for n in range(100)]
    (tmp_path / "parts.csv").write_text("\n".join(["wear,state", *rows]))
    (tmp_path / "new.csv").write_text("code,wear\n007,4.0\n07,4.9\n7,5.5\n")
    run = search(tmp_path / "parts.csv", guesses=500, loss="log")
    own = typed(run, "wear - 5")
    browser = dashboard(f"/runs/{run.id}?model={own.id}")
    browser.click("#export", "#open-export-predictions")
    browser.shows("#predict-needs", "'wear'")
    browser.upload(tmp_path / "new.csv", "predict")
    browser.shows("#predict-result", "above 0.5.")
    browser.press("#predict-choose", Keys.ESCAPE)

    browser.click(".views [value=Classes]")
    browser.shows("#threshold-rule", "50%")
    browser.press("#threshold", Keys.LEFT * 5)
    browser.shows("#threshold-rule", "45%")
    browser.click("#export", "#open-export-predictions")
    browser.shows("#predict-result", "above 0.45.")
    shown = [cell.text for cell in browser.find_elements("#predict-result td:nth-child(2)")]
    saved = rows_of(download("#predict-download", f"{run.id}-{own.id}-predictions.csv"))
    assert shown == [row["prediction"] for row in saved] == ["ok", "bad", "bad"]
    assert [row["code"] for row in saved] == ["007", "07", "7"]

    browser.press("#predict-choose", Keys.ESCAPE)
    for item, with_rows in ("#export-report", False), ("#export-report-rows", True):
        browser.click("#export")
        report = download(item, f"{run.id}-report.html")
        assert b"a probability of 0.45" in report and (b'class="plot fit"' in report) == with_rows
        (tmp_path / "downloads" / f"{run.id}-report.html").unlink()
