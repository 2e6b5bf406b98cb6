"""`mediabot import`. Each program that can be imported from is a subcommand of its own."""

import argparse
import contextlib
import io
import os
import sys
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from mediabot import built_in
from mediabot.adapters.clock import SystemClock
from mediabot.cli import EXIT_BAD_SETUP
from mediabot.cli.owner import become_owner
from mediabot.config import reader
from mediabot.config.schema import PACKAGE_CONF_DIR, UNNAMED, Config
from mediabot.config.sections.connection import CHANNEL_NAME, CONNECTION
from mediabot.config.sections.main import DATA_DIR, TIME_ZONE
from mediabot.importing import chat_logs, eggdrop, limnoria, perl
from mediabot.importing.chat_logs.finding import Given
from mediabot.importing.chat_logs.formats import FORMATS
from mediabot.importing.perl.settings import Conversion
from mediabot.importing.run import Import, Request, perform
from mediabot.runtime.errors import Unavailable
from mediabot.store.files import replace_file
from mediabot.text import plain

TERMINAL_PROGRESS_SECONDS = 0.5
LOGGED_PROGRESS_SECONDS = 5  # When not on a terminal. Work that ends sooner prints none.


class ProgressLine:
    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._pause = TERMINAL_PROGRESS_SECONDS if self._on_terminal else LOGGED_PROGRESS_SECONDS
        self._shown_at = SystemClock.monotonic()

    def __call__(self, doing: str, share: float) -> None:
        if (now := SystemClock.monotonic()) - self._shown_at >= self._pause:
            self._shown_at = now
            self._show(plain(doing) + (f": {share:.0%}" if share else ""))

    def close(self) -> None:
        if self._on_terminal:
            self._show("")

    def _show(self, text: str) -> None:
        line = f"\r\x1b[K{text}" if self._on_terminal else f"{text}\n"
        print(line, end="", file=sys.stderr, flush=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    programs = parser.add_subparsers(required=True, metavar="PROGRAM")

    def program(name: str, purpose: str, start: Callable[..., int]) -> argparse.ArgumentParser:
        own = programs.add_parser(
            name, help=purpose, description=purpose, formatter_class=parser.formatter_class
        )
        own.set_defaults(start=start)
        add = own.add_argument
        add("--conf", default=argparse.SUPPRESS, metavar="FILE", help="this bot's configuration")
        add("--dry-run", action="store_true", help="give the report, and change nothing")
        add("--network", metavar="NAME", help="which [connection.NAME], if there are several")
        add("--skip-old-lines", action="store_true", help="leave what LOG_DAYS would expire")
        return own

    add = program("perl", "import from the Perl Mediabot", _from_perl).add_argument
    add("dumps", nargs="*", metavar="DUMP", help="from mariadb-dump, plain or gzipped")
    add("--zone", help="the database server's time zone, such as Europe/Paris")
    add("--old-conf", metavar="FILE", help="first write the --conf file from this old one")

    logs = "the time zone of the machine that wrote the logs, such as Europe/Paris"
    encoding: dict[str, Any] = {
        "type": _encoding,
        "default": "utf-8",
        "help": "of the files; default: utf-8",
    }

    add = program("limnoria", "import from Limnoria or Supybot", _from_limnoria).add_argument
    add("registry", type=Path, metavar="FILE", help="its main configuration, such as bot.conf")
    add("--from", dest="old_network", default="", metavar="NAME", help="which of its networks")
    add("--zone", help=logs)

    add = program("eggdrop", "import from Eggdrop", _from_eggdrop).add_argument
    add("folder", type=Path, metavar="FOLDER", help="where its .conf, user and channel files are")
    add("--zone", help=logs)
    add("--encoding", **encoding)

    add = program("log", "import the logs of irssi, WeeChat or ZNC", _from_logs).add_argument
    add("paths", type=Path, nargs="+", metavar="PATH", help="files, plain or gzipped, or folders")
    add("--zone", help=logs)
    add("--encoding", **encoding)
    add("--channel", default="", help="whose log the files are; in a folder, the one to take")
    add("--format", choices=FORMATS, type=str.lower, help="default: told from each file's lines")
    add("--date", type=date.fromisoformat, metavar="YYYY-MM-DD", help="of a file that gives none")


def run(options: argparse.Namespace) -> int:
    return int(options.start(options))


def import_with(
    options: argparse.Namespace, config: Config, origin: str, importer: Callable[[Import], None]
) -> int:
    """Run an importer, and print its report.

    Root switches to the data's owner here, so open the input files first.
    """
    network = _network(config, options.network)
    become_owner(config[DATA_DIR])
    with contextlib.closing(ProgressLine()) as progress:
        given = (options.dry_run, options.skip_old_lines)
        request = Request(origin, config, network, int(SystemClock.time()), progress, *given)
        done = perform(request, importer)
    print(done.report, end="\n\n")
    if done.obstacle:
        sys.stdout.flush()
        raise Unavailable(
            "import", f"this dry run shows that an import would stop: {done.obstacle}"
        )
    if options.dry_run:
        print("This was a dry run: nothing has changed.")
    else:
        print("The import is complete." if done.report.added else "There was nothing new to add.")
        print(f"The data as it was before is in {done.backup}")
    return 0


def zone_named(name: str | None, whose: str) -> ZoneInfo:
    if not name:
        raise Unavailable("usage", f"give {whose} time zone, as in --zone Europe/Paris")
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise Unavailable("usage", f"--zone takes {TIME_ZONE.kind.expects}, not {name}") from error


@contextlib.contextmanager
def opened(paths: list[str]) -> Iterator[list[io.BufferedReader]]:
    with contextlib.ExitStack() as stack:
        try:
            files = [stack.enter_context(open(path, "rb")) for path in paths]
        except OSError as error:
            raise Unavailable("usage", f"cannot read {error.filename}: {error.strerror}") from error
        yield files


def _network(config: Config, name: str | None) -> str:
    names = list(config.each(CONNECTION)) or [UNNAMED]
    if name and name.lower() in names:
        return name.lower()
    if name or len(names) > 1:
        raise Unavailable("usage", f"give --network with one of these: {', '.join(names)}")
    return names[0]


def _encoding(name: str) -> str:
    try:
        b"text".decode(name, "replace")
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(f"there is no encoding called {name}") from None
    return name


def _zone_if_any(options: argparse.Namespace) -> ZoneInfo | None:
    return zone_named(options.zone, "the logs'") if options.zone else None


def _from_limnoria(options: argparse.Namespace) -> int:
    path, wanted, zone = options.registry, options.old_network, _zone_if_any(options)
    importer = partial(limnoria.bring_over, path=path, wanted=wanted, zone=zone)
    return import_with(options, _config(options), limnoria.ORIGIN, importer)


def _from_eggdrop(options: argparse.Namespace) -> int:
    folder, zone = options.folder, _zone_if_any(options)
    importer = partial(eggdrop.bring_over, folder=folder, zone=zone, encoding=options.encoding)
    return import_with(options, _config(options), eggdrop.ORIGIN, importer)


def _from_logs(options: argparse.Namespace) -> int:
    zone = zone_named(options.zone, "the logs'")
    if options.channel:
        try:
            CHANNEL_NAME.read(options.channel, "")
        except ValueError:
            raise Unavailable("usage", f"--channel takes {CHANNEL_NAME.expects}") from None
    given = Given(options.channel, FORMATS.get(options.format), options.date, options.encoding)
    importer = partial(chat_logs.bring_over, paths=options.paths, given=given, zone=zone)
    return import_with(options, _config(options), chat_logs.ORIGIN, importer)


def _config(options: argparse.Namespace) -> Config:
    return built_in.load_config(options.conf, secrets="none")


def _from_perl(options: argparse.Namespace) -> int:
    if not options.dumps and not options.old_conf:
        raise Unavailable("usage", "name a dump, or --old-conf FILE, or both")
    zone = None
    if options.dumps or options.zone:
        zone = zone_named(options.zone, "the old database server's")
    if options.old_conf:
        text, is_complete = _convert_settings(options, zone)
        if not options.dumps or not is_complete:
            if options.dumps:
                print("Nothing was imported. Complete the file, then import without --old-conf.")
            return EXIT_BAD_SETUP if options.dumps else 0
    else:
        text = reader.read_text(options.conf)
    config = built_in.parse_config(text, options.conf, os.environ, secrets="none")
    with opened(options.dumps) as dumps:
        importer = partial(perl.bring_over, dumps=dumps, zone=zone or ZoneInfo("UTC"))
        try:
            return import_with(options, config, perl.ORIGIN, importer)
        except Unavailable:
            if options.old_conf and options.dry_run:
                print(f"{options.conf} does not exist yet: only a real run writes it.", flush=True)
            elif options.old_conf:
                print(f"{options.conf} is kept: try again without --old-conf.", flush=True)
            raise


def _convert_settings(options: argparse.Namespace, zone: ZoneInfo | None) -> tuple[str, bool]:
    """Return the new file's text, and whether the bot can run with it."""
    if os.path.lexists(options.conf):
        advice = "leave out --old-conf to use it, or name a new file with --conf"
        raise Unavailable("usage", f"{options.conf} exists, and is never overwritten: {advice}")
    conversion = Conversion(options.old_conf)
    if zone:
        conversion.set_zone(zone.key)
    with opened(options.dumps) as dumps, contextlib.closing(ProgressLine()) as progress:
        conversion.take_servers(dumps, progress)
    if not options.dry_run:
        _write_settings(options.conf, conversion.text())
    print(f"{'Would write' if options.dry_run else 'Wrote'} {options.conf}.")
    print(conversion.report(), end="\n\n", flush=True)
    return conversion.text(), conversion.has_server


def _write_settings(path: str, text: str) -> None:
    if os.path.dirname(os.path.abspath(path)) == PACKAGE_CONF_DIR and os.path.isdir(
        PACKAGE_CONF_DIR
    ):
        # The service can read the file through the folder's group.
        replace_file(path, text, 0o640, (-1, os.stat(PACKAGE_CONF_DIR).st_gid))
    else:
        replace_file(path, text)
