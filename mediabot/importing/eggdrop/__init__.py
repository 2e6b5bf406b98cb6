"""Imports an Eggdrop from its folder. Its configuration is a Tcl program, and is never run."""

import re
from collections.abc import Iterator
from datetime import tzinfo
from pathlib import Path

from mediabot.importing import channel_data, chat_logs, people
from mediabot.importing.chat_logs.formats import EGGDROP
from mediabot.importing.chat_logs.reader import LogFile, first_day_of
from mediabot.importing.claims import Claims
from mediabot.importing.eggdrop import files
from mediabot.importing.eggdrop.files import Channel, User, UserFile
from mediabot.importing.files import fault, files_in, numbered_lines, reading
from mediabot.importing.run import Import, Row
from mediabot.store.accounts import Level

ORIGIN = "eggdrop"

_LEVELS = {"n": Level.OWNER, "m": Level.MASTER}
_CHANNEL_LEVELS = {"n": 500, "m": 450, "o": 100, "l": 75, "v": 25, "g": 25}
_DENIALS = {"d": "nmoal", "r": "l", "q": "vg"}  # Each takes these flags away.
_LOGFILE = re.compile(r'\s*logfile\s+\S+\s+["{]?([#&][^\s"}]+)["}]?\s+["{]?([^"}]+?)["}]?\s*')
_COPY = re.compile(r".*(~bak|~new|\.bak|~)")

Channels = dict[str, tuple[Channel, int]]  # Each channel and its new id, by lower-case name.


def bring_over(run: Import, folder: Path, zone: tzinfo | None, encoding: str) -> None:
    """Without a zone, there must be no logs."""
    with reading(folder):
        if not folder.is_dir():
            raise fault(folder, 0, "name the folder that has Eggdrop's user file and channel file")
    listed = files.read_users(_file_headed(folder, files.USERS_HEADING, "user"), encoding)
    channels: Channels = {}
    for each in files.read_channels(
        _file_headed(folder, files.CHANNELS_HEADING, "channel"), encoding
    ):
        key, modes = _key_and_modes(each.modes)
        joins = "inactive" not in each.flags
        if number := channel_data.channel(run, each.name, auto_join=joins, key=key, modes=modes):
            channels[each.name.lower()] = (each, number)
    claims = Claims(run)
    for user in listed.users:
        _user(run, claims, user, channels)
    _lists(run, listed, channels)
    chat_logs.load(run, list(_logs(run, folder, channels, encoding)), zone)
    claims.finish()


def _file_headed(folder: Path, heading: str, kind: str) -> Path:
    """The names of the two files are up to the owner, but their first lines are not."""
    found = []
    for path in files_in(folder):
        with reading(path), path.open(encoding="utf-8-sig", errors="replace") as file:
            if file.read(200).lstrip().startswith(heading) and not _COPY.fullmatch(path.name):
                found.append(path)
    if len(found) != 1:
        names = ", ".join(path.name for path in found) or "none"
        raise fault(folder, 0, f"it should have one Eggdrop {kind} file, and has {names}")
    return found[0]


def _key_and_modes(words: list[str]) -> tuple[str, str]:
    letters, *parameters = words or [""]
    added, minus, removed = letters.partition("-")
    # A `+l` before `k` puts its parameter before the key.
    place = added.partition("k")[0].count("l")
    key = parameters.pop(place) if "k" in added and place < len(parameters) else ""
    return key, " ".join([added.replace("k", "").rstrip("+") + minus + removed, *parameters])


def _user(run: Import, claims: Claims, user: User, channels: Channels) -> None:
    if "b" in user.flags:
        run.report.tables["users"].leave("it is a bot", user.name)
        return
    if kicked := "k" in user.flags + "".join(flags for flags, _ in user.channels.values()):
        run.report.tables["flags"].leave("+k kicks by hostmask; `ban` does that here", user.name)
    levels = {name: _rights(user, channel) for name, (channel, _) in channels.items()}
    level = max(_LEVELS.get(flag, Level.USER) for flag in user.flags)
    if kicked and level == Level.USER and not any(rank for rank, _ in levels.values()):
        run.report.tables["users"].leave("it is there only to be kicked", user.name)
    elif account_id := claims.add(user.name, level, user.created_at):
        for name, (rank, automode) in levels.items():
            channel, channel_id = channels[name]
            info = (user.channels.get(name, ("", ""))[1] or user.info).removeprefix("@")
            greeting = info if "greet" in channel.flags else ""
            if rank or greeting:
                row = Row("channel levels", f"{channel.name} {user.name}", value=rank)
                run.bring(row, people.member, run, channel_id, account_id, rank, automode, greeting)


def _rights(user: User, channel: Channel) -> tuple[int, str]:
    """Return a level and an automode. A channel's own flags outweigh the global ones."""
    own = set(user.channels.get(channel.name.lower(), ("", ""))[0])
    flags = set(user.flags) - set(_LEVELS)
    for denial, denied in _DENIALS.items():
        if denial in own or denial in flags:
            flags -= set(denied)
        if denial in own:
            own -= set(denied)
    flags |= own
    level = max((_CHANNEL_LEVELS.get(flag, 0) for flag in flags), default=0)
    if "o" in flags and ("a" in flags or "autoop" in channel.flags):
        return level, "o"
    return level, "v" if "g" in flags or ("v" in flags and "autovoice" in channel.flags) else ""


def _lists(run: Import, listed: UserFile, channels: Channels) -> None:
    for (kind, name), entries in listed.lists.items():
        places = [place for key, place in channels.items() if name.lower() in ("", key)]
        for entry in entries:
            if kind == "ignore":
                channel_data.ignore(run, "", None, entry)
            elif kind != "ban":
                run.report.tables[f"{kind}s"].leave("this bot keeps no such list", entry.mask)
            elif not places:
                run.report.tables["bans"].leave("its channel did not come over", entry.mask)
            else:
                for channel, channel_id in places:
                    channel_data.ban(run, channel.name, channel_id, entry)


def _logs(
    run: Import, folder: Path, channels: Channels, encoding: str
) -> Iterator[tuple[LogFile, int]]:
    """Only the configuration's `logfile` lines say which file is which channel's."""
    tally = run.report.tables[chat_logs.FILES]
    confs = (path for path in files_in(folder) if path.suffix == ".conf")
    lines = (line for conf in confs for _, line in numbered_lines(conf, encoding))
    named = {found[2]: found[1] for found in map(_LOGFILE.fullmatch, lines) if found}
    if not named:
        run.report.notes.append("No .conf file names a channel's log. `import log` reads any.")
    for name, channel in named.items():
        base = folder / name
        suffix = re.compile(rf"{re.escape(base.name)}([._-]?\d.*|\.yesterday)?(\.gz)?")
        paths = [path for path in files_in(base.parent) if suffix.fullmatch(path.name)]
        if not paths or channel.lower() not in channels:
            tally.leave("it is not there, or its channel did not come over", name)
            continue
        for path in paths:
            if day := first_day_of(path, EGGDROP, encoding):
                yield LogFile(path, EGGDROP, channel, day, encoding), channels[channel.lower()][1]
            else:
                tally.leave("nothing gives its date; `import log --date` reads it", path.name)
