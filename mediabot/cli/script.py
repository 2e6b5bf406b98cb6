"""`mediabot script`: one run of one script, as the bot would make it. Nothing is applied."""

import argparse
import contextlib
import json
import os
import sys

from mediabot.adapters.clock import SystemClock
from mediabot.adapters.system import real_world
from mediabot.app import database_path
from mediabot.cli import EXIT_FAILED, load_or_defaults
from mediabot.config.schema import Config
from mediabot.config.sections.connection import NICK
from mediabot.config.sections.main import TIME_ZONE
from mediabot.features.scripts import attaching, documents, observing, policy, runner, settings
from mediabot.features.scripts.actions import Action, Scene
from mediabot.features.scripts.manifests import CHANNEL_EVENTS, CLOCK_EVENT, Manifest
from mediabot.features.scripts.protocol import Data, data_of, encode_request
from mediabot.irc.isupport import ISupport
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.tasks import Task, within
from mediabot.services.plugins import settings as plugin_settings
from mediabot.store.schema import connect, outside_faults
from mediabot.text import fold_accents, one_line

_SIDECAR_EVENTS = {**CHANNEL_EVENTS, "cron": CLOCK_EVENT}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="relative to SCRIPT_DIR, or a file inside it")
    # With "*", argparse would refuse words that come after an option.
    parser.add_argument(
        "words",
        nargs="+",
        default=[],
        metavar="ARGS",
        help="the command's arguments; for an event, its message or topic",
    ).required = False
    parser.usage = "%(prog)s [options] PATH [ARGS ...]"
    parser.add_argument("--nick", default="ann", help="default: ann")
    parser.add_argument("--channel", default="#lab", help="default: #lab")
    parser.add_argument("--command", help="default: its route, its manifest's first, or its name")
    parser.add_argument("--event", choices=_SIDECAR_EVENTS, help="instead of a command")
    parser.add_argument(
        "--storage", type=_document, metavar="JSON", help="default: what the script has stored"
    )
    parser.add_argument(
        "--timers", action="store_true", help="also make the run of each timer, without waiting"
    )


def run(options: argparse.Namespace) -> int:
    config = load_or_defaults(options.conf)
    for warning in config.warnings:
        print(warning, file=sys.stderr)
    script = _relative(options.path, config[plugin_settings.SCRIPT_DIR])
    try:
        trial = _Trial(config, script, options)
    except Unavailable as error:
        print(f"{'fault:':9}{error}")
        return EXIT_FAILED
    runs = [trial.attempt(trial.event, trial.data)]
    for action in runs[0].plan:
        if options.timers and action.type == "timer" and not trial.is_sidecar:
            print()
            later = {"timer_name": action.subject, "timer_delay": str(action.delay)}
            runs.append(trial.attempt("timer", {**trial.data, **later}))
    return 0 if all(each.outcome == "ok" for each in runs) else EXIT_FAILED


def _document(text: str) -> str:
    try:
        return documents.encode(json.loads(text))
    except (ValueError, RecursionError) as fault:
        raise argparse.ArgumentTypeError(str(fault)) from None


def _relative(path: str, folder: str) -> str:
    """Take a path as the shell completes it, if it leads into the scripts' folder."""
    whole = os.path.abspath(path)
    is_inside = whole.startswith(os.path.join(folder, "")) and os.path.lexists(whole)
    return os.path.relpath(whole, folder) if is_inside else path


def _command_of(script: str, config: Config, manifest: Manifest | None) -> str:
    routed = [name for name, path in config[settings.ROUTES].items() if path == script]
    return [*routed, *(manifest.commands if manifest else ()), settings.sidecar_name(script)][0]


def _route_data(options: argparse.Namespace, event: str) -> Data:
    channel, nick, text = options.channel, options.nick, " ".join(options.words)
    if event not in settings.EVENT_NAMES:
        raise Unavailable("bad_event", f"only a sidecar that lists it gets the event {event}")
    if event == "kick":
        return data_of(channel, nick, kicked="ben", message=text)
    words = {"join": {}, "part": {"message": text}, "topic": {"topic": text}}[event]
    return data_of(channel, nick, (), ident=nick, host="host.example", **words)


def _sidecar_data(options: argparse.Namespace, kind: str, config: Config) -> Data:
    if kind == "cron":
        return observing.clock_data(SystemClock.time(), config[TIME_ZONE])
    nick, text = options.nick, " ".join(options.words)
    who = {"kicked": "ben"} if kind == "kick" else {"ident": nick, "host": "host.example"}
    words = {"join": {}, "topic": {"topic": text}, "nick": {"new_nick": text or f"{nick}_"}}
    channel = "" if kind in {"nick", "quit"} else options.channel
    fields = {"nick": nick, **who, **words.get(kind, {"message": text})}
    return observing.event_data(kind, channel, False, **fields)


def _stored(config: Config, name: str) -> str | None:
    path, folder = database_path(config), config[settings.PERL_DATA_DIR]
    if os.path.exists(path):
        with contextlib.closing(connect(path, read_only=True)) as db, outside_faults(path):
            if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'script_document'").fetchone():
                return documents.peek(db, name, folder)
    return documents.read_perl_file(folder, name)


class _Trial:
    """The request that the bot would make. A script with a manifest and no route is a sidecar."""

    def __init__(self, config: Config, script: str, options: argparse.Namespace) -> None:
        self._config, self._script = config, script
        self._manifest = manifest = attaching.manifest_of(config, script)
        self.is_sidecar = bool(manifest) and script not in settings.routed_scripts(config)
        kind = options.event or self._first_event(options)
        route = kind or fold_accents(options.command or _command_of(script, config, manifest))
        if not kind:
            self.event, words = "public_command", " ".join(options.words).split()
            data: Data = data_of(options.channel, options.nick, words, command=route)
        elif manifest and self.is_sidecar and _SIDECAR_EVENTS[kind] in manifest.events:
            self.event, data = _SIDECAR_EVENTS[kind], _sidecar_data(options, kind, config)
        else:
            self.event, data = kind, _route_data(options, kind)
        self._storage: str | None = None
        if manifest:
            listed = (name for name, path in config[settings.SIDECARS].items() if path == script)
            manifest = manifest._replace(name=next(listed, manifest.name))
            self._storage = options.storage or _stored(config, manifest.name)
            level = "" if kind else f"; {route} is for {manifest.needs(route).describe()}"
            print(f"{'plugin:':9}{manifest.name} {manifest.version}{level}")
        self.data = {**data, **attaching.route_settings(config, route, manifest)}

    def _first_event(self, options: argparse.Namespace) -> str:
        """A sidecar with no command is tried with an event that it listens to."""
        manifest = self._manifest
        if manifest is None or manifest.commands or options.command or not self.is_sidecar:
            return ""
        return next((kind for kind, name in _SIDECAR_EVENTS.items() if name in manifest.events), "")

    def attempt(self, event: str, data: Data) -> runner.Run:
        if self._storage:
            data = {**data, "storage": json.loads(self._storage)}
        config, run = self._config, runner.Run(self._script, event, data)
        scene = Scene(str(data.get("channel", "")), ISupport(), f"{config[NICK]}!bot@localhost")

        def show(label: str, text: str) -> None:
            print(f"{label + ':':9}{one_line(run.masked(text))}")

        show("request", encode_request(event, data).decode())
        reactor, world = real_world()
        folder = config[plugin_settings.SCRIPT_DIR]
        task = Task(world.loop, runner.execute(world, folder, run, scene))
        try:
            reactor.run(within(world.loop, 2 * runner.SCRIPT_SECONDS, task))
        finally:
            task.cancel()  # After Ctrl-C, which does not reach the script's own process group.
        for action in run.plan:
            gate = self._held_back(action)
            show("plan", f"{action}  [held back: {gate}]" if gate else str(action))
        if not run.plan:
            show("plan", "no action")
        for line in run.stderr:
            show("stderr", line)
        for error in run.errors:
            show("fault", error)
        show("time", f"{run.milliseconds:.1f} ms")
        stores = (action.text for action in run.plan if action.type == "store" and self._manifest)
        self._storage = next(stores, self._storage)
        return run

    def _held_back(self, action: Action) -> str | None:
        config, kind = self._config, action.type
        never = policy.unavailable(
            kind, is_sidecar=self.is_sidecar, has_manifest=bool(self._manifest)
        )
        return never or (policy.closed_gate(config, kind) if policy.applies(config) else None)
