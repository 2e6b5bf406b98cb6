"""`report`, `alerts` and `staffchan`."""

from mediabot.plugin import (
    CHANNEL_MANAGER,
    Call,
    Refusal,
    Room,
    Series,
    Text,
    UsageError,
    a_room,
    bare_nick,
    first_word,
    plain,
    span,
)
from mediabot.services import alerts
from mediabot.services.alerts import Alert, name_some

from . import announcing, queries
from .news import News

# Each is (reports, seconds). Further reports are refused.
FROM_ONE_HOST = (3, 600)
FOR_ONE_CHANNEL = (12, 600)
LISTED_MAX = 50


async def report(call: Call, text: str) -> None:
    room, limits, text = call.room, call.bot.limits, plain(text)
    if call.lost_rights():  # Without +n, anybody can write to a channel from outside.
        raise Refusal("Only a channel's members can report to its staff.")
    host = call.network.fold(call.user.host) if call.user else call.caller_key
    if limits.wait(("reports for", room.id), *FOR_ONE_CHANNEL):
        raise Refusal("The staff have had many reports just now. Try again in a few minutes.")
    limits.require(("reports from", room.id, host), *FROM_ONE_HOST)
    limits.take(("reports for", room.id), *FOR_ONE_CHANNEL)
    user = call.network.state.user(bare_nick(first_word(text)[0]))
    accused = [user] if user and room.channel in user.channels else []
    author = call.user.source if call.user else call.author
    people = "".join(each.source for each in accused)
    alert = Alert(room.id, int(call.bot.now()), author, "report", people, text, is_urgent=True)
    await call.bot.service(News).add_report(alert)
    told = Text("[{channel}] {news}", channel=room.name, news=announcing.describe(alert))
    alerts.tell_staff(room, told, kind="report", leaving_out=accused)
    call.notice(Text("Thank you. The staff of {channel} can now read it.", channel=room.name))


async def list_alerts(call: Call) -> None:
    await call.bot.service(News).store()
    found = await call.db.read(alerts.recent, [call.room.id], LISTED_MAX)
    lines = [
        Text(
            "[{duration} ago] {quoted}",
            duration=span(call.bot.now() - each.at),
            quoted=announcing.describe(each),
        )
        for each in found
    ]
    call.page(lines or [Text("No alerts on {channel}.", channel=call.room.name)], private=True)


def _a_staff_room(call: Call, word: str) -> Room:
    try:
        staff_room = a_room(call, word)
    except ValueError:
        raise UsageError from None
    if staff_room is call.room:
        raise Refusal("A channel cannot be its own staff channel.")
    if not call.has(CHANNEL_MANAGER, staff_room):
        rights = CHANNEL_MANAGER.describe()
        raise Refusal(
            "On {channel} too, that needs {rights}.", channel=staff_room.name, rights=rights
        )
    return staff_room


async def staff_channel(call: Call, word: str | None) -> None:
    room = call.room
    if word and word.lower() == "none":
        await call.change(queries.end_staff_channel, room.id)
    elif word:
        await call.change(queries.set_staff_channel, room.id, _a_staff_room(call, word).id)
    links = await call.db.read(queries.staff_channels)
    if staff_room := call.bot.room(links.get(room.id, 0)):
        parts = [
            Text("The alerts of {channel} go to {staff}.", channel=room.name, staff=staff_room.name)
        ]
        if strangers := call.may_read(staff_room) and announcing.outsiders(room, staff_room):
            nicks = name_some([user.nick for user in strangers])
            parts.append(
                Text(
                    "I hold back their details in front of anybody who is neither an operator of "
                    "{channel} nor of level 50 there: {nicks}.",
                    channel=room.name,
                    nicks=nicks,
                )
            )
    else:
        command = f"{call.prefix}staffchan {room.name} #staff"
        parts = [
            Text(
                "{channel} has no staff channel. To name one: {command}",
                channel=room.name,
                command=command,
            )
        ]
    if watched := [each.name for each in call.bot.rooms() if links.get(each.id) == room.id]:
        parts.append(Text("It hears the alerts of {channels}.", channels=", ".join(watched)))
    call.notice(Series(parts))
