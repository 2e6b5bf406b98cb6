"""`tell`, `remind` and `date`: the declarations. The rest loads when it is first needed."""

from collections.abc import Callable

from mediabot.core import events
from mediabot.core.arguments import Choice, Phrase, Rest, Word
from mediabot.core.bot import Bot
from mediabot.core.calls import Call
from mediabot.core.commands import Where
from mediabot.core.feature import Feature
from mediabot.core.rights import ADMINISTRATOR, channel_level
from mediabot.features.reminders.personal import TABLES
from mediabot.i18n import Text
from mediabot.runtime.discovery import Deferred, import_in_turns
from mediabot.runtime.tasks import Flow

TEXT_MAX_BYTES = 512
ZONE_MAX_BYTES = 64
STAFF = channel_level(100)

feature = Feature(
    "reminders", Text("messages, reminders and the time", "messages, rappels et heure")
)
feature.stores(*TABLES)

_MARK = Choice("!", optional=True)
_TEXT = Rest("text", max_bytes=TEXT_MAX_BYTES)
_WHEN_AND_TEXT = Phrase("[when] <text>", max_bytes=TEXT_MAX_BYTES)


async def _load(bot: Bot) -> None:
    parts = ("zones", "when", "dates", "recipients", "schedule", "commands", "staff")
    await import_in_turns(bot.loop, "zoneinfo", *(f"{__name__}.{part}" for part in parts))


def _handler(path: str) -> Callable[..., Flow[None]]:
    deferred = Deferred(__name__, path)

    async def handle(call: Call, *values: object) -> None:
        await _load(call.bot)
        await deferred(call, *values)

    return handle


feature.command(
    "tell",
    Text(
        "Leave a message for when somebody next speaks or joins here. In private, it is for an "
        "account, and waits for its login. ! makes it urgent.",
        "Laisser un message pour la prochaine fois que quelqu'un parle ou arrive ici. En privé, "
        "il vise un compte et attend sa connexion. ! le rend urgent.",
    ),
    example="tell ben the build is fixed",
    args=[_MARK, Word("nick"), _WHEN_AND_TEXT],
)(_handler("commands.tell"))

feature.command(
    "remind",
    Text(
        "Remind `me` or a nick, in your time zone (see `date set`). When: in 2h30m, at 18:00, "
        "tomorrow 9:00, friday 6pm, 2030-01-15 18:00.",
        "Faire un rappel à `moi` ou à un pseudo, dans votre fuseau (voir `date set`). Quand : "
        "dans 2h30, à 18h, demain 9h, vendredi 18h30, 2030-01-15 18:00.",
    ),
    example="remind me in 20m the tea is ready",
    args=[_MARK, Word("nick|me"), _WHEN_AND_TEXT],
)(_handler("commands.remind"))

feature.command(
    "remind daily",
    Text("Remind somebody every day.", "Faire un rappel chaque jour."),
    example="remind daily 09:30 me stand-up",
    args=[Word("HH:MM"), Word("nick|me"), _TEXT],
)(_handler("commands.daily"))

feature.command(
    "remind weekly",
    Text("Remind somebody every week.", "Faire un rappel chaque semaine."),
    example="remind weekly fri 17:00 ben write the report",
    args=[Word("day"), Word("HH:MM"), Word("nick|me"), _TEXT],
)(_handler("commands.weekly"))

feature.command(
    "remind list",
    Text("List what you have left here.", "Lister ce que vous avez laissé ici."),
    aliases=["remindlist"],
)(_handler("commands.list_sent"))

feature.command(
    "remind show", Text("List what is waiting for you here.", "Lister ce qui vous attend ici.")
)(_handler("commands.list_received"))


def _a_number_or_all(_: Call, word: str) -> int | None:
    return None if word.lower() == "all" else int(word.removeprefix("#"))


feature.command(
    "remind cancel",
    Text(
        "Cancel one that is from or for you, or all that you have left here.",
        "Annuler un rappel de vous ou pour vous, ou tous ceux que vous avez laissés ici.",
    ),
    example="remind cancel all",
    args=[Word("id|all", _a_number_or_all)],
)(_handler("commands.cancel"))

feature.command(
    "remind all",
    Text(
        "List all that waits in a channel, with each sender's address.",
        "Lister tout ce qui attend sur un salon, avec l'adresse de chaque expéditeur.",
    ),
    args=[Word("nick|mask", optional=True)],
    needs=STAFF,
    where=Where.CHANNEL,
)(_handler("staff.list_all"))

feature.command(
    "remind clear",
    Text(
        "Cancel all that a nick or a mask has left in a channel.",
        "Annuler tout ce qu'un pseudo ou un masque a laissé sur un salon.",
    ),
    example="remind clear *@spam.example",
    args=[Word("nick|mask")],
    needs=STAFF,
    where=Where.CHANNEL,
)(_handler("staff.clear"))

feature.command(
    "remind allprivate",
    Text(
        "List who has left something in private, and for whom, without the words.",
        "Lister qui a laissé quelque chose en privé, et pour qui, sans le texte.",
    ),
    args=[Word("nick|mask", optional=True)],
    needs=ADMINISTRATOR,
)(_handler("staff.list_private"))

feature.command(
    "remind clearprivate",
    Text(
        "Cancel all that a nick or a mask has left in private.",
        "Annuler tout ce qu'un pseudo ou un masque a laissé en privé.",
    ),
    example="remind clearprivate *@spam.example",
    args=[Word("nick|mask")],
    needs=ADMINISTRATOR,
)(_handler("staff.clear_private"))

feature.command(
    "remind snooze",
    Text(
        "Put a reminder off; without an id, the last that you got.",
        "Reporter un rappel ; sans numéro, le dernier que vous avez reçu.",
    ),
    example="remind snooze 1 10m",
    args=[Phrase("[id] <delay>")],
    aliases=["remindsnooze", "snooze"],
)(_handler("commands.snooze"))

feature.command(
    "date",
    Text(
        "Give the time: yours, or that of a zone, a city or a nick.",
        "Donner l'heure : la vôtre, ou celle d'un fuseau, d'une ville ou d'un pseudo.",
    ),
    example="date Asia/Kolkata",
    args=[Rest("zone|nick", max_bytes=ZONE_MAX_BYTES, optional=True)],
)(_handler("dates.date"))

feature.command(
    "date set",
    Text("Set your time zone.", "Régler votre fuseau horaire."),
    example="date set Europe/Paris",
    args=[Rest("zone|none", max_bytes=ZONE_MAX_BYTES)],
)(_handler("dates.set_own_zone"))

feature.command(
    "date user",
    Text("Set or clear somebody's time zone.", "Régler ou retirer le fuseau de quelqu'un."),
    example="date user add ben America/Montreal",
    args=[
        Choice("add", "del"),
        Word("nick"),
        Rest("zone", max_bytes=ZONE_MAX_BYTES, optional=True),
    ],
    needs=ADMINISTRATOR,
)(_handler("dates.set_their_zone"))

feature.command(
    "date list",
    Text("List the time zones that hold a word.", "Lister les fuseaux qui contiennent un mot."),
    example="date list australia",
    args=[Rest("word", max_bytes=ZONE_MAX_BYTES, optional=True)],
)(_handler("dates.list_zones"))


@feature.on(events.Started)
async def resume(bot: Bot, _: events.Started) -> None:
    if await bot.db.has_rows("reminder"):
        await _load(bot)
        from mediabot.features.reminders.schedule import Schedule

        await bot.service(Schedule).opened()


@feature.on(events.Forgetting)
def forget(bot: Bot, event: events.Forgetting) -> None:
    async def erase() -> None:
        await _load(bot)
        from mediabot.features.reminders.schedule import Schedule

        (await bot.service(Schedule).opened()).forget(event.person)

    event.erasures.append(bot.scope(feature.name).spawn(erase()))
