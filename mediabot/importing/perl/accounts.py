"""The Perl bot's accounts, with their passwords and time zones."""

import re

from mediabot.core.accounts import old_passwords, passwords
from mediabot.features.reminders import queries as reminders
from mediabot.features.reminders import zones
from mediabot.importing import community, people
from mediabot.importing.perl.tables import Record, Tables
from mediabot.importing.run import Import, Left, Row
from mediabot.store import accounts
from mediabot.store.accounts import Level

_LEVELS = {0: Level.OWNER, 1: Level.MASTER, 2: Level.ADMINISTRATOR, 3: Level.USER}
_SHA1 = re.compile(r"\*[0-9A-F]{40}|[0-9a-f]{40}")


def bring_over(run: Import, tables: Tables) -> None:
    levels = {row["id_user_level"]: _LEVELS.get(row["level"]) for row in tables.rows("USER_LEVEL")}
    # ASCII names go first, so that a name that loses its accents cannot take one of them.
    users = sorted(tables.rows("USER"), key=lambda user: not user["nickname"].isascii())
    taken: set[int] = set()
    for done, user in enumerate(users):
        run.progress("accounts", done / len(users))
        name, level = user["nickname"], levels.get(user["id_user_level"])
        row = Row("USER", name, (user["id_user"], name), level)
        number = run.bring(row, _account, run, user, level, taken)
        if number and people.still_here(run, "account", number):
            taken.add(number)
            tables.accounts[user["id_user"]] = community.signature(run, name, number)
    _add_notes(run, [user for user in users if user["id_user"] in tables.accounts], tables)


def _account(run: Import, user: Record, level: Level | None, taken: set[int]) -> int:
    name = user["nickname"]
    if (existing := people.account_named(run, name)) in taken:
        raise Left("another account has that name, in another case")
    if level is None:
        run.changed("its level is unknown, so it is a User")
    number = people.account(run, name, level or Level.USER, user["creation_date"])
    if existing:
        return number
    accounts.set_password(run.db, number, _stored_password(run, user["password"] or ""))
    if user["tz"] and zones.named(user["tz"]):
        party = community.signature(run, name, number)
        reminders.set_zone(run.db, run.network, party, user["tz"])
    elif user["tz"]:
        run.changed("its time zone is unknown, and was dropped")
    if user["birthday"] or user["info1"] or user["info2"]:
        run.changed("a birthday or a note has no place here")
    return number


def _stored_password(run: Import, old: str) -> str:
    if not old or old_passwords.is_bcrypt(old):
        return old
    if re.match(r"\$2[aby]\$", old):
        run.changed("its bcrypt hash is damaged or too slow to check, and was dropped")
        return ""
    if run.request.dry_run:  # Hashing takes 0.1 s per password, and a dry run discards the result.
        return "unused"
    if _SHA1.fullmatch(old):
        return old_passwords.wrap_sha1(old.removeprefix("*"))
    return passwords.hash_password(old)


def _add_notes(run: Import, users: list[Record], tables: Tables) -> None:
    here = {account.id: account for account in accounts.everyone(run.db)}
    pairs = [(user, here[tables.accounts[user["id_user"]].account_id]) for user in users]
    notes = run.report.notes
    if names := [own.name for user, own in pairs if user["username"] == "#AUTOLOGIN#"]:
        notes.append(
            f"A mask alone no longer logs in {', '.join(names)}. They need their password, or a "
            "code from `moduser NAME reset`."
        )
    if names := [own.name for _, own in pairs if not own.password and not own.claim_code]:
        notes.append(
            f"There is no password for {', '.join(names)}. Give each a code with `moduser NAME "
            "reset` on IRC, or a password with `mediabot user passwd NAME`."
        )
    if not any(own.level == Level.OWNER and own.password for own in here.values()):
        notes.append("No Owner can log in yet: see `mediabot user`.")
    if any(old_passwords.is_bcrypt(own.password) for _, own in pairs) and not old_passwords.works():
        notes.append("Install libcrypt1: without it, nobody can log in with a bcrypt password.")
