"""Splits what somebody typed into a time and a text. The time comes first, last, or in both places.

Words in double quotes are always text, and no word of the text is changed.
"""

import re
from collections.abc import Callable
from datetime import tzinfo
from functools import cache, partial

from mediabot.plugin import Refusal, shorten
from mediabot.services.durations import fold_in_place, split_duration

from . import leftovers
from .moments import Wanted, When, resolve
from .pieces import DAY, ISO_JOINT, WEEK, Facts, Piece, piece_at
from .zone_names import zone_at

_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|«[^»]*»|`[^`]*`|\S+://\S+')
_GAP = re.compile(rf" - |,? |{ISO_JOINT}")
_END = re.compile(r"[ ,.!?]*(?:(?:please|pls|plz|thanks|thx|stp|svp|merci)[ .!]*)?$")
_TIME_OF_DAY = {"clock", "part", "zone", "abbreviation"}

_PieceAt = Callable[[int], Piece | None]


def read(text: str, now: float, zone: tzinfo) -> tuple[When | None, str]:
    """Return the time in a text, if there is one, and the text without it."""
    folded = _QUOTED.sub(lambda found: '"' * len(found[0]), fold_in_place(text))
    piece_from = cache(partial(piece_at, folded))  # The last phrase is tried from every word.
    first = _phrase_at(text, folded, 0, zone, piece_from)
    start = first[-1].end if first else 0
    last = _last_phrase(text, folded, start, zone, piece_from)
    end = last[0].start if last else len(text)
    if first and last and not _complete_each_other(first, last, folded[start:end]):
        raise _two_times(text[:start], text[end : last[-1].end])
    facts = _merge(first + last, text)
    leftovers.check(text, folded, start, end, facts)
    if not facts:
        return None, text
    rest = re.sub(r"^(?:[,:.!;]| [-:–])(?: |$)", "", text[start:end]).strip()
    words = " ".join(text[each.start : each.end] for each in first + last)
    return resolve(Wanted(words, **facts), now, zone), rest.removesuffix(",") if last else rest


def read_alone(text: str, now: float, zone: tzinfo) -> When:
    """Read a text that is one time and no more. A bare `8h` is then a delay."""
    text = re.sub("(?i)^(?:until|till|to|for|by|jusqu'(?=[aà] )|de|pendant) ?(?<![a-z])", "", text)
    seconds, rest = split_duration(text)
    is_delay = seconds is not None and not rest and not re.fullmatch("(?i)[0-9]+h[0-9]{2}", text)
    when, rest = read(f"in {text}" if is_delay else text, now, zone)
    if when is None or when.repeat or rest:
        raise Refusal(
            'I cannot tell when "{words}" is. Try 10m, 2 hours or tomorrow 9:00.',
            words=shorten(text, 40),
        )
    return when


def _phrase_at(
    text: str, folded: str, start: int, zone: tzinfo, piece_from: _PieceAt
) -> list[Piece]:
    """Return the pieces that follow each other from a position."""
    phrase: list[Piece] = []
    known: Facts = {}
    while piece := piece_from(start) or _zone_piece(text, folded, start, zone, phrase):
        if piece.is_weak and not _fits(piece, known):
            break
        phrase.append(piece)
        known |= piece.facts
        if not (gap := _GAP.match(folded, piece.end)):
            break
        start = gap.end()
    return phrase


def _fits(weak: Piece, known: Facts) -> bool:
    """Tell whether a doubtful piece adds to the time. In `9am morning run` it does not."""
    if weak.facts.keys() & known.keys():
        return False
    if "part" in weak.facts:
        is_noun = weak.end - weak.start <= len("afternoon") and "clock" in known
        return bool(known) and not (is_noun and known["clock"].style in {"am", "pm"})
    if "delay" in known:
        return "clock" in weak.facts and not known["delay"].seconds % DAY.seconds
    return True


def _zone_piece(
    text: str, folded: str, start: int, own: tzinfo, phrase: list[Piece]
) -> Piece | None:
    known = {name for piece in phrase for name in piece.facts}
    if not known & {"clock", "part"} or "zone" in known or folded[start : start + 1] == '"':
        return None
    is_french = leftovers.is_french(folded[phrase[0].start : start])
    found = zone_at(text, start, own, is_french=is_french)
    return found and Piece(start, found[2], {"zone": found[0], "abbreviation": found[1]}, False)


def _last_phrase(
    text: str, folded: str, after: int, zone: tzinfo, piece_from: _PieceAt
) -> list[Piece]:
    for start in leftovers.word_starts(folded, after + 1, len(folded)):
        phrase = _phrase_at(text, folded, start, zone, piece_from)
        if phrase and not phrase[0].is_weak and _END.match(folded, phrase[-1].end):
            return phrase
    return []


def _complete_each_other(first: list[Piece], last: list[Piece], between: str) -> bool:
    """Tell whether a time at the start and one at the end of a text belong together.

    They do in `tomorrow to call at 5pm`. In `at 5pm pack for the trip tomorrow`, the day is text.
    """
    is_statement = re.match(r"\W*(?:that|about|of|que|qu')\b", between)
    has_hour = any(piece.facts.keys() & {"clock", "delay"} for piece in first)
    return not (is_statement or has_hour) and all(
        each.facts.keys() <= _TIME_OF_DAY for each in last
    )


def _merge(pieces: list[Piece], text: str) -> Facts:
    facts: Facts = {}
    sources: dict[str, str] = {}
    for piece in pieces:
        for name, value in piece.facts.items():
            typed = text[piece.start : piece.end]
            if name == "every" and "weekdays" in facts | piece.facts:  # "every day on weekdays"
                value = facts.pop(name, value) if value in {DAY, WEEK} else value
                facts[name] = WEEK if value == DAY else value
            elif facts.setdefault(name, value) != value:
                raise _two_times(sources[name], typed)
            sources[name] = typed
    return facts


def _two_times(one: str, other: str) -> Refusal:
    return Refusal(
        'I see two times, "{one}" and "{other}". Give one, and put the text in quotes.',
        one=shorten(one, 40),
        other=shorten(other, 40),
    )
