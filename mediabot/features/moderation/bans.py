"""`ban`, `kickban`, `quiet` and `bans`.

Each channel that shares a ban judges it for itself: the caller's level there, and whom it hits.
"""

import math
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from mediabot.plugin import (
    CHANNEL_OWNER,
    Call,
    ModeChange,
    Refusal,
    Room,
    Series,
    Text,
    User,
    any_done,
    bare_nick,
    first_word,
    log_queries,
    pack,
    plain,
    rank_of,
    shorten,
    sleep,
    span,
)
from mediabot.services import alerts, masks
from mediabot.services.channel_ops import channel_ops, hits_the_bot, report_outcome
from mediabot.services.channel_queue import Request

from . import realnames, targets
from .ban_records import PATIENCE_SECONDS, BanRecords
from .declaration import BAN_LEVEL, SHARE_BANS, feature
from .members import split_nicks
from .moderator import Moderator, Stay
from .queries import Ban, Kind
from .ranks import has_ops, outranked
from .terms import check_reason, own_level, require_level

LISTS_WAIT_SECONDS = 10  # For the server's lists. The bot then goes by what it has seen of them.


class _Order(NamedTuple):
    kind: Kind
    kicks: bool
    seconds: int | None
    level: int | None
    reason: str
    realnames: Mapping[User, str] = {}  # Of the members, when a kick depends on them.


async def _find_target(call: Call, word: str) -> tuple[str, User | None]:
    """Return the target, and the client behind it if a nick was given."""
    isupport = call.network.state.isupport
    if not targets.is_nick(word):
        return targets.read(isupport, word), None
    user = await find_client(call, word)
    if user is None:
        word = shorten(word, 40)
        raise Refusal(
            "I do not know {word}'s host on {channel}. Give a mask, such as {word}!*@*",
            word=word,
            channel=call.room.name,
        )
    return targets.read(isupport, targets.default_mask(call.network, user)), user


async def find_client(call: Call, nick: str) -> User | None:
    """Return the member with this nick, or else whoever last had it in the channel."""
    user = call.network.state.user(nick)
    if user is None or call.room.channel not in user.channels:
        user = await _as_last_seen(call, nick)
    return user if user and user.host else None


async def _as_last_seen(call: Call, nick: str) -> User | None:
    flushed = call.bot.scope(feature.name).spawn(call.bot.recorder.flush())
    await any_done([flushed, sleep(call.bot.loop, PATIENCE_SECONDS)])  # The database may be locked.
    lines = await call.db.read(log_queries.sightings, call.network.name, call.network.fold(nick))
    for line in lines:
        if line.channel_id == call.room.id:
            user = User(line.nick, line.nick_key, line.source)
            user.account, user.login = line.services, line.account_id
            return user
    return None


def sharing_rooms(call: Call) -> list[Room]:
    """Return the other channels that share this one's bans, and that the caller may know of."""
    others = (room for room in call.network.rooms.values() if room is not call.room)
    shared = (room for room in others if room.has(SHARE_BANS) and call.may_read(room))
    return list(shared) if call.room.has(SHARE_BANS) else []


def not_shared(room: Room, refusal: Refusal) -> Text:
    return Text("Not on {channel}: {refusal}", channel=room.name, refusal=refusal.text)


def _members_hit(room: Room, order: _Order, target: str) -> list[User]:
    isupport, members = room.network.state.isupport, room.channel.members if room.channel else ()
    if targets.is_extended(isupport, target):
        return [user for user, is_hit in _verdicts(room, order, target).items() if is_hit]
    return targets.hit_among(isupport, target, members)


def _verdicts(room: Room, order: _Order, entry: str) -> dict[User, bool | None]:
    isupport, members = room.network.state.isupport, room.channel.members if room.channel else ()
    return {
        each: masks.verdict(isupport, entry, each, order.realnames.get(each)) for each in members
    }


def _unkicked(room: Room, order: _Order, target: str) -> Text | None:
    """Say so if a `kickban` may leave in the channel somebody whom its extended ban hits."""
    if not order.kicks or not targets.is_extended(room.network.state.isupport, target):
        return None
    if not has_ops(room):
        return Text("For the kicks, give the command again once I am an operator.")
    if None in _verdicts(room, order, target).values():
        return Text("It may hit members whom only the server can tell, and those are not kicked.")
    return None


def _check_target(call: Call, room: Room, order: _Order, target: str, named: User | None) -> int:
    """Refuse a target that the caller may not ban here. Return the highest rank that it hits."""
    state, hit = call.network.state, _members_hit(room, order, target)
    if not targets.is_extended(state.isupport, target) and targets.is_too_wide(target):
        raise targets.too_wide(target)
    if targets.hits(state.isupport, target, state.me) or hits_the_bot(room, target):
        raise Refusal("{target} would hit me.", target=target)
    if call.user and (call.user in hit or targets.hits(state.isupport, target, call.user)):
        raise Refusal("{target} would hit you.", target=target)
    if target.startswith(targets.ACCOUNT):  # Its holder has a rank while away, too.
        named = User(target, "", target)
        named.account = target.removeprefix(targets.ACCOUNT)
    people = [*hit, named] if named else hit
    for user in people:
        if not call.outranks(user, room):
            raise outranked(user.nick)
    return max((rank_of(room, user) for user in people), default=-1)


def _draft(call: Call, room: Room, order: _Order, mask: str, named: User | None) -> Ban:
    """Build the ban that an order asks for on one channel, or refuse."""
    if not call.has(call.needs, room):
        raise call.needs.refusal()
    highest = _check_target(call, room, order, mask, named)
    letter, entry = targets.spell(call.network.state.isupport, order.kind, mask)
    now, most = int(call.bot.now()), own_level(call, room)
    wanted = Ban(
        *(room.id, order.kind, call.network.fold(mask), letter, entry, named.nick if named else ""),
        *(BAN_LEVEL, order.reason, call.author),
        *(now, now + order.seconds if order.seconds else None, mask),
    )
    # Above the target's rank, so that the target cannot lift the ban.
    level = max(BAN_LEVEL, min(highest + 1, CHANNEL_OWNER))
    if (former := call.bot.service(BanRecords).find(wanted)) and former.in_force(now):
        require_level(former, most)
        level = max(level, former.level)
    return wanted._replace(level=min(order.level or level, most))


def _carry_out(
    call: Call, room: Room, order: _Order, wanted: Ban, named: User | None
) -> tuple[Ban, list[Request]]:
    hit = _members_hit(room, order, wanted.mask)
    recorded, requests = call.bot.service(Moderator).ban(room, wanted, hit if order.kicks else ())
    report_outcome(call, requests, is_stored=True)
    for user in hit if order.kind == "quiet" and has_ops(room) else ():
        channel_ops(room).update_mode(("v", user), partial(_unvoiced, room, user))
    people = hit or ([named] if named and room is call.room else [])
    alerts.note_order(room, call.author, order.kind, people, order.reason)
    return recorded, requests


def _unvoiced(room: Room, user: User) -> ModeChange | None:
    """Return the `-v` for a voiced member, who could otherwise speak through a quiet."""
    has_voice = room.channel and "v" in room.channel.members.get(user, "")
    return ModeChange(False, "v", user.nick) if has_voice else None


def _share(call: Call, order: _Order, mask: str, named: User | None) -> list[Text]:
    done, refused = [], []
    for room in sharing_rooms(call) if order.kind == "ban" else ():
        try:
            _carry_out(call, room, order, _draft(call, room, order, mask, named), named)
        except Refusal as refusal:
            refused.append(not_shared(room, refusal))
        else:
            done.append(room.name)
            call.bot.dispatcher.audit(call, "ban", mask, room=room)
    return [*(Text("Also on {channels}.", channels=line) for line in pack(done)), *refused]


async def _impose(call: Call, word: str, order: _Order) -> None:
    second = first_word(order.reason)[0].rstrip(",")
    if word.endswith(",") and order.seconds is None and call.network.state.user(second):
        raise Refusal(
            "To name several people, put no space after the comma: {nicks}", nicks=word + second
        )
    check_reason(call, order.seconds, order.level, order.reason)
    room, moderator = call.room, call.bot.service(Moderator)
    await moderator.records.load()
    words = split_nicks(word) if "," in word else [bare_nick(word)]
    found = dict([await _find_target(call, each) for each in words])
    for mask in found if order.kicks else ():
        names = await realnames.needed_for([room, *sharing_rooms(call)], mask)
        order = order._replace(realnames={**order.realnames, **names})
    call.require(call.needs)
    drafts = [(_draft(call, room, order, *each), each[1]) for each in found.items()]
    parts: list[Text | None] = []
    settings: list[tuple[Ban, Request]] = []
    for wanted, named in drafts:
        recorded, requests = _carry_out(call, room, order, wanted, named)
        settings += [(recorded, each) for each in requests[:1]]
        parts.append(_describe(moderator.records, recorded))
        parts.append(_unkicked(room, order, wanted.mask))
        parts += _share(call, order, wanted.mask, named)
    parts += [_obstacle(room, moderator.stay(room), recorded), await not_stored(moderator.records)]
    call.notice(Series([part for part in parts if part]))
    for ban, setting in settings:
        setting.answer.when_done(partial(_report_cut, call, ban, setting))


def _report_cut(call: Call, ban: Ban, setting: Request) -> None:
    """A cut mask can hit other people than the one that was typed."""
    entry = setting.answer.result().entry
    if entry and len(entry) < len(ban.entry):
        call.notice(Text("The server cut it to {entry}", entry=entry))


async def ban(
    call: Call, word: str, seconds: int | None, level: int | None, reason: str | None
) -> None:
    await _impose(call, word, _Order("ban", False, seconds, level, plain(reason or "")))


async def kickban(
    call: Call, word: str, seconds: int | None, level: int | None, reason: str | None
) -> None:
    await _impose(call, word, _Order("ban", True, seconds, level, plain(reason or "")))


async def quiet(
    call: Call, word: str, seconds: int | None, level: int | None, reason: str | None
) -> None:
    await _impose(call, word, _Order("quiet", False, seconds, level, plain(reason or "")))


def not_an_operator(room: Room) -> Text:
    return Text("I am not an operator on {channel}: it takes effect once I am.", channel=room.name)


async def not_stored(records: BanRecords) -> Text | None:
    if await records.saved():
        return None
    return Text("This is not stored yet, as the database is busy or failing. I will keep trying.")


def _obstacle(room: Room, stay: Stay | None, ban: Ban) -> Text | None:
    if stay is None or not has_ops(room):
        return not_an_operator(room)
    if not stay.ban_list.is_set(ban) and stay.ban_list.places_lacking(ban.letter):
        return Text("The server's list is full: make room, or I can only kick.")
    return None


def _describe(records: BanRecords, ban: Ban) -> Text:
    term = Text("for good")
    if ban.ends_at is not None:
        left = span(math.ceil(round(records.seconds_left(ban), 3)))
        term = Text("for {duration}", duration=left)
    head = Text("Ban {number}", number=ban.id)
    if ban.kind == "quiet":
        head = Text("Quiet {number}", number=ban.id)
    whom = f"{ban.mask} ({ban.nick})" if ban.nick else ban.mask
    reason = f" ({ban.reason})" if ban.reason else ""
    return Text(
        "{ban}: {target} {term}, level {level}, by {author}{reason}.",
        ban=head,
        target=whom,
        term=term,
        level=ban.level,
        author=ban.set_by,
        reason=reason,
    )


async def set_by_others(room: Room) -> list[tuple[str, str]]:
    """Return the entries of the server's lists that are not the bot's, once it has shown them."""
    stay = room.network.bot.service(Moderator).stay(room)
    if stay is None:
        return []
    if has_ops(room):
        timeout = sleep(room.network.bot.loop, LISTS_WAIT_SECONDS)
        letters = targets.list_letters(room.network.state.isupport)
        for arrival in list(map(stay.ban_list.fetch, letters)):
            await any_done([arrival, timeout])
        timeout.cancel()
    return stay.ban_list.set_by_others()


async def list_bans(call: Call) -> None:
    records, name = call.bot.service(Moderator).records, call.room.name
    await records.load()
    others = pack(f"+{letter} {entry}" for letter, entry in await set_by_others(call.room))
    newest_first = reversed(records.in_force(call.room.id))
    lines: list[Text | str] = [
        *pack((call.render_private(_describe(records, each)) for each in newest_first), " | "),
        *(Text("Set by others: {entries}", entries=line) for line in others),
    ]
    call.page(lines or [Text("No bans on {channel}.", channel=name)], private=True)
