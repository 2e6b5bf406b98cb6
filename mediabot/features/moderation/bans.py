"""`ban`, `kickban`, `quiet` and `bans`.

A mistyped duration is refused, never taken for the reason of a ban without end.
"""

import math
import re
from functools import partial

from mediabot.plugin import (
    CHANNEL_OWNER,
    DAY_SECONDS,
    Call,
    Refusal,
    Room,
    Text,
    User,
    any_done,
    first_word,
    log_queries,
    pack,
    parse_duration,
    plain,
    shorten,
    sleep,
    span,
)
from mediabot.services.channel_ops import report_refusals
from mediabot.services.channel_queue import Request

from . import BAN_LEVEL, feature, targets
from .ban_records import PATIENCE_SECONDS, BanRecords
from .moderator import Moderator, Stay
from .queries import Ban, Kind
from .ranks import callers_rank, has_ops, is_below_caller, outranked

FOR_GOOD = 0
LONGEST_SECONDS = 10 * 365 * DAY_SECONDS

_STARTS_LIKE_A_NUMBER = re.compile(r"[-+.]?\d")
_UNIT = re.compile(
    r"[smhdjw]|mn|mois|ans|"
    r"(?:sec|seconde?|min|minute|hr|hour|heure|day|jour|week|semaine|month|year)s?",
    re.IGNORECASE,
)


def _not_a_duration() -> Refusal:
    return Refusal(
        "A duration is one word, up to ten years: 90s, 10m, 2h30m, 3d, 1w, bare minutes, or perm. "
        "It comes before the level and the reason."
    )


def a_duration(call: Call, word: str) -> int:
    if word.lower() in {"perm", "permanent", "never"}:
        return FOR_GOOD
    if not _STARTS_LIKE_A_NUMBER.match(word):
        raise ValueError
    try:
        seconds = parse_duration(f"{word}m" if word.isdecimal() else word)
    except ValueError:
        raise _not_a_duration() from None
    if not 0 < seconds <= LONGEST_SECONDS:
        raise _not_a_duration()
    return seconds


def own_level(call: Call) -> int:
    return min(callers_rank(call), CHANNEL_OWNER)


def a_level(call: Call, word: str) -> int:
    level, most = int(word), own_level(call)
    if not BAN_LEVEL <= level <= most:
        raise Refusal(
            "The number after the duration is the ban's level, from {least} to {most}.",
            least=BAN_LEVEL,
            most=most,
        )
    return level


def _check_reason(seconds: int | None, reason: str) -> None:
    """Catch `2 hours`, `1h 30m` and `spam 10m`, which would each get another length."""
    words = reason.split()
    if words and seconds and _UNIT.fullmatch(words[0]):
        raise _not_a_duration()
    suspect = first_word(reason)[0] if seconds is not None else "".join(words[-1:])
    try:
        parse_duration(suspect)
    except ValueError:
        return
    raise _not_a_duration()


async def _find_target(call: Call, word: str) -> tuple[str, User | None]:
    """Return the target, and the client behind it if a nick was given."""
    network, room = call.network, call.room
    isupport = network.state.isupport
    if not targets.is_nick(word):
        return targets.read(isupport, word), None
    user = network.state.user(word)
    if user is None or room.channel not in user.channels:
        user = await _as_last_seen(call, word)
    if user is None or not user.host:
        word = shorten(word, 40)
        raise Refusal(
            "I do not know {word}'s host on {channel}. Give a mask, such as {word}!*@*",
            word=word,
            channel=room.name,
        )
    return targets.read(isupport, targets.mask_of(isupport, user.source)), user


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


def _members_hit(call: Call, target: str) -> list[User]:
    channel = call.room.channel
    return targets.hit_among(
        call.network.state.isupport, target, channel.members if channel else ()
    )


def _check_target(call: Call, target: str, named: User | None) -> None:
    state = call.network.state
    if targets.is_too_wide(target):
        raise Refusal("{target} would hit everyone, or nearly.", target=target)
    if targets.hits(state.isupport, target, state.me):
        raise Refusal("{target} would hit me.", target=target)
    if call.user and targets.hits(state.isupport, target, call.user):
        raise Refusal("{target} would hit you.", target=target)
    for user in filter(None, [named, *_members_hit(call, target)]):
        if not is_below_caller(call, user):
            raise outranked(user.nick)


def require_level(ban: Ban, level: int) -> None:
    if ban.level > level:
        raise Refusal(
            "Ban {number} has level {level}, which is above yours.", number=ban.id, level=ban.level
        )


async def _impose(
    kind: Kind,
    kicks: bool,
    call: Call,
    word: str,
    seconds: int | None,
    level: int | None,
    reason: str | None,
) -> None:
    reason = plain(reason or "")
    _check_reason(seconds, reason)
    room, moderator = call.room, call.bot.service(Moderator)
    records = moderator.records
    await records.load()
    mask, named = await _find_target(call, word)
    call.require(call.needs)
    _check_target(call, mask, named)
    letter, entry = targets.spell(call.network.state.isupport, kind, mask)
    now = int(call.bot.now())
    wanted = Ban(
        *(room.id, kind, call.network.fold(mask), letter, entry, named.nick if named else ""),
        *(level or own_level(call), reason, call.author),
        *(now, now + seconds if seconds else None, mask),
    )
    if (former := records.find(wanted)) and former.in_force(now):
        require_level(former, own_level(call))
    recorded, requests = moderator.ban(room, wanted, _members_hit(call, mask) if kicks else ())
    report_refusals(requests, call.notice)
    parts = [_describe(records, recorded), _obstacle(room, moderator.stay(room), recorded)]
    parts.append(await not_stored(records))
    call.notice(" ".join(map(call.render_private, filter(None, parts))))
    for setting in requests[:1]:
        setting.answer.when_done(partial(_report_cut, call, recorded, setting))


def _report_cut(call: Call, ban: Ban, setting: Request) -> None:
    """A cut mask can hit other people than the one that was typed."""
    entry = setting.answer.result().entry
    if entry and len(entry) < len(ban.entry):
        call.notice(Text("The server cut it to {entry}", entry=entry))


async def ban(
    call: Call, word: str, seconds: int | None, level: int | None, reason: str | None
) -> None:
    await _impose("ban", False, call, word, seconds, level, reason)


async def kickban(
    call: Call, word: str, seconds: int | None, level: int | None, reason: str | None
) -> None:
    await _impose("ban", True, call, word, seconds, level, reason)


async def quiet(
    call: Call, word: str, seconds: int | None, level: int | None, reason: str | None
) -> None:
    await _impose("quiet", False, call, word, seconds, level, reason)


def not_an_operator(room: Room) -> Text:
    return Text("I am not an operator on {channel}: it takes effect once I am.", channel=room.name)


async def not_stored(records: BanRecords) -> Text | None:
    if await records.saved():
        return None
    return Text(
        "This is not stored yet, as the database is busy or failing. I will keep trying; a "
        "restart before then would lose it."
    )


def _obstacle(room: Room, stay: Stay | None, ban: Ban) -> Text | None:
    if stay is None or not has_ops(room):
        return not_an_operator(room)
    if not stay.ban_list.is_set(ban) and stay.ban_list.places_left(ban.letter) <= 0:
        return Text("The server's list is full: make room, or I can only kick.")
    return None


def _describe(records: BanRecords, ban: Ban) -> Text:
    term = Text("for good")
    if ban.ends_at is not None:
        left = span(math.ceil(round(records.seconds_left(ban), 3)))
        term = Text("for {duration}", duration=left)
    head = f"{ban.kind.capitalize()} {ban.id}"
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


async def list_bans(call: Call) -> None:
    records, name = call.bot.service(Moderator).records, call.room.name
    await records.load()
    newest_first = reversed(records.in_force(call.room.id))
    lines = pack((call.render_private(_describe(records, each)) for each in newest_first), " | ")
    call.page(lines or [Text("No bans on {channel}.", channel=name)], private=True)
