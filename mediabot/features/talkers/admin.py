"""What the `hailo_*` commands do. None of them shows a word of any brain."""

import re

from mediabot.plugin import Call, Noun, Refusal, Room, Text, pack, shorten

from . import HAILO, HAILO_CHATTER, queries
from .hailo import DEFAULT_PERCENT, Hailo
from .learning import Learning
from .settings import IGNORE_NICKS, MAX_LINES

IGNORED_MAX = 500  # On one network. More are refused.

_LINES = Noun("line", "lines")
_WORDS = Noun("word", "different words")


async def status(call: Call) -> None:
    room = call.room
    await call.bot.service(Learning).flush()
    line_count, word_count = await call.db.scan(queries.size, room.id)
    lines, words = _LINES.counted(line_count), _WORDS.counted(word_count)
    most, chatter = call.bot.config[MAX_LINES], await _describe_chatter(call, room)
    flag = "-+"[room.has(HAILO)] + HAILO.name
    call.notice(
        Text(
            "{channel} ({flag}): {lines} of at most {most}, {words}. {chatter}",
            channel=room.name,
            flag=flag,
            lines=lines,
            most=most,
            words=words,
            chatter=chatter,
        )
    )
    if undated := await call.db.scan(queries.count_undated, room.id):
        call.notice(
            Text(
                "Learned before version 2.0.0, and so kept beyond LOG_DAYS: {lines}. "
                "hailo_reset erases the whole brain.",
                lines=_LINES.counted(undated),
            )
        )


async def chatter(call: Call, percent: int | None) -> None:
    room = call.room
    if percent is not None:
        await call.bot.service(Hailo).change(lambda db: queries.set_chatter(db, room.id, percent))
    call.notice(await _describe_chatter(call, room))


async def _list_ignored(call: Call) -> None:
    nicks = {*await _ignored(call), *map(call.network.fold, call.bot.config[IGNORE_NICKS])}
    lines = [Text("Hailo ignores: {nicks}", nicks=line) for line in pack(sorted(nicks))]
    call.page(lines or [Text("Hailo ignores nobody.")], private=True)


async def ignore(call: Call, nick: str | None) -> None:
    if nick is None:
        await _list_ignored(call)
        return
    network, key = call.network.name, _key(call, nick)
    if len({key, *await _ignored(call)}) > IGNORED_MAX:
        raise Refusal("Hailo already ignores {most} nicks, which is the limit.", most=IGNORED_MAX)
    call.require(call.needs)
    await call.bot.service(Hailo).change(lambda db: queries.ignore(db, network, key))
    call.notice(Text("Hailo now ignores {nick}.", nick=nick))


async def unignore(call: Call, nick: str) -> None:
    key = _key(call, nick)
    if key in map(call.network.fold, call.bot.config[IGNORE_NICKS]):
        raise Refusal("Take {nick} out of HAILO_IGNORE_NICKS and rehash first.", nick=nick)
    if key not in await _ignored(call):
        raise Refusal("Hailo was not ignoring {nick}.", nick=nick)
    call.require(call.needs)
    await call.bot.service(Hailo).change(lambda db: queries.unignore(db, call.network.name, key))
    call.notice(Text("Hailo hears {nick} again.", nick=nick))


async def reset(call: Call, room: Room) -> None:
    await call.bot.service(Learning).flush()  # So that the count is whole.
    call.require(call.needs)
    lines = _LINES.counted(await call.bot.service(Learning).reset(room))
    call.notice(
        Text("Hailo has forgotten all of {channel}: {lines}.", channel=room.name, lines=lines)
    )


async def _describe_chatter(call: Call, room: Room) -> Text:
    percent = (await call.bot.service(Hailo).preferences()).percents.get(room.id, DEFAULT_PERCENT)
    lacking = " ".join(f"+{flag.name}" for flag in (HAILO, HAILO_CHATTER) if not room.has(flag))
    if lacking:
        return Text(
            "Chatter: {percent}% of lines, but off without {lacking}.",
            percent=percent,
            lacking=lacking,
        )
    return Text("Chatter: {percent}% of lines.", percent=percent)


async def _ignored(call: Call) -> set[str]:
    ignored = (await call.bot.service(Hailo).preferences()).ignored
    return {key for network, key in ignored if network == call.network.name}


def _key(call: Call, nick: str) -> str:
    if not re.fullmatch(r"[^#&!@*?,:\x00-\x1f]{1,64}", nick):
        nick = shorten(nick, 40)
        raise Refusal("{nick} is not a nick.", nick=nick)
    return call.network.fold(nick)
