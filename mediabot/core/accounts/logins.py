"""Which client is which account.

A login belongs to one client. It ends when the bot loses sight of that client, when the
password changes, and after a day. A visitor, who shares no channel with the bot, could leave
unseen: so the server is asked to watch them, and their login is short unless they join one.
"""

import contextlib
import logging
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from mediabot.core.accounts import passwords
from mediabot.core.accounts.passwords import Origin
from mediabot.core.events import LoggedIn, Received
from mediabot.core.network.network import Network
from mediabot.irc.state import State, User
from mediabot.runtime.errors import Refusal, Unavailable
from mediabot.runtime.loop import Timer
from mediabot.store import accounts, addresses, audit
from mediabot.store.accounts import Account
from mediabot.text import plain

if TYPE_CHECKING:
    from mediabot.core.bot import Bot

log = logging.getLogger(__name__)

LOGIN_SECONDS = 86400
VISITOR_SECONDS = 300
VISITOR_CHECK_SECONDS = 10
VISITORS_PER_QUERY = 12


class _Login(NamedTuple):
    network: Network
    password: str  # The hash that was proven.
    since: float
    watched: str  # The nick that the server watches for us, if any.


class Logins:
    def __init__(self, bot: "Bot") -> None:
        self.first_owner_code = passwords.new_code()
        self._bot = bot
        self._logins: dict[User, _Login] = {}
        self.attempts = passwords.Attempts(bot.loop.clock)
        self._hasher = bot.world.workers(1)
        self._asked_about: dict[State, list[User]] = {}  # By connection, until it answers.
        self._visitor_check = Timer()

    def account_of(self, network: Network, user: User) -> Account | None:
        directory = self._bot.directory
        if user.gone:
            return None
        if user.login or not user.account:
            return directory.accounts.get(user.login)
        linked = directory.snapshot.links.get((network.name, network.fold(user.account)), 0)
        return directory.accounts.get(linked)

    async def hash(self, password: str) -> str:
        passwords.check_strength(password)
        return await self._hasher.run(partial(passwords.hash_password, password))

    async def authenticate(self, name: str, password: str, origin: Origin) -> Account:
        """Return the account whose password this is, or refuse."""
        await self._bot.directory.refresh()
        account = self._bot.directory.account_named(name)
        stored = account.password if account else ""
        if await self.proves(password, stored, name, origin):
            if passwords.is_imported(stored) and account:
                stored = await self._store_with_scrypt(account, password)
            if current := accounts.if_still_proven(self._bot.directory.account_named(name), stored):
                self.remember(current, origin)
                return current
        raise Refusal(passwords.WRONG)

    async def _store_with_scrypt(self, account: Account, password: str) -> str:
        """Return the hash that now stands for this password, which may be a short one."""
        hashed = await self._hasher.run(partial(passwords.hash_password, password))
        try:
            await self._bot.directory.change(accounts.change_password, account, hashed)
        except Unavailable as error:
            log.warning("cannot store the password of %s anew: %s", account.name, error)
            return account.password
        except Refusal:  # Perhaps another client has just logged in with it too.
            newer = self._bot.directory.accounts.get(account.id, account).password
            is_same = await self._hasher.run(partial(passwords.verify, password, newer))
            return newer if is_same else hashed
        return hashed

    async def proves(self, secret: str, stored: str, name: str, origin: Origin) -> bool:
        """Check a secret against its hash, as one throttled attempt."""
        known = await self._bot.db.read(addresses.of_account, name)
        attempt, proven = self.attempts.begin(name, origin, known), False
        try:
            proven = await self._hasher.run(partial(passwords.verify, secret, stored))
        finally:
            self.attempts.end(attempt, proven=proven)
        if not proven:
            self.record_failure(name, origin)
        return proven

    def remember(self, account: Account, origin: Origin) -> None:
        """Note where an account has logged in from. A login does not wait for the disk."""
        written = self._bot.db.write(
            addresses.remember, account.id, origin.address, self._bot.now()
        )

        def report() -> None:
            if written.error:
                log.warning("cannot remember where %s logs in: %s", account.name, written.error)

        written.when_done(report)

    def record_failure(self, name: str, origin: Origin) -> None:
        # A name that is no account's may be a password, typed in the wrong place.
        bot, account = self._bot, self._bot.directory.account_named(name)
        target = f" for {account.name}" if account else ""
        log.warning("a login from %s failed%s", plain(str(origin)), target)
        details = f"from {plain(origin.address)}{target}"  # With no nick, so that repeats merge.
        action = "login" if origin.service == "irc" else origin.service
        at = int(bot.now())
        bot.dispatcher.record(audit.Record(at, "", origin.network, "", action, details, "refused"))

    @contextlib.contextmanager
    def following(self, network: Network, user: User) -> Iterator[None]:
        """Track a visitor while their password is checked, since clients often join meanwhile."""
        users = network.state.users
        users.setdefault(user.key, user)
        try:
            yield
        finally:
            if not (user.login or user.channels) and users.get(user.key) is user:
                del users[user.key]

    def begin(self, network: Network, user: User, account: Account) -> None:
        state, current = network.state, self._bot.directory.accounts.get(account.id)
        if not accounts.if_still_proven(current, account.password):
            raise Refusal(passwords.WRONG)
        if user.gone or not network.ready or state.users.setdefault(user.key, user) is not user:
            raise Refusal("Your nick or connection changed meanwhile; try again.")
        watched = "" if user.channels or "MONITOR" not in state.isupport.tokens else user.nick
        if watched:
            network.outbox.send("MONITOR", "+", watched)
        user.login = account.id
        self._logins[user] = _Login(
            network, account.password, self._bot.loop.clock.monotonic(), watched
        )
        self._check_visitors_later()
        self._bot.bus.emit(LoggedIn(network, user))

    def end(self, user: User) -> None:
        user.login = 0
        if login := self._logins.pop(user, None):
            if login.watched:
                login.network.outbox.query("MONITOR", "-", login.watched)
            if not user.channels and not user.gone:
                # The user is no longer tracked but is not `gone`, so a logout notice can reach
                # them.
                login.network.state.users.pop(user.key, None)

    def expire(self) -> None:
        now = self._bot.loop.clock.monotonic()
        for user, login in list(self._logins.items()):
            account = self._bot.directory.accounts.get(user.login)
            too_old = now - login.since >= (LOGIN_SECONDS if user.channels else VISITOR_SECONDS)
            if user.gone or too_old or not accounts.if_still_proven(account, login.password):
                self.end(user)

    def _check_visitors_later(self) -> None:
        """Only a login makes a visitor: a member who leaves their last channel is logged out."""
        is_needed = self._asked_about or not all(user.channels for user in self._logins)
        if is_needed and not self._visitor_check.pending:
            scope = self._bot.scope("core")
            self._visitor_check = scope.later(VISITOR_CHECK_SECONDS, self._check_visitors)

    def _check_visitors(self) -> None:
        self._check_visitors_later()
        self.expire()
        asked, self._asked_about = self._asked_about, {}
        for network in self._bot.networks.values():
            visitors = [
                user
                for user, login in self._logins.items()
                if login.network is network and not user.channels
            ][:VISITORS_PER_QUERY]
            if network.state in asked:
                self._asked_about[network.state] = asked[network.state]
            elif visitors:
                self._asked_about[network.state] = visitors
                network.outbox.query("ISON", " ".join(user.nick for user in visitors))

    def hear_who_is_online(self, event: Received) -> None:
        """Read the answer to ISON (303), or MONITOR's report that somebody has left (731)."""
        network = event.network
        nicks = network.fold("".join(event.message.params[-1:])).replace(",", " ").split()
        if event.message.verb == "303":
            asked = self._asked_about.pop(network.state, ())
            left = [user for user in asked if user.key not in nicks]
        else:
            left = [user for nick in nicks if (user := network.state.users.get(nick))]
        for user in left:
            if not user.channels:
                network.state.remove(user)
