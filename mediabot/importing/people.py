"""Stores accounts, channels, and who may do what in them. Pass each function to `Import.bring`.

What is here already is never replaced.
"""

from collections.abc import Mapping
from typing import Literal

from mediabot import built_in
from mediabot.config.sections.connection import CHANNEL_NAME
from mediabot.core.rooms import Chanset
from mediabot.features import access as ignores
from mediabot.features.moderation import queries as bans
from mediabot.features.moderation import targets
from mediabot.importing.run import Import, Left
from mediabot.irc.isupport import ISupport
from mediabot.irc.message import complete_mask
from mediabot.irc.modes import read_kept_modes
from mediabot.runtime.errors import Refusal
from mediabot.store import accounts, channels
from mediabot.store.accounts import Level
from mediabot.text import fold_accents, one_line

CHANNEL_LEVEL_MAX = 500


def dated(run: Import, at: int | None) -> int:
    if not at:
        run.changed("it had no date, and is dated today")
    return at or run.now


def text_of(run: Import, text: str | None) -> str:
    """Return text that is fit to be said on IRC."""
    if (line := one_line(text or "")) != (text or "").replace("\t", " "):
        run.changed("a line break or a control code was taken out")
    return line


def account_named(run: Import, name: str) -> int | None:
    found = run.db.execute("SELECT id FROM account WHERE name = ?", (name,)).fetchone()
    return int(found[0]) if found else None


def still_here(run: Import, table: Literal["account", "channel"], number: int | None) -> bool:
    """Tell whether an id from `bring` still exists. An earlier import's row may be gone."""
    return bool(run.db.execute(f"SELECT 1 FROM {table} WHERE id = ?", (number,)).fetchone())


def account(run: Import, name: str, level: Level, created_at: int | None) -> int:
    """Add an account with no password. If one of that name exists, return its id instead."""
    if number := account_named(run, name):
        run.changed("it exists here, and keeps the password and the level that it has here")
        return number
    if not name.isascii():
        name = "".join(map(_without_accent, name))
        run.changed(f"a name has no accents here, so it logs in as {name}")
    return accounts.add(run.db, name, level, dated(run, created_at))


def _without_accent(letter: str) -> str:
    return fold_accents(letter).upper() if letter.isupper() else fold_accents(letter)


def channel_named(run: Import, name: str) -> int | None:
    rows = run.db.execute("SELECT id, name FROM channel WHERE network = ?", (run.network,))
    return next((number for number, own in rows if run.fold(own) == run.fold(name)), None)


def channel(
    run: Import,
    name: str,
    created_at: int | None = None,
    *,
    auto_join: bool = True,
    description: str = "",
    key: str = "",
    modes: str = "",
) -> int:
    try:
        CHANNEL_NAME.read(name or " ", "")
    except ValueError:
        raise Left("that is no channel's name") from None
    if not (number := channel_named(run, name)):
        (number,) = channels.register(run.db, run.network, [name], run.fold, dated(run, created_at))
        channels.set_field(run.db, number, "auto_join", auto_join)
    if not key.isprintable() or set(key) & set(" ,"):
        key = ""
        run.changed("its key is not one word, and was dropped")
    run.db.execute(
        "UPDATE channel SET created_at = min(created_at, ?),"
        " description = iif(description = '', ?, description),"
        " join_key = iif(join_key = '', ?, join_key), modes = iif(modes = '', ?, modes)"
        " WHERE id = ?",
        (created_at or run.now, text_of(run, description), key, _kept_modes(run, modes), number),
    )
    return number


def _kept_modes(run: Import, modes: str) -> str:
    if not modes.strip():
        return ""
    letters = "".join(sorted(set(filter(str.isalpha, modes.split()[0])) - set("beIklov")))
    server = ISupport()  # The real server is not known yet, so accept any letter as a mode.
    server.update([f"CHANMODES=beI,k,l,{letters}"])
    try:
        return read_kept_modes(server, modes)
    except Refusal:
        run.changed("its modes cannot be kept as written: set them with `chanset chanmode`")
        return ""


def known_flags() -> dict[str, Chanset]:
    """Return the bot's channel flags, by their names in lower case."""
    return {flag.name.lower(): flag for each in built_in.features() for flag in each.chansets}


def set_flags(run: Import, channel_id: int, flags: Mapping[str, bool]) -> None:
    rows = [(channel_id, name, enabled) for name, enabled in flags.items()]
    run.db.executemany("INSERT OR IGNORE INTO chanset VALUES (?, ?, ?)", rows)


def member(
    run: Import,
    channel_id: int,
    account_id: int,
    level: int,
    automode: str = "",
    greeting: str = "",
) -> None:
    """`automode` is `o`, `v` or nothing."""
    query = "SELECT 1 FROM access WHERE channel_id = ? AND account_id = ?"
    if run.db.execute(query, (channel_id, account_id)).fetchone():
        raise Left("the account has a level in that channel already")
    if level != (bounded := max(0, min(level, CHANNEL_LEVEL_MAX))):
        run.changed(f"a level is from 0 to {CHANNEL_LEVEL_MAX}")
    channels.grant(run.db, channel_id, account_id, bounded)
    if automode:
        channels.set_welcome(run.db, channel_id, account_id, "automode", automode)
    if greeting:
        channels.set_welcome(run.db, channel_id, account_id, "greeting", text_of(run, greeting))


def ban(
    run: Import,
    channel_id: int,
    mask: str,
    *,
    level: int,
    reason: str,
    set_by: str,
    set_at: int | None,
    ends_at: int | None,
) -> None:
    try:
        mask = targets.read(run.isupport, mask)
    except Refusal:
        raise Left("that is not a mask of the form nick!user@host") from None
    if mask.startswith(targets.ACCOUNT) or targets.is_too_wide(mask):
        raise Left("the mask is an extended one, or would hit nearly everyone")
    held = "SELECT count(*), total(kind = 'ban' AND target = ?) FROM ban WHERE channel_id = ?"
    count, twins = run.db.execute(held, (run.fold(mask), channel_id)).fetchone()
    if twins:
        raise Left("the channel has a ban on that mask already")
    if count >= bans.BANS_MAX:
        raise Left(f"a channel has at most {bans.BANS_MAX} bans")
    left = None if ends_at is None else max(0, ends_at - run.now)
    if left == 0:
        run.changed("its term is over, so the bot lifts it if the server still lists it")
    where = (channel_id, "ban", run.fold(mask), "b", mask, "", min(level, CHANNEL_LEVEL_MAX))
    how = (text_of(run, reason), one_line(set_by), dated(run, set_at), ends_at, mask, left)
    bans.put(run.db, bans.Ban._make((*where, *how, "", 0)))


def ignore(run: Import, channel_id: int | None, mask: str) -> None:
    """With no channel, the mask is ignored on the whole network."""
    mask = run.fold(complete_mask(mask))
    if not mask.strip("*?!@.") or " " in mask or not mask.isprintable():
        raise Left("that is no mask, or it would silence everyone")
    held = "SELECT count(*) FROM ignored WHERE network = ? AND channel_id IS ?"
    if run.db.execute(held, (run.network, channel_id)).fetchone()[0] >= ignores.IGNORES_MAX:
        raise Left(f"an ignore list has at most {ignores.IGNORES_MAX} masks")
    channels.ignore(run.db, run.network, channel_id, mask)
