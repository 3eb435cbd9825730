import html
import json
import re

import pytest
from paretoscope.pages.run.panels import Request, updates
from selenium.webdriver import ActionChains, Keys


@pytest.fixture
def page(chromium, wait_for):
    """A run's page in the browser."""

    class Page:
        def read(self, selector, expression="innerText"):
            script = f"return document.querySelector(arguments[0])?.{expression}"
            return chromium.driver.execute_script(script, selector)

        def shows(self, selector, words):
            chromium.wait_for_element(selector)
            chromium._wait_for(
                lambda _: words in (self.read(selector) or ""), None, f"{words!r} in {selector}"
            )

        def click(self, *selectors):
            """Each once it is in view, nothing slides, and no edit is under way."""
            script = """
                const element = document.querySelector(arguments[0]);
                const still = !document.querySelector("#page[aria-busy=true], .model-panel[aria-busy=true]");
                const visible = element?.checkVisibility({visibilityProperty: true});
                if (!still || !visible || element.disabled) return false;
                element.click();
                return true;"""
            for each in selectors:
                chromium._wait_for(lambda driver, each=each: driver.execute_script(script, each), None, each)

        def view(self, tab, view=None):
            self.click(f".tab-{tab}", *[f'.views [value="{view}"]'] * bool(view))

        def type(self, selector, *keys):
            chromium.wait_for_element(selector).send_keys(Keys.CONTROL, "a")
            chromium.find_element(selector).send_keys(*keys)

        def plot(self, id, expression):
            """Evaluates JavaScript in which `graph` is the plot, and `trace(name)` one of its traces."""
            return chromium.driver.execute_script(f"""
                const graph = document.querySelector("#{id} .js-plotly-plot");
                const trace = (name) => graph?.data?.find((each) => each.name === name);
                return {expression};""")

        def move_to(self, id, x, y):
            """Actions that begin at a place given in the plot's own units."""
            frame, axes = "graph.getBoundingClientRect()", "graph._fullLayout"
            left = self.plot(id, f"{frame}.left + {axes}.xaxis._offset + {axes}.xaxis.d2p({x})")
            top = self.plot(id, f"{frame}.top + {axes}.yaxis._offset + {axes}.yaxis.d2p({y})")
            actions = ActionChains(chromium.driver, duration=20)
            actions.w3c_actions.pointer_action.move_to_location(round(left), round(top))
            return actions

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
