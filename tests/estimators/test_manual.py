import re
from pathlib import Path

import pytest

from srcore import ParetoGPRegressor

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")


def test_the_examples_run_and_say_what_they_give():
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), names)
    assert names["model"].predict(names["X"], model="recommended") == pytest.approx(names["y"])
    assert names["classifier"].score(names["X"], names["verdict"]) > 0.9
    for settings in re.findall(r"`settings=(\{.*?\})`", PAGE):
        assert ParetoGPRegressor(guesses=20, settings=eval(settings)).fit(names["X"], names["y"]).formula()
