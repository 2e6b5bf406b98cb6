"""`[plugins.ScriptDryRun]`.

As the script protocol lays down, a value that makes no sense leaves the safe default, and a bad
entry of a list is skipped. Each gets a warning that names its line.
"""

import os
import re
from collections.abc import Mapping

from mediabot.plugin import Config, Section, Setting, fold_accents, kinds, shorten
from mediabot.services.plugins.settings import PLUGINS, gate, lenient

EVENT_NAMES = ("join", "part", "topic", "kick")
ROUTE_KEYS_MAX = 20
ROUTE_VALUE_MAX_CHARS = 512
COOLDOWN_MAX_SECONDS = 3600
SIDECAR_NAME = r"[a-z0-9][a-z0-9_-]{0,31}"


def _mode(word: str) -> str:
    if word not in {"apply", "dry-run", "dry_run", "dryrun", "dry"}:
        raise ValueError
    return "apply" if word == "apply" else "dry-run"


def _cooldown(word: str) -> int:
    seconds = max(1, min(int(word), COOLDOWN_MAX_SECONDS))
    if seconds != int(word):
        raise kinds.Repaired(f"it goes from 1 to {COOLDOWN_MAX_SECONDS}; using {seconds}", seconds)
    return seconds


def _command_name(word: str) -> str:
    return fold_accents(word.strip().lstrip(".!"))


def _command_names(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_command_name, kinds.WORDS.read(text, "")))))


def _routes(expects: str, names: tuple[str, ...] = ()) -> kinds.Kind[Mapping[str, str]]:
    def parse(text: str) -> Mapping[str, str]:
        routes, skipped = {}, []
        # A value's lines are joined with spaces, so a space before `name=` also separates entries.
        for entry in re.split(r"[,;]| (?=[\w!.-]+=)", text) if text else ():
            word, _, path = entry.partition("=")
            name = _command_name(word)
            is_name = name in names if names else name[:1].isalnum() and len(name.split()) == 1
            if is_name and path.strip():
                routes[name] = path.strip()
            elif entry.strip():
                skipped.append(entry.strip())
        if skipped:
            raise kinds.Repaired(f"skipped {shorten(skipped[0], 80)!r}: expected {expects}", routes)
        return routes

    return kinds.Kind(expects, parse)


def sidecar_name(script: str) -> str:
    return os.path.splitext(os.path.basename(script))[0].lower()


def _sidecars(text: str) -> Mapping[str, str]:
    sidecars: dict[str, str] = {}
    skipped = []
    for entry in re.sub(r"\s*=\s*", "=", re.sub("[,;]", " ", text)).split():
        word, _, path = entry.rpartition("=")
        name = word.lower() or sidecar_name(path)
        if not re.fullmatch(SIDECAR_NAME, name) or sidecars.setdefault(name, path) != path:
            skipped.append(entry)
    if skipped:
        advice = "write name=path, with a name of its own made of a-z 0-9 _ -"
        raise kinds.Repaired(f"skipped {shorten(skipped[0], 80)!r}: {advice}", sidecars)
    return sidecars


def _pairs(text: str) -> Mapping[str, str]:
    pairs: dict[str, str] = {}
    dropped = []
    for place, pair in enumerate(filter(str.strip, text.split(";")), 1):
        key, equals, value = (part.strip() for part in pair.partition("="))
        fits = len(value) <= ROUTE_VALUE_MAX_CHARS and len({*pairs, key}) <= ROUTE_KEYS_MAX
        if equals and fits and re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", key):
            pairs[key] = value
        else:
            dropped.append(place)
    if dropped:  # Report the pair's position, not its text, which may be a credential.
        limits = f"{ROUTE_KEYS_MAX} of key=value, each value up to {ROUTE_VALUE_MAX_CHARS} long"
        raise kinds.Repaired(f"dropped pair {dropped[0]}: expected at most {limits}", pairs)
    return pairs


BRIDGE = Section(
    "plugins.ScriptDryRun",
    """\
The script bridge: it gives commands and events to Perl, Python and Tcl scripts.

A script (.pl, .py or .tcl) runs with no shell, for 3 seconds at most. It is not in a sandbox. \
It reads one JSON object on stdin and writes one on stdout:
  {"protocol":"mediabot-script-v1","event":"public_command",
   "data":{"command":"proll","channel":"#c","target":"#c","nick":"Ann","args":["2d6"]}}
  {"protocol":"mediabot-script-v1","ok":true,"actions":[{"type":"reply","text":"9"}]}

The actions are reply, notice, log, timer and store, and topic, kick, ban and unban behind \
gates of their own. One invalid action rejects the whole plan. In dry-run, scripts run and their \
plans are checked, but nothing is done. Real output needs both ACTION_MODE=apply and ALLOW_IRC=yes.

The six examples, of which the last three are named so as not to hide roll, 8ball and choose:
  ROUTES=hello=examples/hello_perl.pl, pyhello=examples/hello_python.py,
    tclhello=examples/hello_tcl.tcl, proll=examples/roll.py,
    p8ball=examples/eightball.tcl, pchoose=examples/choose.pl

On the partyline, see .plugins, .plugins config, and .scriptdryrun status, last, config, timers \
and events. `mediabot script PATH` tries a script with no IRC server.""",
)
COMMANDS = Setting(
    BRIDGE,
    "COMMANDS",
    kinds.Kind("names separated by commas or spaces", _command_names),
    "",
    "The commands that SCRIPT may take. A command in ROUTES need not be listed.",
)
ROUTES = Setting(
    BRIDGE,
    "ROUTES",
    _routes("name=path entries, separated by commas"),
    "",
    "Each command's script, under SCRIPT_DIR. Anyone in a channel may use it, unless the "
    "script's manifest gives a level. There it replaces a built-in command of the same name, even "
    "in dry-run.",
)
SIDECARS = Setting(
    BRIDGE,
    "SIDECARS",
    kinds.Kind("paths or name=path entries, separated by commas", _sidecars),
    "",
    "Scripts to load as plugins. The manifest beside each names its commands and events.",
)
SCRIPT = Setting(
    BRIDGE,
    "SCRIPT",
    kinds.TEXT,
    "",
    "The fallback for commands with no route. Take care: with COMMANDS empty it is given every "
    "channel command in dry-run, and takes them all over if applied with APPLY_REQUIRE_SCOPE off.",
)
ACTION_MODE = Setting(
    BRIDGE,
    "ACTION_MODE",
    lenient("dry-run or apply", _mode, "dry-run"),
    "dry-run",
    "Whether a script's plan is only checked, or carried out.",
    switch=True,
)
ALLOW_IRC = gate(BRIDGE, "ALLOW_IRC", "no", "Let applied plans send anything to IRC.")
ALLOW_TOPIC = gate(BRIDGE, "ALLOW_TOPIC", "no", "Also let them set their channel's topic.")
ALLOW_KICK = gate(BRIDGE, "ALLOW_KICK", "no", "Also let them kick from their channel.")
ALLOW_BAN = gate(BRIDGE, "ALLOW_BAN", "no", "Also let them ban and unban in their channel.")
REQUIRE_SCOPE = gate(
    BRIDGE, "APPLY_REQUIRE_SCOPE", "yes", "When applying, run only what ROUTES or COMMANDS names."
)
EVENTS = Setting(
    BRIDGE,
    "EVENTS",
    _routes("event=path entries for join, part, topic or kick", EVENT_NAMES),
    "",
    "The script of each channel event, such as join=examples/welcome.tcl.",
)
EVENT_COOLDOWN = Setting(
    BRIDGE,
    "EVENT_COOLDOWN",
    lenient(f"a whole number from 1 to {COOLDOWN_MAX_SECONDS}", _cooldown, "10"),
    "10",
    "Seconds between runs for one event in one channel. Events in between are dropped.",
)
ROUTE_CONFIG = Setting(
    BRIDGE,
    "CONFIG_<route>",
    kinds.Kind("key=value pairs, separated by semicolons", _pairs),
    "",
    "What the script of one name in ROUTES or EVENTS gets as data.config.",
    secret=True,
)

for _key, _setting in BRIDGE.settings.items():
    _setting.spellings = [f"plugins.script_dryrun.{_key}", f"SCRIPT_DRYRUN_{_key}"]
SCRIPT.spellings = [*SCRIPT.spellings, "SCRIPT_DRYRUN_PATH"]

IN_PLUGINS = PLUGINS.part()
PERL_DATA_DIR = Setting(
    IN_PLUGINS,
    "DATA_DIR",
    kinds.PATH,
    "plugin-data",
    "Where the Perl Mediabot kept each script's NAME.json. A script that has stored nothing here "
    "starts from that file.",
)


def routed_scripts(config: Config) -> list[str]:
    scripts = [*config[ROUTES].values(), *config[EVENTS].values(), config[SCRIPT]]
    return list(dict.fromkeys(filter(None, scripts)))


IN_PLUGINS.extension_names.append(
    lambda config: [*config[SIDECARS], *map(sidecar_name, routed_scripts(config))]
)

SECTIONS = [BRIDGE, IN_PLUGINS]
