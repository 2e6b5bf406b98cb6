"""A channel's overview: whether the bot is there, and who else is."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from mediabot.core.accounts.rights import CHANNEL_READER
from mediabot.core.bot import Bot
from mediabot.i18n import Plural, Text
from mediabot.services.console.html import Node, tag
from mediabot.services.console.pages import home
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import note, panel, prose
from mediabot.store.channels import Registration
from mediabot.text import plain

PEOPLE_SHOWN = 300  # The others are counted.
_MARKS = {"o": "@", "h": "%", "v": "+"}


class _Now(NamedTuple):
    presence: home.Presence
    topic: str = ""
    people: Sequence[tuple[str, str]] = ()  # Each nick with its status letters.


def _now(bot: Bot, channels: Sequence[Registration]) -> _Now:
    presence, room = home.presence(bot, channels[0]), bot.room(channels[0].id)
    if room is None or room.channel is None:
        return _Now(presence)
    me, members = room.network.state.me, room.channel.members.items()
    people = ((user.nick, status) for user, status in members if user is not me)
    return _Now(presence, room.channel.topic, list(islice(people, PEOPLE_SHOWN)))


def _overview(view: View) -> Node:
    channel, now = view.channel, view.live
    is_reader = view.has(CHANNEL_READER, channel)
    return [
        note(prose(plain(channel.description))) if channel.description else None,
        panel(home.STATE, home.describe(view, channel, now.presence)),
        panel(Text("Topic"), prose(plain(now.topic))) if is_reader and now.topic else None,
        _people(now) if is_reader and now.presence.absence is None else None,
    ]


def _people(now: _Now) -> Node:
    def marked(nick: str, status: str) -> str:
        return next((mark for letter, mark in _MARKS.items() if letter in status), "") + nick

    ordered = sorted(now.people, key=lambda each: ("o" not in each[1], each[0].lower()))
    count = now.presence.people
    left_out = Text("({count} more left out)", count=count - len(ordered))
    return panel(
        Plural("{count} person is here", "{count} people are here", count=count),
        tag("p", [tag("bdi", marked(*each)) for each in ordered], class_="list name"),
        note(left_out) if count > len(ordered) else None,
    )


PAGES = [Page("channel", Text("Overview"), _overview, of_channel=True, live=_now)]
