"""How each program words a line of its log, at its default settings and in English.

A rule's groups are `nick`, and any of `address`, `text`, `by` (who kicked) and `channel`.
"""

import re
from typing import NamedTuple

from mediabot.store.log import Kind

_CLOCK = r"(?P<clock>\d\d:\d\d(?::\d\d)?)"
_DATE = r"(?P<date>\d{4}-\d\d-\d\d)"
_MONTH_AND_DAY = r"\w+ (?P<month>\w+) +(?P<day>\d\d?)"
_PARTS = {
    "NICK": r"(?P<nick>[^\s<>*!@:(),#&+%~-][^\s<>!@:(),]*)",
    "STATUS": r"[~&@%+!]*",
    "ADDRESS": r"(?P<address>\S*)",
    "CHANNEL": r"(?P<channel>[#&!+]\S+)",
    "TEXT": r"(?P<text>.*)",
    "KICKER": r"(?P<by>[^\s:]+)",
}


class Format(NamedTuple):
    name: str
    stamp: re.Pattern[str]  # Opens a line. It has the group `clock`, and maybe `date` and `utc`.
    rules: list[tuple[re.Pattern[str], int]]  # For the rest of the line, each with its `Kind`.
    remark: re.Pattern[str]  # Other lines that the program is known to write, which are skipped.
    day_mark: re.Pattern[str] | None = None  # A whole line that gives the date.


def _rules(*rules: tuple[int, str]) -> list[tuple[re.Pattern[str], int]]:
    names = re.compile("|".join(_PARTS))
    return [(re.compile(names.sub(lambda m: _PARTS[m[0]], rule)), kind) for kind, rule in rules]


# ZNC and Limnoria have these in common.
_CLASSIC = (
    (Kind.MESSAGE, r"<NICK>(?: TEXT)?"),
    (Kind.ACTION, r"\* NICK(?: TEXT)?"),
    (Kind.NOTICE, r"-NICK-(?: TEXT)?"),
    (Kind.KICKED, r"\*\*\* NICK was kicked by KICKER(?: \(TEXT\))? *"),
    (Kind.RENAMED_TO, r"\*\*\* NICK is now known as (?P<text>\S+) *"),
    (Kind.MODE, r"\*\*\* NICK sets mode: (?P<text>[-+]\w.*?) *"),
    (Kind.TOPIC, r"\*\*\* NICK changes topic to ['\"]TEXT['\"] *"),
)

ZNC = Format(
    "znc",
    re.compile(rf"\[{_CLOCK}\] "),
    _rules(
        *_CLASSIC,
        (Kind.JOIN, r"\*\*\* Joins: NICK \(ADDRESS\)(?: .*)?"),
        (Kind.PART, r"\*\*\* Parts: NICK \(ADDRESS\) \(TEXT\) *"),
        (Kind.QUIT, r"\*\*\* Quits: NICK \(ADDRESS\) \(TEXT\) *"),
    ),
    re.compile(r"\*\*\* "),
)

# `mediabot export` writes this too, with a Z for UTC.
LIMNORIA = Format(
    "limnoria",
    re.compile(rf"{_DATE}T{_CLOCK}(?P<utc>Z)?  "),
    _rules(
        *_CLASSIC,
        (Kind.JOIN, r"\*\*\* NICK(?: <[^\s!]+!ADDRESS>)? has joined CHANNEL *"),
        (Kind.PART, r"\*\*\* NICK(?: <[^\s!]+!ADDRESS>)? has left CHANNEL(?: \(TEXT\))? *"),
        (Kind.QUIT, r"\*\*\* NICK(?: <[^\s!]+!ADDRESS>)? has quit IRC(?: \(TEXT\))? *"),
    ),
    re.compile(r"\*\*\* "),
)

IRSSI = Format(
    "irssi",
    re.compile(rf"{_CLOCK} "),
    _rules(
        (Kind.MESSAGE, r"< ?STATUSNICK(?::CHANNEL)?>(?: TEXT)?"),
        (Kind.ACTION, r" \* NICK(?::CHANNEL)?(?: TEXT)?"),
        (Kind.NOTICE, r"-NICK:CHANNEL-(?: TEXT)?"),
        (Kind.JOIN, r"-!- NICK \[ADDRESS\] has joined CHANNEL(?: .*)?"),
        (Kind.PART, r"-!- NICK \[ADDRESS\] has left CHANNEL \[TEXT\] *"),
        (Kind.QUIT, r"-!- NICK \[ADDRESS\] has quit \[TEXT\] *"),
        (Kind.KICKED, r"-!- NICK was kicked from CHANNEL by KICKER \[TEXT\] *"),
        (Kind.RENAMED_TO, r"-!- NICK is now known as (?P<text>\S+) *"),
        (Kind.MODE, r"-!- (?:Server)?[Mm]ode/CHANNEL \[TEXT\] by NICK *"),
        (Kind.TOPIC, r"-!- NICK changed the topic of CHANNEL to:(?: TEXT)?"),
        (Kind.TOPIC, r"-!- Topic unset by NICK on CHANNEL *"),
    ),
    re.compile(r"-!- |\["),
    re.compile(
        rf"--- (?:Log opened|Log closed|Day changed) {_MONTH_AND_DAY}(?: {_CLOCK})?"
        r" (?P<year>\d{4}) *"
    ),
)

_WHO = r"NICK(?: \[\S+\])?(?: \(.*?\))?? \((?P<address>\S+@\S+)\)"  # With account and real name.
WEECHAT = Format(
    "weechat",
    re.compile(rf"{_DATE} {_CLOCK}(?:\.\d+)?(?P<utc>Z)?\t"),
    _rules(
        (Kind.MESSAGE, r" ?STATUSNICK(?:\tTEXT)?"),
        (Kind.ACTION, r" ?\*\tSTATUSNICK(?: TEXT)?"),
        (Kind.NOTICE, r"--\tNotice\(NICK\)(?: -> CHANNEL)?: TEXT"),
        (Kind.JOIN, rf"-->\t{_WHO} has joined CHANNEL *"),
        (Kind.PART, r"<--\tNICK \(ADDRESS\) has left CHANNEL(?: \(TEXT\))? *"),
        (Kind.QUIT, r"<--\tNICK \(ADDRESS\) has quit(?: \(TEXT\))? *"),
        (Kind.KICKED, r"<--\tKICKER has kicked NICK(?: \(TEXT\))? *"),
        (Kind.RENAMED_TO, r"--\tNICK is now known as (?P<text>\S+) *"),
        (Kind.MODE, r"--\tMode CHANNEL \[TEXT\] by NICK *"),
        (Kind.TOPIC, r'--\tNICK has changed topic for CHANNEL(?: from ".*?")? to "TEXT" *'),
        (Kind.TOPIC, r"--\tNICK has unset topic for CHANNEL(?: .*)?"),
    ),
    re.compile(r"(?:--|=!=|\*\*\*|)\t|\*\*\*\* "),
)

EGGDROP = Format(
    "eggdrop",
    ZNC.stamp,
    _rules(
        (Kind.MESSAGE, r"<NICK>(?: TEXT)?"),
        (Kind.ACTION, r"Action: NICK(?: TEXT)?"),
        (Kind.NOTICE, r"-NICK:CHANNEL-(?: TEXT)?"),
        (Kind.JOIN, r"NICK(?: \(ADDRESS\))? joined CHANNEL\. *"),
        (Kind.JOIN, r"NICK \(ADDRESS\) returned to CHANNEL\. *"),
        (Kind.PART, r"NICK \(ADDRESS\) left CHANNEL(?: \(TEXT\))?\. *"),
        (Kind.QUIT, r"NICK \(ADDRESS\) left irc:(?: TEXT)?"),
        (Kind.QUIT, r"NICK \(ADDRESS\) got netsplit\. *"),
        (Kind.KICKED, r"NICK kicked from CHANNEL by KICKER:(?: TEXT)?"),
        (Kind.RENAMED_TO, r"Nick change: NICK -> (?P<text>\S+) *"),
        (Kind.MODE, r"CHANNEL: mode change '(?P<text>.*?) *' by NICK(?:!ADDRESS)? *"),
        (Kind.TOPIC, r"Topic changed on CHANNEL by NICK(?:!ADDRESS)?:(?: TEXT)?"),
    ),
    re.compile(""),  # Any script may write to the log.
    re.compile(rf"\[{_CLOCK}\] --- {_MONTH_AND_DAY} (?P<year>\d{{4}}) *"),
)
EGGDROP_REPEAT = re.compile(r"Last message repeated (\d{1,3}) time\(s\)\. *")

FORMATS = {each.name: each for each in (IRSSI, WEECHAT, ZNC, LIMNORIA, EGGDROP)}


def understood(form: Format, line: str) -> bool:
    if form.day_mark and form.day_mark.fullmatch(line):
        return True
    stamp = form.stamp.match(line)
    return bool(stamp and any(rule.fullmatch(line, stamp.end()) for rule, _ in form.rules))
