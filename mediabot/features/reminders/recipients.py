"""Finds the recipient of each due reminder, and has it delivered while they are present.

A reminder left in a channel is said there, to whoever has the nick or the login. A reminder left in
private goes only to a client with the right login, which is checked again as each line is sent.
While no reminder is due, no listener is installed.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from mediabot.plugin import (
    LANG,
    Bot,
    Language,
    Network,
    Private,
    Promise,
    Room,
    Scope,
    Signature,
    Subscription,
    Text,
    Topic,
    User,
    cut,
    events,
    render,
    signature_of,
    span,
)

from .queries import Reminder

# Messages delivered each time a person speaks, joins or takes the nick. The rest wait.
AT_ONE_SIGN_OF_LIFE = 3
LATE_SECONDS = 30  # From then on, a reminder says how late it is.
PIECE_BYTES = 300  # Split here, so that each line names both people and `forgetme` finds it.

Address = tuple[int | None, Hashable]  # A channel, or None for private; then whom.


def _addresses(network: str, place: int | None, party: Signature) -> list[Address]:
    names = [
        place and party.nick_key,
        party.services and (network, party.services),
        party.account_id,
    ]
    return [(place, name) for name in names if name]


class Recipients:
    def __init__(self, bot: Bot, scope: Scope, promise: Callable[[Reminder], Promise]) -> None:
        self.due: dict[int, Reminder] = {}
        # By reminder id: the client it was left for, even after a change of nick.
        self.clients: dict[int, User] = {}
        self._bot = bot
        self._scope = scope
        self._promise = promise
        self._by_address: dict[Address, set[int]] = {}
        self._filed_under: dict[int, list[Address]] = {}
        self._sending: set[int] = set()
        # By reminder id: the recipient who has already shown up, and need not speak again.
        self._met: dict[int, User] = {}
        self._subscriptions: list[Subscription] = []

    def add(self, reminder: Reminder) -> None:
        addresses = _addresses(reminder.network, reminder.channel_id, reminder.target)
        if reminder.channel_id and (client := self.clients.get(reminder.id)):
            addresses.append((reminder.channel_id, client))
        self.due[reminder.id], self._filed_under[reminder.id] = reminder, addresses
        for address in addresses:
            self._by_address.setdefault(address, set()).add(reminder.id)
        if not self._subscriptions:
            self._listen()
        if not self._bot.deliveries.replay(self._promise(reminder)):
            self._look_for(reminder)

    def withdraw(self, number: int) -> None:
        self.due.pop(number, None)
        self._met.pop(number, None)
        self._sending.discard(number)
        for address in self._filed_under.pop(number, ()):
            self._by_address[address].remove(number)
            if not self._by_address[address]:
                del self._by_address[address]
        while self._subscriptions and not self.due:
            self._bot.bus.remove(self._subscriptions.pop())

    def _listen(self) -> None:
        listeners: dict[Topic, Callable[[Any], None]] = {
            events.Said: self._said,
            events.Joined: lambda event: self._meet(event.room.network, event.room, event.user),
            events.LoggedIn: lambda event: self._meet(event.network, None, event.user),
            events.Renamed: self._renamed,
            events.Synced: self._synced,
            "ACCOUNT": self._identified,
        }
        self._subscriptions = [
            self._bot.bus.add(Subscription(topic, listener, self._scope))
            for topic, listener in listeners.items()
        ]

    def _said(self, said: events.Said) -> None:
        room, user, known = said.room, said.user, self._by_address
        concerned = user.account or user.login or (room.id, user.key) in known
        if (concerned or (room.id, user) in known) and not said.from_bot:
            self._meet(room.network, room, user)

    def _identified(self, event: events.Received) -> None:
        self._meet(event.network, None, event.network.state.sender(event.message.source))

    def _renamed(self, event: events.Renamed) -> None:
        """Offer the messages for the new nick only: `ben_away` becoming `ben` gets ben's."""
        for room in event.rooms:
            self._offer(event.network, room, event.user, [(room.id, event.user.key)])

    def _synced(self, event: events.Synced) -> None:
        for reminder in [each for each in self.due.values() if each.channel_id == event.room.id]:
            self._look_for(reminder)
        if any(each.channel_id is None for each in self.due.values()) and event.room.channel:
            for user in [each for each in event.room.channel.members if each.account]:
                self._meet(event.room.network, None, user)

    def _meet(self, network: Network, room: Room | None, user: User) -> None:
        party = signature_of(network, user)
        if room:
            addresses = [*_addresses(network.name, room.id, party), (room.id, user)]
            self._offer(network, room, user, addresses)
        self._offer(network, None, user, _addresses(network.name, None, party))

    def _offer(
        self, network: Network, room: Room | None, user: User, addresses: Iterable[Address]
    ) -> None:
        found = {number for address in addresses for number in self._by_address.get(address, ())}
        if found:
            ready = sorted(found - self._sending, key=lambda n: (not self.due[n].urgent, n))
            for reminder in [self.due[number] for number in ready[:AT_ONE_SIGN_OF_LIFE]]:
                self._send(network, room, user, reminder)

    def _look_for(self, reminder: Reminder) -> None:
        """Deliver now if the recipient is present, unless they must first speak or join."""
        if reminder.channel_id is None:
            for network in self._bot.networks.values():
                for user in network.state.users.values():
                    if (user.login or user.account) and self._proves(network, user, reminder):
                        self._send(network, None, user, reminder)
                        return
            return
        met = self._met.get(reminder.id)
        if (met or reminder.on_time) and (room := self._bot.room(reminder.channel_id)):
            holder = room.network.state.users.get(reminder.target.nick_key)
            for client in (met, self.clients.get(reminder.id), holder):
                if client and room.channel in client.channels:
                    self._send(room.network, room, client, reminder)
                    return

    def _proves(self, network: Network, user: User, reminder: Reminder) -> bool:
        return reminder.proves(reminder.target, network.name, signature_of(network, user))

    def _send(self, network: Network, room: Room | None, user: User, reminder: Reminder) -> None:
        nick, channel = user.nick, room and room.channel
        # A channel may hide its members. Without +n, though, anybody can write to it from outside.
        is_hidden = channel and channel not in user.channels and "n" in channel.modes

        def veto() -> str | None:
            if self.due.get(reminder.id) is not reminder:
                return "withdrawn"
            if room:
                is_there = room.channel is channel if is_hidden else channel in user.channels
            else:
                holds_nick = network.state.user(nick) is user
                is_there = holds_nick and self._proves(network, user, reminder)
            return None if is_there and user.nick == nick else "reader_left"

        def lines() -> list[str]:
            bot = self._bot
            chosen = bot.directory.snapshot.language_of(bot.logins.account_of(network, user))
            language = room.language if room else chosen or bot.config[LANG]
            return _lines(nick, reminder, bot.now(), language)

        def take_back() -> None:
            if self.due.get(reminder.id) is reminder and not sent.error:
                self._sending.discard(reminder.id)
                self._look_for(reminder)

        if reminder.id in self._sending or user is network.state.me or veto():
            return
        to = room or Private(network, nick)
        sent = self._bot.deliveries.send(self._promise(reminder), to, lines, guard=veto)
        self._sending.add(reminder.id)
        self._met[reminder.id] = user
        sent.when_done(take_back)


def _lines(nick: str, reminder: Reminder, now: float, language: Language) -> list[str]:
    heading = render(_heading(nick, reminder, now), language)
    lines, rest = [], reminder.text
    while rest:
        piece, rest = cut(rest, PIECE_BYTES)
        lines.append(f"{heading} {piece}")
    return lines


def _heading(nick: str, reminder: Reminder, now: float) -> Text:
    sender = reminder.sender.nick
    mark = "\x02[urgent]\x02 " if reminder.urgent else ""
    if not reminder.on_time:
        ago = span(now - reminder.created_at)
        return Text(
            "{nick}: {mark}{sender} said {duration} ago:",
            nick=nick,
            mark=mark,
            sender=sender,
            duration=ago,
        )
    origin = "" if sender == nick else Text(" from {sender}", sender=sender)
    late = span(now - reminder.due_at)
    delay = (
        "" if now - reminder.due_at < LATE_SECONDS else Text(" ({duration} late)", duration=late)
    )
    return Text(
        "{nick}: {mark}reminder {number}{origin}{delay}:",
        nick=nick,
        mark=mark,
        number=reminder.id,
        origin=origin,
        delay=delay,
    )
