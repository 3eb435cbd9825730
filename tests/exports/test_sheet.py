import csv
import json
from datetime import time

import openpyxl
import pytest
from openpyxl.formula.translate import Translator

from srcore.exports.formats import FORMATS
from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.store.run import Run
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe
from srcore.workbench.editing import typed
from srcore.workbench.exporting import subject_of
from tests.exports.running import execute, program

ROWS = [(3 + n * 7 % 11, time(n % 5, 3 * n), 1 + n * 3 % 7 / 2) for n in range(12)]
VALUES = [load * span**2 + (start.hour * 60 + start.minute) for load, start, span in ROWS]


@pytest.fixture
def book(tmp_path):
    """Its table starts at B3, and has an empty column inside."""
    book = openpyxl.Workbook()
    rows = [(load, start, None, span, y) for (load, start, span), y in zip(ROWS, VALUES, strict=True)]
    for row in [(), (), ("load", "start", None, "span?", "y"), *rows]:
        book.active.append([None, *row])
    book.save(tmp_path / "beams.xlsx")
    return book


def exported(path, stored_before=False, format="excel"):
    run = create(read_table(path), Recipe(), Settings(), path.name)
    model = typed(run, "load*`span?`^2 + start/60")
    if stored_before:
        stored = json.loads((run.folder / "run.json").read_bytes())
        source = {key: stored["source"][key] for key in ("file", "reading", "recipe", "encoding", "columns")}
        for spelling in source["encoding"]["spellings"].values():
            spelling.pop("clock", None)
        note = "Times in 'start' count seconds: 1:30 is an hour and a half, 1:30.0 a minute and a half."
        stored |= {"format": 2, "source": source, "notes": [note]}
        (run.folder / "run.json").write_text(json.dumps(stored))
    fresh = Run(run.folder)
    subject = subject_of(fresh, model)
    fresh.close()
    return FORMATS[format].write(subject).strip(), FORMATS[format].warning(subject)


def test_a_formula_points_at_the_cells_of_the_searched_sheet_and_reads_times_as_days(book, tmp_path):
    formula, warning = exported(tmp_path / "beams.xlsx")
    assert ",B4*POWER(E4,2)+ROUND(C4*86400,6)/60," in formula and "into row 4" in warning


def test_the_empty_columns_of_a_text_file_count_too(tmp_path):
    rows = [f",{load},{start},,{span},{y}" for (load, start, span), y in zip(ROWS, VALUES, strict=True)]
    (path := tmp_path / "beams.csv").write_text("\n".join([",load,start,,span?,y", *rows]))
    formula, warning = exported(path)
    assert ",B2*POWER(E2,2)+ROUND(C2*86400,6)/60," in formula and not warning
    assert "'start', a time in seconds" in exported(path, format="python")[0]


def test_a_date_that_is_written_as_one_number_is_not_taken_for_a_count_of_days(tmp_path):
    rows = [f"{20240110 + n},{n * n}" for n in range(12)]
    (path := tmp_path / "days.csv").write_text("\n".join(["date,y", *rows]))
    run = create(read_table(path), Recipe(), Settings(), path.name)
    formula = FORMATS["excel"].write(subject_of(run, typed(run, f"`{run.about.inputs[0]}`")))
    assert "IF(A2>1E7,DATE(LEFT(A2,4),MID(A2,5,2),RIGHT(A2,2)),A2)" in formula


def test_a_run_that_kept_no_positions_finds_its_columns_by_their_headings(book, tmp_path):
    formula, warning = exported(tmp_path / "beams.xlsx", stored_before=True)
    assert 'ROUND(INDEX(4:4,MATCH("start",$3:$3,0))*86400,6)' in formula and "by their headings" in warning


def test_a_spreadsheet_gives_the_models_values_beside_the_searched_table(book, tmp_path):
    office = program("soffice")
    for letter, stored_before in ("H", False), ("I", True):
        formula = Translator(exported(tmp_path / "beams.xlsx", stored_before)[0], f"{letter}4")
        for row in range(4, 4 + len(ROWS)):
            book.active[f"{letter}{row}"] = formula.translate_formula(f"{letter}{row}")
    book.save(tmp_path / "filled.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    execute(tmp_path, office, profile, "--headless", "--convert-to", "csv", "filled.xlsx")
    rows = list(csv.reader((tmp_path / "filled.csv").read_text().splitlines()))[3:]
    assert [float(row[-2]) for row in rows] == [float(row[-1]) for row in rows] == pytest.approx(VALUES)
