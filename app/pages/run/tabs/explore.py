"""The Explore tab: how the model responds to each input, and what it predicts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

from srcore.diagnostics.factors import Factor
from srcore.diagnostics.response import Window, surface_of
from srcore.errors import UserError
from srcore.workbench.choosing import equally_good

from ....figures.formula import expression_html
from ....figures.marks import covering, with_marks
from ....figures.response import curve_figure, surface_figure, target_axis
from ....figures.theme import as_thumbnail
from ....views import knowledge, poles, response
from ....views.factors import as_shown, digits_for, value_text
from ....views.scales import digits
from ....views.subject import Subject
from ....views.what_if import answer_to, fields_for
from .. import telling
from ..screen import Screen
from .fit import threshold

_STEPS = 200


@dataclass(frozen=True)
class Slider:
    """It holds one input while another moves, and runs over that input's range or the typed one."""

    factor: Factor
    value: float
    window: Window
    problem: str = ""
    steps: int = _STEPS

    @property
    def ends(self) -> tuple[float, float]:
        low, high = self.window.low, self.window.high
        return self.factor.low if low is None else low, self.factor.high if high is None else high

    @property
    def position(self) -> int:
        low, high = self.ends
        warp: Callable[[float], float] = math.log if self.window.logarithmic else float
        share = (warp(min(max(self.value, low), high)) - warp(low)) / (warp(high) - warp(low) or 1)
        return round(self.steps * share)

    @property
    def digits(self) -> int:
        return digits_for(self.factor)

    def text(self, value: float) -> str:
        return value_text(self.factor, value)


def views(_: Screen) -> dict[str, Callable[[Screen], str]]:
    return {"Curves": _curves, "Surface": _surface, "Slopes": _slopes, "What if": _what_if}


def _subject(screen: Screen) -> Subject:
    judged = screen.judged.written_out
    if not judged.factors:
        raise UserError("This model is a constant: no input moves it.")
    return judged


def _sliders(screen: Screen, factors: Sequence[Factor]) -> list[Slider]:
    sliders = []
    for factor in factors:
        value, low, high = (screen.number(f"{name}.{factor.key}") for name in ("held", "from", "to"))
        value = factor.typical if value is None else value
        window = Window(low, high, bool(screen.choice(f"log.{factor.key}", factor.logarithmic)))
        try:
            window.sweep(factor, 2)
            sliders.append(Slider(factor, value, window))
        except UserError as error:
            sliders.append(Slider(factor, value, Window(), str(error)))
    return sliders


def _curves(screen: Screen) -> str:
    judged = _subject(screen)
    if not screen.can_check_poles():
        return screen.render("problem", problem=poles.NOT_YET)
    screen.follow("stage", "a while")
    factors = response.by_relevance(judged, judged.factors)
    sliders, rivals = _sliders(screen, factors), equally_good(screen.run, screen.judged.model)
    held, windows = {s.factor.key: s.value for s in sliders}, {s.factor.key: s.window for s in sliders}
    found = response.curves_of(judged, factors, held, windows, rivals)
    logarithmic = screen.choice("log.target", None)
    y_axis = target_axis([found], screen.theme, None if logarithmic is None else bool(logarithmic))
    sensitivities = {each.factor.key: each for each in response.sensitivities_of(judged)}
    # The sliders show rounded values, and a mark holds at those.
    shown = {each.key: as_shown(each, held.get(each.key, each.typical)) for each in judged.all_factors}
    marks, broken = (
        [telling.marks_on(screen, each, shown) for each in factors],
        telling.breaking(screen, rivals),
    )
    y_axis, greyed = covering(y_axis, [*chain(*marks)]), [each.id in broken for each in rivals]
    figures = [
        with_marks(curve_figure(curve, found, y_axis, screen.theme), own, greyed, screen.theme)
        for curve, own in zip(found.curves, marks, strict=True)
    ]
    cards = [
        (slider, as_thumbnail(figure) if figures[1:] else figure, sensitivities[slider.factor.key])
        for slider, figure in zip(sliders, figures, strict=True)
    ]
    return screen.render(
        "explore/curves",
        found=found,
        cards=cards,
        names={each.key: judged.title(each.name, with_unit=False) for each in judged.factors},
        rivals=len(rivals),
        has_poles=any(curve.poles.size for curve in found.curves),
        logarithmic=y_axis["type"] == "log",
        words=response,
        held=shown,
        brush=telling.brush(screen),
        news=telling.news(screen),
        entries=knowledge.marks_in_words(screen.run, screen.told),
    )


def _surface(screen: Screen) -> str:
    judged = _subject(screen)
    factors = {each.key: each for each in response.by_relevance(judged, judged.factors)}
    if len(keys := response.surface_axes(judged, screen.choice("across"), screen.choice("up"))) < 2:
        raise UserError("A surface needs two numeric inputs.")
    sliders = _sliders(screen, list(factors.values()))
    held, (across, up) = {each.factor.key: each.value for each in sliders}, keys
    surface = surface_of(*judged.as_predicted, list(factors.values()), held, (factors[across], factors[up]))
    return screen.render(
        "explore/surface",
        figure=surface_figure(surface, (held[across], held[up]), screen.theme),
        options={key: each.name for key, each in factors.items() if not each.levels},
        keys=keys,
        sliders=[each for each in sliders if each.factor.key not in keys],
    )


def _slopes(screen: Screen) -> str:
    judged = _subject(screen)
    look = judged.symbols.names, digits(screen.run, judged.tree)
    rows = [
        (
            judged.title(each.factor.name),
            response.in_words(each),
            "" if each.derivative is None or judged.is_long_sum else expression_html(each.derivative, *look),
        )
        for each in response.sensitivities_of(judged)
    ]
    return screen.render("explore/slopes", rows=rows, of_log_odds=bool(judged.classes))


def _what_if(screen: Screen) -> str:
    judged = screen.judged
    typed = {
        each.key: screen.choice(f"if.{each.key}", None) for each in judged.questions.behind([judged.tree])
    }
    fields = fields_for(judged, {key: text for key, text in typed.items() if text is not None})
    return screen.render(
        "explore/what_if", fields=fields, answer=answer_to(judged, fields, threshold(screen))
    )
