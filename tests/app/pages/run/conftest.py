import html
import json
import re

import pytest
from paretoscope.pages.run.panels import Request, updates


@pytest.fixture
def page(chromium):
    """A run's page in the browser."""

    class Page:
        def read(self, selector, expression="innerText"):
            script = f"return document.querySelector(arguments[0])?.{expression}"
            return chromium.driver.execute_script(script, selector)

        def click(self, *selectors):
            """Without the mouse, so wherever each lies."""
            for each in selectors:
                chromium.until("watch.usable(arguments[0]).click() || true", each)

        def view(self, tab, view=None):
            self.click(f".tab-{tab}", *[f'.views [value="{view}"]'] * bool(view))

        def is_on(self, id):
            chromium.wait_for_element(f'#model-formula[data-model="{id}"]')

    return Page()


class Visit:
    """A run's page without a browser: it asks as `page.js` does, and keeps the answers."""

    def __init__(self, run, chosen=None):
        self.run, self.chosen, self.members = run, chosen, {}
        self.choices, self.bases, self.html, self.figures = {"tree-plot.room": (340, 360)}, {}, {}, {}
        self.ask()

    def ask(self, choices=(), click=None, tick=True):
        """Returns the ids of the panels that came."""
        self.choices.update(choices)
        self.state, *panels = updates(
            self.run.id, Request(self.choices, self.bases, tick, self.chosen, click, self.members)
        )
        self.chosen, self.members = self.state["chosen"], self.state.get("members", {})
        for each in panels:
            assert "This panel failed" not in each["html"]
            self.bases[each["panel"]], self.html[each["panel"]] = each["basis"], each["html"]
            self.figures |= {id: json.loads(figure) for id, figure in each["figures"].items()}
        return [each["panel"] for each in panels]

    def view(self, tab, view, choices=()):
        self.ask({"tab": tab, f"view.{tab}": view} | dict(choices))
        assert f'data-key="{tab} {view}"' in self.html["model-tab"]
        return self.text("model-tab")

    def text(self, panel):
        joined = re.sub("</?(nobr|wbr)>", "", self.html[panel])
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", joined)).split())

    def listed(self, panel="front-list", kind="model-row "):
        return re.findall(f'class="{kind}"[^>]* data-(?:model|key)="([^"]+)"', self.html[panel])

    def traces(self, plot, name):
        return [each for each in self.figures[plot]["data"] if each["name"] == name]


@pytest.fixture
def visit():
    return Visit
