"""Gets the bot logged in to services, under its own nick and into its channels, and keeps it so.

Nothing here waits for one particular reply: what is missing is asked for again, ever less often.
"""

import math
from collections.abc import Callable
from functools import partial
from sqlite3 import Connection
from typing import Any

from mediabot.config.sections import connection as settings
from mediabot.core import events
from mediabot.core.bus import Subscription, Topic
from mediabot.core.network import Network
from mediabot.core.rooms import Room
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.limits import back_off
from mediabot.runtime.tasks import Future, Scope, any_done, sleep
from mediabot.store import channels, snapshot
from mediabot.text import pack, plain

CHECK_SECONDS = 5
NICK_RETRY_SECONDS = 30
SERVICES_WAIT_SECONDS = 5  # For a login to be confirmed, before joining anyway.
JOIN_RETRY_SECONDS = 5
JOIN_RETRY_MAX_SECONDS = 300
JOINED_FOR_GOOD_SECONDS = 60  # A stay this long resets the pauses, so a kick war slows down.
JOIN_LIST_BYTES = 150

_JOIN_REFUSALS = ("403", "405", "471", "473", "474", "475", "476", "477", "479", "489")
_LOGIN_SIGNS = ("900", "396")


class Presence:
    def __init__(self, network: Network, scope: Scope) -> None:
        self._network = network
        self._scope = scope
        self._clock = scope.loop.clock
        self._confirmed: Future[None] = Future()
        self._attempts: dict[Room, tuple[int, float]] = {}  # How many, and when the last left.
        self._keys: dict[Room, str] = {}  # Seen in the channel's modes.

    async def settle_in(self) -> None:
        network, state = self._network, self._network.state
        if letter := state.isupport.tokens.get("BOT", "")[:1]:
            network.outbox.send("MODE", state.me.nick, f"+{letter}")
        for verb in _LOGIN_SIGNS:
            self._listen(verb, self._logged_in)
        if self._log_in_to_services():
            await any_done([self._confirmed, sleep(self._scope.loop, SERVICES_WAIT_SECONDS)])
        await self._register_channels()
        for verb in _JOIN_REFUSALS:
            self._listen(verb, self._refused)
        self._listen(events.DirectoryChanged, lambda _: self._join_missing())
        self._listen(events.ModesChanged, lambda event: self._note_key(event.room))
        self._listen(events.Reloaded, self._reloaded)
        self._listen(events.Quit, lambda event: self._nick_freed(event, event.user.nick))
        self._listen(events.Renamed, lambda event: self._nick_freed(event, event.old_nick))
        self._scope.every(CHECK_SECONDS, self._join_missing)
        self._scope.every(NICK_RETRY_SECONDS, self._regain_nick)
        self._join_missing()

    def _listen(self, topic: Topic, callback: Callable[[Any], Any]) -> None:
        self._network.bot.bus.add(Subscription(topic, callback, self._scope))

    def _log_in_to_services(self) -> bool:
        config, outbox = self._network.config, self._network.outbox
        if password := config[settings.X_PASSWORD]:
            login = f"LOGIN {config[settings.X_USER]} {password}"
            outbox.send("PRIVMSG", config[settings.X_TARGET], login)
            outbox.send("MODE", self._network.state.me.nick, "+x")
        elif password := config[settings.NICKSERV_PASSWORD]:
            # The short form suits every NickServ, but only while we hold the nick.
            account = "" if self._has_own_nick() else f"{config[settings.NICK]} "
            outbox.send("PRIVMSG", "NickServ", f"IDENTIFY {account}{password}")
        return bool(password)

    def _logged_in(self, event: events.Received) -> None:
        if event.network is self._network:
            self._confirmed.succeed(None)
            self._attempts = {room: (0, at) for room, (_, at) in self._attempts.items()}

    async def _register_channels(self) -> None:
        network = self._network
        names, isupport = network.config[settings.CHANNELS], network.state.isupport
        known = network.bot.directory.snapshot.casemappings.get(network.name)
        if known == isupport.casemapping and all(map(network.room, names)):
            return
        fold, casemapping, now = isupport.fold, isupport.casemapping, network.bot.now()

        def register(db: Connection) -> None:
            snapshot.set_casemapping(db, network.name, casemapping)
            channels.register(db, network.name, names, fold, now)

        try:
            await network.bot.directory.change(register)
        except Unavailable as error:
            network.log.warning("cannot register the configured channels: %s", error)
            self._scope.later(JOIN_RETRY_MAX_SECONDS / 10, self._register_channels)

    async def _reloaded(self, _: events.Reloaded) -> None:
        self._regain_nick()
        await self._register_channels()

    def _join_missing(self) -> None:
        now, rooms = self._clock.monotonic(), self._network.rooms.values()
        wanted = [room for room in rooms if room.registration.auto_join]
        self._attempts = {room: self._attempts[room] for room in wanted if room in self._attempts}
        due = []
        for room in wanted:
            tries, last = self._attempts.get(room, (0, -math.inf))
            if room.channel:
                self._note_key(room)
                if now - last >= JOINED_FOR_GOOD_SECONDS:
                    self._attempts.pop(room, None)
            elif now - last >= back_off(tries - 1, JOIN_RETRY_SECONDS, JOIN_RETRY_MAX_SECONDS):
                self._attempts[room] = (tries + 1, math.inf)  # Until the JOIN has left.
                due.append(room)
        self._join(due)

    def _note_key(self, room: Room) -> None:
        if room.network is self._network and room.channel:
            self._keys[room] = room.channel.modes.get("k", "")

    def _join(self, rooms: list[Room]) -> None:
        send, unlocked = self._network.outbox.send, {}
        for room in rooms:
            # The key last seen in the channel and the configured one take turns.
            keys = [key for key in (self._keys.get(room), room.registration.join_key) if key]
            if keys:
                key = keys[(self._attempts[room][0] - 1) % len(keys)]
                send("JOIN", room.name, key, done=partial(self._join_left, [room]))
            else:
                unlocked[room.name] = room
        for names in pack(unlocked, ",", JOIN_LIST_BYTES):
            batch = [unlocked[name] for name in names.split(",")]
            send("JOIN", names, done=partial(self._join_left, batch))

    def _join_left(self, rooms: list[Room], _: str | None) -> None:
        for room in rooms:
            if room in self._attempts:
                self._attempts[room] = (self._attempts[room][0], self._clock.monotonic())

    def _refused(self, event: events.Received) -> None:
        params = event.message.params
        if event.network is self._network and len(params) > 2:
            self._network.log.warning("cannot join %.200s: %.200s", *map(plain, params[1:3]))

    def _has_own_nick(self) -> bool:
        network = self._network
        longest = network.state.isupport.number("NICKLEN", 100)
        wanted = network.fold(network.config[settings.NICK])
        return network.state.me.key in {wanted, wanted[:longest]}

    def _nick_freed(self, event: events.Quit | events.Renamed, nick: str) -> None:
        network = self._network
        # Our own rename may be services enforcing the nick; the timer will try later.
        if event.network is not network or event.user is network.state.me:
            return
        is_ours = network.fold(nick) == network.fold(network.config[settings.NICK])
        if is_ours and network.bot.limits.take(("regain", network), 1, CHECK_SECONDS):
            self._regain_nick()

    def _regain_nick(self) -> None:
        if not self._has_own_nick():
            longest = self._network.state.isupport.number("NICKLEN", 100)
            self._network.outbox.send("NICK", self._network.config[settings.NICK][:longest])
