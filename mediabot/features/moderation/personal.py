"""What moderation stores."""

from mediabot.plugin import (
    Bot,
    ChannelRows,
    Condition,
    Erased,
    Kept,
    Noun,
    Person,
    Table,
    channel_queries,
)


def _greetings(person: Person) -> Condition:
    return "account_id = ? AND greeting != ''", [person.account_id]


def _services_greetings(person: Person) -> Condition:
    where, values = person.rows(nick_key="NULL", account_id="NULL")
    return f"{where} AND greeting != ''", values


async def _erase_greetings(bot: Bot, person: Person) -> None:
    if person.account_id or person.services:  # The directory keeps greetings in memory.
        await bot.directory.change(channel_queries.erase_greetings, person)


TABLES = (
    Table(
        "ban",
        "Bans and quiets: mask, nick, reason and author.",
        "Until they are off the server's list, and any term has surely passed.",
        person=Kept("Nobody may lift a measure against themselves."),
        channel=ChannelRows(),
        noun=Noun("ban", "bans"),
    ),
    Table(
        "channel_lock",
        "The modes of a lock, with the nicks that it has voiced and its end.",
        "Until the channel is unlocked.",
        person=Kept("The bot must take back the voice that it gave."),
        channel=ChannelRows(),
    ),
    Table(
        "protect_limit",
        "A channel's own limits for `+Protect`.",
        "Until changed.",
        person=None,
        channel=ChannelRows(),
    ),
    Table(
        "welcome",
        "Each member's greeting, and the status that they get on arrival, which `forgetme` leaves.",
        "Until changed.",
        person=Erased(_greetings, by=_erase_greetings),
        channel=ChannelRows(),
        noun=Noun("greeting", "greetings"),
    ),
    Table(
        "services_welcome",
        "The same, for a services account that has a level.",
        "Until changed.",
        person=Erased(_services_greetings, by=_erase_greetings),
        channel=ChannelRows(),
        noun=Noun("greeting", "greetings"),
    ),
)
