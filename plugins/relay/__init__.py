"""Relays talk between channels on different networks, once the owners of both have agreed."""

from typing import NamedTuple

from mediabot.plugin import (
    CHANNEL_OWNER,
    Bot,
    Call,
    Feature,
    Network,
    Recent,
    Refusal,
    Room,
    Text,
    UsageError,
    Where,
    Word,
    channel_level,
    events,
    migrations_beside,
    shorten,
)

from . import queries
from .carrying import NAME_MAX_BYTES, Relay, Route, name_of

OFFER_SECONDS = 3600
OFFERS_MAX = 200  # Past this, the oldest offer lapses.
MAY_CONSENT = channel_level(CHANNEL_OWNER)

feature = Feature("relay", Text("talk across networks"), migrations=migrations_beside(__file__))
feature.stores(queries.LINKS)


class Offer(NamedTuple):
    """One channel owner's consent to a link.

    It lapses if that person loses the right to give it.
    """

    until: float
    account: str
    services: str

    def holds_for(self, room: Room) -> bool:
        bot, levels = room.network.bot, room.registration.levels
        account = bot.directory.account_named(self.account)
        return bot.now() < self.until and MAY_CONSENT.met_by(account, levels, self.services)


class Offers(Recent[tuple[Room, Room], Offer]):
    """Open offers, keyed by (the offering channel, the channel that it names)."""

    def __init__(self, _: Bot) -> None:
        super().__init__(OFFERS_MAX)


def _another_network(call: Call, word: str) -> Network:
    others = [each for each in call.bot.networks.values() if each is not call.network]
    named = [each for each in others if each.name.lower() == word.lower()]
    if found := named or [each for each in others if name_of(each) == word.lower()]:
        return found[0]
    if not others:
        raise Refusal("I am on no other network.")
    raise Refusal(
        "{name} is not one of my other networks: {networks}",
        name=shorten(word, NAME_MAX_BYTES),
        networks=", ".join(map(name_of, others)),
    )


_OTHER_END = [Word("network", _another_network), Word("#channel")]


@feature.command("relay", Text("Show where this channel's talk is relayed."), where=Where.CHANNEL)
def show(call: Call) -> None:
    if routes := call.bot.service(Relay).routes_from(call.room):
        ends = ", ".join(f"{each.target.name} ({name_of(each.target.network)})" for each in routes)
        call.reply(Text("Talk is relayed to and from: {channels}", channels=ends))
    else:
        call.reply(Text("This channel is not relayed."))


@feature.command(
    "relay link",
    Text("Agree to relay talk with a channel on another network. Its owner must agree too."),
    example="relay link libera #lab",
    args=_OTHER_END,
    needs=MAY_CONSENT,
    where=Where.HERE,
)
async def link(call: Call, network: Network, name: str) -> None:
    bot, here, there = call.bot, call.room, network.room(name)
    relay, offers = bot.service(Relay), bot.service(Offers)
    if not network.state.isupport.is_channel(name):
        raise UsageError
    if there and _route(bot, here, there):
        raise Refusal("Those channels are linked already.")
    if there and (offer := offers.pop((there, here), None)) and offer.holds_for(there):
        await call.db.write(queries.link, here.id, there.id)
        await relay.load()
        for route in _both_routes(bot, here, there):
            note = Text("Talk is now relayed to and from {channel}.", channel=route.source.name)
            route.announce(note)
        _confirm_in_private(call)
        return
    if there:  # The reply is the same for an unknown channel, so that it reveals no secret one.
        account = call.account.name if call.account else ""
        offers[here, there] = Offer(bot.now() + OFFER_SECONDS, account, call.services)
    call.reply(
        Text(
            "If I am in {channel}, its owner has an hour to agree, with this command there: "
            "{command}",
            channel=name,
            command=f"relay link {name_of(call.network)} {here.name}",
        )
    )


@feature.command(
    "relay unlink",
    Text("End a link, or take back your offer of one."),
    example="relay unlink libera #lab",
    args=_OTHER_END,
    needs=MAY_CONSENT,
    where=Where.HERE,
)
async def unlink(call: Call, network: Network, name: str) -> None:
    bot, here, there = call.bot, call.room, network.room(name)
    if there:
        bot.service(Offers).pop((here, there), None)
    if not there or not (routes := _both_routes(bot, here, there)):
        call.reply(Text("There is no such link, and no offer of one stands now."))
        return
    await call.db.write(queries.unlink, here.id, there.id)
    await bot.service(Relay).load()
    for route in routes:
        route.announce(Text("The link with {channel} has ended.", channel=route.source.name))
    _confirm_in_private(call)


def _route(bot: Bot, source: Room, target: Room) -> Route | None:
    routes = bot.service(Relay).routes_from(source)
    return next((route for route in routes if route.target is target), None)


def _both_routes(bot: Bot, here: Room, there: Room) -> list[Route]:
    return list(filter(None, [_route(bot, here, there), _route(bot, there, here)]))


def _confirm_in_private(call: Call) -> None:
    if call.origin is None:
        call.reply(Text("That is done, and I have told both channels."))


@feature.on(events.Said)
def hear(bot: Bot, said: events.Said) -> None:
    bot.service(Relay).hear(said)


async def follow_links(bot: Bot, _: object) -> None:
    await bot.service(Relay).load()


for event in (events.Started, events.Reloaded, events.DirectoryChanged):
    feature.on(event)(follow_links)
