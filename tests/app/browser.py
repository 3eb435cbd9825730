"""Chromium, with waits that poll inside the page and actions that wait until the page is at rest."""

import os
import shutil
import time
from pathlib import Path

from dash.testing.browser import Browser
from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver import ActionChains, Keys

_SECONDS = 60
_OVERTAKEN = (
    exceptions.StaleElementReferenceException,
    exceptions.ElementClickInterceptedException,
    exceptions.ElementNotInteractableException,
)
_POLL = """
const done = [...arguments].pop(), end = Date.now() + 2000;
const poll = () => {
  let value, fault;
  try { value = (EXPRESSION) } catch (error) { fault = String(error) }
  value || Date.now() > end ? done([value, fault]) : setTimeout(poll, 15);
};
poll();
"""


class Chromium(Browser):
    """Dash's test browser on the Chromium that is installed, with no traffic of its own."""

    def __init__(self):
        super().__init__("chrome", percy_run=False, percy_finalize=False, wait_timeout=_SECONDS)
        self.driver.implicitly_wait(0)

    def _get_chrome(self):
        names = ("chromium", "chromium-browser", "google-chrome")
        options = webdriver.ChromeOptions()
        options.binary_location = next(filter(None, map(shutil.which, names)), "")
        for flag in ("headless", "disable-background-networking", "disable-component-update", "disable-gpu"):
            options.add_argument(f"--{flag}")
        options.add_argument("--disable-dev-shm-usage")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        driver = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
        window = {"width": 1440, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", window)
        source = Path(__file__).with_suffix(".js").read_text("utf-8")
        driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": source})
        return driver

    def until(self, expression, *arguments, shown="null"):
        """The first true value of some JavaScript. If there is none, the failure gives that of `shown`."""
        deadline = time.monotonic() + _SECONDS
        while time.monotonic() < deadline:
            try:
                value, fault = self.driver.execute_async_script(
                    _POLL.replace("EXPRESSION", expression), *arguments
                )
            except (exceptions.JavascriptException, exceptions.TimeoutException, *_OVERTAKEN) as error:
                value, fault = None, error.msg  # the document went meanwhile, or the element
            if value not in (None, False, 0, ""):
                return value
        found = fault or self.driver.execute_script(f"return {shown}", *arguments)
        raise AssertionError(f"Never true of {arguments}: {expression}. Found: {found!r}")

    def rest(self):
        self.until("watch.isAtRest()")

    def find_element(self, selector):
        return self.until("watch.isAtRest() && document.querySelector(arguments[0])", selector)

    wait_for_element = find_element

    def wait_for_no_elements(self, selector):
        self.until("!document.querySelector(arguments[0])", selector)

    def shows(self, selector, words):
        text = "watch.text(arguments[0])"
        self.until(f"{text}?.includes(arguments[1])", selector, words, shown=text)

    wait_for_contains_text = shows

    def wait_for_text_to_equal(self, selector, words):
        text = "watch.text(arguments[0])"
        self.until(f"{text} === arguments[1]", selector, words, shown=text)

    def click(self, *selectors):
        """With the mouse, each once it is in view and nothing slides or covers it."""
        for each in selectors:
            self._act(lambda element: element.click(), "watch.aim(watch.usable(arguments[0]))", each)

    def choose(self, selector, label):
        """From one of Mantine's lists."""
        self.click(selector)
        self._act(lambda option: option.click(), "watch.aim(watch.option(arguments[0]))", label)

    def press(self, selector, *keys):
        self._act(lambda element: element.send_keys(*keys), "watch.usable(arguments[0])", selector)

    def type(self, selector, *keys):
        """Over what the field holds. To enter a field may itself change the page."""
        self.until("watch.usable(arguments[0]).focus() || true", selector)
        self.press(selector, Keys.CONTROL, "a", Keys.NULL, *keys)

    def enter(self, selector, text):
        self.type(selector, text, Keys.TAB)

    def upload(self, path, name="file"):
        self.find_element(f"#{name}-picker").send_keys(str(path))

    def plot(self, id, expression):
        """Evaluates JavaScript, once it can, in which `graph` is the plot and `trace(name)` a trace."""
        return self.until(f"watch.inPlot(arguments[0], (graph, trace) => [{expression}])", id)[0]

    def plotted(self, id, condition):
        """The same, once the value is true."""
        return self.until(f"watch.inPlot(arguments[0], (graph, trace) => {condition})", id)

    def pixels(self, id, *places):
        """Of places that are given in a plot's own units."""
        pixels = "arguments[1].map((place) => watch.pixel(graph, ...place))"
        script = f"watch.isAtRest() && !plots.isDrawing && watch.inPlot(arguments[0], (graph) => {pixels})"
        return self.until(script, id, places)

    def mouse_at(self, x, y):
        actions = ActionChains(self.driver, duration=20)
        actions.w3c_actions.pointer_action.move_to_location(x, y)
        return actions

    def drag(self, id, *places):
        """Over a plot. The button stays down, until the actions that are returned release it."""
        first, *others = self.pixels(id, *places)
        actions = self.mouse_at(*first).click_and_hold()
        for each in others:
            actions.w3c_actions.pointer_action.move_to_location(*each)
        actions.perform()
        return self.mouse_at(*others[-1])

    def go(self, path):
        """As by a link, which keeps the scripts that are loaded."""
        self.until("watch.isAtRest() && !dash_clientside.shell.go(arguments[0])", path)
        self.rest()

    def reload(self):
        self.rest()
        is_searching = self.driver.execute_script("return watch.isSearching")
        self.driver.refresh()
        self.driver.execute_script("watch.isSearching = arguments[0]", is_searching)

    def launched(self):
        """The next run, or race, for which a page that is not `searching` asks for a search."""
        return self.until("watch.launches.shift()")

    def _act(self, action, expression, argument):
        for attempts_left in reversed(range(10)):
            try:
                return action(self.until(expression, argument))
            except _OVERTAKEN:
                if not attempts_left:
                    raise
        return None
