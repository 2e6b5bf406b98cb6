"""`mediabot user`. A running bot takes the change in within two seconds."""

import argparse
import contextlib
import getpass
import os
import sys
from sqlite3 import Connection

from mediabot import app, built_in
from mediabot.adapters.clock import SystemClock
from mediabot.cli.owner import load_as_owner
from mediabot.core.accounts import passwords
from mediabot.runtime.errors import Unavailable
from mediabot.store import accounts, audit, snapshot
from mediabot.store.accounts import Level
from mediabot.store.schema import open_database, transaction
from mediabot.text import utc_minute


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["add", "passwd", "list"])
    parser.add_argument("name", nargs="?", metavar="NAME")
    parser.add_argument(
        "--level",
        type=str.capitalize,
        choices=[level.label for level in reversed(Level)],
        default=Level.USER.label,
        help="for `add`; default: User",
    )
    parser.add_argument(
        "--password-stdin", action="store_true", help="read the password from standard input"
    )


def run(options: argparse.Namespace) -> int:
    if options.action != "list" and not options.name:
        raise Unavailable("usage", f"`user {options.action}` needs the account's name")
    path = app.database_path(load_as_owner(options.conf))
    with contextlib.closing(open_database(path, built_in.schema())) as db:
        if options.action == "list":
            _print_accounts(db)
            return 0
        hashed = passwords.hash_password(_read_password(options.password_stdin))
        with transaction(db):
            outcome = _save(db, options, hashed)
        os.utime(path)  # A running bot notices this, and reads the change.
        print(outcome)
    return 0


def _print_accounts(db: Connection) -> None:
    with transaction(db, writing=False):
        everyone = accounts.everyone(db)
    for account in everyone:
        note = "" if account.password else ", not yet claimed"
        since = utc_minute(account.created_at)
        print(f"{account.name:20} {account.level.label:14} created {since}{note}")


def _read_password(from_stdin: bool) -> str:
    if from_stdin:
        password = sys.stdin.readline().rstrip("\r\n").removeprefix("\ufeff")
    elif not sys.stdin.isatty():
        raise Unavailable("usage", "there is no terminal to ask on: use --password-stdin")
    elif (password := getpass.getpass()) != getpass.getpass("Again: "):
        raise Unavailable("usage", "the two passwords differ")
    passwords.check_strength(password)
    return password


def _save(db: Connection, options: argparse.Namespace, hashed: str) -> str:
    name, now = options.name, int(SystemClock.time())
    if options.action == "add":
        accounts.add(db, name, Level.named(options.level), now, hashed)
        details, outcome = f"{name} {options.level}", f"added {name} as {options.level}"
    else:
        known = {account.name.lower(): account for account in accounts.everyone(db)}
        if name.lower() not in known:
            raise Unavailable("usage", f"there is no account called {name}")
        account_id = known[name.lower()].id
        details, outcome = name, f"changed the password of {name}"
        if links := accounts.links_of(snapshot.take(db).links, account_id):
            outcome += f", and unlinked the services accounts {links}"
        accounts.set_password(db, account_id, hashed)
        accounts.revoke_trust(db, account_id)
    audit.add(db, audit.Record(now, "(command line)", "", "", f"user {options.action}", details))
    snapshot.mark_changed(db)
    return outcome
