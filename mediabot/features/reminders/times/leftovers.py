"""Refuses a reminder whose text still holds something like a time, which would be ignored."""

import re
from collections.abc import Iterator

from mediabot.plugin import Refusal, nearest, shorten
from mediabot.services.durations import NUMBER_IN_WORDS, WORD_END, match_duration

from ..zones import DAYS_EN, DAYS_FR
from .pieces import Facts, piece_at
from .words import DOUBTFUL_EN, DOUBTFUL_FR, MONTH, PART_OF_DAY
from .zone_names import ZONE_IN_TEXT

_UNIT = r"(?:sec|second|min|minute|hour|heure|day|jour|week|semaine|month|mois|year|annee|an)e?s?"
_BROKEN = (
    r"(?:at|a|@) ?[0-9]+[:h.][0-9]*\w*|[0-9]+(?::[0-9]+)? ?[ap]\.?m\w*|[0-9]+:[0-9:]+[-+z]\S*"
    rf"|(?:between|entre) [0-9]\S* (?:and|et)|at half {NUMBER_IN_WORDS}|[0-9]+ ?ish"
    rf"|(?:once|twice|\w+ times|\w+ fois) (?:a|per|par) {_UNIT}"
    r"|[0-9][0-9:hapm]*[-/][0-9:]+ ?(?:[ap]m|h[0-9]*)|[0-9]+:[0-9]+/\S+|[0-9]{4}-[0-9]+-\S+"
    rf"|(?:every|chaque|tou(?:te)?s les) (?:\S+ )?(?:{_UNIT}|[0-9]\w*)"
)
_VAGUE_DAY = (
    rf"(?:in|dans|within|d'ici) (?:\S+ ){{1,3}}?{_UNIT}|(?:in|en) (?!mar\b){MONTH}"
    rf"|[a-z-]+(?:st|nd|rd|th) of {MONTH}|{MONTH} (?:the )?(?:second|third|[a-z-]{{3,}}th)"
    r"|the (?:next|last|following|previous|same) (?:day|morning)|the day (?:before|after)|this week"
    r"|le (?:lendemain|dernier jour)|la veille|\w+ (?:jour|semaine) sur \w+|cette semaine"
    rf"|(?:mid|early|late|end of|mi|fin|debut)[- ]{MONTH}|on \w+ (?:birthday|anniversary)"
    r"|(?:today|tomorrow|demain)[0-9]\S*"
    r"|manana|lunes|martes|miercoles|jueves|viernes|sabado|domingo"  # Spanish is not read.
    r"|(?:this|next|the|ce|le) week-?end"
    r"|(?:end|start|beginning) of (?:the |next )?(?:week|month|year)"
    r"|(?:fin|debut) d[eu] (?:la |l')?(?:semaine|mois|annee)"
    r"|(?:on|at|a) (?:christmas|xmas|noel|easter|new year\S*|nouvel an)"
)
_VAGUE_HOUR = (
    r"(?:at|after|before|around) (?:lunch(?:time)?|dinner|breakfast|work|dawn|sunset|bedtime)"
    r"|lunchtime|first thing|eod|end of (?:the )?day|(?:en )?(?:fin|debut) d(?:e |')(?:journee|"
    rf"{PART_OF_DAY})|(?:apres|avant|au) (?:le )?(?:dejeuner|diner|boulot|travail|reveil)"
    r"|when (?:i|we) (?:wake|get|arrive)|(?:entre|between) (?:midi|noon)"
    r"|in a (?:bit|while|moment)|tout a l'heure"
)
# Words that change the time just before them: "friday or saturday", "2 days before", "at 5 30".
_AFTER = (
    r"(?:or|ou|ish|ago|past|left|until|till|except|sauf|jusqu'\w+|moins|from now|before|avant"
    r"|after|apres|early|late|and a half|et demie?|next|prochaine?|[ap]\.?m|hence|week|en huit"
    rf"|(?:to|and|et|-) (?:[0-9]\S*|{NUMBER_IN_WORDS})|(?:dai|week|month|year)ly)"
)
# Right before a time, these make it part of the text, or change it: "the cake for friday".
_BEFORE = (
    r"(?:for|by|of|from|until|till|before|after|since|about|is|are|was|the|a|an|last|next|every|or"
    r"|to|and|not|early|late|half|quarter|past|between|other|first|second|third|due|starts|pour"
    r"|de|du|d'ici|avant|apres|depuis|est|sont|ou|et|chaque|les|premier|dernier|entre|jusqu'\w+)"
)
_DAY_WORDS = (*DAYS_EN, *DAYS_FR, "tomorrow", "tonight", "demain")
_NO_TYPO = r"domaine?s?|remains?|sundae|main|money|marie?|mari[ao]|merci|medi\w*|night|right|tight"


def is_french(folded: str) -> bool:
    return bool(re.search(r"[0-9] ?h|\b(?:a|vers|midi|minuit|heures?|soir|matin)\b", folded))


def word_starts(folded: str, start: int, end: int) -> Iterator[int]:
    return (word.start() for word in re.compile(r"(?<![^ (,])[\w@+]").finditer(folded, start, end))


def check(text: str, folded: str, start: int, end: int, facts: Facts) -> None:
    """Look through the text from `start` to `end`. The time, if any, is what lies around it."""
    suspects = [
        (first, last)
        for first, last in _anywhere(folded, start, end, facts)
        if not re.fullmatch("a [1-4]h", text[first:last])  # As in "book a 2h slot".
    ]
    suspects += _at_the_edges(folded, start, end, facts)
    if suspects:
        first, last = min(suspects, key=lambda span: (span[0], -span[1]))
        raise Refusal(
            '"{words}" may be part of the time, and I will not guess. Put the whole time first, as '
            'in "tomorrow at 9am", and the text in quotes.',
            words=shorten(text[first:last].strip(" ,"), 40),
        )


def _anywhere(folded: str, start: int, end: int, facts: Facts) -> Iterator[tuple[int, int]]:
    forms = [_BROKEN, ZONE_IN_TEXT] if "clock" in facts else [_BROKEN]
    if "every" in facts:
        forms += [rf"(?:for|pendant) (?:\S+ ){{1,3}}?{_UNIT}|until|except|sauf|jusqu'\w+"]
    if "delay" not in facts:
        forms += [_VAGUE_DAY] if "clock" in facts else [_VAGUE_DAY, _VAGUE_HOUR]
    pattern = re.compile(f"(?:{'|'.join(forms)}){WORD_END}")
    for place in word_starts(folded, start, end):
        if (piece := piece_at(folded, place)) and not piece.is_weak:
            yield place, piece.end
        elif found := pattern.match(folded, place, end):
            yield found.span()


def _at_the_edges(folded: str, start: int, end: int, facts: Facts) -> Iterator[tuple[int, int]]:
    has_day = bool(facts.keys() - {"clock", "part", "zone", "abbreviation"})
    time = folded[:start] + folded[end:]
    either = [] if has_day else [DOUBTFUL_FR if is_french(time) else DOUBTFUL_EN]
    if not has_day:
        either += [MONTH.replace("|may|", "|"), "christmas|xmas|noel|yesterday|hier"]
    if "clock" not in facts and "delay" not in facts:
        either += [rf"[0-9][0-9:.h]*|{PART_OF_DAY}|{NUMBER_IN_WORDS}(?<!un)(?<!une)"]
    first = [r"(?:in|dans|at|a|on|le) -?[0-9]\S*|[0-9]+[:/-][0-9]\S*|[0-9]+[a-z]{1,2}"]
    first += ["later|plus tard"]
    if start:
        is_open = not re.search(r"(?:m|mins?|minutes?|[:h][0-9]{2})$", folded[:start])
        first = [
            _AFTER,
            "'[0-9]{2}",
            r"(?:in|dans|at|a|vers|around|by|on|le|the) -?[0-9]\S*",
            *either,
        ]
        first += [r"[0-9]{1,4}|[0-9]+(?:mn|[:/.-][0-9]+)\S*"] if is_open else []
        first += [r"oh|(?:twen|thir|for|fif)ty\S*|vingt|trente|quarante"] if is_open else []
        first += [r"[0-9]+(?:st|nd|rd|th)"] if "weekday" in facts or not has_day else []
    last = [r"(?:in|dans|at) [0-9]+(?:[a-z]{1,4})?"]
    if end < len(folded):
        last += [_BEFORE, *either, r"(?:the |le )?[0-9]+(?:st|nd|rd|th)|[0-9]+[/.-][0-9]+"]
    elif "clock" not in facts and "delay" not in facts:
        hour = r"[0-9]+(?:[mhs]|mn|min|[:h.][0-9]{2})|1?[0-9]|2[0-3]|[012][0-9][03]0"
        last += [f"(?<!for )(?<!pendant )(?:{hour})"] if facts else []
    if found := re.compile(rf",? ?(?:{'|'.join(first)}){WORD_END}").match(folded, start, end):
        yield found.span()
    if found := re.compile(rf"(?<![^ ])(?:{'|'.join(last)})[ .!]*$").search(folded, start, end):
        yield found.span()
    if not facts:  # As in `remind ben tea 10m`.
        for place in word_starts(folded, start, end):
            length = match_duration(folded, place)
            if length and length[1] == end and folded[place].isdigit():
                yield place, end
    elif not has_day:
        for word in re.compile(r"[a-z]{5,}(?![\w'])").finditer(folded, start, end):
            if _is_mistyped_day(word[0]):
                yield word.span()
    if (
        not start
        and (typo := re.match("[a-z]{5,}(?![\\w'])", folded))
        and _is_mistyped_day(typo[0])
    ):
        yield typo.span()


def _is_mistyped_day(word: str) -> bool:
    alike = (day for day in _DAY_WORDS if day[0] == word[0] and abs(len(day) - len(word)) < 2)
    return not re.fullmatch(_NO_TYPO, word) and nearest(word, alike) is not None
