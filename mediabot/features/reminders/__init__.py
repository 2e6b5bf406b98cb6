"""`tell`, `remind` and `date`: the declarations. The rest loads when it is first needed."""

from mediabot.core import events
from mediabot.core.arguments import Choice, Rest, UsageError, Word
from mediabot.core.bot import Bot
from mediabot.core.calls import Call
from mediabot.core.feature import Feature
from mediabot.core.rights import ADMINISTRATOR
from mediabot.i18n import Text

TEXT_MAX_BYTES = 512

feature = Feature(
    "reminders", Text("messages, reminders and the time", "messages, rappels et heure")
)

_MARK = Choice("!", optional=True)
_TEXT = Rest("text", max_bytes=TEXT_MAX_BYTES)


class _WhenAndText(Rest):
    @property
    def usage(self) -> str:
        return "[when] <text>"


_WHEN_AND_TEXT = _WhenAndText("text", max_bytes=TEXT_MAX_BYTES)


@feature.command(
    "tell",
    Text(
        "Leave a message for when somebody next speaks or joins here. In private, it is for an "
        "account, and waits for its login. ! makes it urgent.",
        "Laisser un message pour la prochaine fois que quelqu'un parle ou arrive ici. En privé, "
        "il vise un compte et attend sa connexion. ! le rend urgent.",
    ),
    example="tell ben the build is fixed",
    args=[_MARK, Word("nick"), _WHEN_AND_TEXT],
)
async def tell(call: Call, mark: str | None, nick: str, text: str) -> None:
    from mediabot.features.reminders import commands

    await commands.tell(call, bool(mark), nick, text)


@feature.command(
    "remind",
    Text(
        "Remind `me` or a nick, in your time zone (see `date set`). When: in 2h30m, at 18:00, "
        "tomorrow 9:00, friday 6pm, 2030-01-15 18:00.",
        "Faire un rappel à `moi` ou à un pseudo, dans votre fuseau (voir `date set`). Quand : "
        "dans 2h30, à 18h, demain 9h, vendredi 18h30, 2030-01-15 18:00.",
    ),
    example="remind me in 20m the tea is ready",
    args=[_MARK, Word("nick|me"), _WHEN_AND_TEXT],
)
async def remind(call: Call, mark: str | None, nick: str, text: str) -> None:
    from mediabot.features.reminders import commands

    await commands.remind(call, bool(mark), nick, text)


@feature.command(
    "remind daily",
    Text("Remind somebody every day.", "Faire un rappel chaque jour."),
    example="remind daily 09:30 me stand-up",
    args=[Word("HH:MM"), Word("nick|me"), _TEXT],
)
async def daily(call: Call, time: str, nick: str, text: str) -> None:
    await weekly(call, None, time, nick, text)


@feature.command(
    "remind weekly",
    Text("Remind somebody every week.", "Faire un rappel chaque semaine."),
    example="remind weekly fri 17:00 ben write the report",
    args=[Word("day"), Word("HH:MM"), Word("nick|me"), _TEXT],
)
async def weekly(call: Call, day: str | None, time: str, nick: str, text: str) -> None:
    from mediabot.features.reminders import commands

    await commands.repeat(call, day, time, nick, text)


@feature.command(
    "remind list",
    Text("List what you have left here.", "Lister ce que vous avez laissé ici."),
    aliases=["remindlist"],
)
async def list_sent(call: Call) -> None:
    from mediabot.features.reminders import commands

    await commands.list_(call, sent=True)


@feature.command(
    "remind show", Text("List what is waiting for you here.", "Lister ce qui vous attend ici.")
)
async def list_received(call: Call) -> None:
    from mediabot.features.reminders import commands

    await commands.list_(call, sent=False)


def _a_number(_: Call, word: str) -> int:
    return int(word.removeprefix("#"))


@feature.command(
    "remind cancel",
    Text(
        "Cancel one that is from or for you, or all that you have left here.",
        "Annuler un rappel de vous ou pour vous, ou tous ceux que vous avez laissés ici.",
    ),
    example="remind cancel all",
    args=[
        Word("id|all", lambda call, word: None if word.lower() == "all" else _a_number(call, word))
    ],
)
async def cancel(call: Call, number: int | None) -> None:
    from mediabot.features.reminders import commands

    await commands.cancel(call, number)


@feature.command(
    "remind snooze",
    Text(
        "Put a reminder off; without an id, the last that you got.",
        "Reporter un rappel ; sans numéro, le dernier que vous avez reçu.",
    ),
    example="remind snooze 1 10m",
    args=[Rest("[id] delay")],
    aliases=["remindsnooze", "snooze"],
)
async def snooze(call: Call, text: str) -> None:
    from mediabot.features.reminders import commands

    await commands.snooze(call, text)


@feature.command(
    "date",
    Text(
        "Give the time: yours, or that of a zone, a city or a nick.",
        "Donner l'heure : la vôtre, ou celle d'un fuseau, d'une ville ou d'un pseudo.",
    ),
    example="date Asia/Kolkata",
    args=[Rest("zone|nick", max_bytes=64, optional=True)],
)
async def date(call: Call, name: str | None) -> None:
    from mediabot.features.reminders import dates

    await dates.date(call, name)


@feature.command(
    "date set",
    Text("Set your time zone.", "Régler votre fuseau horaire."),
    example="date set Europe/Paris",
    args=[Rest("zone|none", max_bytes=64)],
)
async def set_own_zone(call: Call, name: str) -> None:
    from mediabot.features.reminders import dates

    await dates.set_zone(call, None, None if name.lower() == "none" else name)


@feature.command(
    "date user",
    Text("Set or clear somebody's time zone.", "Régler ou retirer le fuseau de quelqu'un."),
    example="date user add ben America/Montreal",
    args=[Choice("add", "del"), Word("nick"), Rest("zone", max_bytes=64, optional=True)],
    needs=ADMINISTRATOR,
)
async def set_zone(call: Call, action: str, nick: str, name: str | None) -> None:
    from mediabot.features.reminders import dates

    if (action == "add") != bool(name):
        raise UsageError
    await dates.set_zone(call, nick, name)


@feature.command(
    "date list",
    Text("List the time zones that hold a word.", "Lister les fuseaux qui contiennent un mot."),
    example="date list australia",
    args=[Rest("word", max_bytes=64, optional=True)],
)
async def list_zones(call: Call, word: str | None) -> None:
    from mediabot.features.reminders import dates

    await dates.list_zones(call, word or "")


@feature.on(events.Started)
async def resume(bot: Bot, _: events.Started) -> None:
    if await bot.db.has_rows("reminder"):
        from mediabot.features.reminders.schedule import Schedule

        await bot.service(Schedule).opened()


@feature.on(events.Forgetting)
def forget(bot: Bot, event: events.Forgetting) -> None:
    from mediabot.features.reminders.schedule import Schedule

    event.erasures.append(bot.scope(feature.name).spawn(bot.service(Schedule).forget(event.person)))
