import pytest
from paretoscope.figures.sources import source_colours
from paretoscope.figures.theme import DARK, LIGHT

from srcore.expressions.origins import Origin
from srcore.store.timeline import Layer


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_every_origin_has_a_colour_of_its_own(theme):
    assert len(set(source_colours(Layer.ORIGIN, theme))) == len(Origin)
