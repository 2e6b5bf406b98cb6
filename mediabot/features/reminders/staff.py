"""Lets staff see who has left what, and cancel all that one sender has left.

A channel's staff deal with that channel's. Administrators deal with those left in private, whose
words they are never shown.
"""

from mediabot.plugin import Call, Text, pack, shorten

from .commands import LISTED_MAX_BYTES, cancel_these
from .queries import Reminder
from .schedule import open_schedule


async def list_all(call: Call, sender: str | None) -> None:
    _show(call, await _left_by(call, call.room.id, sender))


async def list_private(call: Call, sender: str | None) -> None:
    _show(call, await _left_by(call, None, sender))


async def clear(call: Call, sender: str) -> None:
    await cancel_these(call, await _left_by(call, call.room.id, sender))


async def clear_private(call: Call, sender: str) -> None:
    await cancel_these(call, await _left_by(call, None, sender))


async def _left_by(call: Call, place: int | None, sender: str | None) -> list[Reminder]:
    """A sender is a nick, a `user@host` or a whole mask, and each may hold wildcards."""
    schedule = await open_schedule(call)
    call.require(call.needs)
    mask = sender or "*"
    if "!" not in mask:
        mask = f"*!{mask}" if "@" in mask else f"{mask}!*"
    matches = call.network.state.isupport.matches
    here = (each for each in schedule if each.channel_id == place)
    return sorted(each for each in here if matches(mask, _source(each)))


def _source(reminder: Reminder) -> str:
    return f"{reminder.sender.nick}!{reminder.sender_address or '?@?'}"


def _show(call: Call, reminders: list[Reminder]) -> None:
    lines = [
        f"{each.id} {_source(each)} → {each.target.nick}"
        + (f": {shorten(each.text, LISTED_MAX_BYTES)}" if each.channel_id else "")
        for each in reminders
    ]
    nothing = Text("Nothing is waiting.")
    call.page(pack(lines, " | ") or [nothing], private=True)
