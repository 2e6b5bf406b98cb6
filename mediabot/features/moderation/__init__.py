"""Moderation, as declared. Its code loads when a channel first has a use for it."""

import os
from typing import TYPE_CHECKING

from mediabot.plugin import Bot, LazyModule, Purging, events

from . import ban_commands, member_commands, protect
from .declaration import AUTO_VOICE, BAN_LEVEL, VOICE_IDENTIFIED, feature, unsaved_bans_path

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
    if await bot.db.has_rows("ban") or os.path.exists(unsaved_bans_path(bot)):
        moderator.start(bot)


@feature.on(events.DirectoryChanged)
def follow_settings(bot: Bot, _: events.DirectoryChanged) -> None:
    for each in bot.directory.snapshot.channels:
        voices = each.flags.get(AUTO_VOICE.name) or each.flags.get(VOICE_IDENTIFIED.name)
        if voices or each.modes or each.automodes or each.greetings:
            moderator.start(bot)
