"""`last` and `qlog`. Both leave out commands, and stay within one channel."""

from mediabot.plugin import (
    CHANNEL_EDITOR,
    LOG,
    Call,
    Integer,
    LineKind,
    LogLine,
    Nick,
    Phrase,
    Refusal,
    Text,
    UsageError,
    Where,
    a_room,
    bare_nick,
    first_word,
    fold_accents,
    horizon_of,
    log_queries,
    plain,
    shorten,
    span,
    starts_command,
    utc_minute,
)

from .declaration import feature

LOOKED_AT_MAX = 50  # The newest matches. Older ones are not shown.
QUOTED_MAX_BYTES = 300  # So that a quoted line and its speaker's nick fit in one IRC line.


def is_command(call: Call, line: LogLine) -> bool:
    return starts_command(line.text, call.room.prefix)


@feature.command(
    "last",
    Text("Show a nick's latest lines here."),
    example="last ben 3",
    args=[Nick(), Integer("1-5", 1, 5, optional=True)],
    where=Where.CHANNEL,
    chanset=LOG,
)
async def last(call: Call, nick: str, count: int | None) -> None:
    await call.bot.recorder.catch_up()
    horizon = await horizon_of(call)
    found = await call.db.scan(
        log_queries.search,
        call.room.id,
        LOOKED_AT_MAX,
        nick_key=call.network.fold(nick),
        first_id=horizon.first_id,
    )
    lines: list[Text | str] = []
    for line in reversed([each for each in found if not is_command(call, each)][: count or 1]):
        ago, quoted = span(call.bot.now() - line.at), _quote(line)
        lines.append(Text("[{duration} ago] {quoted}", duration=ago, quoted=quoted))
    nothing = Text("I have no line of {nick} here.", nick=nick)
    if horizon.at:
        nothing = Text("I have no line of {nick} since you came.", nick=nick)
    for answer in lines or [nothing]:
        call.reply(answer)


@feature.command(
    "qlog",
    Text("Search the log for lines with all these words. The best of the newest come first."),
    example="qlog -n ben kernel panic",
    args=[Phrase("[-n nick] <words>")],
    needs=CHANNEL_EDITOR,
    where=Where.CHANNEL,
)
async def qlog(call: Call, text: str) -> None:
    nick_key = ""
    if (option := first_word(text))[0] == "-n":
        nick, text = first_word(option[1])
        nick_key = call.network.fold(bare_nick(nick))
        if call.network.room((channel := first_word(text))[0]):
            room, text = a_room(call, channel[0]), channel[1]
            call.require(call.needs if room is call.subject else CHANNEL_EDITOR, room)
            call.subject = room
    words = log_queries.words_in(text := plain(text))
    if not words and (text or not nick_key):
        raise UsageError
    if len(words) > log_queries.SEARCH_WORDS_MAX:
        most = log_queries.SEARCH_WORDS_MAX
        raise Refusal("Give at most {most} words.", most=most)
    await call.bot.recorder.catch_up()
    found = await call.db.scan(
        log_queries.search,
        call.room.id,
        LOOKED_AT_MAX,
        words=text,
        nick_key=nick_key,
        first_id=(await horizon_of(call)).first_id,
        by_people=not nick_key,
    )
    phrase = _bare(text)
    matches = sorted(
        (each for each in found if not is_command(call, each)),
        key=lambda line: len(words) > 1 and phrase not in _bare(line.text),
    )
    lines: list[Text | str] = [f"[{utc_minute(each.at)}] {_quote(each)}" for each in matches]
    call.page(lines or [Text("No line matches.")], private=True)


def _bare(text: str) -> str:
    return f" {' '.join(log_queries.words_in(fold_accents(text)))} "


def _quote(line: LogLine) -> str:
    frame = {LineKind.ACTION: "* {}", LineKind.NOTICE: "-{}-"}.get(line.kind, "<{}>")
    return f"{frame.format(line.nick)} {shorten(plain(line.text), QUOTED_MAX_BYTES)}"
