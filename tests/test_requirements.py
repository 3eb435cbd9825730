import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
NEEDED = map(Requirement, [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["cluster"]])
ALLOWED = {each.name: each.specifier for each in NEEDED}


@pytest.mark.parametrize(
    ("name", "version"),
    [("python-calamine", "0.11"), ("pyarrow", "18"), ("distributed", "2025.1"), ("scikit-learn", "1.6")],
)
def test_versions_that_lack_what_is_used_are_ruled_out(name, version):
    assert version not in ALLOWED[name]


@pytest.mark.parametrize("name", ["dash", "numba"])
def test_libraries_whose_internals_are_used_are_capped(name):
    assert any(each.operator == "<" for each in ALLOWED[name])
