"""A person at the console in Chromium, who has only a keyboard or only a touch screen."""

from mediabot.testing.harness import PASSWORD
from tests.support.browser import ENTER, TAB
from tests.support.outside import wait_until

DESKTOP, PHONE = 1280, 390
_TABS_TO = """
const kinds = 'a, button, select, [tabindex], input:not([type=hidden])';
const stops = [...document.querySelectorAll(kinds)];
const wanted = document.querySelector(arguments[0]);
return stops.indexOf(wanted) - stops.indexOf(document.activeElement)"""
_MARK_IN_ROW = """
const rows = [...document.querySelectorAll('tbody tr')];
const row = rows.find(each => each.textContent.includes(arguments[0]));
row.querySelector(arguments[1]).id = 'wanted'"""

_NEW_PAGE = """
const isLoaded = !window.isOld && document.readyState == 'complete';
return isLoaded && [document.documentElement.scrollWidth, document.body.innerText]"""


class Operator:
    """At desktop width every step is a key; at phone width it is a tap."""

    def __init__(self, browser, url, width):
        self.browser = browser
        self.url = url
        self.width = width

    @property
    def text(self):
        return " ".join(self.browser.run("return document.body.innerText").split())

    @property
    def address(self):
        return self.browser.run("return location.href").removeprefix(self.url)

    def open(self, address):
        self.browser.open(f"{self.url}/console/{address}", self.width)
        return self._loaded()

    def row(self, words):
        rows = (" ".join(each.split()) for each in self.browser.texts("tbody tr"))
        return next((each for each in rows if words in each), None)

    def reach(self, selector):
        if self.width == PHONE:
            self.browser.tap(selector)
        else:
            # A date field has a stop for each of its parts, so one count may fall short.
            while (stops := self.browser.run(_TABS_TO, selector)) > 0:
                self.browser.press(TAB * stops)
            assert self.browser.run("return document.activeElement.matches(arguments[0])", selector)

    def follow(self, selector):
        """Use a link or a button, and return the text of the page that it leads to."""
        self.browser.run("window.isOld = true")
        self.reach(selector)
        if self.width != PHONE:
            self.browser.press(ENTER)
        return self._loaded()

    def send(self, form, button="", /, **fields):
        """Fill in a form, field by field in its own order, and return the answer."""
        for name, value in fields.items():
            field = f"#{form} [name={name}]"
            if self.width == PHONE and self.browser.texts(f"{field} option"):
                self.browser.click(f"{field} [value='{value}']")  # The list is the system's.
                continue
            self.reach(field)
            self.browser.run("document.activeElement.select?.()")
            self.browser.press(value)
        self.follow(f"#{form} button" + (f"[value={button}]" if button else ""))
        return self.answer

    def in_row(self, words, form):
        """Press a row's button, or its link for the form `edit`."""
        self.browser.run(_MARK_IN_ROW, words, "a.action" if form == "edit" else f"[value={form}]")
        self.follow("#wanted")
        return self.answer

    def erase(self, words, form="delete"):
        assert not self.in_row(words, form), "it did not ask first"
        return self.send("confirm")

    @property
    def answer(self):
        return " ".join(self.browser.texts("[role=status], [role=alert]"))

    def log_in(self, name, password=PASSWORD):
        return self.send("login", name=name, password=password)

    def _loaded(self):
        width, text = wait_until(lambda: self.browser.run(_NEW_PAGE), "the next page")
        assert width <= self.width
        return " ".join(text.split())
