"""Registering channels, and their settings."""

import re
from collections.abc import Callable
from sqlite3 import Connection
from typing import TYPE_CHECKING

from mediabot.plugin import (
    ADMINISTRATOR,
    CHANNEL_MANAGER,
    CHANNEL_NAME,
    CHANNEL_OWNER,
    DID_YOU_MEAN,
    LANG_FR,
    MASTER,
    NO_COLORS,
    Account,
    Bot,
    Call,
    Feature,
    LazyModule,
    Refusal,
    Rest,
    Room,
    Text,
    UsageError,
    Where,
    Word,
    an_account,
    channel_level,
    channel_queries,
    events,
    fold_accents,
    lazy_pattern,
    nearest,
    pack,
    read_kept_modes,
    sees_whole_history,
    shorten,
    utc_minute,
)

if TYPE_CHECKING:
    from mediabot.services import channel_ops

    from . import pages
else:
    pages = LazyModule(".pages", __package__)
    channel_ops = LazyModule("mediabot.services.channel_ops")


KEY_MAX_CHARS = 64

feature = Feature(
    "channels",
    Text("channels and their settings"),
    chansets=[LANG_FR, NO_COLORS, DID_YOU_MEAN],
    pages=lambda: pages.PAGES,
)

# Finds a key to mask: what follows `key`, a mistyping of `key`, or a mode that takes a key.
_KEY = lazy_pattern(
    r"^(?:[#&]\S* )?+(?:chanmode \S*k\S*|\+k|(?!description|auto_join|chanmode)\w+)"
    r"[ =:]+(?!(?:on|off|none)$)(.+)",
    re.IGNORECASE,
)
_AFTER = lazy_pattern(r"^\S+ (.+)")  # People put a key after a channel's name, as for /join.
_FIELDS = ("key", "chanmode", "description", "auto_join")
_SIGNS = {
    **dict.fromkeys(["on", "yes", "true", "1", "enable", "oui", "si"], "+"),
    **dict.fromkeys(["off", "no", "false", "0", "disable", "non"], "-"),
}
_VALUE = Rest("value", max_bytes=300, optional=True).hiding(_KEY)
_VALUE.audited_after("[-+].*|auto_join|chanmode")
_SAVED = Text("Saved.")


def _a_channel_name(call: Call, word: str) -> str:
    if not call.network.state.isupport.is_channel(word):
        raise ValueError
    return CHANNEL_NAME.read(word, "")


def _an_owner(call: Call, word: str) -> Account:
    try:
        return an_account(call, word)
    except Refusal:
        raise Refusal(
            "After the channel comes its owner's account, and none has that name. To give a key, "
            "register the channel first, then say in private: chanset #channel key <key>"
        ) from None


@feature.command(
    "addchan",
    Text("Register a channel and join it. The user, or else you, gets level 500 there."),
    example="addchan #owls ben",
    args=[Word("#channel", _a_channel_name), Word("user", _an_owner, optional=True).hiding(_AFTER)],
    needs=ADMINISTRATOR,
)
async def add_channel(call: Call, name: str, owner: Account | None) -> None:
    network, now, owner_id = call.network, call.bot.now(), (owner or call.actor).id
    fold = network.state.isupport.fold

    def register(db: Connection) -> None:
        added = channel_queries.register(db, network.name, [name], fold, now)
        if not added:
            raise Refusal("{channel} is already registered.", channel=name)
        channel_queries.grant(db, added[0], owner_id, CHANNEL_OWNER)

    await call.change(register)
    if owner:  # The audit record of `addchan` masks the owner's name, as it might be a key.
        details = f"{owner.name} {CHANNEL_OWNER}"
        call.bot.dispatcher.audit(call, "add", details, room=network.room(name))
    call.notice(Text("{channel} is registered.", channel=name))


@feature.command(
    "join",
    Text("Go back into a registered channel."),
    example="join #lab",
    needs=CHANNEL_MANAGER,
    where=Where.CHANNEL,
)
async def join(call: Call) -> None:
    room = call.room
    if not room.registration.auto_join:
        await call.change(channel_queries.set_field, room.id, "auto_join", True)
    elif room.channel is None and call.network.state.may_join:
        # Join now, without waiting for the next retry.
        call.network.outbox.send("JOIN", room.name, *room.registration.join_key.split())
    if room.channel:
        call.notice(Text("I am in {channel}.", channel=room.name))
    else:
        call.notice(Text("Joining {channel}.", channel=room.name))


@feature.command(
    "part",
    Text("Leave a channel, until `join`."),
    example="part #lab",
    needs=channel_level(CHANNEL_OWNER),
    where=Where.CHANNEL,
)
async def part(call: Call) -> None:
    room = call.room
    await call.change(channel_queries.set_field, room.id, "auto_join", False)
    call.notice(Text("Leaving {channel}.", channel=room.name))
    if room.channel:  # Leave last, since the caller's login may end when the bot does.
        call.network.outbox.query("PART", room.name)


@feature.command(
    "chanlist",
    Text("List the registered channels."),
    aliases=["channels", "channellist"],
    needs=MASTER,
)
def list_channels(call: Call) -> None:
    absent = call.render_private(Text("absent"))
    lines = [
        f"{name}: {line}" if len(call.bot.networks) > 1 else line
        for name, network in call.bot.networks.items()
        for line in pack(
            f"{room.name} ({len(room.channel.members) if room.channel else absent})"
            for _, room in sorted(network.rooms.items())
        )
    ]
    call.page(lines or [Text("No channel yet.")], private=True)


@feature.command(
    "chaninfo",
    Text("Show a channel's registration."),
    example="chaninfo #lab",
    where=Where.CHANNEL,
)
def channel_info(call: Call) -> None:
    room, record, accounts = call.room, call.room.registration, call.bot.directory.accounts
    since = utc_minute(record.created_at)
    owners = [
        channel_queries.holder_name(accounts, held)
        for held, level in record.levels.items()
        if level == CHANNEL_OWNER
    ]
    owners = owners if sees_whole_history(call) else []
    lines: list[Text | str] = [
        Text("{channel} was registered {date}.", channel=room.name, date=since),
        *(Text("Owners: {names}", names=line) for line in pack(owners)),
        *pack(filter(None, [record.description])),
    ]
    if call.has(CHANNEL_MANAGER):
        call.needs = CHANNEL_MANAGER
        lines.append(_flags(call, room))
    call.page(lines, private=True)


def _flags(call: Call, room: Room) -> str:
    chansets = sorted(call.bot.chansets.values(), key=lambda each: (not room.has(each), each.name))
    return f"{room.name}: " + " ".join("-+"[room.has(each)] + each.name for each in chansets)


@feature.command(
    "chanset",
    Text(
        "Show a channel's flags, or set: +Flag, -Flag, Flag on, Flag off, key <key|none>, "
        "chanmode <+modes|none>, description <text>, auto_join <on|off>."
    ),
    example="chanset #lab +NoColors",
    args=[Word("setting", optional=True), _VALUE],
    needs=CHANNEL_MANAGER,
    where=Where.CHANNEL,
)
async def chanset(call: Call, setting: str | None, value: str | None) -> None:
    room, change, value = call.room, call.change, value or ""
    if setting is None:
        call.notice(_flags(call, room))
        return
    setting, value = _with_sign(call, setting, value)
    if flag := call.bot.chansets.get(setting.lower()):
        state = "-+"[room.has(flag)] + flag.name
        call.notice(f"{room.name}: {state}. {call.render_private(flag.description)}")
        return
    if setting[0] in "+-":
        flags = dict(_a_flag(call, word) for word in (setting, *value.split()))
        if any(on and call.bot.chansets[name.lower()].owner_only for name, on in flags.items()):
            call.require(channel_level(CHANNEL_OWNER), room)
        await change(channel_queries.set_flags, room.id, flags)
        done = " ".join("-+"[enabled] + name for name, enabled in flags.items())
        now = Text("{channel} is now {flags}.", channel=room.name, flags=done)
        call.notice(" ".join(map(call.render_private, [now, *_still_needed(call, flags)])))
        return
    match setting.lower(), value.lower():
        case "key", key if key:
            key = "" if key == "none" else _a_key(call, value)
            await change(channel_queries.set_field, room.id, "join_key", key)
            _set_key(room, call.notice)
        case "chanmode", "":
            call.notice(f"{room.name}: chanmode {room.registration.modes or 'none'}")
            return
        case "chanmode", _:
            await _keep_modes(call, value)
            return
        case "description", _:
            await change(channel_queries.set_field, room.id, "description", value)
        case "auto_join", "on" | "off" as state:
            await change(channel_queries.set_field, room.id, "auto_join", state == "on")
        case _:
            raise UsageError
    call.notice(_SAVED)


def _with_sign(call: Call, setting: str, value: str) -> tuple[str, str]:
    """Turn `Flag on` and `Flag=off` into `+Flag` and `-Flag`. Anything else stays as it is."""
    name, *words = f"{setting} {value}".replace("=", " ").split() or [setting]
    if name.lower() in _FIELDS or name[0] in "+-" or not words:
        return setting, value
    if sign := _SIGNS.get(fold_accents(" ".join(words))):
        return sign + name, ""
    if name.lower() in call.bot.chansets:
        raise UsageError
    return setting, value


def _still_needed(call: Call, flags: dict[str, bool]) -> list[Text]:
    return [
        Text("+{flag} also needs {requirement}.", flag=name, requirement=lack)
        for name, enabled in flags.items()
        if enabled and (lack := call.bot.chansets[name.lower()].lacks(call.room))
    ]


async def _keep_modes(call: Call, text: str) -> None:

    room, state = call.room, call.network.state
    modes = "" if text.lower() == "none" else read_kept_modes(state.isupport, text)
    await call.change(channel_queries.set_field, room.id, "modes", modes)
    if not modes or (room.channel and state.has_status(room.channel, state.me, "o")):
        call.notice(_SAVED)
        if modes:
            wanted = state.isupport.parse_modes(modes.split())
            channel_ops.report_refusals(
                map(channel_ops.channel_ops(room).ensure, wanted), call.notice
            )
    else:
        call.notice(
            Text("Saved. I will set them once I am an operator on {channel}.", channel=room.name)
        )


def _a_key(call: Call, key: str) -> str:
    longest = min(KEY_MAX_CHARS, call.network.state.isupport.number("KEYLEN", KEY_MAX_CHARS))
    if len(key) > longest or not key.isprintable() or set(key) & set(" ,:"):
        raise Refusal(
            "A key is one word of up to {most} characters, with no comma or colon.", most=longest
        )
    return key


def _set_key(room: Room, tell: Callable[[Text], None] = lambda _: None) -> None:
    """Give the channel its stored key, if the bot has the status to, and pass on a refusal."""
    state = room.network.state
    if room.channel and state.has_status(room.channel, state.me, "o"):
        channel_ops.report_refusals(
            channel_ops.channel_ops(room).key(room.registration.join_key), tell
        )


@feature.on(events.Surveyed)
def restore_key(bot: Bot, event: events.Surveyed) -> None:
    """Set the stored key if the bot is alone in the channel, since an empty channel loses its key.

    Otherwise the key is left as the operators have it.
    """
    room = event.room
    if room.registration.join_key and room.channel and len(room.channel.members) == 1:
        _set_key(room)


def _a_flag(call: Call, word: str) -> tuple[str, bool]:
    chansets = call.bot.chansets
    if word[0] not in "+-":
        raise UsageError
    if found := chansets.get(word[1:].lower()):
        return found.name, word[0] == "+"
    hint, word = nearest(word[1:].lower(), chansets), shorten(word, 40)
    advice = word[0] + chansets[hint].name if hint else f"{call.prefix}help chansets"
    raise Refusal("There is no flag {word}. Try {command}", word=word, command=advice)
