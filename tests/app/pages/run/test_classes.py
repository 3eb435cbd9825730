from selenium.webdriver import Keys

from tests.app.pages.new.test_new import choose, click, shows, start


def test_a_table_of_classes_is_searched_and_judged(dashboard, tmp_path, page, wait_for):
    labels = ["<b>bad</b>" if n * 7 % 10 + n % 4 > 7 else "good" for n in range(100)]
    rows = [f"{n * 7 % 10},{n % 11},{label}" for n, label in enumerate(labels)]
    (path := tmp_path / "parts.csv").write_text("\n".join(["wear,shift,state", *rows]))
    browser = dashboard("/new", path, "--guesses=2000", "--workers=1", "--balance", "--validation=0.2")
    shows(browser, "#notes", "log-odds that 'state' is '<b>bad</b>'")
    choose(browser, "#positive", f"good ({labels.count('good')} rows)")
    shows(browser, "#notes", "log-odds that 'state' is 'good'")
    click(browser, ".advanced-panel summary")
    shows(browser, "#balance-caption", "80 training rows")
    run = start(browser)
    assert run.about.classes.labels == ("<b>bad</b>", "good") and run.about.settings.loss == "log"

    wait_for(lambda: run.summary().state.status == "finished")
    shows(browser, "#model-formula", "log-odds(state = good)")
    page.view("fit", "Classes")
    shows(browser, "#confusion", "called <b>bad</b>")
    shows(browser, "#roc-title", "AUC")
    browser.find_element("#threshold").send_keys(Keys.HOME)
    shows(browser, "#threshold-rule", " 0%")
    shows(browser, "#confusion", "100.0% recall")
    page.view("explore", "What if")
    shows(browser, "#what-if-answer", "probability of good")
    shows(browser, "#what-if-answer", "good\ncalled at 0%")
