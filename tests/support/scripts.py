"""Settings and responses for tests of the script bridge."""

import json

from mediabot.runtime.ports import Finished

APPLY = "ACTION_MODE=apply\nALLOW_IRC=yes\n"
ALL_GATES = f"{APPLY}ALLOW_TOPIC=yes\nALLOW_KICK=yes\nALLOW_BAN=yes\n"
HELLO = "examples/hello_perl.pl"

SIX_ROUTES = """\
[plugins]
AUTOLOAD=1
ENABLED=Mediabot::Plugin::ScriptDryRun

[plugins.ScriptDryRun]
COMMANDS=hello,pyhello,tclhello,proll,p8ball,pchoose
ROUTES=hello=examples/hello_perl.pl, pyhello=examples/hello_python.py, \
tclhello=examples/hello_tcl.tcl, proll=examples/roll.py, p8ball=examples/eightball.tcl, \
pchoose=examples/choose.pl
ACTION_MODE=apply
ALLOW_IRC=yes
APPLY_REQUIRE_SCOPE=yes
"""


def bridge(keys):
    return f"[plugins]\nAUTOLOAD=1\nENABLED=ScriptDryRun\n[plugins.ScriptDryRun]\n{keys}\n"


def plan(*actions):
    return Finished(0, json.dumps({"actions": actions}).encode(), b"")


def reply(text="hi", **fields):
    return {"type": "reply", "text": text, **fields}
