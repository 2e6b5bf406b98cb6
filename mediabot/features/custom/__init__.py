"""Custom commands: those that a bot's own staff make."""

from mediabot.plugin import Bot, events

from . import book, commands
from .declaration import feature
from .personal import TABLES

__all__ = ["commands", "feature"]

feature.stores(*TABLES)


@feature.on(events.Started)
async def resume(bot: Bot, _: events.Started) -> None:
    if await bot.db.has_rows("custom_command"):
        await book.open_book(bot)
