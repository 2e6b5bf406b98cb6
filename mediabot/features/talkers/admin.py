"""What the `hailo_*` commands do. None of them shows a word of any brain."""

import re

from mediabot.plugin import Call, Refusal, Room, Text, counted, pack, shorten

from . import HAILO, HAILO_CHATTER, queries
from .hailo import DEFAULT_PERCENT, Hailo
from .learning import Learning
from .settings import IGNORE_NICKS, MAX_LINES

IGNORED_MAX = 500  # On one network. More are refused.

_LINES = Text("line", "ligne"), Text("lines", "lignes")
_WORDS = Text("word", "mot"), Text("different words", "mots différents")


async def status(call: Call) -> None:
    room = call.room
    await call.bot.service(Learning).flush()
    line_count, word_count = await call.db.scan(queries.size, room.id)
    lines, words = counted(line_count, *_LINES), counted(word_count, *_WORDS)
    most, chatter = call.bot.config[MAX_LINES], await _describe_chatter(call, room)
    flag = "-+"[room.has(HAILO)] + HAILO.name
    call.notice(
        Text(
            f"{room.name} ({flag}): {lines.en} of at most {most}, {words.en}. {chatter.en}",
            f"{room.name} ({flag}) : {lines.fr} sur {most} au plus, {words.fr}. {chatter.fr}",
        )
    )


async def chatter(call: Call, percent: int | None) -> None:
    room = call.room
    if percent is not None:
        await call.bot.service(Hailo).change(lambda db: queries.set_chatter(db, room.id, percent))
    call.notice(await _describe_chatter(call, room))


async def _list_ignored(call: Call) -> None:
    nicks = {*await _ignored(call), *map(call.network.fold, call.bot.config[IGNORE_NICKS])}
    lines = [
        Text(f"Hailo ignores: {line}", f"Hailo ignore : {line}") for line in pack(sorted(nicks))
    ]
    call.page(lines or [Text("Hailo ignores nobody.", "Hailo n'ignore personne.")], private=True)


async def ignore(call: Call, nick: str | None) -> None:
    if nick is None:
        await _list_ignored(call)
        return
    network, key = call.network.name, _key(call, nick)
    if len({key, *await _ignored(call)}) > IGNORED_MAX:
        raise Refusal(
            f"Hailo already ignores {IGNORED_MAX} nicks, which is the limit.",
            f"Hailo ignore déjà {IGNORED_MAX} pseudos, ce qui est la limite.",
        )
    call.require(call.needs)
    await call.bot.service(Hailo).change(lambda db: queries.ignore(db, network, key))
    call.notice(Text(f"Hailo now ignores {nick}.", f"Hailo ignore désormais {nick}."))


async def unignore(call: Call, nick: str) -> None:
    key = _key(call, nick)
    if key in map(call.network.fold, call.bot.config[IGNORE_NICKS]):
        raise Refusal(
            f"Take {nick} out of HAILO_IGNORE_NICKS and rehash first.",
            f"Retirez d'abord {nick} de HAILO_IGNORE_NICKS puis faites rehash.",
        )
    if key not in await _ignored(call):
        raise Refusal(f"Hailo was not ignoring {nick}.", f"Hailo n'ignorait pas {nick}.")
    call.require(call.needs)
    await call.bot.service(Hailo).change(lambda db: queries.unignore(db, call.network.name, key))
    call.notice(Text(f"Hailo hears {nick} again.", f"Hailo entend de nouveau {nick}."))


async def reset(call: Call, room: Room) -> None:
    await call.bot.service(Learning).flush()  # So that the count is whole.
    call.require(call.needs)
    lines = counted(await call.bot.service(Learning).reset(room), *_LINES)
    call.notice(
        Text(
            f"Hailo has forgotten all of {room.name}: {lines.en}.",
            f"Hailo a tout oublié de {room.name} : {lines.fr}.",
        )
    )


async def _describe_chatter(call: Call, room: Room) -> Text:
    percent = (await call.bot.service(Hailo).preferences()).percents.get(room.id, DEFAULT_PERCENT)
    lacking = " ".join(f"+{flag.name}" for flag in (HAILO, HAILO_CHATTER) if not room.has(flag))
    if lacking:
        return Text(
            f"Chatter: {percent}% of lines, but off without {lacking}.",
            f"Bavardage : {percent} % des lignes, mais inactif sans {lacking}.",
        )
    return Text(f"Chatter: {percent}% of lines.", f"Bavardage : {percent} % des lignes.")


async def _ignored(call: Call) -> set[str]:
    ignored = (await call.bot.service(Hailo).preferences()).ignored
    return {key for network, key in ignored if network == call.network.name}


def _key(call: Call, nick: str) -> str:
    if not re.fullmatch(r"[^#&!@*?,:\x00-\x1f]{1,64}", nick):
        nick = shorten(nick, 40)
        raise Refusal(f"{nick} is not a nick.", f"{nick} n'est pas un pseudo.")
    return call.network.fold(nick)
