"""What the examples of these commands need before they can run."""

from tests.support.examples import given
from tests.support.outside import ROOT

GREETER = f"[plugins]\nAUTOLOAD=1\nENABLED=greeter\nPLUGIN_DIR={ROOT / 'plugins'}"

SET_UP = {
    "plugins load": given("!plugins unload greeter", settings=GREETER),
    "plugins unload": given(settings=GREETER),
    "plugins reload": given(settings=GREETER),
    "plugins enable": given("!plugins disable greeter", settings=GREETER),
    "plugins disable": given(settings=GREETER),
}
