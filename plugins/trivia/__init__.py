"""A quiz, answered in plain talk, with hints, rounds and lasting scores."""

from mediabot.plugin import (
    CHANNEL_MANAGER,
    CHANNEL_OWNER,
    MASTER,
    Bot,
    Call,
    Choice,
    Feature,
    Integer,
    Nick,
    Phrase,
    Plural,
    Refusal,
    Stage,
    Text,
    Where,
    channel_level,
    events,
    migrations_beside,
    moderator_level,
    pack,
    span,
)

from . import queries, settings
from .game import TRIVIA, Game, Games, scoreboard
from .supply import Supply

ROUND_QUESTIONS = 10
ROUND_QUESTIONS_MAX = 20
MAY_STOP = moderator_level(50)  # Whoever started the game may stop it too.

_TOPIC = Phrase("[category] [easy|medium|hard]", optional=True)

feature = Feature(
    "trivia",
    Text("a quiz"),
    chansets=[TRIVIA],
    settings=[settings.TRIVIA],
    migrations=migrations_beside(__file__),
)
feature.stores(queries.SCORES)


@feature.command(
    "trivia",
    Text("Ask one question. The first to say its answer in the channel wins a point."),
    example="trivia science",
    args=[_TOPIC],
    where=Where.HERE,
    chanset=TRIVIA,
)
async def ask(call: Call, topic: str | None) -> None:
    await _play(call, topic or "", 1)


@feature.command(
    "trivia start",
    Text("Play a round of questions, 10 unless you say how many."),
    example="trivia start 5",
    args=[Integer("questions", 1, ROUND_QUESTIONS_MAX, optional=True), _TOPIC],
    where=Where.HERE,
    chanset=TRIVIA,
)
async def start(call: Call, count: int | None, topic: str | None) -> None:
    await _play(call, topic or "", count or ROUND_QUESTIONS)


async def _play(call: Call, topic: str, count: int) -> None:
    games, room = call.bot.service(Games), call.room
    if call.origin is not room:
        raise Refusal("Start the quiz in the channel.")
    if room.id in games:
        raise Refusal("A quiz is being played here already.")
    game = games[room.id] = Game(call)
    try:
        await game.play(await call.bot.service(Supply).draw(room, topic, count))
    finally:
        del games[room.id]


@feature.on(events.Said, chanset=TRIVIA, stage=Stage.SHORTHAND)
def hear(bot: Bot, said: events.Said) -> None:
    game = bot.service(Games).get(said.room.id)
    if game and not (said.from_bot or said.is_command or said.claimed):
        said.claimed = game.hear(said.user, said.addressed or said.text)


@feature.on(events.Reloaded)
def read_files_again(bot: Bot, _: events.Reloaded) -> None:
    bot.service(Supply).forget_files()


def _game(call: Call) -> Game:
    if game := call.bot.service(Games).get(call.room.id):
        return game
    raise Refusal("No quiz is being played here.")


@feature.command(
    "trivia stop",
    Text("End the quiz that you started. A moderator can end anybody's."),
    aliases=["triviastop"],
    where=Where.HERE,
)
def stop(call: Call) -> None:
    game = _game(call)
    if call.caller_key != game.starter:
        call.require(MAY_STOP)
    game.stop()


@feature.command(
    "trivia round",
    Text("Show the scores of this round."),
    aliases=["triviascore"],
    where=Where.HERE,
)
def show_round(call: Call) -> None:
    leaders = _game(call).leaders
    call.reply(Text("This round: {scores}", scores=leaders) if leaders else _nobody_has_scored())


@feature.command(
    "trivia score",
    Text("Show a nick's points, rank and last win."),
    example="trivia score ben",
    args=[Nick(optional=True)],
    aliases=["trivia myscore"],
    where=Where.HERE,
)
async def show_score(call: Call, nick: str | None) -> None:
    nick = nick or call.nick
    found = await call.db.read(queries.standing, call.room.id, call.network.fold(nick))
    if found is None:
        raise _no_points(nick)
    call.reply(
        Plural(
            "{nick} has {count} point (rank {rank}), and last won {time} ago.",
            "{nick} has {count} points (rank {rank}), and last won {time} ago.",
            nick=found.nick,
            count=found.score,
            rank=found.rank,
            time=span(call.bot.now() - found.won_at),
        )
    )


@feature.command(
    "trivia top",
    Text("List the best scores of all time."),
    example="trivia top 10",
    args=[Integer("count", 1, 15, optional=True)],
    aliases=["triviatop", "trivia leaderboard"],
    where=Where.HERE,
)
async def show_best(call: Call, count: int | None) -> None:
    best = scoreboard(await call.db.read(queries.best, call.room.id, count or 5))
    call.reply(Text("Best at trivia: {scores}", scores=best) if best else _nobody_has_scored())


@feature.command("trivia categories", Text("List the categories of questions."), where=Where.HERE)
async def show_categories(call: Call) -> None:
    names = await call.bot.service(Supply).categories(call.room)
    call.page([*pack(names)] or [Text("There are not enough questions of that kind.")])


@feature.command(
    "trivia reset",
    Text("Erase one nick's points."),
    example="trivia reset ben",
    args=[Nick()],
    aliases=["triviareset"],
    needs=CHANNEL_MANAGER,
    where=Where.HERE,
)
async def reset(call: Call, nick: str) -> None:
    if not await call.db.write(queries.erase, call.room.id, call.network.fold(nick)):
        raise _no_points(nick)
    call.reply(Text("The points of {nick} are erased.", nick=nick))


@feature.command(
    "trivia clear",
    Text("Erase everybody's points in this channel."),
    example="trivia clear confirm",
    args=[Choice("confirm")],
    needs=channel_level(CHANNEL_OWNER),
    where=Where.HERE,
)
async def clear(call: Call, _: str) -> None:
    count = await call.db.write(queries.erase, call.room.id, None)
    call.reply(Plural("{count} score is erased.", "{count} scores are erased.", count=count))


@feature.command(
    "trivia check",
    Text("Read the question files again, and list the lines that are left out."),
    needs=MASTER,
    where=Where.HERE,
)
async def check(call: Call) -> None:
    supply = call.bot.service(Supply)
    supply.forget_files()
    collection = await supply.collection(call.room)
    count = len(collection.pools.get(("", ""), ()))
    total = Plural(
        "The files hold {count} question.", "The files hold {count} questions.", count=count
    )
    call.page([total, *collection.faults], private=True)


def _nobody_has_scored() -> Text:
    return Text("Nobody has scored yet.")


def _no_points(nick: str) -> Refusal:
    return Refusal("{nick} has no trivia points here.", nick=nick)
