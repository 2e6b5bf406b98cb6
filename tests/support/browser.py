"""Headless Chromium, driven through chromedriver's WebDriver protocol."""

import base64
import contextlib
import http.client
import json
import os
import signal
import subprocess

from tests.support.outside import free_port, program, wait_until

TAB, ENTER, END, HOME, LEFT = "\ue004", "\ue007", "\ue010", "\ue011", "\ue012"
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--hide-scrollbars",
    # The rest save CPU: no toolbar to draw, no new process for each page, and no gliding scroll.
    "--kiosk",
    "--process-per-site",
    "--disable-site-isolation-trials",
    "--disable-features=BackForwardCache,RenderDocument,SpareRendererForSitePerProcess,"
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "--enable-features=NetworkServiceInProcess2",
    "--in-process-gpu",
    "--disable-smooth-scrolling",
]


class Browser:
    """Use it in a `with`."""

    def __init__(self, profile):
        self._port = free_port()
        self._session = ""
        flags = [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        self._capabilities = {
            "goog:chromeOptions": {"binary": program("chromium"), "args": flags},
            "goog:loggingPrefs": {"browser": "ALL"},
            "timeouts": {"implicit": 30_000},  # Milliseconds, for an element to appear.
        }

    def __enter__(self):
        self._driver = subprocess.Popen(
            [program("chromedriver"), f"--port={self._port}"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "TZ": "UTC"},
            start_new_session=True,
        )
        try:
            wait_until(self._is_ready, "chromedriver")
            created = self._call("/session", capabilities={"alwaysMatch": self._capabilities})
        except BaseException:
            self.__exit__()
            raise
        self._session = f"/session/{created['sessionId']}"
        return self

    def __exit__(self, *_):
        with contextlib.suppress(OSError, AssertionError):
            self._call("", "DELETE")
        os.killpg(self._driver.pid, signal.SIGKILL)
        self._driver.wait()

    def open(self, url, width=1280, height=900):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.devtools("Emulation.setDeviceMetricsOverride", **size)
        self.devtools("Emulation.setTouchEmulationEnabled", enabled=width < 600)
        if "#" in url:  # Or a page that differs only by its fragment would not load afresh.
            self._call("/url", url="about:blank")
        self._call("/url", url=url)

    @contextlib.contextmanager
    def second_tab(self):
        first = self._call("/window", "GET")
        self._call("/window", handle=self._call("/window/new", type="tab")["handle"])
        yield
        self._call("/window", "DELETE")
        self._call("/window", handle=first)

    def devtools(self, command, **params):
        return self._call("/goog/cdp/execute", cmd=command, params=params)

    def run(self, script, *args):
        return self._call("/execute/sync", script=script, args=args)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.run(script, selector)

    def wait_for(self, selector):
        return wait_until(lambda: self.texts(selector), selector)

    def click(self, selector):
        self._call(f"/element/{self._find(selector)}/click")

    def type(self, selector, keys):
        self._call(f"/element/{self._find(selector)}/value", text=keys)

    def press(self, keys):
        """Type wherever the focus is."""
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self._call("/actions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def point_at(self, x, y):
        self.devtools("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

    def box(self, selector):
        """Return the left, top, right and bottom of an element on the screen."""
        script = "const box = document.querySelector(arguments[0]).getBoundingClientRect();"
        return self.run(f"{script} return [box.left, box.top, box.right, box.bottom]", selector)

    def reveal(self, selector):
        self.run("document.querySelector(arguments[0]).scrollIntoView({block: 'center'})", selector)

    def stroke(self, pointer, *places):
        """Press a "mouse" or a "touch" at the first place, and let go at the last."""
        first, *rest = (
            {"type": "pointerMove", "x": round(x), "y": round(y), "duration": 0} for x, y in places
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        source = {"type": "pointer", "id": pointer, "parameters": {"pointerType": pointer}}
        self._call("/actions", actions=[{**source, "actions": [first, down, *rest, up]}])

    def tap(self, selector):
        self.reveal(selector)
        left, top, right, bottom = self.box(selector)
        self.stroke("touch", ((left + right) / 2, (top + bottom) / 2))

    def complaints(self):
        """Return script errors, failed loads and policy violations since the last look."""
        entries = self._call("/se/log", type="browser")
        return [each["message"] for each in entries if each["level"] in {"SEVERE", "WARNING"}]

    def screenshot(self):
        return base64.b64decode(self._call("/screenshot", "GET"))

    def _find(self, selector):
        return next(iter(self._call("/element", using="css selector", value=selector).values()))

    def _is_ready(self):
        with contextlib.suppress(OSError):
            return self._call("/status", "GET")["ready"]
        return False

    def _call(self, path, method="POST", **fields):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self._port, 90)) as driver:
            body = json.dumps(fields) if method == "POST" else None
            driver.request(method, self._session + path, body)
            response = driver.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value
