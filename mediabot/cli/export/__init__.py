"""`mediabot export`."""

import argparse
import contextlib
import os
from pathlib import Path
from sqlite3 import Connection

from mediabot import app, built_in
from mediabot.adapters.clock import SystemClock
from mediabot.cli.export import writing
from mediabot.cli.importing import ProgressLine
from mediabot.cli.owner import load_as_owner
from mediabot.irc.isupport import ISupport
from mediabot.runtime.errors import Unavailable
from mediabot.store.migration import check_version, is_current
from mediabot.store.schema import read_only_view


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("channel", metavar="CHANNEL", help="in quotes, such as '#lab'")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a new folder to write")
    parser.add_argument("--network", metavar="NAME", help="if several have that channel")


def run(options: argparse.Namespace) -> int:
    path = app.database_path(load_as_owner(options.conf))
    if not os.path.exists(path):
        raise Unavailable("usage", f"there is no database that this user can see at {path}")
    with (
        writing.new_folder(options.folder) as draft,
        read_only_view(path) as db,
        contextlib.closing(ProgressLine()) as progress,
    ):
        check_version(db, path, schema := built_in.schema())
        if not is_current(db, schema):
            raise Unavailable("usage", f"{path} is in an older format: start the bot once first")
        channel = _channel(db, options.channel, options.network)
        summary = writing.write(db, channel, draft, int(SystemClock.time()), progress)
    names = f"{writing.DATA_NAME} and {writing.LOG_NAME}"
    print(*summary, f"Wrote {names} in {options.folder}", sep="\n")
    return 0


def _channel(db: Connection, name: str, network: str | None) -> writing.Channel:
    casemappings = dict(db.execute("SELECT name, casemapping FROM network"))
    found = []
    for channel in map(writing.Channel._make, db.execute("SELECT id, network, name FROM channel")):
        fold = ISupport(casemappings.get(channel.network, "ascii")).fold
        if fold(channel.name) == fold(name) and (network or "").lower() in ("", channel.network):
            found.append(channel)
    if not found:
        where = f" on {network}" if network else ""
        raise Unavailable("usage", f"there is no registered channel called {name}{where}")
    if len(found) > 1:
        networks = ", ".join(channel.network for channel in found)
        raise Unavailable("usage", f"give --network with one of these: {networks}")
    return found[0]
