"""`forgetme` and `purge`, which erase what the features have declared. See core/personal.py."""

from typing import TYPE_CHECKING

from mediabot.plugin import (
    ADMINISTRATOR,
    Bot,
    Call,
    Choice,
    Feature,
    LazyModule,
    Room,
    Text,
    Word,
    a_room,
    events,
)
from mediabot.services.core_storage import expiry

from .personal import TABLES

if TYPE_CHECKING:
    from . import eraser, forgetme, purge
else:
    eraser = LazyModule(".eraser", __package__)
    forgetme = LazyModule(".forgetme", __package__)
    purge = LazyModule(".purge", __package__)


RESUME_SECONDS = 3600  # Between two looks for a purge that was cut short, or an index to clean.

feature = Feature("privacy", Text("erasing data"))
feature.stores(*TABLES)

_CONFIRM = Choice("confirm", optional=True)


@feature.command(
    "forgetme",
    Text(
        "Count what the bot holds of you; with `confirm`, erase it for good. Log in first, to the "
        "bot or to services. An Administrator may name anybody."
    ),
    args=[
        Choice("nick", "account", "services", optional=True),
        Word("name", optional=True),
        _CONFIRM,
    ],
    essential=True,
)
async def forget_me(call: Call, kind: str | None, name: str | None, confirm: str | None) -> None:
    await forgetme.forget_me(call, kind, name, confirm)


@feature.command(
    "purge",
    Text("Count what the bot holds of a channel; with `confirm`, leave it and erase all of that."),
    example="purge #attic",
    args=[Word("#channel", a_room), _CONFIRM],
    needs=ADMINISTRATOR,
)
async def purge_command(call: Call, room: Room, confirm: str | None) -> None:
    await purge.purge(call, room, confirm)


@feature.on(events.RowsErased)
def clean_index(bot: Bot, event: events.RowsErased) -> None:
    bot.service(eraser.IndexCleaner).add(event.table)


async def finish_erasures(bot: Bot) -> None:
    for table in await bot.db.read(expiry.indexes_to_clean, bot.now()):
        bot.service(eraser.IndexCleaner).add(table)
    if await bot.db.has_rows("purged"):
        await purge.resume(bot)


feature.every(RESUME_SECONDS)(finish_erasures)
feature.on(events.Started)(lambda bot, _: finish_erasures(bot))
