"""Moderation, as declared. Its code loads when a channel first has a use for it."""

from typing import TYPE_CHECKING

from mediabot.plugin import Bot, LazyModule, Purging, events

from . import ban_commands, member_commands, protect
from .declaration import AUTO_VOICE, BAN_LEVEL, VOICE_IDENTIFIED, feature

if TYPE_CHECKING:
    from . import lifting, moderator
else:
    lifting = LazyModule(".lifting", __package__)
    moderator = LazyModule(".moderator", __package__)

__all__ = ["BAN_LEVEL", "ban_commands", "feature", "member_commands"]


@feature.on(Purging)
async def before_purge(bot: Bot, event: Purging) -> None:
    await lifting.before_purge(bot, event)


protect.declare(feature)


@feature.on(events.Started)
async def resume_bans(bot: Bot, _: events.Started) -> None:
    if await bot.db.has_rows("ban"):
        moderator.start(bot)


@feature.on(events.DirectoryChanged)
def follow_settings(bot: Bot, _: events.DirectoryChanged) -> None:
    for room in bot.rooms():
        record, voices = room.registration, room.has(AUTO_VOICE) or room.has(VOICE_IDENTIFIED)
        if voices or record.modes or record.automodes or record.greetings:
            moderator.start(bot)
