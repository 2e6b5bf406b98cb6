"""The `filter` commands."""

import re

from mediabot.plugin import Call, Refusal, Series, Text, UsageError, pack, plain, shorten
from mediabot.services.enforcement import ACTIONS

from . import DEFAULT_ACTION, queries
from .queries import CAPS, WORD, Filter
from .screen import WHY, Screens
from .words import fixed_chars, is_mask, key_of

PATTERN_MAX_CHARS = 100
MASK_FIXED_CHARS = 3  # A mask with fewer would hit nearly every line.
DEFAULT_PERCENT = 70

_REGULAR_EXPRESSION = re.compile(r"^/.+/[a-z]?$|^\^|\.\*.*\$$|\\[a-zA-Z.]|\[.+\]|\w\|\w|\.\+")
_QUOTED = re.compile(r"""["'“«] ?(.+?) ?["'”»]""")


def _read_patterns(text: str) -> list[Filter]:
    typed = [part.strip() for part in plain(text).split(",")]
    patterns = [found[1] if (found := _QUOTED.fullmatch(part)) else part for part in typed]
    filters = [Filter(WORD, key, pattern) for pattern in patterns if (key := key_of(pattern))]
    if not filters:
        raise UsageError
    return filters


def check_pattern(wanted: Filter) -> None:
    name = shorten(wanted.value, 40)
    if len(wanted.value) > PATTERN_MAX_CHARS:
        raise Refusal("{text} is over {most} characters long.", text=name, most=PATTERN_MAX_CHARS)
    if _REGULAR_EXPRESSION.search(wanted.value):
        raise Refusal("{text} looks like a regular expression. Use only * and ?.", text=name)
    if is_mask(wanted.key) and fixed_chars(wanted.key) < MASK_FIXED_CHARS:
        raise Refusal(
            "{text} would match too much: a mask needs {least} characters besides * and ?.",
            text=name,
            least=MASK_FIXED_CHARS,
        )


def _split_action(text: str) -> tuple[str, str]:
    words = plain(text).split()
    if len(words) > 1 and words[-1].lower() in ACTIONS and not words[-2].endswith(","):
        return " ".join(words[:-1]), words[-1].lower()
    if len(words) > 1 and words[0].lower() in ACTIONS:
        raise Refusal("Put the action last, as in: filter add casino kick")
    return text, DEFAULT_ACTION


async def add(call: Call, text: str) -> None:
    text, action = _split_action(text)
    filters = [each._replace(action=action) for each in _read_patterns(text)]
    for each in filters:
        check_pattern(each)
    await call.db.write(queries.save, call.room.id, filters)
    await _confirm(call, Text("Banned ({action}): {words}", action=action, words=_quoted(filters)))


async def delete(call: Call, text: str) -> None:
    filters = _read_patterns(text)
    missing = await call.db.write(queries.remove, call.room.id, filters)
    await call.bot.service(Screens).load(call.room.id)
    if removed := [each for each in filters if each not in missing]:
        call.notice(Text("No longer banned: {words}", words=_quoted(removed)))
    if missing:
        call.notice(Text("Not in the list: {words}", words=_quoted(missing)))


async def switch(call: Call, kind: str, action: str | None, percent: int | None = None) -> None:
    """Set a filter that is not a word, or show it."""
    room_id, held = call.room.id, await call.db.read(queries.of, call.room.id)
    present = next((each for each in held if each.kind == kind), None)
    if action == "off":
        await call.db.write(queries.remove, room_id, [Filter(kind)])
        present = None
    elif action or percent:
        present = present or Filter(kind, "", str(DEFAULT_PERCENT) * (kind == CAPS), DEFAULT_ACTION)
        action = DEFAULT_ACTION if action == "on" else action or present.action
        present = present._replace(action=action, value=str(percent or present.value))
        await call.db.write(queries.save, room_id, [present])
    brief = _brief(present or Filter(kind, action="off"))
    await _confirm(call, Text("Filter in {channel}: {rule}", channel=call.room.name, rule=brief))


async def show(call: Call) -> None:
    filters = await call.db.read(queries.of, call.room.id)
    lines: list[Text | str] = [*pack(_brief(each) for each in filters if each.kind != WORD)]
    for action in reversed(ACTIONS):
        words = (each.value for each in filters if each.kind == WORD and each.action == action)
        lines += [
            Text("Banned ({action}): {words}", action=action, words=line)
            for line in pack(words, max_bytes=330)
        ]
    none = Text("{channel} has no filter.", channel=call.room.name)
    call.page(lines or [none], private=True)


def try_out(call: Call, text: str) -> None:
    screen = call.bot.service(Screens).of(call.room)
    if broken := screen.broken_by(text) if screen else []:
        first = broken[0]
        why = Series([WHY[first.kind], *[_quoted([first])] * (first.kind == WORD)], " ")
        call.notice(Text("That would be caught ({action}): {why}", action=first.action, why=why))
    else:
        call.notice(Text("No filter would catch that."))


def _quoted(filters: list[Filter]) -> str:
    return ", ".join(f'"{each.value}"' for each in filters)


def _brief(each: Filter) -> str:
    return f"{each.kind} {each.action}" + (f" {each.value}%" if each.value else "")


async def _confirm(call: Call, message: Text | str) -> None:
    room, state = call.room, call.network.state
    await call.bot.service(Screens).load(room.id)
    call.notice(message)
    is_operator = room.channel and any(state.has_status(room.channel, state.me, x) for x in "ho")
    if room.screen and not is_operator:
        call.notice(
            Text("Until I am an operator on {channel}, I can only warn.", channel=room.name)
        )
