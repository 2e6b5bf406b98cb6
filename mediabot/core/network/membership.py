"""Turns joins, parts, kicks, quits, renames, modes and topics into state and events."""

from collections.abc import Callable

from mediabot.core import events
from mediabot.core.network.network import Network
from mediabot.core.network.survey import Survey
from mediabot.irc.history import History
from mediabot.irc.message import Message
from mediabot.irc.modes import reversals
from mediabot.irc.state import Channel, User
from mediabot.runtime.tasks import Scope


class Membership:
    def __init__(self, network: Network, history: History, scope: Scope) -> None:
        self._network = network
        self._state = network.state
        self._history = history
        self._emit = network.bot.bus.emit
        self._now = network.bot.loop.clock.time
        self._survey = Survey(network, scope)

    def handlers(self) -> dict[str, tuple[int, Callable[[Message], None]]]:
        return {
            "JOIN": (1, self._join),
            "PART": (1, self._part),
            "KICK": (2, self._kick),
            "QUIT": (0, self._quit),
            "NICK": (1, self._nick),
            "MODE": (2, self._mode),
            "TOPIC": (2, self._topic),
            **self._survey.handlers(),
        }

    def _join(self, message: Message) -> None:
        state, params = self._state, message.params
        user = state.sender(message.source)
        channel = self._enter(message) if user is state.me else state.channel(params[0])
        if channel is None or not user.nick:
            return
        state.join(channel, user)
        if user in channel.members:
            channel.joins[user] = self._now()
        if len(params) > 2:  # extended-join
            state.set_account(user, params[1])
        if room := self._network.rooms.get(channel.key):
            self._emit(events.Joined(room, user))

    def _enter(self, message: Message) -> Channel | None:
        channel = self._state.enter(message.params[0])
        if channel is None:
            return None
        self._history.joined(channel.key, message)
        self._survey.begin(channel)
        self._network.bot.bus.choose_hearers_again()
        return channel

    def _leave(self, channel: Channel, user: User) -> None:
        self._state.leave(channel, user)
        if user is self._state.me:
            self._history.left(channel.key)
            self._survey.forget(channel)

    def _part(self, message: Message) -> None:
        user = self._state.sender(message.source)
        if channel := self._state.channel(message.params[0]):
            self._leave(channel, user)
            if room := self._network.rooms.get(channel.key):
                self._emit(events.Parted(room, user, "".join(message.params[1:2])))

    def _kick(self, message: Message) -> None:
        by, user = self._state.sender(message.source), self._state.user(message.params[1])
        if user and (channel := self._state.channel(message.params[0])):
            self._leave(channel, user)
            if room := self._network.rooms.get(channel.key):
                self._emit(events.Kicked(room, user, by, "".join(message.params[2:3])))

    def _quit(self, message: Message) -> None:
        user = self._state.sender(message.source)
        rooms = self._network.rooms_of(user.channels)
        self._state.remove(user)
        self._emit(events.Quit(self._network, rooms, user, "".join(message.params[:1])))

    def _nick(self, message: Message) -> None:
        user = self._state.sender(message.source)
        old_nick = user.nick
        self._state.rename(user, message.params[0] or old_nick)
        rooms = self._network.rooms_of(user.channels)
        self._emit(events.Renamed(self._network, rooms, user, old_nick))

    def _mode(self, message: Message) -> None:
        state = self._state
        if channel := state.channel(message.params[0]):
            changes = state.isupport.parse_modes(message.params[1:])
            undo = reversals(state, channel, changes)
            state.apply_modes(channel, changes)
            if room := self._network.rooms.get(channel.key):
                keys = {change.argument for change in changes if change.letter == "k"}
                text = " ".join("*" if word in keys else word for word in message.params[1:])
                by = state.sender(message.source)
                self._emit(events.ModesChanged(room, by, changes, text, undo))

    def _topic(self, message: Message) -> None:
        if channel := self._state.channel(message.params[0]):
            old_topic, channel.topic = channel.topic, message.params[1]
            if room := self._network.rooms.get(channel.key):
                by = self._state.sender(message.source)
                self._emit(events.TopicChanged(room, by, channel.topic, old_topic))
