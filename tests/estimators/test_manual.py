import re
from pathlib import Path

import pytest

from srcore import ParetoGPRegressor

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLES = (DOCS / "tasks" / "python.md").read_text(encoding="utf-8")
REFERENCE = (DOCS / "reference" / "python.md").read_text(encoding="utf-8")


def test_the_examples_run_and_say_what_they_give():
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", EXAMPLES, re.DOTALL)), names)
    model = names["model"].set_params(model="recommended")
    assert model.predict(names["X"]) == pytest.approx(names["y"])
    assert f"# {model.sympy()};" in EXAMPLES
    assert names["classifier"].score(names["X"], names["verdict"]) > 0.9
    shown = re.findall(r"`settings=(\{.*?\})`", REFERENCE)
    assert shown
    for settings in shown:
        assert ParetoGPRegressor(guesses=20, settings=eval(settings)).fit(names["X"], names["y"]).formula()
