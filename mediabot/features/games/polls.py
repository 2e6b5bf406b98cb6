"""`poll`, `pollstop` and `vote`.

A poll lives in the database, so it survives a restart. It takes no vote after its time, and
its result waits until the bot is in the channel to announce it.
"""

import re
from functools import partial
from sqlite3 import Connection
from typing import TYPE_CHECKING

from mediabot.plugin import (
    CHANNEL_EDITOR,
    DAY_SECONDS,
    Bot,
    Call,
    LazyModule,
    Refusal,
    Rest,
    Room,
    Text,
    Timer,
    Visit,
    Where,
    callers_signature,
    first_word,
    fold_accents,
    lazy_pattern,
    plain,
    render,
    span,
    split_duration,
)

from .declaration import feature
from .options import read_options

if TYPE_CHECKING:
    from . import acknowledgements, poll_queries
else:
    acknowledgements = LazyModule(".acknowledgements", __package__)
    poll_queries = LazyModule(".poll_queries", __package__)

USUAL_SECONDS = 300
SHORTEST_SECONDS = 10
LONGEST_SECONDS = 31 * DAY_SECONDS
OPTIONS_MAX = 10
WEIGHT_MAX = 10
RETRY_SECONDS = 10  # To close a poll, while the bot is out of the channel or the database fails.

_WEIGHTED = lazy_pattern(r"^weighted ", re.IGNORECASE)


def _no_poll() -> Refusal:
    return Refusal("No poll is open here.")


def _length_and_question(head: str) -> tuple[int, str]:
    if not head[:1].isdecimal():
        return USUAL_SECONDS, head
    seconds, question = split_duration(head)
    if seconds is None:
        word, question = first_word(head)
        seconds = int(word) if word.isdecimal() else 0
    if not SHORTEST_SECONDS <= seconds <= LONGEST_SECONDS:
        raise Refusal(
            "A number before the question is the poll's length, from {least} to {most}: 90, 10m or "
            "3d, for example.",
            least=span(SHORTEST_SECONDS),
            most=span(LONGEST_SECONDS),
        )
    return seconds, question


@feature.command(
    "poll",
    Text(
        "Open a poll, for 5 minutes or a length such as 30s or 3d. If `weighted`, `a:3` "
        "counts thrice."
    ),
    example="poll 30 Lunch? | pizza | soup",
    args=[Rest("[weighted] [length] question | a | b...", max_bytes=400)],
    needs=CHANNEL_EDITOR,
    where=Where.HERE,
)
async def start(call: Call, text: str) -> None:
    head, *texts = text.split("|")
    if len(texts) == 1 and "?" in head:  # `Lunch? pizza | soup`
        asked, mark, first = head.rpartition("?")
        head, texts = asked + mark, [first, *texts]
    head, is_weighted = _WEIGHTED.subn("", plain(head))
    seconds, question = _length_and_question(head)
    if not question:
        raise Refusal("Put the question first.")
    options = read_options(texts, OPTIONS_MAX, WEIGHT_MAX if is_weighted else 0)
    room = call.room
    poll = poll_queries.Poll(
        question,
        round(call.bot.now()) + seconds,
        [poll_queries.Option(*each) for each in options.items()],
    )
    if room.channel is None:
        raise Refusal("I am not in {channel}.", channel=room.name)
    await call.db.write(poll_queries.start, room.id, poll)
    call.bot.service(Closer).close_at(room.id, poll.closes_at)
    Visit(room).say(_announcement(call, poll))
    if call.origin is None:
        call.notice(Text("The poll is open."))


def _label(option: "poll_queries.Option") -> str:
    return option.label + (f" (×{option.weight})" if option.weight > 1 else "")


def _announcement(call: Call, poll: "poll_queries.Poll") -> Text:
    listed = " ".join(f"[{place}] {_label(each)}" for place, each in enumerate(poll.options, 1))
    left, how = span(round(poll.closes_at - call.bot.now())), f"{call.room.prefix}vote"
    return Text(
        "Poll: {question} {options}. Answer with {command} <number> within {duration}.",
        question=poll.question,
        options=listed,
        command=how,
        duration=left,
    )


def _open_poll(db: Connection, room_id: int, now: float) -> "poll_queries.Poll":
    poll = poll_queries.get(db, room_id)
    if poll is None or now >= poll.closes_at:
        raise _no_poll()
    return poll


@feature.command(
    "vote",
    Text("Cast or change your vote, or see the poll."),
    example="vote 2",
    args=[Rest("number", optional=True)],
    where=Where.HERE,
    never_skipped=True,
)
async def vote(call: Call, answer: str | None) -> None:
    room_id, now, voter = call.room.id, call.bot.now(), callers_signature(call)
    if answer is None:
        poll = await call.db.read(_open_poll, room_id, now)
        if call.bot.dispatcher.admit_answer(call):
            call.notice(_announcement(call, poll), private=False)
        return
    address = call.user.source.partition("!")[2] if call.user else f"account {voter.account_id}"

    def cast(db: Connection) -> str:
        options = _open_poll(db, room_id, now).options
        numbers = {fold_accents(each.label): place for place, each in enumerate(options, 1)}
        numbers |= {str(place): place for place in range(1, len(options) + 1)}
        number = numbers.get(fold_accents(plain(answer).strip("[]")))
        if number is None:
            raise Refusal("Vote with a number from 1 to {count}.", count=len(options))
        poll_queries.cast(db, room_id, address, voter, number)
        return options[number - 1].label

    label = await call.db.write(cast)
    call.bot.service(acknowledgements.Acknowledgements).give(call, label)


@feature.command(
    "pollstop",
    Text("Close the poll now."),
    needs=CHANNEL_EDITOR,
    where=Where.HERE,
)
async def stop(call: Call) -> None:
    result = await call.bot.service(Closer).close(call.room)
    if result is None:
        raise _no_poll()
    if call.origin is None:
        call.notice(result)


def _result(poll: "poll_queries.Poll") -> Text:
    ranked = sorted(poll.options, key=lambda each: -each.votes * each.weight)
    scores = [each.votes * each.weight for each in ranked]
    if not scores[0]:
        verdict = Text("Nobody voted.")
    else:
        total = sum(scores)
        tally = ", ".join(
            f"{_label(each)}: {score} ({score / total:.0%})"
            for each, score in zip(ranked, scores, strict=True)
        )
        winner = ranked[0].label
        verdict = Text("Winner: {winner}. {tally}", winner=winner, tally=tally)
        if scores[1] == scores[0]:
            verdict = Text("A tie. {tally}", tally=tally)
    return Text("Poll closed: {question} {verdict}", question=poll.question, verdict=verdict)


class Closer:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._timers: dict[int, Timer] = {}

    def close_at(self, room_id: int, when: float) -> None:
        delay = max(0.0, min(when - self._bot.now(), LONGEST_SECONDS))
        due = partial(self._close_when_able, room_id)
        self._timers.pop(room_id, Timer()).cancel()
        self._timers[room_id] = self._bot.scope(feature.name).later(delay, due)

    async def close(self, room: Room) -> str | None:
        """Announce a poll's result, and return it."""
        poll = await self._bot.db.write(poll_queries.close, room.id)
        self._timers.pop(room.id, Timer()).cancel()
        if poll is None:
            return None
        self._bot.service(acknowledgements.Acknowledgements).withdraw(room)
        Visit(room).say(result := render(_result(poll), room.language))
        return result

    async def _close_when_able(self, room_id: int) -> None:
        room = self._bot.room(room_id)
        if room is None:
            del self._timers[room_id]
            return
        self.close_at(room_id, self._bot.now() + RETRY_SECONDS)
        if room.channel:
            await self.close(room)


async def resume(bot: Bot) -> None:
    for room_id, closes_at in await bot.db.read(poll_queries.deadlines):
        bot.service(Closer).close_at(room_id, closes_at)
