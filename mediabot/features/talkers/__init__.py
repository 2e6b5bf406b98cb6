"""Wit, Spark and Hailo: the three ways in which the bot speaks unprompted.

This file only declares them. The rest loads when a channel first has one of their flags, and
all three speak through `sender.Sender`.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import (
    ADMINISTRATOR,
    CHANNEL_MANAGER,
    LOG,
    MASTER,
    Bot,
    Call,
    Chanset,
    Feature,
    Integer,
    LazyModule,
    Nick,
    Room,
    Setting,
    Stage,
    Text,
    Where,
    Word,
    a_room,
    events,
    has_open_history,
    migrations_beside,
)
from mediabot.services.ai import lacks_provider

from .personal import TABLES
from .settings import EXPIRE_LINES, SECTIONS, SPARK_SEND_ARMED, WIT_SEND_ARMED

if TYPE_CHECKING:
    from . import admin, hailo, hearing, learning, spark
else:
    admin = LazyModule(".admin", __package__)
    hailo = LazyModule(".hailo", __package__)
    hearing = LazyModule(".hearing", __package__)
    learning = LazyModule(".learning", __package__)
    spark = LazyModule(".spark", __package__)


def _lacks_voice(switch: Setting[int], room: Room) -> Text | None:
    unarmed = Text("{setting}=1 to speak: until then it only rehearses", setting=switch.key)
    return lacks_provider(room) or (None if room.network.bot.config[switch] else unarmed)


WIT = Chanset(
    "Wit",
    Text("Show recent talk to an AI provider, for an occasional remark. Needs WIT_SEND_ARMED."),
    lacks=partial(_lacks_voice, WIT_SEND_ARMED),
)
SPARK = Chanset(
    "Spark",
    Text(
        "Show recent talk to an AI provider, to restart it after a long silence. Needs "
        "SPARK_SEND_ARMED."
    ),
    lacks=partial(_lacks_voice, SPARK_SEND_ARMED),
)


def _hailo_lacks(room: Room) -> Text | None:
    if not room.has(LOG):
        return Text("+Log to learn")
    is_closed = room.channel and not has_open_history(room)
    return Text("+OpenHistory to speak, since this channel is not public") if is_closed else None


HAILO = Chanset(
    "Hailo",
    Text("Keep and learn from the talk here, and babble back when named."),
    lacks=_hailo_lacks,
)
HAILO_CHATTER = Chanset(
    "HailoChatter",
    Text("With +Hailo, also babble unprompted."),
    lacks=lambda room: None if room.has(HAILO) else Text("+Hailo"),
)

feature = Feature(
    "talkers",
    Text("Wit, Spark and Hailo, who speak unprompted"),
    chansets=[WIT, SPARK, HAILO, HAILO_CHATTER],
    settings=SECTIONS,
    migrations=migrations_beside(__file__),
)
feature.stores(*TABLES)


@feature.on_talk(stage=Stage.CHAT)
def listen(bot: Bot, room: Room) -> Callable[[events.Said], None] | None:
    is_wanted = room.has(HAILO) or room.has(WIT) or room.has(SPARK)
    return hearing.Hearing(bot, room).hear if is_wanted else None


@feature.on(events.Noticed, chanset=SPARK)
def hear_notice(bot: Bot, notice: events.Noticed) -> None:
    bot.service(spark.Spark).hear_notice(notice)


@feature.on(events.DirectoryChanged)
def wake_hailo(bot: Bot, _: events.DirectoryChanged) -> None:
    if any(each.flags.get(HAILO.name) for each in bot.directory.snapshot.channels):
        bot.service(hailo.Hailo).wake()


@feature.on(events.LogExpired)
async def expire_lines(bot: Bot, event: events.LogExpired) -> None:
    if bot.config[EXPIRE_LINES] and await bot.db.has_rows("hailo_line"):
        await bot.service(learning.Learning).expire(event)


@feature.command(
    "hailo_status",
    Text("Show what Hailo has learned in a channel."),
    needs=CHANNEL_MANAGER,
    where=Where.CHANNEL,
)
async def status(call: Call) -> None:
    await admin.status(call)


@feature.command(
    "hailo_chatter",
    Text("Show or set the percentage of lines that +HailoChatter answers."),
    example="hailo_chatter #lab 5",
    args=[Integer("percent", 0, 100, optional=True)],
    needs=CHANNEL_MANAGER,
    where=Where.CHANNEL,
)
async def chatter(call: Call, percent: int | None) -> None:
    await admin.chatter(call, percent)


@feature.command(
    "hailo_ignore",
    Text(
        "Keep Hailo from learning from a nick or answering it, on this network. Alone, list them."
    ),
    example="hailo_ignore ben",
    args=[Nick(optional=True)],
    needs=MASTER,
)
async def ignore(call: Call, nick: str | None) -> None:
    await admin.ignore(call, nick)


@feature.command(
    "hailo_unignore",
    Text("Let Hailo hear a nick again."),
    example="hailo_unignore ben",
    args=[Nick()],
    needs=MASTER,
)
async def unignore(call: Call, nick: str) -> None:
    await admin.unignore(call, nick)


@feature.command(
    "hailo_reset",
    Text("Erase all that Hailo has learned in a channel."),
    example="hailo_reset #lab",
    args=[Word("#channel", a_room)],
    needs=ADMINISTRATOR,
)
async def reset(call: Call, room: Room) -> None:
    await admin.reset(call, room)
