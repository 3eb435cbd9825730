"""Really runs exports. A runner takes subjects and raw columns, and returns a row of predictions for each."""

import csv
import ctypes
import inspect
import os
import re
import shutil
import sqlite3
import subprocess
from datetime import datetime
from itertools import chain

import numpy as np
import openpyxl
import pytest

from srcore.exports.formats import FORMATS
from srcore.exports.subject import Holds


def program(name):
    """Skips the test on a machine that lacks it, unless PARETOSCOPE_TEST_PROGRAMS names it."""
    if not shutil.which(name):
        assert name not in os.environ.get("PARETOSCOPE_TEST_PROGRAMS", "").split(","), f"{name} is missing"
        pytest.skip(f"{name} is not installed")
    return name


def execute(folder, name, *arguments):
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    done = subprocess.run([name, *arguments], cwd=folder, env=environment, capture_output=True, timeout=300)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[-3000:]
    return done.stdout.decode(errors="replace")


def since_1970(moment):
    return (moment - datetime(1970, 1, 1)).total_seconds()


def run_python(subjects, columns, folder):
    for subject in subjects:
        exec(FORMATS["python"].write(subject).encode(), scope := {})
        names = inspect.signature(scope["predict"]).parameters
        given = {name: columns[column] for name, column in zip(names, subject.columns, strict=True)}
        with np.errstate(all="ignore"):
            on_arrays = scope["predict"](**given) + np.zeros(_rows(columns))
            on_numbers = scope["predict"](**{name: values[0] for name, values in given.items()})
        assert float(on_numbers) == pytest.approx(on_arrays[0], rel=1e-9, nan_ok=True)
        yield on_arrays


def run_c(subjects, columns, folder):
    parts = []
    for number, subject in enumerate(subjects):
        code = FORMATS["c"].write(subject)
        # All share one file, as a compiler takes longer to start than to compile one of them.
        parts.append(re.sub(r"\b(predict|\w+_of)\(", rf"\1_{number}(", code))
    (folder / "all.c").write_text("\n".join(parts), encoding="utf-8")
    flags = ["-std=gnu99", "-trigraphs", "-Werror=implicit-function-declaration", "-shared", "-fPIC"]
    execute(folder, program("cc"), *flags, "all.c", "-o", "all.so", "-lm")
    library = ctypes.CDLL(str(folder / "all.so"))
    forms = {Holds.TEXT: str.encode, Holds.DATE: lambda moment: ctypes.c_double(since_1970(moment))}
    for number, subject in enumerate(subjects):
        predict = library[f"predict_{number}"]
        predict.restype = ctypes.c_double
        yield [
            predict(
                *(
                    forms.get(holds, ctypes.c_double)(columns[name][row])
                    for name, holds in subject.columns.items()
                )
            )
            for row in range(_rows(columns))
        ]


def run_sql(subjects, columns, folder):
    database = sqlite3.connect(":memory:")
    try:
        database.execute("SELECT LN(2)")
    except sqlite3.OperationalError:
        pytest.skip("this SQLite was built without its maths functions")
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in columns)
    database.execute(f"CREATE TABLE data ({names})")
    for row in zip(*columns.values(), strict=True):
        cells = [str(cell) if isinstance(cell, datetime | bool) else cell for cell in row]
        database.execute(f"INSERT INTO data VALUES ({', '.join('?' * len(row))})", cells)
    for subject in subjects:
        yield [row[-1] for row in database.execute(FORMATS["sql"].write(subject))]
    database.close()


def run_r(subjects, columns, folder):
    forms = {
        Holds.TEXT: lambda text: f"intToUtf8(c({','.join(str(ord(each)) for each in text)}))",
        Holds.DATE: lambda moment: f'as.POSIXct("{moment}", tz = "UTC")',
        Holds.BOOLEAN: lambda flag: str(flag).upper(),
    }
    lines = []
    for subject in subjects:
        vectors = (f"c({', '.join(each)})" for each in _arguments(subject, columns, forms))
        call = f"predict_model({', '.join(vectors)}) + numeric({_rows(columns)})"
        lines += [FORMATS["r"].write(subject), f'cat(sprintf("%.17g", {call}), "\\n")']
    (folder / "all.R").write_text("\n".join(lines), encoding="utf-8")
    return [
        line.replace("NA", "nan").split()
        for line in execute(folder, program("Rscript"), "all.R").splitlines()
    ]


def run_matlab(subjects, columns, folder):
    forms = {
        Holds.TEXT: lambda text: f"{{char({list(text.encode())})}}",
        Holds.DATE: lambda moment: f"datenum({list(moment.timetuple()[:6])})",
        Holds.BOOLEAN: lambda flag: str(flag).lower(),
    }
    lines = []
    for number, subject in enumerate(subjects):
        code = FORMATS["matlab"].write(subject).replace("predict_model(", f"model_{number}(", 1)
        (folder / f"model_{number}.m").write_text(code, encoding="utf-8")
        vectors = (f"[{'; '.join(each)}]" for each in _arguments(subject, columns, forms))
        call = f"model_{number}({', '.join(vectors)}) + zeros({_rows(columns)}, 1)"
        lines.append(f"y = {call}; assert(isreal(y)); printf('%.17g ', y); printf('\\n');")
    (folder / "run_all.m").write_text("\n".join(lines), encoding="utf-8")
    return [line.split() for line in execute(folder, program("octave-cli"), "-q", "run_all.m").splitlines()]


def run_excel(subjects, columns, folder):
    """Only the first subject may take several cells, since those belong right beside the data."""
    office, book = program("soffice"), openpyxl.Workbook()
    formulas = [FORMATS["excel"].write(subject).removesuffix("\n").split("\t") for subject in subjects]
    for row, cells in enumerate(zip(*columns.values(), strict=True), 2):
        for place, value in enumerate(cells, 1):
            cell = book.active.cell(row, place, value)
            cell.data_type = "s" if isinstance(value, str) else cell.data_type
        for place, formula in enumerate(chain(*formulas), len(columns) + 1):
            filled = openpyxl.formula.translate.Translator(formula, "A2").translate_formula(f"A{row}")
            book.active.cell(row, place, filled).number_format = "0.00000000000000E+00"
    book.save(folder / "all.xlsx")
    profile, as_csv = (folder / "profile").as_uri(), "csv:Text - txt - csv (StarCalc):44,34,76"
    execute(
        folder, office, f"-env:UserInstallation={profile}", "--headless", "--convert-to", as_csv, "all.xlsx"
    )
    with (folder / "all.csv").open(encoding="utf-8", newline="") as file:
        rows = [row[-len(subjects) :] for row in csv.reader(file)][1:]
    return [
        [np.nan if cell.startswith(("#", "Err:502")) else cell for cell in each]
        for each in zip(*rows, strict=True)
    ]


def _rows(columns):
    return len(next(iter(columns.values())))


def _arguments(subject, columns, forms):
    return [map(forms.get(holds, repr), columns[name]) for name, holds in subject.columns.items()]


RUNNERS = {
    "python": run_python,
    "c": run_c,
    "sql": run_sql,
    "r": run_r,
    "matlab": run_matlab,
    "excel": run_excel,
}
