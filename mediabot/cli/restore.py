"""`mediabot restore`."""

import argparse
import os

from mediabot import built_in
from mediabot.adapters.clock import SystemClock
from mediabot.cli.backup import ShownProgress, listing
from mediabot.cli.owner import load_as_owner
from mediabot.config.sections.main import DATA_DIR
from mediabot.runtime.errors import Unavailable
from mediabot.store import backups, restoring
from mediabot.store.files import lock_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "backup", metavar="BACKUP", help="its folder, or a name from `mediabot backup --list`"
    )
    parser.add_argument("--check", action="store_true", help="verify it, and change nothing")


def run(options: argparse.Namespace) -> int:
    folder = load_as_owner(options.conf)[DATA_DIR]
    places = (options.backup, os.path.join(folder, backups.FOLDER, options.backup))
    backup = next(filter(os.path.exists, places), None)
    if backup is None:
        found = f"there is no backup {options.backup} that this user can see"
        raise Unavailable("usage", f"{found}\n{listing(folder)}")
    if options.check:
        names = restoring.verify(backup, built_in.schema(), ShownProgress())
        print(f"{backup} is sound: {', '.join(names)}")
        return 0
    try:
        lock = lock_folder(folder)
    except Unavailable as error:
        if error.reason != "in_use":
            raise
        raise Unavailable("in_use", f"the bot is running on {folder}: stop it first") from error
    with lock:
        done = restoring.restore(
            backup, built_in.schema(), folder, SystemClock.time(), ShownProgress()
        )
    print(f"restored {', '.join(done.names)} from {backup}")
    if done.kept:
        print(f"what was there is kept in {done.kept}")
    for name in done.damaged:
        print(f"{name} was damaged, so it was moved there as it was")
    for name in sorted({*backups.databases(folder)} - {*done.names}):
        print(f"{name} is not in this backup, and stays as it is")
    return 0
