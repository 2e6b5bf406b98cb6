"""The command line. Each subcommand is a module with `add_arguments` and `run`."""

import atexit
import contextlib
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from mediabot import __version__
from mediabot.config.reader import ConfigError
from mediabot.config.schema import Config
from mediabot.runtime.errors import Refusal, Unavailable

DEFAULT_CONF = "mediabot.conf"
EXIT_FAILED = 1
EXIT_BAD_SETUP = 78  # EX_CONFIG: starting again would not help.
EXIT_BROKEN_PIPE = 141  # As a shell reports a program that SIGPIPE has ended.
EXIT_INTERRUPTED = 130  # As a shell reports Ctrl-C.

# Loading modules and batching log lines each make thousands of live objects. At its default
# threshold of 700, the garbage collector would scan them many times and free nothing.
YOUNG_OBJECTS_BEFORE_COLLECTION = 50_000

# By name: the module, which is imported only when it is the one asked for, and its purpose.
SUBCOMMANDS = {
    "run": ("run", "run the bot; a URL on the first run writes its configuration"),
    "try": ("practice", "talk to the bot in a practice channel, with no network"),
    "check": ("check", "check the configuration file"),
    "user": ("user", "add or list accounts, or set a password"),
    "ctl": ("ctl", "run a command in the running bot, and print its answer"),
    "ask": ("ask", "put a question to the AI council"),
    "probe": ("probe", "test the AI providers one at a time"),
    "script": ("script", "run one script as the bot would"),
    "feed": ("feed", "show what the bot reads in a feed"),
    "web": ("web", "serve the dashboard and the console"),
    "setup": ("setup", "set up a statistics hub or publisher"),
    "backup": ("backup", "back up the data, even while the bot runs"),
    "restore": ("restore", "restore a backup"),
    "import": ("importing", "bring over another bot's data, or a client's logs"),
    "export": ("export", "write out a channel's data and log, even while the bot runs"),
    "doctor": ("doctor", "check the whole installation"),
}
_SETUP_FAULTS = frozenset(
    {"damaged", "too_new", "foreign", "data_folder", "cannot_open", "read_only", "old_sqlite"}
)


def load_or_defaults(path: str) -> Config:
    """For subcommands that can do without a file, unless one was named."""
    from mediabot import built_in

    has_file = path != DEFAULT_CONF or os.path.exists(path)
    return built_in.load_config(path) if has_file else built_in.parse_config("", path, {})


def run_process() -> None:
    """Run `main`, and end the process as soon as Python's own exit handlers have run.

    C's exit handlers are skipped: OpenSSL's frees state that a daemon thread may still be using.
    """
    gc.set_threshold(YOUNG_OBJECTS_BEFORE_COLLECTION)
    # Under Python 3.11 this import leaves 200 KiB of garbage, which the next ones can then reuse.
    importlib.import_module("sqlite3")
    gc.collect(0)
    status = EXIT_FAILED  # The status if `main` raises.

    @atexit.register  # The first to register is the last to run.
    def end() -> None:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with contextlib.suppress(BrokenPipeError):
                stream.flush()
        os._exit(status)

    try:
        status = main()
    except KeyboardInterrupt:
        status = EXIT_INTERRUPTED
    except BrokenPipeError:  # The reader closed the pipe, as `head` does.
        status = EXIT_BROKEN_PIPE
    except SystemExit:  # From `argparse`: it has its own status, and no thread has started.
        atexit.unregister(end)
        raise
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    os.umask(0o077)
    options = _options(words)
    try:
        return int(options.run(options))
    except ConfigError as error:
        print(*error.warnings, *error.faults, sep="\n", file=sys.stderr)
        return EXIT_BAD_SETUP
    except (Refusal, Unavailable) as error:
        print(f"mediabot: {error}", file=sys.stderr)
        hopeless = isinstance(error, Unavailable) and error.reason in _SETUP_FAULTS
        return EXIT_BAD_SETUP if hopeless else EXIT_FAILED


def _options(words: list[str]) -> Any:
    match words:
        case ["run"] | ["run", "--conf", _]:  # Skips argparse, which would cost the bot 0.7 MiB.
            from mediabot.cli.run import run

            return SimpleNamespace(run=run, url=None, conf=[DEFAULT_CONF, *words[2:]][-1])
    import argparse

    # Asking for the terminal's width would load `shutil` and three compression libraries.
    formatter = partial(argparse.HelpFormatter, width=90)
    parser = argparse.ArgumentParser(
        "mediabot",
        description="An IRC bot for long-running communities.",
        formatter_class=formatter,
    )
    parser.add_argument("--version", action="version", version=f"Mediabot {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    chosen = [name for name in words[:1] if name in SUBCOMMANDS]
    for name in chosen or SUBCOMMANDS:
        module_name, purpose = SUBCOMMANDS[name]
        subparser = subparsers.add_parser(
            name, help=purpose, description=purpose, formatter_class=formatter
        )
        subparser.add_argument(
            "--conf", default=DEFAULT_CONF, metavar="FILE", help=f"default: {DEFAULT_CONF}"
        )
        if chosen:
            module = importlib.import_module(f"mediabot.cli.{module_name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser.parse_args(words or ["--help"])
