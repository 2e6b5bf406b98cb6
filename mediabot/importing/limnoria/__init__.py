"""Imports one network of a Limnoria or Supybot, from its registry and the folders that it names."""

from datetime import tzinfo
from pathlib import Path

from mediabot.importing import channel_data, chat_logs, community, people
from mediabot.importing.chat_logs.finding import place_of
from mediabot.importing.chat_logs.formats import LIMNORIA
from mediabot.importing.chat_logs.reader import LogFile
from mediabot.importing.claims import Claims
from mediabot.importing.files import fault, files_in, files_under, reading
from mediabot.importing.limnoria import files
from mediabot.importing.limnoria.files import Block, Registry, folder_name
from mediabot.importing.limnoria.plugins import ChannelData
from mediabot.importing.run import Import, Row
from mediabot.runtime.errors import Unavailable
from mediabot.store.accounts import Level
from mediabot.store.signatures import Signature

ORIGIN = "limnoria"

_LEVELS = {"owner": Level.OWNER, "admin": Level.ADMINISTRATOR}
_CHANNEL_LEVELS = {"op": 400, "halfop": 75, "voice": 25}  # A Limnoria op also manages members.

Channels = dict[str, tuple[str, int]]  # Each channel's name and new id, by `folder_name`.


def bring_over(run: Import, path: Path, wanted: str, zone: tzinfo | None) -> None:
    """`wanted` is Limnoria's name for the network. Without a zone, there must be no logs."""
    registry = Registry(path)
    network, conf = _network(registry, wanted), registry.folder("conf", "conf")
    if conf / "users.conf" not in files_in(conf):
        raise fault(conf, 0, "Limnoria's users.conf should be in this folder")
    for name, default in (("data", "data"), ("log", "logs")):
        if not (folder := registry.folder(name, default)).is_dir():
            run.report.notes.append(f"There is no folder {folder}, so nothing came from it.")
    blocks = files.blocks(conf / "channels.conf", "channel")
    channels = _channels(run, registry, network, blocks)
    claims = Claims(run)
    users = _users(run, claims, files.blocks(conf / "users.conf", "user"), channels)
    for block in blocks:
        if place := channels.get(folder_name(block.title)):
            for entry in block.listed("ban"):
                channel_data.ban(run, *place, entry)
            for entry in block.listed("ignore"):
                channel_data.ignore(run, *place, entry)
    for entry in files.ignores(conf / "ignores.conf"):
        channel_data.ignore(run, "", None, entry)
    for name, channel_id in channels.values():
        run.progress(name, 0)
        ChannelData(run, name, channel_id, users).bring_over(registry.data_folder(name))
    for other in files_in(registry.folder("data", "data")):
        run.report.tables["other files"].leave("it is not read", other.name)
    _logs(run, registry, network, channels, zone)
    claims.finish()


def _network(registry: Registry, wanted: str) -> str:
    names = registry.get("networks").lower().split()
    if wanted.lower() in names:
        return wanted.lower()
    if wanted or len(names) > 1:
        raise Unavailable("usage", f"give --from with one of its networks: {', '.join(names)}")
    return names[0]


def _channels(run: Import, registry: Registry, network: str, blocks: list[Block]) -> Channels:
    """Import the channels joined on this network, and those with data that no network joins."""
    joined = registry.get(f"networks.{network}.channels").split()
    listed = [
        registry.get(f"networks.{each}.channels") for each in registry.get("networks").split()
    ]
    taken = {folder_name(name) for names in listed for name in names.split()}
    with reading(data := registry.folder("data", "data")):
        known = [each.name for each in sorted(data.glob("[#&]?*"))]
    known += [block.title for block in blocks if block.values("ban")]
    former = {folder_name(name): name for name in known if folder_name(name) not in taken}
    channels: Channels = {}
    for name in (*joined, *former.values()):
        key = registry.get(f"networks.{network}.channels.key", channel=name)
        if number := channel_data.channel(run, name, auto_join=name in joined, key=key):
            channels[folder_name(name)] = (name, number)
    return channels


def _users(
    run: Import, claims: Claims, blocks: list[Block], channels: Channels
) -> dict[object, Signature]:
    users: dict[object, Signature] = {}
    for block in blocks:
        if not block.title.isdecimal() or len(block.values("name")) != 1:
            raise fault(block.path, 0, f"user {block.title} should have a number and one name")
        (name,), rights = block.values("name"), list(map(str.lower, block.values("capability")))
        number = None
        if block.values("ignore") == ["True"]:
            run.report.tables["users"].leave("the old bot ignored them", name)
        else:
            number = claims.add(name, max(_LEVELS.get(each, Level.USER) for each in (*rights, "")))
        users[int(block.title)] = community.signature(run, name, number)
        if number:
            _grant(run, name, number, rights, channels)
    return users


def _grant(run: Import, user: str, account_id: int, rights: list[str], channels: Channels) -> None:
    levels: dict[tuple[str, int], int] = {}
    for right in rights:
        channel, _, power = right.rpartition(",")
        if (place := channels.get(folder_name(channel))) and power in _CHANNEL_LEVELS:
            levels[place] = max(levels.get(place, 0), _CHANNEL_LEVELS[power])
        elif right not in _LEVELS:
            run.report.tables["capabilities"].leave("nothing here is like it", f"{user} {right}")
    for (name, channel_id), level in levels.items():
        row = Row("channel levels", f"{name} {user}", value=level)
        run.bring(row, people.member, run, channel_id, account_id, level)


def _logs(
    run: Import, registry: Registry, network: str, channels: Channels, zone: tzinfo | None
) -> None:
    folder, found = registry.folder("log", "logs") / "ChannelLogger", []
    others = set(registry.get("networks").lower().split()) - {network}
    tally = run.report.tables[chat_logs.FILES]
    with reading(folder):
        paths = list(files_under(folder)) if folder.is_dir() else []
    for path in paths:
        top = path.relative_to(folder).parts[0].lower()
        if top != network and (others or top[0] not in "#&"):
            tally.leave("it is not under this network's name; `import log` reads it", top)
        elif place := channels.get(folder_name(place_of(path)[1])):
            found.append((LogFile(path, LIMNORIA, place[0], None, "utf-8"), place[1]))
        else:
            tally.leave("its channel did not come over; `import log` reads it", path.name)
    nick = registry.get(f"networks.{network}.nick") or registry.get("nick")
    chat_logs.load(run, found, zone, nick)
