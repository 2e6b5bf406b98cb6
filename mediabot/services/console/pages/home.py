"""The first page: the networks and channels as they are now, and the latest alerts."""

from collections.abc import Sequence
from typing import NamedTuple

from mediabot.core.accounts.rights import CHANNEL_READER, MASTER, channel_level
from mediabot.core.bot import Bot
from mediabot.core.network.network import Network
from mediabot.i18n import Plural, Text, span, yes_no
from mediabot.services import alerts
from mediabot.services.console import widgets
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import CHANNEL, NICK, panel, prose, state, table
from mediabot.store.channels import Registration

ALERTS_SHOWN = 10
STATE = Text("State")
PEOPLE = Text("People")
_NETWORK = Text("Network")


class _Link(NamedTuple):
    name: str
    is_ready: bool
    fault: str
    server: str
    nick: str
    lag: float
    waiting: int
    is_behind: bool


class Presence(NamedTuple):
    """The bot's place in one channel."""

    absence: Text | None  # Why the bot is not in the channel.
    has_ops: bool = False
    people: int = 0
    locked_seconds: float = 0


_NOT_CONNECTED = Presence(Text("The network is not connected."))
_PARTED = Presence(Text("It was told to leave. `join` brings it back."))
_JOINING = Presence(Text("It is trying to join."))
_NO_NETWORK = Presence(Text("This channel's network is not in the bot's settings."))


def presence(bot: Bot, registration: Registration) -> Presence:
    network = bot.networks.get(registration.network)
    room = network.room(registration.name) if network else None
    if network is None or room is None:
        return _NO_NETWORK
    if channel := room.channel:
        has_ops = network.state.has_status(channel, network.state.me, "o")
        locked = max(0, room.locked_until - bot.loop.clock.monotonic())
        return Presence(None, has_ops, len(channel.members) - 1, locked)
    if not registration.auto_join:
        return _PARTED
    if not network.ready:
        return _NOT_CONNECTED
    if refusal := network.join_refusals.get(room.id):
        return Presence(Text("The server refused: {cause}", cause=refusal))
    return _JOINING


def describe(view: View, channel: Registration, here: Presence) -> Node:
    if here.absence:
        tone = state("bad" if channel.auto_join else "off", Text("Not joined"))
        return [tone, prose(widgets.with_code(view, here.absence))]
    if here.locked_seconds and view.has(CHANNEL_READER, channel):
        return state("bad", Text("Locked down for {duration}", duration=span(here.locked_seconds)))
    return state("on", Text("Joined"))


def _link(network: Network) -> _Link:
    outbox, nick = network.outbox, network.state.me.nick
    facts = network.name, network.ready, network.fault, network.server, nick, network.lag
    return _Link(*facts, outbox.depth, outbox.is_behind)


def _now(bot: Bot, channels: Sequence[Registration]) -> tuple[list[_Link], dict[int, Presence]]:
    links = list(map(_link, bot.networks.values()))
    return links, {channel.id: presence(bot, channel) for channel in channels}


def _home(view: View) -> Node:
    links, presences = view.live
    channels = [channel for channel in view.channels if channel.id in presences]
    return [
        _networks(view, links, channels),
        _channels(view, channels, presences, len(links) > 1),
        _alerts(view, channels),
    ]


def _networks(view: View, links: list[_Link], channels: list[Registration]) -> Node:
    """As with `status` on IRC, the details are for Masters."""
    is_master, own = view.has(MASTER), {channel.network for channel in channels}
    headings = [_NETWORK, STATE, NICK, Text("Server"), Text("Lag"), Text("Backlog")]
    shown = len(headings) if is_master else 3

    def cells(link: _Link) -> list[Node]:
        if not link.is_ready:
            why = prose(link.fault) if is_master and link.fault else None
            down: Node = [state("bad", Text("Not connected")), why]
            return [link.name, down, "–", link.server, "–", "–"]
        waiting = Plural("{count} line", "{count} lines", count=link.waiting)
        backlog = state("bad", waiting) if link.is_behind else waiting
        lag: Node = [round(link.lag * 1000), " ms"]
        return [link.name, state("on", Text("Connected")), link.nick, link.server, lag, backlog]

    rows = [cells(link)[:shown] for link in links if is_master or link.name in own]
    return panel(Text("Networks"), table(headings[:shown], rows)) if rows else None


def _channels(
    view: View, channels: list[Registration], presences: dict[int, Presence], is_mixed: bool
) -> Node:
    def is_well(channel: Registration) -> bool:
        here = presences[channel.id]
        return not (channel.auto_join and here.absence) and not here.locked_seconds

    def cells(channel: Registration) -> list[Node]:
        here = presences[channel.id]
        knows = here.absence is None and view.has(CHANNEL_READER, channel)
        network = state("off", " ", channel.network) if is_mixed else None
        return [
            tag("span", widgets.channel_link(channel), network, class_="name"),
            describe(view, channel, here),
            yes_no(here.has_ops) if knows else "–",
            here.people if knows else "–",
            channel.levels.get(view.account.id, "–"),
        ]

    if not channels:
        return panel(None, widgets.note(Text("You have no level on any channel.")))
    ordered = sorted(channels, key=is_well)  # What needs attention comes first.
    headings = [CHANNEL, STATE, Text("The bot has ops"), PEOPLE, Text("Your level")]
    rows = widgets.paged_table(view, headings, lambda count, skip: ordered[skip:][:count], cells)
    return panel(Text("Channels"), rows)


def _action(alert: alerts.Alert) -> Node:
    name = alerts.action_name(alert.action)
    return state("bad", name) if alert.is_urgent else name


def _alerts(view: View, channels: list[Registration]) -> Node:
    staff = channel_level(alerts.STAFF_LEVEL)
    by_id = {channel.id: channel for channel in channels if view.has(staff, channel)}
    rows: list[list[Node]] = [
        [
            widgets.moment(alert.at),
            tag(
                "span", widgets.channel_link(by_id[alert.channel_id], None, "alerts"), class_="name"
            ),
            _action(alert),
            prose(alert.people),
            prose(alert.why),
        ]
        for alert in alerts.recent(view.db, by_id, ALERTS_SHOWN)
    ]
    headings = [widgets.WHEN, CHANNEL, Text("Action"), Text("Target"), Text("Reason")]
    return panel(Text("Recent alerts"), table(headings, rows)) if by_id else None


PAGES = [Page("", Text("Home"), _home, live=_now)]
