"""`mediabot backup`."""

import argparse
import os
import sys

from mediabot.adapters.clock import SystemClock
from mediabot.cli.owner import load_as_owner
from mediabot.config.sections.main import DATA_DIR
from mediabot.runtime.errors import Unavailable
from mediabot.store import backups
from mediabot.text import utc_minute

PROGRESS_SECONDS = 1  # Between two lines. Work that ends sooner prints none.


class ShownProgress:
    def __init__(self) -> None:
        self._shown_at = SystemClock.monotonic()

    def __call__(self, path: str, step: str, share: float) -> None:
        now = SystemClock.monotonic()
        # Checking a large file reports no progress, so announce it beforehand.
        long_check = not share and backups.size_of(path) > 32 << 20
        if long_check or now - self._shown_at >= PROGRESS_SECONDS:
            self._shown_at = now
            print(f"{step} {path}" + (f": {share:.0%}" if share else ""), file=sys.stderr)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "into", nargs="?", metavar="FOLDER", help="where to put it; default: DATA_DIR/backups"
    )
    parser.add_argument("--list", action="store_true", help="list those in DATA_DIR/backups")


def run(options: argparse.Namespace) -> int:
    folder = load_as_owner(options.conf)[DATA_DIR]
    if options.list:
        print(listing(folder))
    elif not backups.databases(folder):
        backups.require_no_loss(folder)
        raise Unavailable("usage", f"there is no database that this user can see in {folder}")
    else:
        into, now = os.path.abspath(options.into) if options.into else "", SystemClock.time()
        print(backups.take(folder, backups.MANUAL, now, into=into, progress=ShownProgress()))
    return 0


def listing(folder: str) -> str:
    lines = []
    with backups.file_faults(f"cannot list the backups of {folder}"):
        for backup in backups.listed(folder):
            paths = (os.path.join(backup.path, name) for name in backups.databases(backup.path))
            size = backups.mebibytes(sum(map(backups.size_of, paths)))
            lines.append(f"{utc_minute(backup.at)}  {size:>12}  {os.path.basename(backup.path)}")
    return "\n".join(lines) or f"no backup in {os.path.join(folder, backups.FOLDER)}"
