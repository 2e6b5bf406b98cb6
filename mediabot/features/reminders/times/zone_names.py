"""Reads the zone after a time of day: `UTC+2`, `Asia/Tokyo`, `EST`, `Paris time`."""

import re
from datetime import datetime, tzinfo

from mediabot.plugin import Refusal
from mediabot.services.durations import WORD_END, fold_in_place

from .. import zones

# An abbreviation of summer or winter time is valid only while its zone keeps that time.
_SEASONAL = {
    "America/New_York": "est edt",
    "America/Chicago": "cst cdt",
    "America/Denver": "mst mdt",
    "America/Los_Angeles": "pst pdt",
    "America/Anchorage": "akst akdt",
    "America/Halifax": "adt",
    "Europe/London": "bst",
    "Europe/Paris": "cet cest",
    "Europe/Athens": "eet eest",
    "Australia/Sydney": "aest aedt",
    "Australia/Adelaide": "acst acdt",
    "Pacific/Auckland": "nzst nzdt",
}
_ALL_YEAR = {
    "UTC": "z zulu",
    "America/New_York": "et eastern nyc",
    "America/Chicago": "ct central",
    "America/Denver": "mt mountain",
    "America/Los_Angeles": "pt pacific california",
    "America/Sao_Paulo": "brt",
    "America/Toronto": "quebec",
    "Pacific/Honolulu": "hst",
    "Europe/London": "uk british londres",
    "Europe/Paris": "france french francaise",
    "Europe/Moscow": "msk",
    "Africa/Johannesburg": "sast",
    "Asia/Kolkata": "india",
    "Asia/Shanghai": "china beijing",
    "Asia/Hong_Kong": "hkt",
    "Asia/Singapore": "sgt",
    "Asia/Tokyo": "jst japan",
    "Asia/Seoul": "kst",
    "Australia/Perth": "awst",
}
_ZONE_OF = {
    word: name
    for table in (_SEASONAL, _ALL_YEAR)
    for name, words in table.items()
    for word in words.split()
}
_COUNTRIES = ("usa", "canada", "brazil", "mexico", "russia", "australia", "germany", "spain")
_REGIONS = ("Europe", "America", "Asia", "Australia", "Africa")
_ANY_REGION = f"(?:{'|'.join(_REGIONS).lower()}|atlantic|indian|pacific|us|canada|etc)"
_EXPLICIT = (
    rf"(?:utc|gmt)(?: ?[-+] ?[0-9]+(?::[0-9]+)?)?|[-+][0-9]{{2}}:?[0-9]{{2}}|{_ANY_REGION}/[\w/+-]+"
)
_ZONE = re.compile(
    rf"\(?(?:in )?(?:(?P<explicit>{_EXPLICIT})|(?P<own>(?:my|local) time|heure locale)"
    r"|(?P<place>(?:new|los|san|sao|hong) [a-z]+|[a-z]+)(?: standard| daylight)? time"
    r"|heure (?:d[eu] |d')?(?P<lieu>(?:new|los|san|sao|hong)[- ][a-z]+|[a-z]+)"
    rf"|(?P<word>(?:new|los|sao|hong) [a-z]+|[a-z]+))\)?{WORD_END}"
)
_ABBREVIATION = re.compile("(?!GET|PUT|SET|NOT|GIT|BOT|TEST|POST|LIST)[A-Z]{2,3}T|ist|ast")
ZONE_IN_TEXT = rf"(?:utc|gmt|[ecmp][sd]t(?<!est)|cest|{_ANY_REGION}/[a-z_]+)"


def zone_at(
    text: str, start: int, own: tzinfo, *, is_french: bool
) -> tuple[tzinfo, str, int] | None:
    """Return the zone at a position, its abbreviation if that has a season, and where it ends."""
    found = _ZONE.match(fold_in_place(text), start)
    if not found:
        return None
    typed, word = text[start : found.end()].strip("()"), found["word"] or ""
    if found["own"]:
        return own, "", found.end()
    if name := found["explicit"]:
        name = text[found.start("explicit") : found.end("explicit")].replace(" ", "")
        zone = zones.spelt_out(f"UTC{name}" if name[0] in "+-" else name)
    elif place := found["place"] or found["lieu"]:
        zone = zones.named(_ZONE_OF[place]) if place in _ZONE_OF else _city(place)
    elif is_french and word in {"et", "est", "cet"} and not typed.isupper():
        if word == "et":
            return None
        zone = None  # Also a French word.
    elif word in _ZONE_OF and (len(word) < 5 or word in {"eastern", "central", "pacific"}):
        is_seasonal = any(word in names.split() for names in _SEASONAL.values())
        winter_and_summer = (datetime(2027, month, 1, tzinfo=own).tzname() for month in (1, 7))
        zone = own if word.upper() in winter_and_summer else zones.named(_ZONE_OF[word])
        if zone:
            return zone, word.upper() if is_seasonal else "", found.end()
    elif _ABBREVIATION.fullmatch(typed) or word in (*_ZONE_OF, *_COUNTRIES) or _city(word):
        zone = None
    else:
        return None
    if zone is None:
        raise Refusal(
            'I cannot tell which time zone "{words}" is. Write one such as Europe/Paris or UTC+2, '
            "or put the text in quotes.",
            words=typed,
        )
    return zone, "", found.end()


def _city(name: str) -> tzinfo | None:
    city = re.sub("[- ]", "_", name).title()
    return next(filter(None, (zones.named(f"{region}/{city}") for region in _REGIONS)), None)
