"""Adds, lists and deletes a channel's responders, announcements and entry message."""

import re

from mediabot.plugin import (
    Call,
    Plural,
    Refusal,
    Text,
    UsageError,
    first_word,
    plain,
    search,
    shorten,
    span,
    split_duration,
    starts_command,
)

from . import automatic_queries as queries
from . import template
from .automatic_queries import Announcement, Responder
from .speaker import Speaker

EXCERPT_BYTES = 120

_CHANCE = re.compile(r"([0-9]{1,9})%? (.+)")
_RAW_LINE = re.compile(r"(?:PRIVMSG|NOTICE|JOIN|PART|TOPIC|MODE|KICK|INVITE|WHO|WHOIS|P[IO]NG) ")


async def add_responder(call: Call, text: str) -> None:
    before, _, answer = text.partition(" | " if " | " in text else "|")
    phrase, chance = plain(before), 100
    if not phrase or not answer.strip():
        raise UsageError
    if found := _CHANCE.fullmatch(phrase):
        chance, phrase = int(found[1]), found[2]
    if not 1 <= chance <= 100:
        raise Refusal("A number before the trigger is its chance, from 1 to 100.")
    if starts_command(phrase, call.room.prefix):
        raise Refusal("That trigger is a command. Make it with addcmd.")
    responder = Responder(phrase, template.accepted(answer.strip()), chance)
    await call.bot.service(Speaker).change(call.room, queries.add_responder, responder)
    call.notice(
        Text("I will answer “{trigger}”, {chance}% of the time.", trigger=phrase, chance=chance)
    )


async def remove_responder(call: Call, trigger: str) -> None:
    await call.bot.service(Speaker).change(call.room, queries.remove_responder, trigger)
    call.notice(Text("The responder is deleted."))


async def list_responders(call: Call, words: str) -> None:
    responders = (await call.db.read(queries.of_channel, call.room.id)).responders
    wanted = search.fold(words).split()
    lines = [
        Text(
            "{trigger} → {answer} ({chance}%, {uses})",
            trigger=each.phrase,
            answer=_excerpt(each.template),
            chance=each.chance,
            uses=Plural("{count} use", "{count} uses", count=each.hits),
        )
        for key, each in sorted(responders.items())
        if all(word in f"{key} {search.fold(each.template)}" for word in wanted)
    ]
    call.page(lines or [Text("No responder found.")], private=True)


def _interval(text: str) -> tuple[int, str]:
    """Return the seconds that a text starts with, and the rest. A bare number is of seconds."""
    seconds, rest = split_duration(text.removeprefix("every "))
    if seconds is not None:
        return seconds, rest
    word, rest = first_word(text)
    if not word.isdecimal():
        raise UsageError
    return int(word), rest


async def add_announcement(call: Call, word: str, text: str) -> None:
    name, (seconds, text) = template.accepted_name(word), _interval(text)
    if not text:
        raise UsageError
    if _RAW_LINE.match(text) and re.search(r" [#:]", text):
        raise Refusal("I send no raw IRC line. Give only the text to say.")
    announcement = Announcement(name, template.accepted(text), seconds, int(call.bot.now()))
    await call.bot.service(Speaker).change(call.room, queries.add_announcement, announcement)
    call.notice(_describe(call, announcement))


async def remove_announcement(call: Call, name: str) -> None:
    await call.bot.service(Speaker).change(call.room, queries.remove_announcement, name)
    call.notice(Text("{name} is deleted.", name=name))


async def list_announcements(call: Call) -> None:
    announcements = (await call.db.read(queries.of_channel, call.room.id)).announcements
    lines = [_describe(call, each) for each in announcements.values()]
    call.page(lines or [Text("This channel has no timer.")], private=True)


def _describe(call: Call, announcement: Announcement) -> Text:
    now = int(call.bot.now())
    return Text(
        "{name}, every {interval}, next in {wait}: {text}",
        name=announcement.name,
        interval=span(announcement.seconds),
        wait=span(announcement.next_after(now) - now),
        text=_excerpt(announcement.template),
    )


async def entry_message(call: Call, text: str | None) -> None:
    if text is None:
        text = (await call.db.read(queries.of_channel, call.room.id)).entry_message
    else:
        text = "" if text.lower() in {"none", "off"} else template.accepted(text)
        await call.bot.service(Speaker).change(call.room, queries.set_entry_message, text)
    if text:
        call.notice(
            Text("Whoever joins {channel} is told: {text}", channel=call.room.name, text=text)
        )
    else:
        call.notice(Text("{channel} has no entry message.", channel=call.room.name))


def _excerpt(text: str) -> str:
    return shorten(plain(text), EXCERPT_BYTES)
