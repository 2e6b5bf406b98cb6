"""Finds the log files, and works out each one's network and channel from its path."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from mediabot.importing.chat_logs import reader
from mediabot.importing.chat_logs.formats import FORMATS, Format
from mediabot.importing.chat_logs.reader import LogFile
from mediabot.importing.files import fault, files_under, numbered_lines, reading
from mediabot.importing.report import Tally

_DATE = r"(?:\d{4}(?:[-_.]?\d\d){1,2}|\d\d[A-Z][a-z]{2}\d{4})"
_END = rf"\.(?:log|txt|weechatlog)(?:\.{_DATE}|\.\d+|\.yesterday)?(?:\.gz)?"
_NETWORK, _CHANNEL = r"(?P<network>[^/]*)", r"(?P<channel>[#&][^/]+?)"
_DATED_END = rf"(?:[._-]{_DATE})?{_END}"
# Each pattern matches the end of a path.
_LAYOUTS = [
    re.compile(rf"(?:^|/){layout}$", re.IGNORECASE)
    for layout in (
        rf"irc\.{_NETWORK}\.{_CHANNEL}{_DATED_END}",  # WeeChat
        rf"{_NETWORK}/{_CHANNEL}/{_DATE}{_END}",  # ZNC
        rf"{_NETWORK}/{_CHANNEL}/(?:[^/]+/)?(?P=channel){_DATED_END}",  # Limnoria
        rf"{_NETWORK}/{_CHANNEL}{_DATED_END}",  # irssi
        rf"(?P<network>[^/#&]+)_{_CHANNEL}_{_DATE}{_END}",  # ZNC before 1.6
    )
]


class Given(NamedTuple):
    """What the command line says about the files."""

    channel: str = ""
    form: Format | None = None
    first_day: date | None = None
    encoding: str = "utf-8"


def place_of(path: Path) -> tuple[str, str]:
    """Return the network and the channel that a path names. Either may be empty."""
    for layout in _LAYOUTS:
        if found := layout.search(str(path.absolute())):
            network = found["network"].lower()
            return network if any(map(str.isalpha, network)) else "", found["channel"]
    return "", ""


def find(paths: Iterable[Path], given: Given, tally: Tally) -> Iterator[LogFile]:
    """Yield the log files. In a folder, one that names no channel is skipped: it may be private."""
    networks: dict[str, str] = {}
    for path, channel in _named(paths, given.channel, tally):
        network = place_of(path)[0]
        if network and (other := networks.setdefault(channel.lower(), network)) != network:
            cause = f"there are logs of {channel} from both {other} and {network}"
            raise fault(path, 0, f"{cause}: name one network's files at a time")
        if not any(numbered_lines(path, given.encoding)):
            tally.leave("it is empty", path.name)
        elif form := given.form or reader.format_of(path, given.encoding):
            day = reader.first_day_of(path, form, given.encoding) or given.first_day
            yield LogFile(path, form, channel, day, given.encoding)
        else:
            cause = f"its format cannot be told. These are read: {', '.join(FORMATS)}"
            raise fault(path, 0, cause)


def _named(paths: Iterable[Path], wanted: str, tally: Tally) -> Iterator[tuple[Path, str]]:
    for path in paths:
        with reading(path):
            path.stat()
        if path.is_dir():
            for each in files_under(path):
                if not (channel := place_of(each)[1]):
                    tally.leave("its name gives no channel", str(each.relative_to(path)))
                elif wanted and channel.lower() != wanted.lower():
                    tally.leave("it is another channel's", channel)
                else:
                    yield each, wanted or channel
        elif not path.is_file():
            raise fault(path, 0, "it is read more than once, so it must be an ordinary file")
        elif channel := wanted or place_of(path)[1]:
            yield path, channel
        else:
            raise fault(path, 0, "its name gives no channel: give it with --channel")
