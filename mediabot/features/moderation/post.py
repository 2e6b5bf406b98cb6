"""The bot's duties during one stay in a channel: bans, kept modes, automodes and greetings.

Each duty compares what is stored with what the server has shown, and orders the difference.
So it is safe to repeat, and it catches up after a restart or a spell without ops.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from mediabot.core.rights import channel_rank
from mediabot.core.rooms import Room, Visit
from mediabot.features.moderation import feature, targets
from mediabot.features.moderation.orders import Orders
from mediabot.i18n import Text, render, span
from mediabot.irc.isupport import ModeChange
from mediabot.irc.state import Channel, User
from mediabot.runtime.loop import Timer
from mediabot.runtime.tasks import sleep
from mediabot.store.bans import Ban

LOOK_SECONDS = 60  # At most, between looks at timed bans, since the wall clock may jump.
SETTLE_SECONDS = 60  # An ended ban that is not on the list is kept so long: it may be in transit.
CORRECTIONS = (5, 60)  # Of kept modes, in so many seconds. Then they wait: no war with services.
GREETING_SECONDS = 1800  # Between greetings of one account.
GREETINGS = (3, 60)  # In one channel, in so many seconds. Others are skipped.
MEMBERS_AT_ONCE = 50  # Checked against the bans before the loop gets a turn.


def rank_of(room: Room, user: User) -> int:
    account = room.network.bot.logins.account_of(room.network, user)
    return channel_rank(account, room.registration.levels)


def is_operator(room: Room, user: User, letters: str = "ho") -> bool:
    """A half-operator counts, unless only `o` is asked for."""
    channel, state = room.channel, room.network.state
    return channel is not None and any(state.has_status(channel, user, each) for each in letters)


class Post:
    def __init__(
        self, room: Room, channel: Channel, drop: Callable[[Room, Sequence[Ban]], None]
    ) -> None:
        self.room = room
        self.channel = channel
        self.synced = True  # The members and modes are known.
        self.bans: Sequence[Ban] = ()
        self._bot = room.network.bot
        self._state = room.network.state
        self._scope = self._bot.scope(feature.name)
        self.orders = Orders(room, self._scope)
        self._drop = drop
        self._began = int(self._bot.now())
        self._listed: dict[str, bool] = {}  # The lists asked for, and whether each has come.
        self._unwanted: set[User] = set()  # Banned members, until the bot can kick them.
        self._expiry = Timer()
        self._truce = Timer()

    def can(self, letters: str = "ho") -> bool:
        return is_operator(self.room, self._state.me, letters)

    def review(self) -> None:
        """Catch up with every duty."""
        if self.synced:
            self.lift_ended()
            self._set_missing()
            self.keep_modes()
            self.give_automodes(self.channel.members)

    def list_came(self, letter: str) -> None:
        if self._listed.get(letter) is False:
            self._listed[letter] = True
            older = [ban for ban in self.bans if ban.set_at < self._began]
            missing = [ban for ban in older if ban.letter == letter and not self.is_set(ban)]
            self._scope.spawn(self._expel_intruders(missing))
            self.review()

    def is_set(self, ban: Ban) -> bool:
        return self._state.isupport.fold(ban.entry) in self.channel.lists.get(ban.letter, ())

    def places_left(self, letter: str) -> int:
        size = targets.list_size(self._state.isupport, letter)
        return size - len(self.channel.lists.get(letter, ()))

    def set_ban(self, ban: Ban) -> None:
        self.orders.mode(ban.id, partial(self._change_for, ban.id))

    def expel(self, user: User) -> None:
        """Kick a banned member, now or once the bot can."""
        if len(self._unwanted) > len(self.channel.members):
            self._unwanted &= self.channel.members.keys()
        self._unwanted.add(user)
        self.orders.kick(user, partial(self._reason_to_kick, user))

    def enforce(self, user: User, bans: Sequence[Ban]) -> bool:
        """Apply these bans to a newcomer, and tell whether any hits."""
        found = self._hitting(user, bans)
        for ban in found:
            self.set_ban(ban)
        if any(ban.kind == "ban" for ban in found):
            self.expel(user)
        return bool(found)

    def lift_ended(self) -> None:
        self._expiry.cancel()
        if self.room.channel is not self.channel or not self.synced:
            return
        now, soonest, gone = self._bot.now(), math.inf, []
        for ban in self.bans:
            self._ask_for_list(ban.letter)
            if ban.ends_at is None:
                continue
            if now < ban.ends_at:
                soonest = min(soonest, ban.ends_at)
                continue
            soonest = min(soonest, now + LOOK_SECONDS)
            if self.is_set(ban):
                self.set_ban(ban)
            elif self._listed.get(ban.letter) and now >= ban.ends_at + SETTLE_SECONDS:
                gone.append(ban)
        if soonest < math.inf:
            self._expiry = self._scope.later(min(soonest - now, LOOK_SECONDS), self.lift_ended)
        if gone:
            self._drop(self.room, gone)

    def modes_changed(self, changes: Sequence[ModeChange]) -> None:
        isupport, now = self._state.isupport, self._bot.now()
        for change in changes:
            self.orders.shown(change)
        if any(
            adding and letter in isupport.status_letters and self._is_me(nick)
            for adding, letter, nick in changes
        ):
            self.review()
            return
        entries = {(each.letter, isupport.fold(each.argument)) for each in changes}
        if any(letter in isupport.list_modes for letter, _ in entries):
            ended = (ban for ban in self.bans if not ban.in_force(now) and not self.is_set(ban))
            if lifted := [
                ban for ban in ended if (ban.letter, isupport.fold(ban.entry)) in entries
            ]:
                self._drop(self.room, lifted)
            self.lift_ended()
        if any(letter in isupport.setting_modes for letter, _ in entries):
            self.keep_modes()

    def keep_modes(self) -> None:
        astray = [each for each in self._kept_modes() if self._correction(each.letter)]
        if not (astray and self.synced) or self._truce.pending:
            return
        key = ("kept modes", self.room.id)
        if not self._bot.limits.take(key, *CORRECTIONS):
            pause = self._bot.limits.wait(key, *CORRECTIONS)
            self._truce = self._scope.later(pause, self.keep_modes)
            return
        for change in astray:
            self.orders.mode(change.letter, partial(self._correction, change.letter))

    def give_automodes(self, users: Iterable[User]) -> None:
        for user in users if self.room.registration.automodes else ():
            if (user.login or user.account) and (change := self._automode(user)):
                self.orders.mode((change.letter, user), partial(self._automode, user))

    def welcome(self, user: User) -> None:
        self.give_automodes([user])
        account, room = self._bot.logins.account_of(self.room.network, user), self.room
        if account and (greeting := room.registration.greetings.get(account.id)):
            take = self._bot.limits.take
            is_due = take(("greeted", room.id, account.id), 1, GREETING_SECONDS)
            if is_due and take(("greetings", room.id), *GREETINGS):
                Visit(room).say(f"({user.nick}) {greeting}")

    def _is_me(self, nick: str) -> bool:
        return self._state.user(nick) is self._state.me

    def _ask_for_list(self, letter: str) -> None:
        if letter not in self._listed and self.can():  # Others may be shown an empty list.
            self._listed[letter] = False
            self.room.network.outbox.query(
                "MODE", self.room.name, letter, guard=Visit(self.room).veto
            )

    def _set_missing(self) -> None:
        if not self.can():
            return
        now = self._bot.now()
        for letter in filter(self._listed.get, self._listed):
            wanted = (ban for ban in reversed(self.bans) if ban.letter == letter)
            missing = [ban for ban in wanted if ban.in_force(now) and not self.is_set(ban)]
            for ban in missing[: max(0, self.places_left(letter))]:
                self.set_ban(ban)
        for user in self._unwanted & self.channel.members.keys():
            self.enforce(user, self.bans)

    async def _expel_intruders(self, missing: Sequence[Ban]) -> None:
        """Deal with whoever came in while the bot was away and these bans were not set."""
        for place, user in enumerate(list(self.channel.members) if missing else (), 1):
            self.enforce(user, missing)
            if place % MEMBERS_AT_ONCE == 0:
                await sleep(self._bot.loop, 0)

    def _hitting(self, user: User, bans: Sequence[Ban]) -> list[Ban]:
        isupport, now = self._state.isupport, self._bot.now()
        identity = targets.identity(isupport, user)
        return [
            ban
            for ban in bans
            if targets.clue(ban.target) in identity
            and ban.in_force(now)
            and targets.hits(isupport, ban.target, user)
            and user is not self._state.me
            and rank_of(self.room, user) < ban.level
        ]

    def _change_for(self, ban_id: int) -> ModeChange | None:
        ban = next((each for each in self.bans if each.id == ban_id), None)
        if ban is None or not self.can():
            return None
        wanted, state = ban.in_force(self._bot.now()), self._state
        if wanted == self.is_set(ban):
            return None
        if wanted and targets.hits(state.isupport, ban.target, state.me):  # Our host has changed.
            return None
        return ModeChange(wanted, ban.letter, ban.entry)

    def _reason_to_kick(self, user: User) -> str | None:
        ban = next((each for each in self._hitting(user, self.bans) if each.kind == "ban"), None)
        if ban is None or not self.can():
            return None
        banned = Text("Banned", "Banni")
        if ban.ends_at is not None:
            left = span(math.ceil((ban.ends_at - self._bot.now()) / 60) * 60)
            banned = Text(f"Banned for {left.en}", f"Banni pour {left.fr}")
        return render(banned, self.room.language) + (f" ({ban.reason})" if ban.reason else "")

    def _kept_modes(self) -> list[ModeChange]:
        words = self.room.registration.modes.split()
        return self._state.isupport.parse_modes(words) if words else []

    def _correction(self, letter: str) -> ModeChange | None:
        held = self.channel.modes.get(letter)
        for kept in self._kept_modes() if self.can("o") else ():
            if kept.letter == letter and held != (kept.argument if kept.adding else None):
                return kept
        return None

    def _automode(self, user: User) -> ModeChange | None:
        account = self._bot.logins.account_of(self.room.network, user)
        letter = self.room.registration.automodes.get(account.id if account else 0)
        if not letter or user not in self.channel.members:
            return None
        is_due = not self._state.has_status(self.channel, user, letter)
        allowed = self.can("o" if letter == "o" else "ho")
        return ModeChange(True, letter, user.nick) if is_due and allowed else None
