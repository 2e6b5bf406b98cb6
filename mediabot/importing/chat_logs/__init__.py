"""Imports the text logs of irssi, WeeChat, ZNC, Limnoria and Eggdrop."""

from collections.abc import Iterator, Sequence
from datetime import tzinfo
from pathlib import Path

from mediabot.config.sections.connection import CHANNELS, CONNECTION
from mediabot.importing import channel_data, people
from mediabot.importing.chat_logs import finding, reader
from mediabot.importing.chat_logs.formats import FORMATS, IRSSI
from mediabot.importing.chat_logs.overlap import Overlap
from mediabot.importing.chat_logs.reader import Entry, LogFile
from mediabot.importing.files import UNDECODED, fault, numbered_lines
from mediabot.importing.logs import Line, LogLoader
from mediabot.importing.run import Import
from mediabot.irc.isupport import ISupport
from mediabot.runtime.errors import Unavailable

ORIGIN = "log"
FILES, LINES = "log files", "log lines"
LINES_PER_PROGRESS = 50_000

_loosely = ISupport("rfc1459").fold


def bring_over(run: Import, paths: Sequence[Path], given: finding.Given, zone: tzinfo) -> None:
    files = list(finding.find(paths, given, run.report.tables[FILES]))
    if not files:
        cause = "found no channel's log. To import a file whatever its name, name it with --channel"
        raise Unavailable("import", cause)
    if given.first_day and sum(file.first_day is given.first_day for file in files) > 1:
        raise Unavailable("import", "--date is for one file at a time")
    channels = {name: _channel(run, name) for name in dict.fromkeys(f.channel for f in files)}
    # Load one program's logs at a time, so that a line in two programs' logs is imported once.
    # irssi goes last, because it records the least detail.
    for form in sorted(FORMATS.values(), key=lambda form: form is IRSSI):
        load(run, [(file, channels[file.channel]) for file in files if file.form is form], zone)


def _channel(run: Import, name: str) -> int | None:
    """Return a channel's id, registering it if need be. The bot joins only if it is configured."""
    if number := people.channel_named(run, name):
        return number
    connection = run.request.config.each(CONNECTION).get(run.network)
    is_wanted = bool(connection and run.fold(name) in map(run.fold, connection[CHANNELS]))
    if (number := channel_data.channel(run, name, auto_join=is_wanted)) and not is_wanted:
        run.report.notes.append(f"{name} is now registered. `join {name}` sends the bot there.")
    return number


def load(
    run: Import,
    files: Sequence[tuple[LogFile, int | None]],
    zone: tzinfo | None,
    own_nick: str = "",
) -> None:
    """Load files, each into the channel of that id. `own_nick` is the old bot's."""
    if not files:
        return
    if zone is None:
        raise Unavailable("usage", "give the time zone of its logs, as in --zone Europe/Paris")
    loader = LogLoader(run, LINES)
    loader.add(_lines(run, files, zone, own_nick))
    loader.finish()


def _lines(
    run: Import, files: Sequence[tuple[LogFile, int | None]], zone: tzinfo, own_nick: str
) -> Iterator[Line]:
    tally, align = run.report.tables[LINES], Overlap(run).align
    openings: dict[object, Path] = {}
    for done, (file, channel_id) in enumerate(files):
        if channel_id is None:
            run.report.tables[FILES].leave("its channel is purged or invalid", file.path.name)
            continue
        names = {_loosely(name.lower()) for name in (file.channel, finding.place_of(file.path)[1])}
        for count, entry in enumerate(reader.entries(file, zone, tally)):
            number, at, kind, nick, address, text, channel = entry
            if not count:
                _check_opening(run, file, channel_id, entry, zone, openings)
            if not count % LINES_PER_PROGRESS:
                run.progress(f"reading {file.path.name}, line {number:,}", done / len(files))
            if channel and _loosely(channel.lower()) not in names:
                cause = f"the line is of {channel}, in what was taken for the log of {file.channel}"
                raise fault(file.path, number, cause)
            if UNDECODED in text:
                tally.change(
                    f"bytes that are not {file.encoding} were replaced; see --encoding",
                    file.path.name,
                )
            source = f"{nick}!{address}" if address else nick
            yield align((channel_id, at, kind, source, text, nick == own_nick))


def _check_opening(
    run: Import,
    file: LogFile,
    channel_id: int,
    first: Entry,
    zone: tzinfo,
    openings: dict[object, Path],
) -> None:
    """Refuse a copy of a file, or a file imported under another zone. Lines would be doubled."""
    if (key := (channel_id, *first[1:])) in openings:
        raise fault(file.path, 0, f"it begins as {openings[key]} does: import one at a time")
    openings[key] = file.path
    _, stamp = next(numbered_lines(file.path, file.encoding))
    opening = ("opening", channel_id, file.first_day, stamp, first.nick, first.text)
    if run.recall(opening) not in (None, first.at):
        advice = "give the same one, or first restore the backup that was taken then"
        raise fault(file.path, 0, f"it was imported with another --zone than {zone}: {advice}")
    run.remember(opening, first.at)
