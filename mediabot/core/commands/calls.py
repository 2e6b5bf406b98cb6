"""One use of a command: who asked, about which channel, and the way back to them.

An answer about another channel than the one it was asked in is always private, and a private
answer is authorised again as each of its lines leaves.
"""

import abc
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from sqlite3 import Connection
from typing import Any, Concatenate, ParamSpec, TypeVar

from mediabot.config.sections.main import LANG, TIME_ZONE
from mediabot.core.accounts.ranks import rank_of, trusted_level
from mediabot.core.accounts.rights import (
    ANYONE,
    CHANNEL_READER,
    Needs,
    channel_rank,
    still_entitled,
)
from mediabot.core.commands import rules
from mediabot.core.commands.registry import Command
from mediabot.core.network.network import Network
from mediabot.core.network.outgoing import Asker, Lane
from mediabot.core.rooms import Guard, Room, Visit
from mediabot.i18n import Language, Text, render
from mediabot.irc.state import User
from mediabot.runtime.errors import Refusal
from mediabot.runtime.tasks import Future
from mediabot.store import snapshot
from mediabot.store.accounts import Account
from mediabot.store.channels import Holder, ServicesAccount

T = TypeVar("T")
P = ParamSpec("P")

PAGE_LINES = 4
PAGED_LINES_MAX = 200  # Kept for `more`; the rest is left out.
MORE_HINT_BYTES = 24
WRITE_FIRST_SECONDS = 600  # Between requests to one person to write to the bot first.


class Call(abc.ABC):
    """Each way of giving commands, such as IRC or the partyline, has its subclass."""

    front_end = "irc"
    nick: str
    user: User | None = None  # The IRC client, if it is one.
    is_relayed = False  # By a bridge, so the caller cannot be reached later.
    audit_record: Future[int] | None = None  # The number of its record, if it has one.
    has_failed = False  # The command was refused, by the bot or by the IRC server, or went wrong.
    _hidden_in: Room | None = None  # Where the caller is a member that the server does not list.

    def __init__(self, network: Network, origin: Room | None) -> None:
        self.bot = network.bot
        self.db = network.bot.db
        self.network = network
        self.origin = origin  # Where it was typed; None in private.
        self.subject = origin  # The channel that it is about.
        self.needs = ANYONE  # What the reader of a private answer must still have.
        self.quoted: Sequence[Room] = ()  # The channels that it draws on, besides the subject.

    @property
    @abc.abstractmethod
    def account(self) -> Account | None:
        """The caller's account at this instant."""

    @property
    @abc.abstractmethod
    def caller_key(self) -> Hashable:
        """Tells callers apart, for limits. A nick change keeps it."""

    @abc.abstractmethod
    def notice(
        self, message: Text | str, guard: Guard | None = None, *, private: bool = True
    ) -> None:
        """Answer the caller alone.

        An answer that is not `private` is said in the channel, if the server will not pass it on.
        """

    def reply(self, message: Text | str) -> None:
        """Answer where the command was typed."""
        self.notice(message)

    def expect(self, work: Future[Any]) -> None:  # noqa: B027
        """Note that more may be said until this is done. On IRC nothing has to wait for that."""

    @property
    def room(self) -> Room:
        if self.subject is None:
            raise Refusal("Name a channel first.")
        return self.subject

    @property
    def actor(self) -> Account:
        """The caller's account, for a command that cannot go on without one."""
        if account := self.account:
            return account
        raise Refusal(self._how_to_log_in())

    @property
    def services(self) -> str:
        """The caller's services account at this instant, folded, or ""."""
        return self.network.fold(self.user.account) if self.user and not self.user.gone else ""

    @property
    def holders(self) -> list[Holder]:
        """What the caller has proven, as a channel's levels are keyed."""
        return [each for each in (self.account.id if self.account else 0, self.services) if each]

    @property
    def author(self) -> str:
        """Who acts, for the record: an account, `$a:name`, or `@nick` for a trusted operator."""
        if account := self.account:
            return account.name
        if self.services:
            return ServicesAccount(self.services).name
        is_trusted = self.subject and trusted_level(self.subject, self.user) >= 0
        return f"@{self.nick}" if is_trusted else ""

    @property
    def is_known(self) -> bool:
        """Whether the caller has an account, or some standing on the channel concerned."""
        room = self.subject
        standing = max(self.rank(room), trusted_level(room, self.user)) if room else -1
        return self.account is not None or standing >= 0

    @property
    def local_language(self) -> Language:
        """The language of the place. In private, it is that of the caller's channels, if one."""
        if room := self.origin or self.subject:
            return room.language
        channels = self.user.channels if self.user else ()
        rooms = (self.network.rooms.get(channel.key) for channel in channels)
        spoken = {room.language for room in rooms if room}
        return spoken.pop() if len(spoken) == 1 else self.bot.config[LANG]

    @property
    def private_language(self) -> Language:
        """The language of a `notice`."""
        return self.bot.directory.snapshot.language_of(self.account) or self.local_language

    @property
    def language(self) -> Language:
        """The language of a `reply`. In a channel, it is never the caller's own choice."""
        is_public = self.origin and self.subject is self.origin
        return self.local_language if is_public else self.private_language

    @property
    def prefix(self) -> str:
        """What the caller types before a command's name."""
        return self.origin.prefix if self.origin else ""

    @property
    def time_zone(self) -> str:
        """The zone of the place, whoever is calling."""
        return self.subject.time_zone if self.subject else self.bot.config[TIME_ZONE]

    def render(self, message: Text | str) -> str:
        """Translate a part of a `reply`."""
        return render(message, self.language)

    def render_private(self, message: Text | str) -> str:
        """Translate a part of a `notice`, or of a private page."""
        return render(message, self.private_language)

    def has(self, needs: Needs, room: Room | None = None) -> bool:
        room = room or self.subject
        if room is None:
            return needs.met_by(self.account, {})
        is_met = needs.met_by(self.account, room.registration.levels, self.services)
        return is_met or needs.met_by_status(trusted_level(room, self.user))

    def rank(self, room: Room | None = None) -> int:
        """Return the rank that the caller has been given on a channel."""
        return channel_rank(self.account, (room or self.room).registration.levels, self.services)

    def outranks(self, user: User, room: Room | None = None) -> bool:
        """A trusted status shields its holder from other operators, but not from staff."""
        room = room or self.room
        own, theirs = self.rank(room), rank_of(room, user)
        with_status = max(own, trusted_level(room, self.user))
        return theirs < own or max(theirs, trusted_level(room, user)) < with_status

    def require(self, needs: Needs, room: Room | None = None) -> None:
        if self.has(needs, room):
            return
        if self.account or (self.is_known and needs.privileged):
            raise needs.refusal()
        if not needs.privileged:
            raise Refusal(self._how_to_log_in())
        raise Refusal(
            "That needs {rights}. Log in first if you have it: {command}",
            rights=needs.describe(),
            command=self._login_line(),
        )

    def needs_for(self, command: Command) -> Needs | None:
        """Return what a command needs of this caller, or None if it is switched off here."""
        if self.origin is not self.subject and rules.needs_in(command, self.origin) is None:
            return None
        return rules.needs_in(command, self.subject)

    def may_use(self, command: Command) -> bool:
        needs, flag = self.needs_for(command), command.chanset
        is_flagged = flag is None or self.subject is None or self.subject.has(flag)
        return needs is not None and is_flagged and self.has(needs)

    def _login_line(self) -> str:
        return f"/msg {self.network.state.me.nick} login <user> <password>"

    def _how_to_log_in(self) -> Text:
        return Text(
            "Log in first: {command} - My administrators can give you an account.",
            command=self._login_line(),
        )

    async def change(
        self, query: Callable[Concatenate[Connection, P], T], *a: P.args, **k: P.kwargs
    ) -> T:
        """Change accounts or channels on the caller's authority."""
        return await self.change_over(None, query, *a, **k)

    async def change_over(
        self,
        target: Account | ServicesAccount | None,
        query: Callable[Concatenate[Connection, P], T],
        *a: P.args,
        **k: P.kwargs,
    ) -> T:
        """Make a change on the caller's authority, to `target` if there is one.

        Memory lags behind the database, so both ranks are checked again in the transaction.
        """
        self.require(self.needs)
        known = self.bot.directory.snapshot
        ids = self.holders, target.id if target else 0, self.subject.id if self.subject else 0

        def write(db: Connection) -> T:
            newer = snapshot.take_if_changed(db, known.revision)
            if newer and not still_entitled(known, newer, *ids):
                raise Refusal("Rights have just changed. Try again.")
            return query(db, *a, **k)

        return await self.bot.directory.change(write)

    def may_read(self, room: Room) -> bool:
        """Tell whether the caller may see what is said in a channel."""
        inside = self.user is not None and room.channel in self.user.channels
        return inside or room is self._hidden_in or self.has(CHANNEL_READER, room)

    def lost_rights(self) -> str | None:
        rooms = filter(None, [self.subject, *self.quoted])
        allowed = self.has(self.needs) and all(map(self.may_read, rooms))
        return None if allowed else "not_authorized"

    def page(self, lines: Sequence[Text | str], *, private: bool = False) -> None:
        """Answer with a few lines, and keep the others for `more`, asked in the same place."""
        texts, kept = self._first_page(lines[: PAGE_LINES + PAGED_LINES_MAX], private)
        self.bot.pages.pop(self.page_key, None)
        if kept:
            self.bot.pages[self.page_key] = (self, kept, private)
            hint = Text("({count} more: {prefix}more)", count=len(kept), prefix=self.prefix)
            texts[-1] += f" {self.render_private(hint) if private else self.render(hint)}"
        for text in texts:
            (self.notice if private else self.reply)(text)

    def _first_page(
        self, lines: Sequence[Text | str], private: bool
    ) -> tuple[list[str], Sequence[Text | str]]:
        """Return the lines to show and those left over. Private ones are joined where they fit."""
        if not private:
            return [self.render(line) for line in lines[:PAGE_LINES]], lines[PAGE_LINES:]
        texts: list[str] = []
        for place, line in enumerate(map(self.render_private, lines)):
            separator = " " if texts and texts[-1].endswith(".") else " | "
            joined = texts[-1] + separator + line if texts else ""
            hint_room = "." * MORE_HINT_BYTES * (len(texts) == PAGE_LINES)
            if joined and self.network.outbox.fits_one_line(self.nick, joined + hint_room):
                texts[-1] = joined
            elif len(texts) < PAGE_LINES:
                texts.append(line)
            else:
                return texts, lines[place:]
        return texts, ()

    @property
    def page_key(self) -> Hashable:
        """Include the logins, since the next client with this nick and address may be another."""
        proof = self.account.id if self.account else 0, self.user.account if self.user else ""
        return self.caller_key, self.nick, proof, self.origin


class IrcCall(Call):
    user: User

    def __init__(self, network: Network, user: User, origin: Room | None) -> None:
        super().__init__(network, origin)
        self.user = user
        self.nick = user.nick
        self._visit = Visit(origin) if origin else None
        self._state = network.state
        channel = origin and origin.channel
        if channel and channel not in user.channels and "n" in channel.modes:
            self._hidden_in = origin  # Without +n, anybody can write to a channel from outside.

    @property
    def account(self) -> Account | None:
        return self.bot.logins.account_of(self.network, self.user)

    @property
    def caller_key(self) -> Hashable:
        return self.network.name, self.user.source.partition("!")[2]

    def reply(self, message: Text | str) -> None:
        if self._visit and self.subject is self.origin:
            self._visit.say(message, asker=Asker(self.caller_key, self._lane()))
        else:
            self.notice(message)

    def notice(
        self, message: Text | str, guard: Guard | None = None, *, private: bool = True
    ) -> None:
        user, key = self.user, self.user.key

        def veto() -> str | None:
            holder = self._state.users.get(key, user)
            moved = user.gone or user.key != key or holder.source != user.source
            if moved or self._state is not self.network.state:
                return "reader_left"  # Somebody else may have that nick by now.
            return self.lost_rights() or (guard() if guard else None)

        asker = Asker(self.caller_key, self._lane(), partial(self._answer_in_channel, private))
        self.network.outbox.say(
            user.nick, self.render_private(message), notice=True, guard=veto, asker=asker
        )

    def _lane(self) -> Lane:
        if self.needs.privileged:  # Staff must hear from the bot even in a backlog.
            return Lane.STAFF_ANSWERS
        return Lane.ANSWERS if self.origin or self.account else Lane.STRANGERS

    def _answer_in_channel(self, private: bool, text: str) -> bool:
        """The server refuses a new private target. Tell whether the text was said here instead."""
        if self._visit is None:
            return False
        nick, me, asker = self.user.nick, self._state.me.nick, Asker(self.caller_key)
        if not private:
            self._visit.say(f"{nick}: {text}", asker=asker)
        elif self.bot.limits.take(("write first", self.caller_key), 1, WRITE_FIRST_SECONDS):
            advice = Text(
                "{nick}: my answer is private, and the server will not let me write to you first. "
                "Send /msg {bot} more",
                nick=nick,
                bot=me,
            )
            wait = Text(
                "{nick}: my answer is private, and follows when the server lets me send it.",
                nick=nick,
            )
            can_ask = self._state.isupport.family.replies_are_free
            self._visit.say(advice if can_ask else wait, asker=asker)
        return not private
