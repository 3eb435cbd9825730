import math
import subprocess
import sys

import pytest

from srcore.errors import UserError
from srcore.units.parsing import in_words, parse_unit


@pytest.mark.parametrize(
    ("text", "same", "factor"),
    [
        ("kg/m^3", "kg m-3", 1),
        ("g/cm³", "kg*m**-3", 1000),
        ("km/h", "m·s⁻¹", 1 / 3.6),
        ("W/m2 K", "kg/(s^3*K)", 1),
        ("J/(kg °C)", "m2/s2/K", 1),
        ("Nm", "J", 1),
        ("mPas", "kg/m/s", 1e-3),
        ("ft", "m", 0.3048),
        ("L/100 km", "m^2", 1e-8),
        ("s/m^(1/2)", "s*m^-0.5", 1),
        ("mmH2O", "Pa", 9.80665),
        ("/min", "Hz", 1 / 60),
        ("°", "1", math.pi / 180),
        ("%", "-", 0.01),
        ("°F", "K", 5 / 9),
    ],
)
def test_a_unit_is_read_as_people_write_it(text, same, factor):
    unit = parse_unit(text)
    assert unit.dimensions == parse_unit(same).dimensions
    assert unit.factor == pytest.approx(factor, rel=1e-15)
    assert parse_unit(unit.text(12)) == unit


def test_only_a_temperature_by_itself_has_a_shifted_zero():
    zeros = [parse_unit(text).zero for text in ("°C", "degF", "K", "delta_degC", "°C/s")]
    assert zeros == [273.15, 459.67, 0, 0, 0]


def test_words_show_how_a_unit_was_understood():
    assert in_words(parse_unit("km/h")) == "kilometer/hour"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("m**9**9**9", "cannot be read"),
        ("9**9**9", "cannot be read"),
        ("__import__('os')", "cannot be read"),
        ("m+s", "cannot be read"),
        ("((m^9)^9)^9", "power above"),
        ("1e99^99", "power above"),
        ("1e99^9", "too large"),
        ("m/0", "the number 0"),
        ("m^(1/0)", "cannot be read"),
        ("(" * 200, "up to 100 characters"),
        ("blorps", "no unit called 'blorps'"),
        ("kdegC", "no unit called"),
        ("nan", "no unit called"),
        ("dB", "logarithmic"),
    ],
)
def test_what_is_no_unit_is_refused_in_one_message(text, message):
    with pytest.raises(UserError, match=message):
        parse_unit(text)


def test_pint_is_not_loaded_until_a_unit_is_read():
    code = "import sys, srcore.runs.document, srcore.runs.creation; sys.exit('pint' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
