import pytest

from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe


@pytest.fixture
def new_run(noisy_file):
    def make(file=noisy_file, recipe=None, **settings):
        return create(read_table(file), recipe or Recipe(), Settings(**{"workers": 2} | settings), file.name)

    return make
