"""Gets the bot logged in to services, under its own nick and into its channels, and keeps it so.

Nothing here waits for one particular reply: what is missing is asked for again, ever less often.
"""

import itertools
from collections.abc import Callable
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any

from mediabot.config.sections import connection as settings
from mediabot.core import events
from mediabot.core.bus import Subscription, Topic
from mediabot.core.network.joiner import REFUSALS, Joiner, JoinNow
from mediabot.core.network.network import Network
from mediabot.irc.message import Message
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.imports import LazyModule
from mediabot.runtime.limits import back_off
from mediabot.runtime.tasks import Future, Scope, any_done, sleep
from mediabot.store import channels, snapshot

if TYPE_CHECKING:
    from mediabot.core.network import service_lookup
else:
    service_lookup = LazyModule("mediabot.core.network.service_lookup")

CHECK_SECONDS = 5
NICK_RETRY_SECONDS = 30
NICKSERV_WAIT_SECONDS = 5  # For the login to be confirmed, before joining anyway.
LOGIN_RETRY_SECONDS = 30
LOGIN_RETRY_MAX_SECONDS = 900
REGISTER_RETRY_SECONDS = 30


class Presence:
    def __init__(self, network: Network, scope: Scope) -> None:
        self._network = network
        self._scope = scope
        self._joiner = Joiner(network, scope)
        self._identified: Future[None] = Future()
        self._hidden: Future[None] = Future()
        self._on_verb("900", self._logged_in)
        self._on_verb("396", self._host_changed)
        if network.config[settings.X_PASSWORD]:
            network.state.may_join = False
            self._on_verb("CHGHOST", self._host_changed)
            self._on_verb("315", self._check_own_host)

    async def settle_in(self) -> None:
        network, state, joiner = self._network, self._network.state, self._joiner
        if letter := state.isupport.tokens.get("BOT", "")[:1]:
            network.outbox.send("MODE", state.me.nick, f"+{letter}")
        if network.config[settings.X_PASSWORD]:
            await self._hide_behind_x()
        elif network.config[settings.NICKSERV_PASSWORD]:
            self._scope.spawn(self._identify_to_nickserv())
            await any_done([self._identified, sleep(self._scope.loop, NICKSERV_WAIT_SECONDS)])
        await self._perform()
        await self._register_channels()
        for verb in REFUSALS:
            self._on_verb(verb, joiner.refused)
        self._listen(events.DirectoryChanged, lambda _: joiner.join_missing())
        self._listen(events.ModesChanged, joiner.modes_changed)
        self._listen(events.Joined, joiner.joined)
        self._listen(events.Surveyed, joiner.surveyed)
        self._listen(events.Kicked, joiner.left)
        self._listen(events.Parted, joiner.left)
        self._listen(JoinNow, joiner.join_now)
        self._listen(events.Reloaded, self._reloaded)
        self._listen(events.Quit, lambda event: self._nick_freed(event, event.user.nick))
        self._listen(events.Renamed, lambda event: self._nick_freed(event, event.old_nick))
        self._scope.every(NICK_RETRY_SECONDS, self._regain_nick)
        joiner.join_missing()

    def _listen(self, topic: Topic, callback: Callable[[Any], Any]) -> None:
        self._network.bot.bus.add(Subscription(topic, callback, self._scope))

    def _on_verb(self, verb: str, callback: Callable[[Message], None]) -> None:
        def hear(event: events.Received) -> None:
            if event.network is self._network:
                callback(event.message)

        self._listen(verb, hear)

    async def _identify_to_nickserv(self) -> None:
        """Send the password once, as soon as the real NickServ is there."""
        network, config = self._network, self._network.config
        for failures in itertools.count():
            # The short form suits every NickServ, but only while we hold the nick.
            account = "" if network.has_own_nick else f"{config[settings.NICK]} "
            login = f"IDENTIFY {account}{config[settings.NICKSERV_PASSWORD]}"
            if await self._tell_service("NickServ", login):
                return
            pause = back_off(failures, LOGIN_RETRY_SECONDS, LOGIN_RETRY_MAX_SECONDS)
            await sleep(self._scope.loop, pause)

    async def _tell_service(self, nick: str, text: str) -> bool:
        lookup = self._network.bot.service(service_lookup.ServiceLookup)
        return await lookup.send(self._network, nick, text)

    async def _perform(self) -> None:
        network = self._network
        for number, line in enumerate(network.config[settings.PERFORM], 1):
            verb, *params = (word.replace("$nick", network.state.me.nick) for word in line)
            if verb != "PRIVMSG" or not params[0].lower().endswith("serv") or params[0][0] in "#&":
                network.outbox.send(verb, *params)
            elif not await self._tell_service(*params):
                network.log.warning("line %d of CONN_PERFORM was not sent: no such service", number)

    async def _hide_behind_x(self) -> None:
        """Return only once the host is hidden, since an earlier JOIN would reveal the real host."""
        network, config, me = self._network, self._network.config, self._network.state.me
        login = f"LOGIN {config[settings.X_USER]} {config[settings.X_PASSWORD]}"
        for failures in itertools.count():
            network.outbox.send("PRIVMSG", config[settings.X_TARGET], login)
            network.outbox.send("MODE", me.nick, "+x")
            # Behind a bouncer the host may be hidden already, and then nothing announces it.
            await any_done([self._hidden, sleep(self._scope.loop, CHECK_SECONDS)])
            if not self._hidden.done:
                network.outbox.send("WHO", me.nick)
            pause = back_off(failures, LOGIN_RETRY_SECONDS, LOGIN_RETRY_MAX_SECONDS)
            await any_done([self._hidden, sleep(self._scope.loop, pause)])
            if self._hidden.done:
                break
            network.log.warning(
                "X has not hidden the bot's host, so it joins no channel yet; logging in again. "
                "If this lasts, check UNET_CSERVICE_USERNAME and UNET_CSERVICE_PASSWORD"
            )
        network.state.may_join = True

    def _logged_in(self, _: Message) -> None:
        self._identified.succeed(None)
        self._joiner.forget_refusals()

    def _host_changed(self, message: Message) -> None:
        state = self._network.state
        if message.verb == "396" or state.user(message.source.partition("!")[0]) is state.me:
            self._hidden.succeed(None)
            self._logged_in(message)

    def _check_own_host(self, _: Message) -> None:
        hidden = f"{self._network.config[settings.X_USER]}.users.".lower()
        if self._network.state.me.host.lower().startswith(hidden):
            self._hidden.succeed(None)

    async def _register_channels(self) -> None:
        network = self._network
        names, isupport = network.config[settings.CHANNELS], network.state.isupport
        known = network.bot.directory.snapshot.casemappings.get(network.name)
        if known == isupport.casemapping and all(map(network.room, names)):
            return
        fold, casemapping, now = isupport.fold, isupport.casemapping, network.bot.now()

        def register(db: Connection) -> None:
            if known not in {None, casemapping}:
                from mediabot.store.refolding import refold

                refold(db, network.name, fold)
            snapshot.set_casemapping(db, network.name, casemapping)
            channels.register(db, network.name, names, fold, now)

        try:
            await network.bot.directory.change(register)
        except Unavailable as error:
            network.log.warning("cannot register the configured channels: %s", error)
            self._scope.later(REGISTER_RETRY_SECONDS, self._register_channels)

    async def _reloaded(self, _: events.Reloaded) -> None:
        self._regain_nick()
        await self._register_channels()

    def _nick_freed(self, event: events.Quit | events.Renamed, nick: str) -> None:
        network = self._network
        # Our own rename may be services enforcing the nick; the timer will try later.
        if event.network is not network or event.user is network.state.me:
            return
        is_ours = network.fold(nick) == network.fold(network.config[settings.NICK])
        if is_ours and network.bot.limits.take(("regain", network), 1, CHECK_SECONDS):
            self._regain_nick()

    def _regain_nick(self) -> None:
        if not self._network.has_own_nick:
            self._network.outbox.send("NICK", self._network.own_nick)
