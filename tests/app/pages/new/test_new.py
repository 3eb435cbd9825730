import io
import json

import numpy as np
import openpyxl
import pytest
from paretoscope.examples import EXAMPLES
from paretoscope.pages import uploads
from paretoscope.pages.new import sources
from selenium.webdriver.support.select import Select

from srcore.store.catalog import list_runs, open_any
from srcore.tables.table import Reading


@pytest.fixture
def orders(tmp_path):
    rows = np.random.default_rng(0).integers(1, 99, (40, 3))
    lines = ["id;price;<b>tax</b>;weight;total"]
    lines += [f"{n + 1};{a},5;{b};{c};{a + b},5" for n, (a, b, c) in enumerate(rows)]
    (path := tmp_path / "orders.csv").write_text("\n".join(lines))
    return path


def part(name, index=None):
    if index:
        return f"[id='{json.dumps({'index': index, 'part': name}, separators=(',', ':'))}']"
    return f"[id*='\"{name}\"']"


def cell(name, part):
    return f".column-row[data-name='{name}'] {part}"


def assign(browser, name, role):
    Select(browser.wait_for_element(cell(name, "select"))).select_by_value(role)
    browser.wait_for_element(f".column-row[data-name='{name}'][data-role={role}]")


def roles(browser):
    script = "return [...document.querySelectorAll('#column-rows select')].map((each) => each.value)"
    return browser.driver.execute_script(script)


def start(browser):
    browser.click("#start")
    run = open_any(browser.launched())
    browser.wait_for_element("#front-plot")
    assert f"/runs/{run.id}" in browser.driver.current_url
    return run


def test_one_click_takes_a_column_that_looks_like_error_bars(dashboard, tmp_path):
    (path := tmp_path / "bars.csv").write_text("x,y,yerr\n1,2.1,0.1\n2,3.9,0.2\n3,6.2,0.4\n4,8,0.3\n")
    browser = dashboard("/new")
    browser.upload(path)
    browser.shows("#take-error-bars", "Use yerr as error bars")
    browser.click("#take-error-bars")
    browser.shows("#summary", "error bars")
    assert not browser.find_element("#take-error-bars").is_displayed()
    assert start(browser).dataset.sigma.tolist() == [0.1, 0.2, 0.4, 0.3]


def test_the_choices_on_an_uploaded_file_reach_the_run(dashboard, orders):
    browser = dashboard("/new")
    browser.upload(orders)
    browser.shows("#table-shape", "40 rows × 5 columns")
    assert browser.find_element("#reading-separator").get_attribute("placeholder") == "semicolon"
    browser.shows("#notes", "'total' is the sum of 'price' and '<b>tax</b>'")
    browser.shows(cell("id", ".badge"), "row numbers")

    assign(browser, "<b>tax</b>", "unused")
    browser.shows("#summary", "2 inputs · 40 rows to fit")
    assign(browser, "<b>tax</b>", "target")
    browser.choose("#target", "weight")
    browser.wait_for_element(".column-row[data-name=weight][data-role=target]")
    assert roles(browser) == ["unused", "input", "unused", "target", "input"]
    browser.enter(cell("price", ".symbol"), "p")
    browser.click("#add-derived")
    browser.enter(part("derived-name"), "share")
    browser.enter(part("derived-formula"), "price/total")
    browser.shows("#summary", "3 inputs")
    browser.click(".rows-panel summary")
    browser.click("#add-range")
    browser.choose(part("range-column"), "id")
    browser.enter(part("range-low"), "31")
    browser.shows("#summary", "30 rows to fit")
    browser.enter("#validation", "20")
    browser.shows("#summary", "24 rows to fit · 6 held out")
    browser.click(".advanced-panel summary")
    browser.enter("#setting-guesses", "2e3")
    browser.wait_for_element("#setting-seconds[placeholder='no limit']")
    browser.choose("#setting-loss", "absolute")
    browser.click(".operator-fields summary")
    browser.click(".operators input[value=tanh] + label")

    browser.shows("#advanced-hint", "changed: Error, Guesses")

    browser.reload()
    browser.shows("#summary", "3 inputs · 24 rows to fit · 6 held out")
    run = start(browser)
    about = run.about
    assert run.symbols().names == ("p", "total", "share")
    assert (about.source.file, about.target, about.train_rows) == ("orders.csv", "weight", 24)
    assert tuple(about.inputs) == ("price", "total", "share")
    assert (about.settings.guesses, about.settings.loss) == (2000, "absolute")
    assert "tanh" in about.settings.operators

    browser.driver.back()
    browser.shows("#summary", "3 inputs · 24 rows to fit · 6 held out")
    browser.click(part("example", "pendulum"))
    browser.shows("#summary", "4 inputs · 240 rows to fit")
    browser.wait_for_no_elements(".form-row input[placeholder=formula]")
    assert browser.find_element("#setting-guesses").get_attribute("value") == "2e3"
    browser.click("#clear-form")
    browser.wait_for_element(".new-page:not(.chosen)")


def test_a_second_output_is_unused_and_a_group_may_also_be_an_input(dashboard, tmp_path):
    a, b = np.random.default_rng(0).uniform(1, 3, (2, 60))
    rows = np.column_stack([np.arange(60) // 6 * 2.5, a, b, a * b, a / b])
    np.savetxt(path := tmp_path / "two.csv", rows, delimiter=",", header="batch,a,b,Y1,Y2", comments="")
    browser = dashboard("/new")
    browser.upload(path)
    browser.shows(cell("Y1", ".badge"), "likely another output")
    assert roles(browser) == ["input", "input", "input", "unused", "target"]
    assign(browser, "batch", "group")
    browser.shows("#summary", "2 inputs · 48 rows to fit · 12 held out")
    assign(browser, "batch", "group-input")
    assign(browser, "Y1", "input")
    browser.shows("#summary", "4 inputs · 48 rows to fit · 12 held out")
    assign(browser, "batch", "unused")
    browser.shows("#summary", "3 inputs · 60 rows to fit")
    browser.click(".rows-panel summary")
    browser.choose("#split", "a column's extremes")
    browser.wait_for_element("#extremes:enabled")
    browser.choose("#extremes", "a")
    browser.shows("#summary", "12 held out")


def test_several_targets_and_a_series_in_time_are_roles(dashboard, tmp_path):
    time = np.arange(60) / 2
    rows = np.column_stack([time, np.sin(time), np.cos(time), np.sin(2 * time)])
    np.savetxt(path := tmp_path / "waves.csv", rows, delimiter=",", header="t,u,p,q", comments="")
    browser = dashboard("/new")
    browser.upload(path)
    assign(browser, "t", "time")
    assign(browser, "p", "targets")
    browser.shows("#summary", "2 targets · 1 input · 48 rows to fit")
    browser.click(".rows-panel summary")
    browser.enter("#lags", "1")
    browser.shows("#summary", "4 inputs")
    members = [run.about for run in start(browser).members]
    assert [about.target for about in members] == ["q", "p"]
    assert set(members[0].inputs) == {"u", "u_lag1", "p_lag1", "q_lag1"}


def test_the_example_of_populations_comes_with_its_states_and_starts_a_search_for_their_rates(dashboard):
    browser = dashboard("/new")
    browser.click(part("example", "predators"))
    browser.shows("#summary", "2 differential equations · 0 drivers · 121 rows")
    assign(browser, "rabbits", "input")
    browser.shows("#summary", "1 differential equation · 1 driver")
    system = start(browser)
    assert (system.outline.kind, system.members[0].about.inputs) == ("rates", ("foxes", "rabbits"))


def test_what_i_know_is_picked_from_the_inputs_and_goes_with_its_table(dashboard):
    browser = dashboard("/new")
    browser.click(part("example", "pendulum"))
    browser.shows("#summary", "4 inputs")
    browser.click(".knowledge-panel summary")
    browser.choose("#setting-increasing", "length")
    browser.enter("#setting-bounds", "0..")
    browser.click("#add-domain")
    browser.wait_for_element(part("domain-column"))
    browser.shows("#knowledge-hint", "Rises with, Bounds, Domain")
    browser.choose(part("domain-column"), "gravity")
    browser.enter(part("domain-text"), "1..25")
    settings = start(browser).about.settings
    assert (settings.increasing, settings.bounds, settings.domain) == (("length",), "0..", ("gravity=1..25",))

    browser.driver.back()
    browser.shows("#knowledge-hint", "Rises with, Bounds, Domain")
    browser.click(part("example", "spring"))
    browser.shows("#knowledge-hint", "shapes, limits and forms")


def test_the_units_in_headers_count_once_they_are_confirmed(dashboard, tmp_path):
    (path := tmp_path / "fall.csv").write_text("Time (s),g,Drop (m)\n1,9.8,4.9\n2,1.6,3.2\n3,3.7,16.7\n")
    browser = dashboard("/new")
    browser.upload(path)
    browser.shows("#units-offer", "Time in second and Drop in meter")
    assert browser.find_element(cell("Time (s)", ".unit")).get_attribute("value") == ""
    browser.click("#take-units")
    browser.wait_for_element("#units-offer[hidden]")
    browser.enter(cell("g", ".unit"), "m/sekund^2")
    browser.shows("#start-error", "The unit of 'g'")
    browser.enter(cell("g", ".unit"), "m/s^2")
    assert set(start(browser).about.settings.unit) == {"Time (s)=s", "Drop (m)=m", "g=m/s^2"}


def test_a_file_given_to_serve_is_ready_to_start_with_its_options(serve, dashboard, orders):
    browser = dashboard()
    server = serve(orders, "--target=price", "--inputs=total,d", "--derive=d=weight*2", "--guesses=2000")
    browser.driver.get(server.url)
    browser.driver.execute_script("watch.isSearching = false")
    about = start(browser).about
    assert (about.target, set(about.inputs), about.settings.guesses) == ("price", {"total", "d"}, 2000)


def test_errors_show_in_words_and_lose_nothing_that_was_typed(dashboard, orders, tmp_path):
    browser = dashboard("/new")
    browser.upload(orders)
    browser.shows("#summary", "3 inputs")
    browser.click("#add-derived")
    browser.enter(part("derived-name"), "d")
    browser.enter(part("derived-formula"), "price*wieght")
    browser.shows("#start-error", "Did you mean `weight`?")
    assert browser.find_element(part("derived-formula")).get_attribute("value") == "price*wieght"
    browser.click(part("remove-derived"))
    browser.shows("#summary", "3 inputs")

    browser.enter("#setting-seconds", "1,5")
    browser.click("#start")
    browser.shows("#start-error", "Seconds must be a number")
    (empty := tmp_path / "empty.csv").touch()
    browser.upload(empty)
    browser.shows("#read-error", "empty")
    browser.upload(orders)
    browser.shows("#table-shape", "40 rows")
    assert browser.find_element("#setting-seconds").get_attribute("value") == "1,5"
    assert list_runs() == []


@pytest.mark.parametrize("key", EXAMPLES)
def test_every_example_opens(key):
    example = EXAMPLES[key]
    source = {"key": uploads.keep(io.BytesIO(example.to_csv())), "name": example.name}
    assert sources.table_of(source, Reading()).rows > 1


def test_examples_pasted_cells_and_dropped_files_open_and_the_reading_can_be_changed(dashboard):
    browser = dashboard("/new")
    assert len(browser.find_elements(part("example"))) == len(EXAMPLES)
    *_, (key, example) = EXAMPLES.items()
    browser.click(part("example", key))
    browser.shows("#file-name", example.name)
    browser.shows("#summary", "3 inputs · 480 rows")

    browser.driver.execute_script("""
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", "a\\tb\\n1\\t2\\n3\\t5\\n4\\t9\\n");
        document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
    """)
    browser.shows("#summary", "1 input · 3 rows")
    assert browser.find_element("#target").get_attribute("value") == "b"

    browser.driver.execute_script("""
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["10,20\\n1,2\\n3,5\\n4,9\\n6,7\\n"], "dropped.csv"));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
    """)
    browser.shows("#table-shape", "5 rows")
    browser.enter("#reading-header_row", "1")
    browser.shows("#summary", "1 input · 4 rows")
    assert browser.find_element("#target").get_attribute("value") == "20"


def test_hidden_rows_placeholders_and_a_doubtful_point_are_chosen_in_the_preview(dashboard, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["depth", "flow", "y"])
    for row in range(12):
        book.active.append([-999 if row == 2 else row * 3 % 7, f"{row},5", f"{row * row + 1}.234"])
        book.active.row_dimensions[row + 2].hidden = row > 9
    book.save(tmp_path / "well.xlsx")
    browser = dashboard("/new")
    browser.upload(tmp_path / "well.xlsx")
    browser.shows(".data-panel", "Read 2 hidden rows")
    browser.shows(".preview", "1 missing")
    assert browser.find_element("#reading-decimal").get_attribute("placeholder") == "choose"
    browser.choose("#reading-decimal", "point")
    browser.choose("#reading-hidden_rows", "skip them")
    browser.shows("#table-shape", "10 rows")
    browser.shows("#summary", "9 rows")
    browser.choose("#reading-placeholders", "are numbers")
    browser.shows(".preview", "-999")
    browser.shows("#summary", "10 rows")


def test_a_form_and_a_column_of_groups_reach_the_run(dashboard, tmp_path):
    lines = [f"{'abc'[row % 3]},{row / 7},{(1 + row % 3) * row / 7}" for row in range(30)]
    (path := tmp_path / "batches.csv").write_text("\n".join(["batch,x,y", *lines]))
    browser = dashboard("/new")
    browser.upload(path)
    assign(browser, "batch", "per")
    browser.driver.execute_script("document.querySelectorAll('details').forEach((each) => each.open = true)")
    browser.enter("#setting-form", "k*f(x)")
    run = start(browser)
    assert (run.dataset.groups, run.first.settings.form) == (("a", "b", "c"), "k*f(x)")
