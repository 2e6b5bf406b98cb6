"""Wit, Spark and Hailo: the three ways in which the bot speaks unprompted.

This file only declares them. The rest loads when a channel first has one of their flags, and
all three speak through `sender.Sender`.
"""

from typing import TYPE_CHECKING

from mediabot.core import events
from mediabot.core.arguments import Integer, Word, a_room
from mediabot.core.bot import Bot
from mediabot.core.calls import Call
from mediabot.core.commands import Where
from mediabot.core.feature import Feature
from mediabot.core.rights import ADMINISTRATOR, CHANNEL_MANAGER, MASTER
from mediabot.core.rooms import Chanset, Room
from mediabot.i18n import Text

if TYPE_CHECKING:
    from mediabot.features.talkers.admin import HailoAdmin
    from mediabot.features.talkers.hailo import Hailo
    from mediabot.features.talkers.spark import Spark
    from mediabot.features.talkers.wit import Wit

WIT = Chanset(
    "Wit",
    Text(
        "Show recent talk to an AI provider, for an occasional remark. Needs WIT_SEND_ARMED.",
        "Montrer la discussion à un fournisseur d'IA, pour une remarque de temps en temps. "
        "Il faut WIT_SEND_ARMED.",
    ),
)
SPARK = Chanset(
    "Spark",
    Text(
        "Show recent talk to an AI provider, to restart it after a long silence. "
        "Needs SPARK_SEND_ARMED.",
        "Montrer la discussion à un fournisseur d'IA, pour la relancer après un long silence. "
        "Il faut SPARK_SEND_ARMED.",
    ),
)
HAILO = Chanset(
    "Hailo",
    Text(
        "Keep and learn from the talk here, and babble back when named.",
        "Garder et apprendre ce qui se dit ici, et babiller quand on me nomme.",
    ),
)
HAILO_CHATTER = Chanset(
    "HailoChatter",
    Text("With +Hailo, also babble unprompted.", "Avec +Hailo, babiller aussi sans y être invité."),
)

feature = Feature(
    "talkers",
    Text("Wit, Spark and Hailo, who speak unprompted", "Wit, Spark et Hailo, qui parlent seuls"),
    chansets=[WIT, SPARK, HAILO, HAILO_CHATTER],
)


def _hailo(bot: Bot) -> "Hailo":
    from mediabot.features.talkers.hailo import Hailo

    return bot.service(Hailo)


def _wit(bot: Bot) -> "Wit":
    from mediabot.features.talkers.wit import Wit

    return bot.service(Wit)


def _spark(bot: Bot) -> "Spark":
    from mediabot.features.talkers.spark import Spark

    return bot.service(Spark)


def _admin(call: Call) -> "HailoAdmin":
    from mediabot.features.talkers.admin import HailoAdmin

    return HailoAdmin(call)


# A line is offered to the council (10), then to Hailo, then to Wit.
@feature.on(events.Said, chanset=HAILO, order=20)
def hailo_hears(bot: Bot, said: events.Said) -> None:
    bot.service(_hailo).hear(said)


@feature.on(events.Said, chanset=WIT, order=30)
def wit_hears(bot: Bot, said: events.Said) -> None:
    bot.service(_wit).hear(said)


@feature.on(events.Said, chanset=SPARK, order=40)
def spark_hears(bot: Bot, said: events.Said) -> None:
    bot.service(_spark).hear(said)


@feature.on(events.Noticed, chanset=SPARK)
def spark_hears_notice(bot: Bot, notice: events.Noticed) -> None:
    bot.service(_spark).hear_notice(notice)


@feature.on(events.DirectoryChanged)
def wake_hailo(bot: Bot, _: events.DirectoryChanged) -> None:
    if any(each.flags.get(HAILO.name) for each in bot.directory.snapshot.channels):
        bot.service(_hailo).wake()


@feature.on(events.Forgetting)
def unlearn(bot: Bot, event: events.Forgetting) -> None:
    from mediabot.features.talkers.learning import Learning

    event.erasures.append(bot.scope(feature.name).spawn(bot.service(Learning).forget(event.person)))


@feature.command(
    "hailo_status",
    Text("Show what Hailo has learned in a channel.", "Afficher ce qu'Hailo a appris d'un salon."),
    needs=CHANNEL_MANAGER,
    where=Where.CHANNEL,
)
async def hailo_status(call: Call) -> None:
    await _admin(call).status()


@feature.command(
    "hailo_chatter",
    Text(
        "Show or set the percentage of lines that +HailoChatter answers.",
        "Afficher ou régler le pourcentage de lignes auxquelles +HailoChatter répond.",
    ),
    example="hailo_chatter #lab 5",
    args=[Integer("percent", 0, 100, optional=True)],
    needs=CHANNEL_MANAGER,
    where=Where.CHANNEL,
)
async def hailo_chatter(call: Call, percent: int | None) -> None:
    await _admin(call).chatter(percent)


@feature.command(
    "hailo_ignore",
    Text(
        "Keep Hailo from learning from a nick or answering it, on this network. Alone, list them.",
        "Empêcher Hailo d'apprendre d'un pseudo et de lui répondre, sur ce réseau. "
        "Sans pseudo, lister les ignorés.",
    ),
    example="hailo_ignore ben",
    args=[Word("nick", optional=True)],
    needs=MASTER,
)
async def hailo_ignore(call: Call, nick: str | None) -> None:
    await (_admin(call).ignore(nick) if nick else _admin(call).list_ignored())


@feature.command(
    "hailo_unignore",
    Text("Let Hailo hear a nick again.", "Laisser Hailo entendre de nouveau un pseudo."),
    example="hailo_unignore ben",
    args=[Word("nick")],
    needs=MASTER,
)
async def hailo_unignore(call: Call, nick: str) -> None:
    await _admin(call).unignore(nick)


@feature.command(
    "hailo_reset",
    Text(
        "Erase all that Hailo has learned in a channel.",
        "Effacer tout ce qu'Hailo a appris d'un salon.",
    ),
    example="hailo_reset #lab",
    args=[Word("#channel", a_room)],
    needs=ADMINISTRATOR,
)
async def hailo_reset(call: Call, room: Room) -> None:
    await _admin(call).reset(room)
