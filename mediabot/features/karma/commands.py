"""Votes and scores. Only somebody who is in the channel gets a vote, and never their own."""

from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import (
    Bot,
    Call,
    Choice,
    Integer,
    IrcCall,
    LazyModule,
    Nick,
    Outcome,
    Refusal,
    Text,
    Unavailable,
    UsageError,
    User,
    Where,
    bare_nick,
    callers_signature,
    events,
    lazy_pattern,
    plain,
    require_whole_history,
    shorten,
    signature_of,
)

from .declaration import KARMA, feature

if TYPE_CHECKING:
    from . import queries
else:
    queries = LazyModule(".queries", __package__)

VOTE_SECONDS = 30  # Between one person's votes for one nick.
VOTERS_MAX = 5  # For one nick in `VOTE_SECONDS`. More are refused, as a pile-on.
VOTES_IN_A_LINE = 3  # Further ones are ignored.
TOP = 5

_VOTE = lazy_pattern(r"(\S+?)(\+\+|--)[,.:!]*")
# A sign apart from its nick. Prose uses `--` as a dash, so that one counts only in `ben: --`.
_SPACED = lazy_pattern(r"^(\S+) (?=\+\+(?:[ ,.!]|$)|(?<=[:,] )--$)|(\S+) (?=\+\+$)")
_LEADING = lazy_pattern(r"^\+\+(\S+)$")
# Names of programs, which get no karma even if somebody has that nick. Nor does a single letter:
# `C++`, `g++`, `i--`.
_NOT_PEOPLE = {"clang", "libc", "libstdc", "notepad", "objc"}


_command = partial(feature.command, where=Where.HERE, chanset=KARMA)


def _member(call: Call, nick: str) -> User | None:
    user = call.network.state.user(nick)
    return user if user and call.room.channel in user.channels else None


def hear_votes(bot: Bot, said: events.Said) -> Outcome:
    if said.is_command or said.addressed or said.from_bot or said.claimed:
        return None
    call, votes = IrcCall(said.room.network, said.user, said.room), {}
    for word in _SPACED.sub(r"\1\2", _LEADING.sub(r"\1++", plain(said.text))).split():
        found = _VOTE.fullmatch(word) if "++" in word or "--" in word else None
        if not found or len(nick := bare_nick(found[1])) < 2 or nick.lower() in _NOT_PEOPLE:
            continue
        # `ann--` may be somebody's whole nick.
        if not _member(call, found[1] + found[2]) and (user := _member(call, nick)):
            votes[user] = 1 if found[2] == "++" else -1
    command = bot.commands.find("karma")[0] if votes else None
    if not (command and call.may_use(command)):
        return None
    said.claimed = True
    chosen = list(votes.items())[:VOTES_IN_A_LINE]
    return _count_heard(call, chosen) if bot.dispatcher.admit_caller(call) else None


async def _count_heard(call: Call, votes: list[tuple[User, int]]) -> None:
    results, trouble = [], None
    for user, points in votes:
        try:
            results.append(await _vote(call, user, points))
        except Refusal as refusal:
            trouble = refusal.text
        except Unavailable:
            trouble = Text("That vote could not be saved.")
    if not call.bot.dispatcher.admit_answer(call):
        return  # In a busy channel the votes count, though nothing is said.
    if results:
        call.reply(" ".join(map(call.render, results)))
    if trouble:
        call.notice(trouble)


async def _vote(call: Call, user: User, points: int) -> Text:
    room, limits, nick = call.room, call.bot.limits, user.nick
    voter, holder = callers_signature(call), signature_of(call.network, user)
    same_address = call.user and (call.user.ident, call.user.host) == (user.ident, user.host)
    if same_address or voter.shares_proof(holder):
        raise Refusal("You cannot vote for yourself.")
    own_turn = ("karma", room.id, user.key, voter.account_id or voter.services or call.caller_key)
    crowd = ("karma crowd", room.id, user.key)
    if limits.wait(crowd, VOTERS_MAX, VOTE_SECONDS) or not limits.take(own_turn, 1, VOTE_SECONDS):
        raise Refusal("Wait a little before voting for {nick} again.", nick=nick)
    limits.take(crowd, VOTERS_MAX, VOTE_SECONDS)
    score = await call.db.write(queries.vote, room.id, holder, points)
    return Text("{nick} now has {score} karma.", nick=nick, score=score)


@_command(
    "karma",
    Text("Show a score, or vote for somebody who is here. Saying nick++ or nick-- votes too."),
    example="karma + ben",
    args=[Choice("+", "++", "-", "--", optional=True), Nick(optional=True)],
)
async def karma(call: Call, sign: str | None, nick: str | None) -> None:
    if not sign and nick and not _member(call, nick) and (found := _VOTE.fullmatch(nick)):
        nick, sign = bare_nick(found[1]), found[2]
    if sign and not nick:
        raise UsageError
    nick = shorten(nick or call.nick, 64)
    if sign:
        user = _member(call, nick)
        if user is None:
            raise Refusal("{nick} is not here.", nick=nick)
        if call.origin is None:  # Votes are public, so none is taken in private.
            raise Refusal("Vote in the channel.")
        call.reply(await _vote(call, user, 1 if "+" in sign else -1))
        return
    if not _member(call, nick):
        await require_whole_history(call)
    if standing := await call.db.read(queries.standing, call.room.id, call.network.fold(nick)):
        nick, score, rank, among = standing
        call.reply(
            Text(
                "{nick} has {score} karma (rank {rank} of {among}).",
                nick=nick,
                score=score,
                rank=rank,
                among=among,
            )
        )
    else:
        call.reply(Text("No karma yet for {nick}.", nick=nick))


@_command(
    "karmatop",
    Text("List the highest or lowest scores."),
    args=[Choice("bottom", optional=True), Integer("n", 1, 10, optional=True)],
    aliases=["karma top"],
)
async def top(call: Call, bottom: str | None, count: int | None) -> None:
    await require_whole_history(call)
    rows = await call.db.read(queries.ranking, call.room.id, count or TOP, lowest=bool(bottom))
    names = ", ".join(f"{nick} ({score})" for nick, score in rows)
    if not rows:
        call.reply(Text("Nobody has karma here yet."))
    elif bottom:
        call.reply(Text("Lowest karma: {names}", names=names))
    else:
        call.reply(Text("Highest karma: {names}", names=names))
