"""Finds the figures in an answer that its sources do not give.

Figures are compared by value, so `1,500`, `1 500` and `1.5 thousand` are one. A spelling that
English and French read differently stands for both readings. A rounded figure is another figure.
So is the same number with the other sign. A month counts as a figure too.
"""

import re
from collections.abc import Iterator
from decimal import Decimal

from mediabot.plugin import fold_accents

from .words import stem

DIGITS_MAX = 30  # A longer run is an identifier, and is compared as text.
SPELLED_FROM = 3  # Smaller numbers in words, as in "one of them", are seldom figures.
RUN_MAX_WORDS = 12

Value = Decimal | str


def _numbered(names: str, first: int, step: int = 1) -> dict[str, int]:
    return {name: first + step * place for place, name in enumerate(names.split())}


_CARDINALS = {
    **_numbered("zero one two three four five six seven eight nine ten eleven twelve thirteen", 0),
    **_numbered("fourteen fifteen sixteen seventeen eighteen nineteen", 14),
    **_numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    **_numbered("un deux trois quatre cinq six sept huit neuf dix onze douze treize", 1),
    **_numbered("quatorze quinze seize", 14),
    **_numbered("vingt trente quarante cinquante soixante septante huitante nonante", 20, 10),
    "une": 1,
    "vingts": 20,
}
_OTHER_WORDS = {
    **_numbered("first second third fourth fifth sixth seventh eighth ninth tenth eleventh", 1),
    **_numbered("twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth", 12),
    **_numbered("nineteenth twentieth", 19),
    **_numbered("premier deuxieme troisieme quatrieme cinquieme sixieme septieme huitieme", 1),
    "neuvieme": 9,
    "dixieme": 10,
    "premiere": 1,
    "seconde": 2,
    "once": 1,
    "twice": 2,
    "both": 2,
    "dozen": 12,
    "douzaine": 12,
    "free": 0,
    "gratuit": 0,
}
# These words stand for a number only with its unit: half is 50%, and never 50 euros.
_WITH_UNIT = {
    **dict.fromkeys(["half", "moitie"], "50%"),
    **dict.fromkeys(["noon", "midi"], "12h"),
    **dict.fromkeys(["midnight", "minuit"], "0h"),
}
_SCALES = {
    **dict.fromkeys(["hundred", "cent", "cents"], 100),
    **dict.fromkeys(["thousand", "mille"], 10**3),
    **dict.fromkeys(["million", "millions"], 10**6),
    **dict.fromkeys(["billion", "billions", "milliard", "milliards"], 10**9),
    **dict.fromkeys(["trillion", "trillions"], 10**12),
}
_NUMBER_WORDS = _CARDINALS.keys() | _SCALES.keys()
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "md": 10**9}
_ALSO_PLAIN_WORDS = {"neuf", "sept", "seize", "cent", "cents"}
_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
)
_MONTHS = _numbered(_MONTH_NAMES[0], 1) | _numbered(_MONTH_NAMES[1], 1)
_SHORT_MONTHS = {name[:size]: number for name, number in _MONTHS.items() for size in (3, 4)}
_MONTHS_IF_CAPITALISED = {"may", "march", "august"}
_MONTHS_IF_NOT = {"mars"}

STEMS = frozenset(map(stem, _NUMBER_WORDS | _MONTHS.keys()))

_FIGURE = re.compile(r"\d(?:\d{0,2}(?:[ '’]\d{3}(?!\d))+|\d*)(?:[.,]\d+)*")
_UNIT = re.compile(r" ?-?([a-z]+)")
_MINUTES = re.compile(r"(?::| ?h ?|\.)([0-5]\d)(?!\d)")
_AFTERNOON = re.compile(r"(?:[:.]\d\d)?(?: ?(?:-|–|to) ?\d\d?(?:[:.]\d\d)?)? ?p\.?m\b")
_RANGE_END = re.compile(r"[-–/](\d\d)(?![\d/-])")
_WORD = re.compile(r"[a-z]+|[,.;:]")
_WORD_INSIDE = re.compile(r"(?<=[\w,] )[^\W\d]+|\b[^\W\d]+(?= \d)")
_SIGN = re.compile(r"(?<![\w%°)/-])(?<![\d%] )[-−–][$€£]?$")
_SIGN_IN_WORDS = re.compile(r"\b(?:minus|negative|(?<!au )moins) $")
_BELOW_ZERO = re.compile(r"[^\d.]{0,20} (?:below|sous|au-dessous de) zero")
_PERCENT = re.compile(r" ?(?:%|per ?cent|pour ?cent)")
_HOUR = re.compile(r" ?(?::\d|h\b|h\d|heures|[ap]\.?m\b)")
_NUMERIC_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d\d")


def unsupported(answer: str, *evidence: str) -> list[str]:
    """Return the answer's figures, as it writes them, that are nowhere in the evidence."""
    wanted = list(_claimed(answer))
    known = {value for text in evidence if wanted for value in _given(fold_accents(text))}
    return list(dict.fromkeys(shown for shown, values in wanted if known.isdisjoint(values)))


def has_any(text: str) -> bool:
    return any(_claimed(text))


def is_figure_word(folded: str) -> bool:
    return folded in _NUMBER_WORDS or (folded in _MONTHS and folded not in _MONTHS_IF_NOT)


def _claimed(written: str) -> Iterator[tuple[str, set[Value]]]:
    answer = fold_accents(written)
    yield from _figures(answer, strict=True)
    for shown, values in _spelled(_WORD.findall(answer)):
        is_figure = shown not in _ALSO_PLAIN_WORDS and shown not in _SCALES
        if is_figure and values.isdisjoint(range(SPELLED_FROM)):
            yield shown, values
    for word in _WORD_INSIDE.findall(written):
        name = fold_accents(word)
        other_words = _MONTHS_IF_CAPITALISED if word.islower() else _MONTHS_IF_NOT
        if name in _MONTHS and name not in other_words:
            yield name, {f"month {_MONTHS[name]}"}


def _given(text: str) -> Iterator[Value]:
    words = _WORD.findall(text)
    for _, values in (*_figures(text, strict=False), *_spelled(words)):
        yield from values
    for word in set(words):
        if (number := _CARDINALS.get(word, _OTHER_WORDS.get(word))) is not None:
            yield Decimal(number)
        if word in _WITH_UNIT:
            yield _WITH_UNIT[word]
        if month := _MONTHS.get(word) or _SHORT_MONTHS.get(word):
            yield f"month {month}"
    for day_and_month in _NUMERIC_DATE.findall(text):  # In any order, and ISO's too.
        yield from (f"month {int(part)}" for part in day_and_month)


def _figures(text: str, *, strict: bool) -> Iterator[tuple[str, set[Value]]]:
    """Yield each figure with the values that it can stand for.

    Evidence is not read strictly: `12 345` there may also be two numbers side by side.
    """
    skip_to = 0
    for found in _FIGURE.finditer(text):
        written, end = found[0], found.end()
        if found.start() < skip_to:
            continue
        values = _readings(written)
        unit = _UNIT.match(text, end)
        name = unit[1] if unit else ""
        if scale := _SCALES.get(name) or _SHORT_SCALES.get(name):
            scaled: set[Value] = {each * scale for each in values if isinstance(each, Decimal)}
            values = scaled if strict and scale > 100 and name in _SCALES else values | scaled
        if not strict and " " in written:
            values.update(*map(_readings, written.split()))
        if len(written) <= 2:
            if _PERCENT.match(text, end):
                values.add(f"{written}%")
            if _HOUR.match(text, end):
                values.add(f"{int(written) % 24}h")
            if _AFTERNOON.match(text, end):
                values.add(Decimal(int(written) % 12 + 12))
            if (minutes := _MINUTES.match(text, end)) and minutes[1] == "00":
                skip_to = minutes.end()  # 18:00 is 18 h.
        if len(written) == 4 and (short := _RANGE_END.match(text, end)):  # 1914-18.
            yield short[1], {Decimal(short[1]), Decimal(written[:2] + short[1])}
            skip_to = short.end()
        before = text[max(0, found.start() - 12) : found.start()]
        negatives: set[Value] = {-each for each in values if isinstance(each, Decimal)}
        if negatives and _SIGN.search(before):
            written, values = f"-{written}", negatives
        elif _SIGN_IN_WORDS.search(before) or _BELOW_ZERO.match(text, end):
            values |= negatives
        yield written, values


def _readings(written: str) -> set[Value]:
    if len(written) > DIGITS_MAX:
        return {written}
    if written.isdecimal():
        return {Decimal(written)}
    compact, values = re.sub(r"[ '’]", "", written), set[Value]()
    for group, point in (",.", ".,"):
        whole, _, fraction = compact.partition(point)
        first, *groups = whole.split(group)
        grouped = not groups or (len(first) <= 3 and first[0] != "0")
        if grouped and all(len(each) == 3 for each in groups) and (fraction or "0").isdecimal():
            values.add(Decimal(f"{first}{''.join(groups)}.{fraction}"))
    return values or {written}


def _spelled(words: list[str]) -> Iterator[tuple[str, set[Value]]]:
    """Yield each run of number words, with its value."""
    run: list[str] = []
    for word in (*words, "."):
        if word in _NUMBER_WORDS and len(run) < RUN_MAX_WORDS:
            run.append(word)
        elif run and not (word in {"and", "et"} and _add_up(run) >= 20):  # Not "two and three".
            yield " ".join(run), {Decimal(_add_up(run))}
            run = []


def _add_up(run: list[str]) -> int:
    total = part = 0
    for word in run:
        if scale := _SCALES.get(word):
            part = (part or 1) * scale
            total, part = (total + part, 0) if scale > 100 else (total, part)
        else:
            part += 76 if word.startswith("vingt") and part % 100 == 4 else _CARDINALS[word]
    return total + part
