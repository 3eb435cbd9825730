"""Tables to try a search on."""

import csv
import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from srcore.tables.recipe import Recipe

Columns = dict[str, Iterable[Any]]


@dataclass(frozen=True)
class Example:
    title: str
    about: str
    make: Callable[[np.random.Generator], Columns]
    credit: str = ""
    """Of a measured table."""
    recipe: Recipe | None = None
    """Where the default roles of the columns would not do."""

    @property
    def simulated(self) -> bool:
        return not self.credit

    @property
    def name(self) -> str:
        return f"{self.title} (simulated)" if self.simulated else self.title

    def to_csv(self) -> bytes:
        columns = self.make(np.random.default_rng(1))
        text = io.StringIO()
        csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
        return text.getvalue().encode()


def _planets(_: np.random.Generator) -> Columns:
    return {
        "planet": ["Mercury", "Venus", "Earth", "Mars", "Jupiter", "Saturn", "Uranus", "Neptune"],
        "distance_au": [0.3871, 0.7233, 1.0, 1.5237, 5.203, 9.537, 19.19, 30.07],
        "period_days": [87.97, 224.7, 365.26, 686.98, 4333, 10759, 30687, 60190],
    }


def _nations(_: np.random.Generator) -> Columns:
    from plotly.data import gapminder

    nations = gapminder()
    return {
        "Year": nations["year"],
        "Income (USD)": nations["gdpPercap"].round(),
        "Population": nations["pop"],
        "Lifespan (years)": nations["lifeExp"],
    }


def _tumours(_: np.random.Generator) -> Columns:
    from sklearn.datasets import load_breast_cancer  # slow to import

    biopsies = load_breast_cancer()
    worst = {
        name.removeprefix("worst "): values
        for name, values in zip(biopsies.feature_names, biopsies.data.T, strict=True)
        if name.startswith("worst ")
    }
    return worst | {"diagnosis": biopsies.target_names[biopsies.target]}


def _pendulum(random: np.random.Generator) -> Columns:
    length = random.uniform(0.1, 2.5, 300).round(3)
    gravity = random.uniform(1.6, 12, 300).round(2)
    period = 2 * np.pi * np.sqrt(length / gravity) * random.normal(1, 0.01, 300)
    return {
        "length": length,
        "mass": random.uniform(0.05, 3, 300).round(3),
        "gravity": gravity,
        "temperature": random.normal(21, 3, 300).round(1),
        "period": period.round(4),
    }


def _spring(random: np.random.Generator) -> Columns:
    time = np.arange(400) / 40
    position = 5 * np.exp(-0.3 * time) * np.cos(2 * time) + random.normal(0, 0.05, 400)
    return {"time": time, "position": position.round(3)}


def _drag(random: np.random.Generator) -> Columns:
    shape = random.choice(["sphere", "cube"], 500)
    speed = random.uniform(2, 40, 500).round(1)
    area = random.uniform(0.01, 0.25, 500).round(3)
    force = 0.5 * 1.2 * np.where(shape == "cube", 1.05, 0.47) * area * speed**2 * random.normal(1, 0.02, 500)
    return {"shape": shape, "speed": speed, "area": area, "drag": force.round(3)}


def _struts(random: np.random.Generator) -> Columns:
    length = random.uniform(1, 4, 600).round(2)
    width = random.uniform(20, 50, 600).round(1)
    load = random.uniform(2, 120, 600).round(1)
    euler = np.pi**2 * 210 * width**4 / 12 / (1000 * length) ** 2
    buckled = load > euler * random.lognormal(0, 0.15, 600)
    return {
        "length_m": length,
        "width_mm": width,
        "load_kN": load,
        "outcome": np.where(buckled, "buckled", "held"),
    }


def _predators(random: np.random.Generator) -> Columns:
    from scipy.integrate import solve_ivp  # slow to import

    def rates(_: float, counts: np.ndarray) -> list[float]:
        rabbits, foxes = counts
        return [
            0.9 * rabbits * (1 - rabbits / 900) - 0.03 * rabbits * foxes,
            0.004 * rabbits * foxes - 0.6 * foxes,
        ]

    year = np.arange(121) / 4
    counts = solve_ivp(rates, (0, 30), [400, 6], t_eval=year, rtol=1e-9).y * random.normal(1, 0.04, (2, 121))
    return {"year": year, "rabbits": counts[0].round(), "foxes": counts[1].round(1)}


EXAMPLES = {
    "planets": Example("Planets", "Kepler's third law, from eight orbits", _planets, "Textbook values"),
    "nations": Example(
        "Health and wealth",
        "Life expectancy and income per head in 142 countries, 1952 to 2007",
        _nations,
        "Gapminder Foundation, as bundled with Plotly",
    ),
    "tumours": Example(
        "Tumours",
        "Benign or malignant, from the cell nuclei of 569 biopsies",
        _tumours,
        "Wolberg, Street and Mangasarian, as bundled with scikit-learn",
    ),
    "pendulum": Example("Pendulum", "Four inputs, of which only two matter", _pendulum),
    "spring": Example("Damped spring", "One noisy curve that swings and fades", _spring),
    "drag": Example("Air drag", "Speed, area, and a column of text", _drag),
    "predators": Example(
        "Foxes and rabbits",
        "Two populations over time: find their differential equations",
        _predators,
        recipe=Recipe(time="year", rates=("rabbits", "foxes")),
    ),
    "buckling": Example("Buckling", "Two classes: which steel struts give way", _struts),
}
