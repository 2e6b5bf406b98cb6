"""Keeps the server's lists in line with the bot's bans, during one stay in a channel.

Each step compares the records with what the server has shown, and asks for the difference.
So it is safe to repeat, and it catches up after a restart or a spell without ops.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from mediabot.plugin import (
    Channel,
    Future,
    ModeChange,
    Refusal,
    Room,
    Timer,
    Visit,
    rewritten_forms,
)
from mediabot.services.channel_ops import channel_ops, hits_the_bot
from mediabot.services.channel_queue import Request

from . import feature, queries, targets
from .ban_records import BanRecords
from .queries import ENDED, Ban
from .ranks import has_ops

CHECK_SECONDS = 60  # At most, between checks of timed bans, since the wall clock may jump.
# An ended ban that is not on the server's list is kept this long, in case it is still being set.
TRANSIT_SECONDS = 60
CLOCK_SLACK_SECONDS = 2  # How far the wall and monotonic clocks may disagree about a ban's end.
DISPLACED_MAX = 100  # Entries remembered for one ban to put back. No server's list holds more.


class BanList:
    """One channel's ban lists.

    `restored` is called with the bans that are set again after being off the list while in force.
    """

    def __init__(
        self, room: Room, channel: Channel, restored: Callable[[Sequence[Ban]], None]
    ) -> None:
        self._room = room
        self._channel = channel
        self._restored = restored
        self._bot = room.network.bot
        self._isupport = room.network.state.isupport
        self._records = self._bot.service(BanRecords)
        self._ops = channel_ops(room)
        self._lists: dict[str, Future[None]] = {}  # By letter. Each is done once the list has come.
        self._added_here: set[int] = set()  # This set and the next two hold ids of bans.
        self._not_taken: set[int] = set()  # The server has refused or ignored them.
        self._expired: set[int] = set()
        self._timer = Timer()

    def listed(self, letter: str, entry: str) -> str | None:
        """Return an entry as the server spells it, if it is on the list."""
        entries = self._channel.lists.get(letter, {})
        if exact := entries.get(self._isupport.fold(entry)):
            return exact
        forms = rewritten_forms(self._isupport, entry)
        return next((entries[form] for form in forms if form in entries), None)

    def is_set(self, ban: Ban) -> bool:
        return self.listed(ban.letter, ban.entry) is not None

    def set_by_others(self) -> list[tuple[str, str]]:
        """Return the letter and the entry of each ban or quiet that the bot has no record of."""
        held = self._records.of_room(self._room.id).values()
        own = {(ban.letter, self.listed(ban.letter, ban.entry)) for ban in held}
        lists, letters = self._channel.lists, targets.list_letters(self._isupport)
        listed = ((letter, entry) for letter in letters for entry in lists.get(letter, {}).values())
        return [each for each in listed if each not in own]

    def places_left(self, letter: str) -> int:
        letters, size = self._isupport.list_limit(letter)
        return size - sum(len(self._channel.lists.get(each, ())) for each in letters)

    def fetch(self, letter: str) -> Future[None]:
        """Ask for a list once, when the bot has ops. Without ops it may be shown an empty one."""
        if letter not in self._lists and has_ops(self._room):
            self._lists[letter] = Future()
            outbox, name = self._room.network.outbox, self._room.name
            outbox.query("MODE", name, letter, guard=Visit(self._room).veto)
        return self._lists.get(letter) or Future()

    def apply(self, ban: Ban, *, automatic: bool = True) -> Request:
        """Set the ban or lift it, whichever is due when its turn comes."""
        needed = partial(self._needed_change, ban.id)
        request = self._ops.update_mode(ban.id, needed, automatic=automatic)
        request.answer.when_done(partial(self._answered, ban.id, request))
        return request

    def added(self, ban: Ban, *, automatic: bool) -> Request:
        self._added_here.add(ban.id)
        self._expired.discard(ban.id)
        self._give_way_to(ban)
        request = self.apply(ban, automatic=automatic)
        self.check_ends()
        return request

    def review(self) -> None:
        self.check_ends()
        self._set_missing(self._records.in_force(self._room.id))

    def list_came(self, letter: str) -> None:
        if letter in self._lists and not self._lists[letter].done:
            self._lists[letter].succeed(None)
            older = (
                b for b in self._records.in_force(self._room.id) if b.id not in self._added_here
            )
            self.review()
            self._restored([ban for ban in older if ban.letter == letter and not self.is_set(ban)])

    def check_ends(self) -> None:
        """Lift the bans that have ended, and set again any that a corrected clock brings back."""
        self._timer.cancel()
        if self._room.channel is not self._channel:
            return
        waits, revived = [], []
        for ban in list(self._records.of_room(self._room.id).values()):
            self.fetch(ban.letter)
            if ban.ends_at is None:
                continue
            left = self._records.seconds_left(ban)
            waits.append(left if left > 0 else CHECK_SECONDS)
            if left <= 0:
                self._clear_away(ban)
            elif ban.id in self._expired:
                self._expired.remove(ban.id)
                revived.append(ban)
        if waits:
            scope = self._bot.scope(feature.name)
            self._timer = scope.later(min(*waits, CHECK_SECONDS), self.check_ends)
        self._set_missing(revived)
        self._restored(revived)

    def note_displaced(self, removed: Iterable[ModeChange]) -> None:
        """Remember entries that the server dropped, unasked, to take a wider ban of ours."""
        held = self._records.of_room(self._room.id).values()
        own = {self._isupport.fold(ban.entry) for ban in held}
        for _, letter, entry in removed:
            if self._isupport.fold(entry) not in own:
                self._hand_to_wider(letter, entry, self._records.in_force(self._room.id))

    def entries_changed(self, changes: Sequence[ModeChange]) -> None:
        removed = [each for each in changes if not each.adding]
        gone = {(each.letter, self._isupport.fold(each.argument)) for each in removed}
        for ban in list(self._records.of_room(self._room.id).values()):
            is_over = self._records.overdue(ban) > -CLOCK_SLACK_SECONDS
            if is_over and (ban.letter, self._isupport.fold(ban.entry)) in gone:
                self._clear_away(ban, seen_lifted=True)
        self.check_ends()
        # Retry the bans that were refused, since the list has room now. Also set those that a
        # removed ban covered: ircu does not accept a ban while a wider one is on the list.
        self._set_missing(
            ban
            for ban in (self._records.in_force(self._room.id) if removed else ())
            if ban.id in self._not_taken or any(self._is_wider(each, ban) for each in removed)
        )

    def make_room(self, wanted: Ban) -> None:
        """Make sure that the records can take one more ban, or refuse.

        A person's ban ends the oldest automatic one, whose record stays until it is lifted.
        """
        held = self._records.of_room(self._room.id)
        if len(held) < queries.BANS_MAX:
            return
        for ban in held.values():
            if ban.id in self._expired and self.is_known_absent(ban) and not ban.displaced:
                self._delete(ban)
                return
        automatic = [ban for ban in self._records.in_force(self._room.id) if ban.is_automatic]
        if wanted.is_automatic or not automatic:
            raise too_many_bans()
        self.apply(self._records.end(automatic[0]), automatic=False)

    def places_lacking(self, letter: str) -> int:
        """Count the bans that people set for which a list has no room, even without ended ones."""
        letters, now = self._isupport.list_limit(letter)[0], self._bot.now()
        held = [
            ban for ban in self._records.of_room(self._room.id).values() if ban.letter in letters
        ]
        waiting = sum(b.in_force(now) and not b.is_automatic and not self.is_set(b) for b in held)
        leaving = sum(not ban.in_force(now) and self.is_set(ban) for ban in held)
        return max(0, waiting - self.places_left(letter) - leaving)

    def _give_way_to(self, *bans: Ban) -> None:
        """Lift the oldest automatic bans, if people's need their places on the server's list."""
        waiting = Counter(ban.letter for ban in bans if not (ban.is_automatic or self.is_set(ban)))
        for letter, count in waiting.items():
            letters = self._isupport.list_limit(letter)[0]
            automatic = [
                other
                for other in self._records.in_force(self._room.id)
                if other.is_automatic and other.letter in letters and self.is_set(other)
            ]
            for other in automatic[: min(count, self.places_lacking(letter))] if automatic else ():
                self.apply(self._records.end(other), automatic=False)

    def _is_wider(self, change: ModeChange, ban: Ban) -> bool:
        is_same_list = change.letter == ban.letter
        return is_same_list and targets.is_wider(self._isupport, change.argument, ban.entry)

    def _has_come(self, letter: str) -> bool:
        return letter in self._lists and self._lists[letter].done

    def is_known_absent(self, ban: Ban) -> bool:
        return self._has_come(ban.letter) and not self.is_set(ban)

    def _set_missing(self, among: Iterable[Ban]) -> None:
        missing = sorted(filter(self.is_known_absent, among), key=lambda ban: not ban.is_automatic)
        places_taken: Counter[str] = Counter()
        left_out = []
        for ban in reversed(missing) if has_ops(self._room) else ():
            letters = self._isupport.list_limit(ban.letter)[0]
            places_taken[letters] += 1
            if places_taken[letters] <= self.places_left(ban.letter):
                self.apply(ban)
            else:
                self._not_taken.add(ban.id)
                left_out.append(ban)
        self._give_way_to(*left_out)

    def _clear_away(self, ban: Ban, *, seen_lifted: bool = False) -> None:
        """Take the next step with an ended ban: lift it, put back what it displaced, delete it."""
        self._expired.add(ban.id)
        if self._records.overdue(ban) >= 0 and ban.ends_at != ENDED:
            ban = self._records.update(ban._replace(ends_at=ENDED))
        if self.is_set(ban):
            self.apply(ban)
        elif has_ops(self._room) and (seen_lifted or self._has_come(ban.letter)):
            if ban.displaced:
                self._put_back(ban)
            if seen_lifted or self._records.overdue(ban) >= TRANSIT_SECONDS:
                self._delete(ban)

    def _delete(self, ban: Ban) -> None:
        self._records.delete(ban)
        for ids in (self._added_here, self._not_taken, self._expired):
            ids.discard(ban.id)

    def _put_back(self, ban: Ban) -> None:
        self._records.update(ban._replace(displaced=""))
        for entry in ban.displaced.split():
            others = filter(self.is_set, self._records.in_force(self._room.id))
            if not self._hand_to_wider(ban.letter, entry, others):
                self._ops.mode(ModeChange(True, ban.letter, entry), automatic=True)

    def _hand_to_wider(self, letter: str, entry: str, among: Iterable[Ban]) -> bool:
        for ban in reversed(list(among)):
            if ban.letter == letter and targets.is_wider(self._isupport, ban.entry, entry):
                entries = [*ban.displaced.split(), entry][:DISPLACED_MAX]
                self._records.update(ban._replace(displaced=" ".join(entries)))
                return True
        return False

    def sharing_entry(self, ban: Ban) -> Ban | None:
        """Return another ban in force with the same entry, as when the server cuts two masks."""
        entry = self.listed(ban.letter, ban.entry)
        for other in self._records.in_force(self._room.id) if entry else ():
            if other.letter == ban.letter and self.listed(other.letter, other.entry) == entry:
                return other
        return None

    def _needed_change(self, ban_id: int) -> ModeChange | None:
        ban = self._records.of_room(self._room.id).get(ban_id)
        if ban is None or not has_ops(self._room):
            return None
        entry = self.listed(ban.letter, ban.entry)
        if not ban.in_force(self._bot.now()):
            is_due = entry and not self.sharing_entry(ban)
            return ModeChange(False, ban.letter, entry) if entry and is_due else None
        is_being_lifted = entry and self._ops.unanswered.find(ModeChange(False, ban.letter, entry))
        if (entry and not is_being_lifted) or hits_the_bot(self._room, ban.entry):
            return None  # Already set, or it would hit the bot, whose host may have changed.
        return ModeChange(True, ban.letter, ban.entry)

    def _answered(self, ban_id: int, request: Request) -> None:
        ban, answer = self._records.of_room(self._room.id).get(ban_id), request.answer.result()
        if ban is None or request.sent.result() is not None:
            return
        if answer.accepted:
            self._not_taken.discard(ban_id)
            if answer.entry != ban.entry:
                self._records.update(ban._replace(entry=answer.entry))
        elif not self.is_set(ban):
            self._not_taken.add(ban_id)
            self._give_way_to(ban)
            for letter in self._isupport.list_limit(ban.letter)[0] if answer.refusal else ():
                self.fetch(letter)  # Another list that shares the limit may be what fills it.


def too_many_bans() -> Refusal:
    return Refusal(
        "That channel has its limit of {most} bans. Lift some first.", most=queries.BANS_MAX
    )
