import csv

import pytest

from srcore.tables.reading import read_table


@pytest.fixture
def table_of(tmp_path):
    """Saves columns as a CSV file and reads it."""

    def table_of(known=None, /, **columns):
        path = tmp_path / "table.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        return read_table(path, known=known)

    return table_of
