import numpy as np

from tests.app.pages.new.test_new import assign, start


def test_the_split_in_the_preview_is_that_of_the_run(dashboard, tmp_path):
    batches = np.repeat(np.arange(12), 20 + 7 * np.arange(12))
    lines = [f"{batch},{np.sin(row)},{np.cos(row)}" for row, batch in enumerate(batches)]
    (path := tmp_path / "batches.csv").write_text("\n".join(["batch,x,y", *lines]))
    browser = dashboard("/new")
    browser.upload(path)
    assign(browser, "batch", "group")
    browser.shows("#summary", "1 input")
    preview, about = browser.find_element("#summary").text, start(browser).about
    assert preview == f"1 input · {about.train_rows} rows to fit · {about.validation_rows} held out"
