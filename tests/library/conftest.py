import pytest

from tests.pooled import table_file


@pytest.fixture
def table(tmp_path):
    return table_file(tmp_path / "table.csv")
