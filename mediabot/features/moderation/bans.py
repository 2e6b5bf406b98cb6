"""`ban`, `kickban`, `quiet`, `unban` and `bans`.

A mistyped duration is refused, never taken for the reason of a ban without end.
"""

import re
from functools import partial
from sqlite3 import Connection

from mediabot.core.arguments import first_word
from mediabot.core.calls import Call
from mediabot.core.rights import CHANNEL_OWNER
from mediabot.features.moderation import BAN_LEVEL, targets
from mediabot.features.moderation.members import callers_rank, outranked
from mediabot.features.moderation.post import Post, rank_of
from mediabot.features.moderation.warden import Warden
from mediabot.i18n import Text, span
from mediabot.irc.isupport import ModeChange
from mediabot.irc.state import User
from mediabot.runtime.errors import Refusal
from mediabot.store import bans, log
from mediabot.store.bans import Ban, Kind
from mediabot.text import DAY_SECONDS, pack, parse_duration, plain, shorten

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
        "It comes before the level and the reason.",
        "Une durée est un seul mot, de dix ans au plus : 90s, 10m, 2h30m, 3j, 1w, des minutes, ou "
        "perm. Elle précède le niveau et le motif.",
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


def _own_level(call: Call) -> int:
    return min(callers_rank(call), CHANNEL_OWNER)


def a_level(call: Call, word: str) -> int:
    level, most = int(word), _own_level(call)
    if not BAN_LEVEL <= level <= most:
        raise Refusal(
            f"The number after the duration is the ban's level, from {BAN_LEVEL} to {most}.",
            f"Le nombre qui suit la durée est le niveau du ban, de {BAN_LEVEL} à {most}.",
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


async def _aim(call: Call, word: str) -> tuple[str, User | None]:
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
            f"I do not know {word}'s host on {room.name}. Give a mask, such as {word}!*@*",
            f"J'ignore l'hôte de {word} sur {room.name}. Donnez un masque, comme {word}!*@*",
        )
    return targets.read(isupport, targets.mask_of(isupport, user.source)), user


async def _as_last_seen(call: Call, nick: str) -> User | None:
    await call.bot.recorder.flush()
    lines = await call.db.read(log.sightings, call.network.name, call.network.fold(nick))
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


def _check_aim(call: Call, target: str, named: User | None) -> None:
    state = call.network.state
    if targets.is_too_wide(target):
        raise Refusal(
            f"{target} would hit everyone, or nearly.",
            f"{target} toucherait presque tout le monde.",
        )
    if targets.hits(state.isupport, target, state.me):
        raise Refusal(f"{target} would hit me.", f"{target} me toucherait.")
    if call.user and targets.hits(state.isupport, target, call.user):
        raise Refusal(f"{target} would hit you.", f"{target} vous toucherait.")
    for user in filter(None, [named, *_members_hit(call, target)]):
        if rank_of(call.room, user) >= callers_rank(call):
            raise outranked(user.nick)


def _require_level(ban: Ban, level: int) -> None:
    if ban.level > level:
        raise Refusal(
            f"Ban {ban.id} has level {ban.level}, which is above yours.",
            f"Le ban {ban.id} a le niveau {ban.level}, supérieur au vôtre.",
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
    target, named = await _aim(call, word)
    call.require(call.needs)
    _check_aim(call, target, named)
    letter, entry = targets.spell(call.network.state.isupport, kind, target)
    room, now, own_level = call.room, int(call.bot.now()), _own_level(call)
    wanted = Ban(
        *(room.id, kind, target, letter, entry, named.nick if named else ""),
        *(level or own_level, reason, call.actor.name, now, now + seconds if seconds else None),
    )

    def store(db: Connection) -> Ban:
        if former := bans.find(db, wanted):
            _require_level(former, own_level)
        return bans.put(db, wanted)

    warden = call.bot.service(Warden)
    stored = await warden.change(room, store)
    post = warden.post(room)
    parts = [_describe(stored, now), _obstacle(call, post, stored)]
    if post:
        warden.answer_to(call)
        post.set_ban(stored)
        for user in _members_hit(call, target) if kicks else ():
            post.expel(user)
    call.notice(" ".join(map(call.render, filter(None, parts))))


ban = partial(_impose, "ban", False)
kickban = partial(_impose, "ban", True)
quiet = partial(_impose, "quiet", False)


def _obstacle(call: Call, post: Post | None, stored: Ban | None = None) -> Text | None:
    name = call.room.name
    if post is None or not post.can():
        return Text(
            f"I am not an operator on {name}: it takes effect once I am.",
            f"Je ne suis pas opérateur sur {name} : ce sera fait dès que je le serai.",
        )
    if stored and not post.is_set(stored) and post.places_left(stored.letter) <= 0:
        return Text(
            "The server's list is full: make room, or I can only kick.",
            "La liste du serveur est pleine : faites de la place, ou je ne pourrai qu'expulser.",
        )
    return None


def _describe(ban: Ban, now: float) -> Text:
    term = Text("for good", "pour de bon")
    if ban.ends_at is not None:
        left = span(ban.ends_at - int(now))
        term = Text(f"for {left.en}", f"pour {left.fr}")
    head = f"{ban.kind.capitalize()} {ban.id}"
    aim = f"{ban.target} ({ban.nick})" if ban.nick else ban.target
    reason = f" ({ban.reason})" if ban.reason else ""
    return Text(
        f"{head}: {aim} {term.en}, level {ban.level}, by {ban.set_by}{reason}.",
        f"{head} : {aim} {term.fr}, niveau {ban.level}, par {ban.set_by}{reason}.",
    )


def _named_by(call: Call, word: str, ban: Ban) -> bool:
    state, fold = call.network.state, call.network.fold
    if word.isdecimal():
        return word == str(ban.id)
    if not targets.is_nick(word):
        return fold(word) == fold(ban.entry) or _as_target(call, word) == ban.target
    user = state.user(word)
    is_member = user is not None and call.room.channel in user.channels
    if user and is_member and ban.target == targets.mask_of(state.isupport, user.source):
        return True
    return fold(word) == fold(ban.nick) or ban.target == fold(f"{word}!*@*")


def _as_target(call: Call, word: str) -> str:
    try:
        return targets.read(call.network.state.isupport, word)
    except Refusal:  # An extended ban that somebody set by hand.
        return ""


async def unban(call: Call, word: str) -> None:
    room, now, warden = call.room, call.bot.now(), call.bot.service(Warden)
    in_force = await call.db.read(bans.page, room.id, now, bans.BANS_MAX)
    call.require(call.needs)
    chosen = [each for each in in_force if _named_by(call, word, each)]
    if not chosen:
        _lift_anothers(call, word)
        return
    for each in chosen:
        _require_level(each, _own_level(call))
    await warden.change(room, partial(bans.end, chosen=chosen, now=now))
    warden.answer_to(call)
    names = shorten(", ".join(f"{each.kind} {each.id} ({each.target})" for each in chosen), 250)
    parts = [Text(f"Lifted: {names}.", f"Levé : {names}."), _obstacle(call, warden.post(room))]
    call.notice(" ".join(map(call.render, filter(None, parts))))


def _lift_anothers(call: Call, word: str) -> None:
    """Take off the server's list a mask that somebody set by hand."""
    post, target = call.bot.service(Warden).post(call.room), _as_target(call, word)
    if targets.is_nick(word) or not target or not (post and post.can()):
        word, bans_command = shorten(word, 60), f"{call.prefix}bans"
        raise Refusal(
            f"I hold no ban for {word}. See {bans_command}",
            f"Je n'ai aucun ban pour {word}. Voyez {bans_command}",
        )
    change = ModeChange(False, *targets.spell(call.network.state.isupport, "ban", target))
    post.orders.mode(target, lambda: None if call.lost_rights() else change)
    call.notice(
        Text(
            f"{target} is not one of my bans; I am asking the server to lift it.",
            f"{target} n'est pas un de mes bans ; je demande au serveur de le lever.",
        )
    )


async def list_bans(call: Call) -> None:
    now, name = call.bot.now(), call.room.name
    in_force = await call.db.read(bans.page, call.room.id, now, bans.BANS_MAX)
    lines = pack((call.render(_describe(each, now)) for each in in_force), " | ")
    call.page(lines or [Text(f"No bans on {name}.", f"Aucun ban sur {name}.")], private=True)
