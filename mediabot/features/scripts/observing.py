"""The events that a sidecar can ask for, as the `data` of its requests."""

from collections.abc import Callable
from datetime import UTC, datetime

from mediabot.plugin import Bot, Feature, Network, Room, User, events

from .manifests import CHANNEL_EVENTS
from .protocol import Data

Observer = Callable[[str, Data, Network, Room | None], None]


def clock_data(now: float, zone_name: str) -> Data:
    from zoneinfo import ZoneInfo

    time = datetime.fromtimestamp(now, UTC if zone_name == "UTC" else ZoneInfo(zone_name))
    fields = {"minute": time.minute, "hour": time.hour, "dow": time.isoweekday() % 7}
    fields |= {"mday": time.day, "month": time.month, "year": time.year}
    return {"event_type": "cron", **{name: str(value) for name, value in fields.items()}}


def event_data(kind: str, channel: str, is_self: bool, **fields: str) -> Data:
    place = {"channel": channel, "target": channel} if channel else {}
    return {"event_type": kind, **place, **fields, "is_self": str(int(is_self))}


def listen(feature: Feature, observe: Observer) -> None:
    """Pass each channel event to `observe`, the bot's own included."""

    def tell(kind: str, network: Network, room: Room | None, user: User, **fields: str) -> None:
        fields = {"nick": user.nick, "ident": user.ident, "host": user.host, **fields}
        data = event_data(kind, room.name if room else "", user is network.state.me, **fields)
        observe(CHANNEL_EVENTS[kind], data, network, room)

    @feature.on(events.Joined)
    def joined(bot: Bot, event: events.Joined) -> None:
        tell("join", event.room.network, event.room, event.user)

    @feature.on(events.Parted)
    def parted(bot: Bot, event: events.Parted) -> None:
        tell("part", event.room.network, event.room, event.user, message=event.reason)

    @feature.on(events.TopicChanged)
    def topic_changed(bot: Bot, event: events.TopicChanged) -> None:
        tell("topic", event.room.network, event.room, event.by, topic=event.topic)

    @feature.on(events.Renamed)
    def renamed(bot: Bot, event: events.Renamed) -> None:
        tell("nick", event.network, None, event.user, nick=event.old_nick, new_nick=event.user.nick)

    @feature.on(events.Quit)
    def left(bot: Bot, event: events.Quit) -> None:
        if not events.is_netsplit(event.reason):
            tell("quit", event.network, None, event.user, message=event.reason)

    @feature.on(events.Kicked)
    def kicked(bot: Bot, event: events.Kicked) -> None:
        room, network = event.room, event.room.network
        fields = {"nick": event.by.nick, "kicked": event.user.nick, "message": event.reason}
        data = event_data("kick", room.name, network.state.me in (event.user, event.by), **fields)
        observe(CHANNEL_EVENTS["kick"], data, network, room)
