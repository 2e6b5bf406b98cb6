"""What staff add to the bot: commands, aliases, responders, announcements, an entry message."""

from typing import TYPE_CHECKING

from mediabot.plugin import Bot, LazyModule, events

from . import automatic, commands
from .declaration import feature
from .personal import TABLES

if TYPE_CHECKING:
    from . import book, speaker
else:
    book = LazyModule(".book", __package__)
    speaker = LazyModule(".speaker", __package__)

__all__ = ["automatic", "commands", "feature"]

feature.stores(*TABLES)


@feature.on(events.Started)
async def resume(bot: Bot, _: events.Started) -> None:
    if await bot.db.has_rows("custom_command"):
        await bot.service(book.Book).load()
    for table in ("responder", "announcement", "entry_message"):
        if await bot.db.has_rows(table):
            await bot.service(speaker.Speaker).load()
            return
