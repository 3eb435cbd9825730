from selenium.webdriver import Keys

from srcore.runs.driving import drive
from tests.app.pages.new.test_new import start


def test_a_table_of_classes_is_searched_and_judged(dashboard, tmp_path, page):
    labels = ["<b>bad</b>" if n * 7 % 10 + n % 4 > 7 else "good" for n in range(100)]
    rows = [f"{n * 7 % 10},{n % 11},{label}" for n, label in enumerate(labels)]
    (path := tmp_path / "parts.csv").write_text("\n".join(["wear,shift,state", *rows]))
    browser = dashboard("/new", path, "--guesses=2000", "--balance", "--validation=0.2")
    browser.shows("#notes", "log-odds that 'state' is '<b>bad</b>'")
    browser.choose("#positive", f"good ({labels.count('good')} rows)")
    browser.shows("#notes", "log-odds that 'state' is 'good'")
    browser.click(".advanced-panel summary")
    browser.shows("#balance-caption", "80 training rows")
    run = start(browser)
    assert run.about.classes.labels == ("<b>bad</b>", "good") and run.about.settings.loss == "log"

    drive(run.id)
    browser.shows("#run-status", "Finished")
    browser.shows("#model-formula", "log-odds(state = good)")
    page.view("fit", "Classes")
    browser.shows("#confusion", "called <b>bad</b>")
    browser.shows("#roc-title", "AUC")
    browser.press("#threshold", Keys.HOME)
    browser.shows("#threshold-rule", " 0%")
    browser.shows("#confusion", "100.0% recall")
    page.view("explore", "What if")
    browser.shows("#what-if-answer", "probability of good")
    browser.shows("#what-if-answer", "good\ncalled at 0%")
