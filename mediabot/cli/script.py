"""`mediabot script`: one run of one script, as the bot would make it. Nothing is applied."""

import argparse
import os
import sys

from mediabot.adapters.system import real_world
from mediabot.cli import EXIT_FAILED, load_or_defaults
from mediabot.config.schema import Config
from mediabot.config.sections.connection import NICK
from mediabot.features.scripts import policy, runner, settings
from mediabot.features.scripts.actions import Scene
from mediabot.features.scripts.protocol import Data, data_of, encode_request
from mediabot.irc.isupport import ISupport
from mediabot.runtime.tasks import Task, within
from mediabot.services.plugins import settings as plugin_settings
from mediabot.text import fold_accents, one_line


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
    parser.add_argument("--command", help="default: the script's route, else its file name")
    parser.add_argument("--event", choices=settings.EVENT_NAMES, help="instead of a command")
    parser.add_argument(
        "--timers", action="store_true", help="also make the run of each timer, without waiting"
    )


def run(options: argparse.Namespace) -> int:
    config = load_or_defaults(options.conf)
    for warning in config.warnings:
        print(warning, file=sys.stderr)
    script = _relative(options.path, config[plugin_settings.SCRIPT_DIR])
    route = options.event or fold_accents(options.command or _command_of(script, config))
    data = {**_data(options, route), **policy.route_config(config, route)}
    scene = Scene(options.channel, ISupport(), f"{config[NICK]}!bot@localhost")
    runs = [_run_once(config, scene, runner.Run(script, options.event or "public_command", data))]
    for action in runs[0].plan:
        if options.timers and action.type == "timer":
            later = {**data, "timer_name": action.subject, "timer_delay": str(action.delay)}
            print()
            runs.append(_run_once(config, scene, runner.Run(script, "timer", later)))
    return 0 if all(each.outcome == "ok" for each in runs) else EXIT_FAILED


def _relative(path: str, folder: str) -> str:
    """Take a path as the shell completes it, if it leads into the scripts' folder."""
    whole = os.path.abspath(path)
    is_inside = whole.startswith(os.path.join(folder, "")) and os.path.lexists(whole)
    return os.path.relpath(whole, folder) if is_inside else path


def _command_of(script: str, config: Config) -> str:
    routed = (name for name, path in config[settings.ROUTES].items() if path == script)
    return next(routed, os.path.splitext(os.path.basename(script))[0])


def _data(options: argparse.Namespace, route: str) -> Data:
    channel, nick, text = options.channel, options.nick, " ".join(options.words)
    if not options.event:
        return data_of(channel, nick, text.split(), command=route)
    if route == "kick":
        return data_of(channel, nick, kicked="ben", message=text)
    words = {"join": {}, "part": {"message": text}, "topic": {"topic": text}}[route]
    return data_of(channel, nick, (), ident=nick, host="host.example", **words)


def _run_once(config: Config, scene: Scene, run: runner.Run) -> runner.Run:
    def show(label: str, text: str) -> None:
        print(f"{label + ':':9}{one_line(run.masked(text))}")

    show("request", encode_request(run.event, run.data).decode())
    reactor, world = real_world()
    task = Task(world.loop, runner.execute(world, config[plugin_settings.SCRIPT_DIR], run, scene))
    try:
        reactor.run(within(world.loop, 2 * runner.SCRIPT_SECONDS, task))
    finally:
        task.cancel()  # After Ctrl-C, which does not reach the script's own process group.
    for action in run.plan:
        gate = policy.applies(config) and policy.closed_gate(config, action.type)
        show("plan", f"{action}  [held back: {gate}]" if gate else str(action))
    if not run.plan:
        show("plan", "no action")
    for line in run.stderr:
        show("stderr", line)
    for error in run.errors:
        show("fault", error)
    show("time", f"{run.milliseconds:.1f} ms")
    return run
