import pytest

from srcore.tables.reading import Reading, read_table


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes under a name that tells nothing, and reads it."""

    def read(content, trained=None, **reading):
        path = tmp_path / "upload"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        known = {column.name: column.spelling for column in trained.columns} if trained else None
        return read_table(path, Reading(**reading), known)

    return read


@pytest.fixture
def shown():
    """A table's cells by name, each column as one text."""
    return lambda table: {
        column.name: "|".join(column.cell(row) for row in range(table.rows)) for column in table.columns
    }
