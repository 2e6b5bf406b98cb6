"""`unban`, and the bans of a channel that is purged.

A ban is called lifted only once the server has been seen to take it off its list.
"""

from collections.abc import Callable, Sequence

from mediabot.plugin import (
    Bot,
    Call,
    ModeChange,
    Purging,
    Refusal,
    Room,
    Series,
    Text,
    any_done,
    pack,
    shorten,
    sleep,
)
from mediabot.services.channel_ops import channel_ops, report_refusals

from . import targets
from .bans import not_an_operator, not_stored, own_level, require_level
from .moderator import Moderator, Stay
from .queries import Ban
from .ranks import has_ops

WAIT_SECONDS = 30  # For the server to lift some bans. The caller is then told what is left.

# Words what became of some bans, given their names.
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
        # It may be on its way, or on a list that has not come yet.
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


def _named_by(call: Call, word: str, ban: Ban) -> bool:
    state, fold = call.network.state, call.network.fold
    if word.isdecimal():
        return word == str(ban.id)
    if not targets.is_nick(word):
        return fold(word) == fold(ban.entry) or fold(_as_mask(call, word)) == ban.target
    user = state.user(word)
    is_member = user is not None and call.room.channel in user.channels
    if user and is_member and ban.target == fold(targets.mask_of(state.isupport, user.source)):
        return True
    return fold(word) == fold(ban.nick) or ban.target == fold(f"{word}!*@*")


def _as_mask(call: Call, word: str) -> str:
    try:
        return targets.read(call.network.state.isupport, word)
    except Refusal:  # An extended ban that somebody set by hand.
        return ""


async def unban(call: Call, word: str) -> None:
    room, moderator = call.room, call.bot.service(Moderator)
    records = moderator.records
    await records.load()
    call.require(call.needs)
    chosen = [each for each in records.in_force(room.id) if _named_by(call, word, each)]
    if not chosen:
        _lift_anothers(call, moderator.stay(room), word)
        return
    for each in chosen:
        require_level(each, own_level(call))
    ended, stay = [records.end(each) for each in chosen], moderator.stay(room)
    if stay and has_ops(room):
        outcomes, obstacle = await _lift(room, stay, ended, call), None
    else:
        outcomes, obstacle = dict.fromkeys(ended, _waiting), not_an_operator(room)
    parts = []
    for outcome in dict.fromkeys(outcomes.values()):
        names = (f"{ban.kind} {ban.id} ({ban.mask})" for ban in ended if outcomes[ban] == outcome)
        parts.append(outcome(shorten(", ".join(names), 250)))
    warnings = filter(None, [obstacle, await not_stored(records)])
    call.notice(Series([*parts, *warnings]))


def _lift_anothers(call: Call, stay: Stay | None, word: str) -> None:
    """Take off the server's list a mask that somebody set by hand."""
    mask, isupport = _as_mask(call, word), call.network.state.isupport
    shown, bans_command = shorten(word, 60), f"{call.prefix}bans"
    not_mine = Refusal(
        "I hold no ban for {shown}. See {command}", shown=shown, command=bans_command
    )
    if targets.is_nick(word) or not mask or stay is None or not has_ops(call.room):
        raise not_mine
    letter, entry = targets.spell(isupport, "ban", mask)
    listed = stay.ban_list.listed(letter, entry)
    for ban in call.bot.service(Moderator).records.in_force(call.room.id):
        # It may be another spelling of this ban. Or it may be wider, and ircu would lift them all.
        is_same = listed and stay.ban_list.listed(ban.letter, ban.entry) == listed
        if is_same or (not listed and targets.is_wider(isupport, entry, ban.entry)):
            raise not_mine
    request = channel_ops(call.room).unban(listed or entry, guard=call.lost_rights)
    report_refusals([request], call.notice)
    call.notice(Text("{mask} is not one of my bans; I am asking the server to lift it.", mask=mask))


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
