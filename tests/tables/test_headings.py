import pytest

from srcore.tables.headings import Heading, split_heading


@pytest.mark.parametrize(
    ("name", "label", "unit"),
    [
        ("Slag  (part 2)(kg/m^3)", "Slag", "kg/m^3"),
        ("Strength(MPa, megapascals)", "Strength", "MPa"),
        ("c [J/(kg K)]", "c", "J/(kg K)"),
        ("k (W/(m K))", "k", "W/(m K)"),
        ("Time / s", "Time", "s"),
        ("wall_load_kpa", "wall load", "kPa"),
        ("log(Re)", "log(Re)", ""),
        ("length/beam", "length/beam", ""),
        ("sensor_a", "sensor a", ""),
        ("exp_m", "exp_m", ""),
        ("(a)", "(a)", ""),
    ],
)
def test_a_header_parts_into_label_and_unit(name, label, unit):
    assert split_heading(name) == Heading(label, unit)
