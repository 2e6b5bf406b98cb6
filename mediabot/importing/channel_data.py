"""Brings over the channels, bans and ignores of a bot that knows a channel by its name alone."""

from typing import NamedTuple

from mediabot.importing import people
from mediabot.importing.run import Import, Left, Row

BAN_LEVEL = 75  # The level needed to lift an imported ban, as for one that `ban` sets.


class Listed(NamedTuple):
    """An entry in a list of bans or ignores."""

    mask: str
    ends_at: int | None
    set_at: int | None = None
    set_by: str = ""
    reason: str = ""


def channel(
    run: Import, name: str, *, auto_join: bool, key: str = "", modes: str = ""
) -> int | None:
    """Import a channel and return its id, or None if it is refused or has since been purged."""
    row = Row("channels", name, name.lower())
    number = run.bring(
        row, people.channel, run, name, run.now, auto_join=auto_join, key=key, modes=modes
    )
    return number if people.still_here(run, "channel", number) else None


def ban(run: Import, name: str, channel_id: int, entry: Listed) -> None:
    run.bring(Row("bans", f"{name} {entry.mask}"), _ban, run, channel_id, entry)


def _ban(run: Import, channel_id: int, entry: Listed) -> None:
    people.ban(
        run,
        channel_id,
        entry.mask,
        level=BAN_LEVEL,
        reason=entry.reason,
        set_by=entry.set_by or run.request.origin,
        set_at=entry.set_at,
        ends_at=entry.ends_at,
    )


def ignore(run: Import, name: str, channel_id: int | None, entry: Listed) -> None:
    run.bring(Row("ignores", f"{name} {entry.mask}".strip()), _ignore, run, channel_id, entry)


def _ignore(run: Import, channel_id: int | None, entry: Listed) -> None:
    if entry.ends_at:
        raise Left("it has an end, and an ignore here lasts until it is lifted")
    people.ignore(run, channel_id, entry.mask)
