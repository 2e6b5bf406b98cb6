"""`unban`, and the bans of a channel that is purged.

A ban is called lifted only once the server has been seen to take it off its list.
"""

import contextlib
from collections.abc import Callable, Sequence
from typing import get_args

from mediabot.plugin import (
    Bot,
    Call,
    ModeChange,
    Purging,
    Refusal,
    Room,
    Series,
    Text,
    User,
    any_done,
    pack,
    rewritten_forms,
    shorten,
    sleep,
)
from mediabot.services import masks
from mediabot.services.channel_ops import channel_ops, report_refusals

from . import targets
from .bans import find_client, not_an_operator, not_shared, not_stored, set_by_others, sharing_rooms
from .members import split_nicks
from .moderator import Moderator, Stay
from .queries import Ban, Kind
from .ranks import has_ops
from .terms import own_level, require_level

WAIT_SECONDS = 30  # For the server to lift some bans. The caller is then told what is left.

# A function that takes the names of some bans, and says what became of them.
_Result = Callable[[str], Text]


def _lifted(bans: str) -> Text:
    return Text("Lifted: {bans}.", bans=bans)


def _not_listed(bans: str) -> Text:
    return Text("Ended: {bans}. It was not on the server's list.", bans=bans)


def _shared(bans: str) -> Text:
    return Text("Ended: {bans}. The server keeps its entry, which another ban shares.", bans=bans)


def _still_set(bans: str) -> Text:
    return Text("Ended: {bans}. The server has not lifted it yet; I will keep asking.", bans=bans)


def _waiting(bans: str) -> Text:
    return Text("Ended: {bans}.", bans=bans)


async def _lift(
    room: Room, stay: Stay, ended: Sequence[Ban], call: Call | None = None
) -> dict[Ban, _Result]:
    """Take ended bans off the server's list, and return what became of each."""
    ban_list, unanswered = stay.ban_list, channel_ops(room).unanswered
    timeout = sleep(room.network.bot.loop, WAIT_SECONDS)
    was_set = set(filter(ban_list.is_set, ended))
    requests = {ban: ban_list.apply(ban, automatic=False) for ban in ended if ban in was_set}
    for ban in (each for each in ended if each not in was_set):
        # The ban may not be set yet, or its list may not have arrived.
        if setting := unanswered.find(ModeChange(True, ban.letter, ban.entry)):
            await any_done([setting.answer, timeout])
        if not ban_list.is_set(ban):
            await any_done([ban_list.fetch(ban.letter), timeout])
        if ban_list.is_set(ban):
            requests[ban] = ban_list.apply(ban, automatic=False)
    if call:
        report_refusals(requests.values(), call.notice)
    for request in requests.values():
        await any_done([request.answer, timeout])
    timeout.cancel()
    ban_list.check_ends()

    def outcome(ban: Ban) -> _Result:
        if ban_list.is_set(ban):
            return _shared if ban_list.sharing_entry(ban) else _still_set
        if ban in requests:
            return _lifted
        return _not_listed if ban_list.fetch(ban.letter).done else _still_set

    return {ban: outcome(ban) for ban in ended}


def _spellings(call: Call, word: str) -> set[str]:
    """Return, folded, the targets and entries that a word may stand for."""
    isupport, forms = call.network.state.isupport, {word}
    with contextlib.suppress(Refusal):  # Others may have set a mask that the bot would refuse.
        forms.add(target := targets.read(isupport, word))
        for kind in get_args(Kind):
            entry = targets.spell(isupport, kind, target)[1]
            forms |= {entry, *rewritten_forms(isupport, entry)}
    return set(map(isupport.fold, forms))


class _Choice:
    """What `unban`'s word picks: a number, a mask, or everything that hits a nick."""

    def __init__(self, call: Call, word: str, client: User | None) -> None:
        self._isupport = call.network.state.isupport
        self._word = word
        self._client = client
        self._spellings = _spellings(call, word)

    def picks_ban(self, ban: Ban) -> bool:
        if self._word.isdecimal():
            return self._word == str(ban.id)
        is_named = self._isupport.fold(self._word) == self._isupport.fold(ban.nick)
        return is_named or ban.target in self._spellings or self.picks_entry(ban.entry)

    def picks_entry(self, entry: str) -> bool:
        if self._isupport.fold(entry) in self._spellings:
            return True
        # An entry for a whole class, such as everybody with no account, is lifted only by name.
        is_personal = "@" in entry or not targets.is_extended(self._isupport, entry)
        client = self._client
        return bool(client and is_personal and masks.would_hit(self._isupport, entry, client))


async def unban(call: Call, word: str) -> None:
    if "," not in word:
        await _unban_one(call, word)
        return
    for each in split_nicks(word):
        try:
            await _unban_one(call, each)
        except Refusal as refusal:
            call.notice(refusal.text)


async def _unban_one(call: Call, word: str) -> None:
    room, records = call.room, call.bot.service(Moderator).records
    await records.load()
    is_nick = targets.is_nick(word) and not word.isdecimal()
    choice = _Choice(call, word, await find_client(call, word) if is_nick else None)
    by_others = [] if word.isdecimal() else await set_by_others(room)
    call.require(call.needs)
    chosen = list(filter(choice.picks_ban, records.in_force(room.id)))
    entries = [(letter, entry) for letter, entry in by_others if choice.picks_entry(entry)]
    if not chosen and not entries:
        shown, command = shorten(word, 60), f"{call.prefix}bans"
        raise Refusal("I know of no ban for {shown}. See {command}", shown=shown, command=command)
    ended = _end(call, room, chosen)
    shared = _end_elsewhere(call, chosen)
    parts = [*await _lift_own(call, ended), *await _lift_anothers(call, entries), *shared]
    obstacle = None if has_ops(room) or not ended else not_an_operator(room)
    call.notice(Series([*parts, *filter(None, [obstacle, await not_stored(records)])]))


def _end(call: Call, room: Room, chosen: Sequence[Ban]) -> list[Ban]:
    for ban in chosen:
        require_level(ban, own_level(call, room))
    return list(map(call.bot.service(Moderator).records.end, chosen))


def _end_elsewhere(call: Call, lifted: Sequence[Ban]) -> list[Text]:
    """End the same bans on the channels that share them, where the caller may."""
    moderator, done, refused = call.bot.service(Moderator), [], []
    wanted = {ban.target for ban in lifted if ban.kind == "ban"}
    for room in sharing_rooms(call):
        held = moderator.records.in_force(room.id)
        if not (same := [ban for ban in held if ban.kind == "ban" and ban.target in wanted]):
            continue
        try:
            if not call.has(call.needs, room):
                raise call.needs.refusal()
            _end(call, room, same)
        except Refusal as refusal:
            refused.append(not_shared(room, refusal))
            continue
        done.append(room.name)
        call.bot.dispatcher.audit(call, "unban", " ".join(ban.mask for ban in same), room=room)
        if stay := moderator.stay(room):
            stay.ban_list.check_ends()
    return [*(Text("Also on {channels}.", channels=line) for line in pack(done)), *refused]


async def _lift_own(call: Call, ended: Sequence[Ban]) -> list[Text]:
    outcomes: dict[Ban, _Result] = dict.fromkeys(ended, _waiting)
    if has_ops(call.room) and (stay := call.bot.service(Moderator).stay(call.room)):
        outcomes = await _lift(call.room, stay, ended, call)
    parts = []
    for outcome in dict.fromkeys(outcomes.values()):
        names = (f"{ban.kind} {ban.id} ({ban.mask})" for ban in ended if outcomes[ban] == outcome)
        parts.append(outcome(shorten(", ".join(names), 250)))
    return parts


async def _lift_anothers(call: Call, entries: Sequence[tuple[str, str]]) -> list[Text]:
    """Take off the server's lists what somebody else has set."""
    room, ops = call.room, channel_ops(call.room)
    if entries and not has_ops(room):
        return [Text("I am not an operator on {channel}.", channel=room.name)]
    requests = {
        f"+{letter} {entry}": ops.mode(ModeChange(False, letter, entry), guard=call.lost_rights)
        for letter, entry in entries
    }
    report_refusals(requests.values(), call.notice)
    timeout = sleep(call.bot.loop, WAIT_SECONDS)
    for request in requests.values():
        await any_done([request.answer, timeout])
    timeout.cancel()
    answered = {name: each.answer for name, each in requests.items() if each.answer.done}
    lifted = [name for name, answer in answered.items() if answer.result().accepted]
    left = pack(name for name in requests if name not in lifted)
    return [
        *map(_lifted, pack(lifted)),
        *(Text("The server has not lifted {entries}.", entries=line) for line in left),
    ]


async def before_purge(bot: Bot, event: Purging) -> None:
    """Lift the timed bans, which nobody would lift afterwards, and name those that stay."""
    moderator, room = bot.service(Moderator), event.room
    await moderator.records.load()
    stay = moderator.stay(room)
    timed = [
        ban
        for ban in moderator.records.of_room(room.id).values()
        if ban.ends_at is not None
        and (ban.in_force(bot.now()) or not (stay and stay.ban_list.is_known_absent(ban)))
    ]
    if not (timed and stay and has_ops(room)):
        left = timed
    elif event.confirmed:
        outcomes = await _lift(room, stay, [moderator.records.end(ban) for ban in timed])
        left = [ban for ban, outcome in outcomes.items() if outcome == _still_set]
        timeout = sleep(bot.loop, WAIT_SECONDS)
        for request in channel_ops(room).waiting:  # Such as narrower bans that are put back.
            await any_done([request.sent, timeout])
    else:
        left, count = [], len(timed)
        event.notes.append(
            Text(
                "I would first lift its timed bans ({count}). Those without an end would stay.",
                count=count,
            )
        )
    event.notes.extend(
        Text(
            "I cannot lift these timed bans on {channel}; remove them by hand: {masks}",
            channel=room.name,
            masks=line,
        )
        for line in pack(f"+{ban.letter} {ban.entry}" for ban in left)
    )
