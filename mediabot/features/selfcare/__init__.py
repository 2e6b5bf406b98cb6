"""The bot looks after its own place: its ops, its way into each channel, and its nick.

The listeners here only pick out what concerns the bot, so that the rest loads when it is needed.
"""

from typing import TYPE_CHECKING

from mediabot.plugin import (
    CHANNEL_MANAGER,
    Bot,
    Call,
    ChannelRows,
    Chanset,
    Feature,
    LazyModule,
    Table,
    Text,
    Where,
    events,
    migrations_beside,
)

if TYPE_CHECKING:
    from . import channels, nick
else:
    channels = LazyModule(".channels", __package__)
    nick = LazyModule(".nick", __package__)

SELF_CARE = Chanset(
    "SelfCare", Text("Ask services for ops and a way in, and lift bans on me."), default=True
)

feature = Feature(
    "selfcare",
    Text("getting back my ops, my channels and my nick"),
    chansets=[SELF_CARE],
    migrations=migrations_beside(__file__),
)
feature.stores(
    Table(
        "selfcare",
        "The key last seen in a channel, and whether the bot was sent away or deopped for good.",
        "Until that changes.",
        person=None,
        channel=ChannelRows(secret=("seen_key",)),
    )
)


@feature.command(
    "regain",
    Text("Ask services now for ops or a way in, even if I had given up."),
    example="regain #lab",
    needs=CHANNEL_MANAGER,
    where=Where.CHANNEL,
    chanset=SELF_CARE,
)
def regain(call: Call) -> None:
    call.notice(call.bot.service(channels.Care).regain(call.room))


@feature.on(events.Started)
async def resume(bot: Bot, _: events.Started) -> None:
    if await bot.db.has_rows("selfcare"):
        await bot.service(channels.Care).load()


@feature.on(events.Surveyed)
def surveyed(bot: Bot, event: events.Surveyed) -> None:
    room = event.room
    has_key = room.channel is not None and "k" in room.channel.modes
    if has_key or room.network.has_services_account:
        bot.service(channels.Care).arrived(room)


@feature.on(events.ModesChanged)
def modes_changed(bot: Bot, event: events.ModesChanged) -> None:
    state = event.room.network.state
    if any(each.letter in "bk" or state.user(each.argument) is state.me for each in event.changes):
        bot.service(channels.Care).modes_changed(event)


@feature.on(events.Kicked)
def kicked(bot: Bot, event: events.Kicked) -> None:
    if event.user is event.room.network.state.me:
        bot.service(channels.Care).kicked(event)


@feature.on_verb("471", "473", "474", "475")
def refused(bot: Bot, event: events.Received) -> None:
    room = event.network.room("".join(event.message.params[1:2]))
    if room and event.network.has_services_account:
        bot.service(channels.Care).refused(room, event.message.verb)


@feature.on_verb("INVITE")
def invited(bot: Bot, event: events.Received) -> None:
    network, params = event.network, event.message.params
    is_for_me = len(params) > 1 and network.fold(params[0]) == network.state.me.key
    if is_for_me and (room := network.room(params[1])):
        channels.accept_invitation(room)


@feature.on_verb("433", "437", "900")
def nick_refused(bot: Bot, event: events.Received) -> None:
    network = event.network
    if network.ready and network.has_services_account and not network.has_own_nick:
        bot.service(nick.Reclaimer).begin(network)


@feature.on(events.Connected)
def connected(bot: Bot, event: events.Connected) -> None:
    if event.network.state.me.account and not event.network.has_own_nick:
        bot.service(nick.Reclaimer).begin(event.network)
