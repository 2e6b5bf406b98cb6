"""What a staff channel hears.

The managers of both channels have agreed to the link, but anybody may join the staff channel later.
So each line is checked as it is sent: if any member is not staff of the watched channel, the line
says only that there is news. None of these lines is logged.
"""

from collections.abc import Sequence
from functools import partial

from mediabot.plugin import (
    BOT_NICKS,
    Bot,
    Plural,
    Room,
    Text,
    User,
    Visit,
    is_operator,
    rank_of,
    render,
)
from mediabot.services.alerts import STAFF_LEVEL, Alert, action_name, name_some, say_unlogged

from . import queries

LINES_MAX = 4  # For one staff channel in one batch. The rest are counted.
WITHHELD = (1, 60)  # (lines, seconds), for the line that says that news is held back.
SERVICES_NICKS = ("ChanServ", "X", "Q")


def describe(alert: Alert) -> Text:
    action = action_name(alert.action)
    if not alert.people:
        return Text(
            "{action} by {author}: {why}", action=action, author=alert.author, why=alert.why
        )
    return Text(
        "{action} of {people} by {author}: {why}",
        action=action,
        people=alert.people,
        author=alert.author,
        why=alert.why,
    )


def outsiders(room: Room, staff_room: Room) -> list[User]:
    """Return the members of a staff channel who are not staff of the channel that it watches."""
    network, channel = room.network, staff_room.channel
    bots = set(map(network.fold, [*SERVICES_NICKS, *network.bot.config[BOT_NICKS]]))

    def may_hear(user: User) -> bool:
        # A bot must have ops to count, since anybody can take its nick.
        is_a_bot = user is network.state.me or (user.key in bots and is_operator(staff_room, user))
        return is_a_bot or rank_of(room, user) >= STAFF_LEVEL or is_operator(room, user)

    return [user for user in channel.members if not may_hear(user)] if channel else []


async def announce(bot: Bot, batch: Sequence[Alert]) -> None:
    links = await bot.db.read(queries.staff_channels)
    heard: dict[tuple[Room, Room], list[Alert]] = {}
    for alert in sorted(batch, key=lambda each: not each.is_urgent):
        room, staff_room = bot.room(alert.channel_id), bot.room(links.get(alert.channel_id, 0))
        if room and staff_room:
            heard.setdefault((room, staff_room), []).append(alert)
    for (room, staff_room), alerts in heard.items():
        share = max(1, LINES_MAX // sum(staff_room is each for _, each in heard))
        for alert in alerts[:share]:
            _say(room, staff_room, describe(alert))
        if (left := len(alerts) - share) > 0:
            more = Plural(
                "And {count} more. See: alerts {channel}",
                "And {count} others. See: alerts {channel}",
                count=left,
                channel=room.name,
            )
            _say(room, staff_room, more)


def _say(room: Room, staff_room: Room, message: Text) -> None:
    visit = Visit(staff_room)
    say_unlogged(
        staff_room,
        f"[{room.name}] {render(message, staff_room.language)}",
        guard=lambda: visit.veto() or ("outsiders" if outsiders(room, staff_room) else None),
        done=partial(_if_withheld, room, visit),
    )


def _if_withheld(room: Room, visit: Visit, reason: str | None) -> None:
    if reason == "outsiders" and room.network.bot.limits.take(("withheld", room.id), *WITHHELD):
        nicks = name_some([user.nick for user in outsiders(room, visit.room)])
        visit.say(
            Text(
                "There is news of {channel}, which I cannot tell in front of {nicks}. Its staff "
                "can ask me in private: alerts {channel}",
                channel=room.name,
                nicks=nicks,
            )
        )
