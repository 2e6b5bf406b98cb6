"""`tell`, `remind` and `date`: the declarations. The rest loads when it is first needed."""

from typing import TYPE_CHECKING

from mediabot.plugin import (
    ADMINISTRATOR,
    Bot,
    Call,
    Choice,
    Feature,
    LazyModule,
    Nick,
    Phrase,
    Rest,
    Text,
    Where,
    Word,
    channel_level,
    events,
    import_in_turns,
    migrations_beside,
)

from .personal import TABLES

if TYPE_CHECKING:
    from . import commands, dates, leaving, schedule, staff
else:
    commands = LazyModule(".commands", __package__)
    dates = LazyModule(".dates", __package__)
    leaving = LazyModule(".leaving", __package__)
    schedule = LazyModule(".schedule", __package__)
    staff = LazyModule(".staff", __package__)


TEXT_MAX_BYTES = 512
ZONE_MAX_BYTES = 64
STAFF = channel_level(100)

feature = Feature(
    "reminders", Text("messages, reminders and the time"), migrations=migrations_beside(__file__)
)
feature.stores(*TABLES)

_MARK = Choice("!", optional=True)
_TEXT = Rest("text", max_bytes=TEXT_MAX_BYTES)
_WHEN_AND_TEXT = Phrase("[when] <text>", max_bytes=TEXT_MAX_BYTES)


async def _load(bot: Bot) -> None:
    times = (f"times.{part}" for part in ("pieces", "zone_names", "moments", "phrases"))
    parts = ("zones", *times, "dates", "recipients", "schedule", "leaving", "commands", "staff")
    await import_in_turns(bot.loop, "zoneinfo", *(f"{__name__}.{part}" for part in parts))


@feature.command(
    "tell",
    Text(
        "Leave a message for when somebody next speaks or joins here. In private, it is for an "
        "account, and waits for its login. ! makes it urgent."
    ),
    example="tell ben the build is fixed",
    args=[_MARK, Word("nick[,nick]"), _TEXT],
    stores=True,
)
async def tell(call: Call, mark: str | None, nick: str, text: str) -> None:
    await _load(call.bot)
    await leaving.tell(call, mark, nick, text)


@feature.command(
    "remind",
    Text(
        "Remind `me` or a nick, in your time zone (see `date set`). When: in 2h30m, at 18:00, "
        "tomorrow morning, March 19 4pm EDT, every friday 6pm."
    ),
    example="remind me in 20m the tea is ready",
    args=[_MARK, Word("nick|me"), _WHEN_AND_TEXT],
    stores=True,
)
async def remind(call: Call, mark: str | None, nick: str, text: str) -> None:
    await _load(call.bot)
    await leaving.remind(call, mark, nick, text)


@feature.command(
    "remind daily",
    Text("Remind somebody every day."),
    example="remind daily 09:30 me stand-up",
    args=[Word("HH:MM"), Word("nick|me"), _TEXT],
    stores=True,
)
async def daily(call: Call, time: str, nick: str, text: str) -> None:
    await _load(call.bot)
    await leaving.repeat(call, None, time, nick, text)


@feature.command(
    "remind weekly",
    Text("Remind somebody every week."),
    example="remind weekly fri 17:00 ben write the report",
    args=[Word("day"), Word("HH:MM"), Word("nick|me"), _TEXT],
    stores=True,
)
async def weekly(call: Call, day: str | None, time: str, nick: str, text: str) -> None:
    await _load(call.bot)
    await leaving.repeat(call, day, time, nick, text)


@feature.command("remind list", Text("List what you have left here."), aliases=["remindlist"])
async def list_sent(call: Call) -> None:
    await _load(call.bot)
    await commands.list_sent(call)


@feature.command("remind show", Text("List what is waiting for you here."))
async def list_received(call: Call) -> None:
    await _load(call.bot)
    await commands.list_received(call)


def _a_number_or_all(_: Call, word: str) -> int | None:
    return (
        None
        if word.lower() in {"all", "tout", "tous", "todo", "todos"}
        else int(word.removeprefix("#"))
    )


@feature.command(
    "remind cancel",
    Text("Cancel one that is from or for you, or all that you have left here."),
    example="remind cancel all",
    args=[Word("id|all", _a_number_or_all)],
)
async def cancel(call: Call, number: int | None) -> None:
    await _load(call.bot)
    await commands.cancel(call, number)


@feature.command(
    "remind all",
    Text("List all that waits in a channel, with each sender's address."),
    args=[Nick("nick|mask", optional=True)],
    needs=STAFF,
    where=Where.CHANNEL,
)
async def list_all(call: Call, sender: str | None) -> None:
    await _load(call.bot)
    await staff.list_all(call, sender)


@feature.command(
    "remind clear",
    Text("Cancel all that a nick or a mask has left in a channel."),
    example="remind clear *@spam.example",
    args=[Nick("nick|mask")],
    needs=STAFF,
    where=Where.CHANNEL,
)
async def clear(call: Call, sender: str) -> None:
    await _load(call.bot)
    await staff.clear(call, sender)


@feature.command(
    "remind allprivate",
    Text("List who has left something in private, and for whom, without the words."),
    args=[Nick("nick|mask", optional=True)],
    needs=ADMINISTRATOR,
)
async def list_private(call: Call, sender: str | None) -> None:
    await _load(call.bot)
    await staff.list_private(call, sender)


@feature.command(
    "remind clearprivate",
    Text("Cancel all that a nick or a mask has left in private."),
    example="remind clearprivate *@spam.example",
    args=[Nick("nick|mask")],
    needs=ADMINISTRATOR,
)
async def clear_private(call: Call, sender: str) -> None:
    await _load(call.bot)
    await staff.clear_private(call, sender)


@feature.command(
    "remind snooze",
    Text("Put a reminder off; without an id, the last that you got."),
    example="remind snooze 1 10m",
    args=[Phrase("[id] <when>", max_bytes=TEXT_MAX_BYTES)],
    aliases=["remindsnooze", "snooze"],
)
async def snooze(call: Call, text: str) -> None:
    await _load(call.bot)
    await commands.snooze(call, text)


@feature.command(
    "date",
    Text("Give the time: yours, or that of a zone, a city or a nick."),
    example="date Asia/Kolkata",
    args=[Rest("zone|nick", max_bytes=ZONE_MAX_BYTES, optional=True)],
)
async def date(call: Call, name: str | None) -> None:
    await _load(call.bot)
    await dates.date(call, name)


@feature.command(
    "date set",
    Text("Set your time zone."),
    example="date set Europe/Paris",
    args=[Rest("zone|none", max_bytes=ZONE_MAX_BYTES)],
)
async def set_own_zone(call: Call, name: str) -> None:
    await _load(call.bot)
    await dates.set_own_zone(call, name)


@feature.command(
    "date user",
    Text("Set or clear somebody's time zone."),
    example="date user add ben America/Montreal",
    args=[
        Choice("add", "del"),
        Word("nick"),
        Rest("zone", max_bytes=ZONE_MAX_BYTES, optional=True),
    ],
    needs=ADMINISTRATOR,
)
async def set_their_zone(call: Call, action: str, nick: str, name: str | None) -> None:
    await _load(call.bot)
    await dates.set_their_zone(call, action, nick, name)


@feature.command(
    "date list",
    Text("List the time zones that hold a word."),
    example="date list australia",
    args=[Rest("word", max_bytes=ZONE_MAX_BYTES, optional=True)],
)
async def list_zones(call: Call, word: str | None) -> None:
    await _load(call.bot)
    await dates.list_zones(call, word)


@feature.on(events.Started)
async def resume(bot: Bot, _: events.Started) -> None:
    if await bot.db.has_rows("reminder"):
        await _load(bot)
        await bot.service(schedule.Schedule).opened()


@feature.on(events.Forgetting)
def forget(bot: Bot, event: events.Forgetting) -> None:
    async def erase() -> None:
        await _load(bot)
        (await bot.service(schedule.Schedule).opened()).forget(event.person)

    event.erasures.append(bot.scope(feature.name).spawn(erase()))
