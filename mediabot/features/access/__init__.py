"""Levels on a channel, and who is ignored."""

from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import (
    CHANNEL_EDITOR,
    CHANNEL_OWNER,
    MASTER,
    TRUST_OPS,
    Account,
    Call,
    ChannelRows,
    Feature,
    Integer,
    Kept,
    LazyModule,
    Noun,
    Refusal,
    Room,
    ServicesAccount,
    Table,
    Text,
    User,
    Where,
    Word,
    a_holder,
    a_room,
    bare_nick,
    channel_level,
    channel_queries,
    complete_mask,
    holders_of,
    pack,
    require_whole_history,
)

if TYPE_CHECKING:
    from . import pages
else:
    pages = LazyModule(".pages", __package__)

IGNORES_MAX = 200  # For a network, and for each channel.
LEVELS_MAX = 1000  # On one channel. More are refused.

feature = Feature(
    "access", Text("channel levels and ignores"), chansets=[TRUST_OPS], pages=lambda: pages.PAGES
)
feature.stores(
    Table(
        "services_access",
        "Each services account's level on a channel.",
        "Until changed.",
        person=Kept("It is a right that the channel's staff gave. `del` ends it."),
        channel=ChannelRows(),
        noun=Noun("access level", "access levels"),
    )
)


def _require_rank(call: Call, holder: Account | ServicesAccount, level: int) -> None:
    if call.rank() <= max(level, call.room.registration.levels.get(holder.id, 0)):
        raise Refusal("You can only give or take levels below your own.")


def _a_future_member(call: Call, word: str) -> Account | ServicesAccount:
    """Read an account's name. People often type a nick, so the refusal says what to type."""
    try:
        return a_holder(call, word)
    except Refusal as unknown:
        if word.startswith("$"):
            raise
        if (user := _member(call, word)) and user.account:
            raise Refusal(
                "{refusal} To use their services account, write {name}",
                refusal=unknown.text,
                name=ServicesAccount(user.account).name,
            ) from None
        advice = f"{call.prefix}adduser"
        raise Refusal(
            "{refusal} A Master makes one with {command}", refusal=unknown.text, command=advice
        ) from None


def _member(call: Call, word: str) -> User | None:
    user = call.network.state.user(bare_nick(word))
    return user if user and call.room.channel in user.channels else None


@feature.command(
    "add",
    Text("Give a level on a channel to an account, or to a services account."),
    example="add #lab ben 100",
    args=[Word("user|$a:account", _a_future_member), Integer("level", 0, CHANNEL_OWNER)],
    needs=channel_level(400),
    where=Where.CHANNEL,
)
async def grant(call: Call, holder: Account | ServicesAccount, level: int) -> None:
    _require_rank(call, holder, level)
    levels = call.room.registration.levels
    if holder.id not in levels and len(levels) >= LEVELS_MAX:
        raise Refusal("That channel has its limit of {most} levels.", most=LEVELS_MAX)
    await call.change_over(holder, channel_queries.grant, call.room.id, holder.id, level)
    call.notice(_level_of(holder, call.room))


@feature.command(
    "del",
    Text("Take away an account's level on a channel."),
    example="del #lab ben",
    args=[Word("user|$a:account", a_holder)],
    needs=channel_level(400),
    where=Where.CHANNEL,
)
async def revoke(call: Call, holder: Account | ServicesAccount) -> None:
    _require_rank(call, holder, 0)
    await call.change_over(holder, channel_queries.revoke, call.room.id, holder.id)
    call.notice(_level_of(holder, call.room))


def _a_holder_or_nick(call: Call, word: str) -> Account | ServicesAccount:
    """Read an account, or `=nick` for whichever of that nick's accounts has the higher level."""
    if not word.startswith("="):
        return a_holder(call, word)
    user, levels = _member(call, word[1:]), call.room.registration.levels
    if not (user and (holders := holders_of(call.room, user))):
        raise Refusal("Nobody of that nick is logged in there.")
    best = max(holders, key=lambda holder: levels.get(holder, -1))
    return call.bot.directory.accounts[best] if isinstance(best, int) else ServicesAccount(best)


@feature.command(
    "access",
    Text("Show the levels on a channel: everyone's, an account's, or that of `=nick`."),
    example="access #lab ben",
    args=[Word("user|$a:account", _a_holder_or_nick, optional=True)],
    where=Where.CHANNEL,
)
async def access(call: Call, holder: Account | ServicesAccount | None) -> None:
    if holder is None or holder.id not in call.holders:
        await require_whole_history(call)
    if holder:
        call.notice(_level_of(holder, call.room))
        return
    ranked = sorted(call.room.registration.levels.items(), key=lambda item: -item[1])
    name_of = partial(channel_queries.holder_name, call.bot.directory.accounts)
    lines = pack(f"{name_of(held)} {level}" for held, level in ranked)
    nobody = Text("Nobody has a level there.")
    call.page(lines or [nobody], private=True)


def _level_of(holder: Account | ServicesAccount, room: Room) -> Text:
    name, level = holder.name, room.registration.levels.get(holder.id)
    if level is None:
        return Text("{name} has no level on {channel}.", name=name, channel=room.name)
    return Text("{name} has level {level} on {channel}.", name=name, level=level, channel=room.name)


def _a_mask(call: Call, word: str) -> str:
    if len(word) > 200:
        raise ValueError
    return call.network.fold(complete_mask(word))


_PLACE = Word("#channel", a_room, optional=True)


def _place(call: Call, named: Room | None) -> Room | None:
    """With no channel named, a Master means the whole network, and anybody else this channel."""
    if named or (call.subject and not call.has(MASTER)):
        return call.room
    call.require(MASTER)
    call.needs = MASTER
    return None


@feature.command(
    "ignore",
    Text(
        "Pay no heed to a nick or a mask in a channel. With none named, a Master ignores it "
        "everywhere."
    ),
    example="ignore *!*@spam.example",
    args=[_PLACE, Word("hostmask", _a_mask)],
    needs=CHANNEL_EDITOR,
    where=Where.NAMED,
)
async def ignore(call: Call, room: Room | None, mask: str) -> None:
    network, room = call.network, _place(call, room)
    if not mask.strip("*?!@.") or (
        call.user and network.state.isupport.matches(mask, call.user.source)
    ):
        raise Refusal("That mask would silence you too.")
    if len((room or network).ignores) >= IGNORES_MAX:
        raise Refusal("That ignore list is full.")
    await call.change(channel_queries.ignore, network.name, room.id if room else None, mask)
    if room:
        call.notice(Text("Ignoring {mask} in {channel}.", mask=mask, channel=room.name))
    else:
        call.notice(Text("Ignoring {mask}", mask=mask))


@feature.command(
    "unignore",
    Text("Undo `ignore`."),
    example="unignore *!*@spam.example",
    args=[_PLACE, Word("hostmask", _a_mask)],
    needs=CHANNEL_EDITOR,
    where=Where.NAMED,
)
async def unignore(call: Call, room: Room | None, mask: str) -> None:
    place = room.id if (room := _place(call, room)) else None
    if not await call.change(channel_queries.unignore, call.network.name, place, mask):
        raise Refusal("{mask} is not ignored there.", mask=mask)
    call.notice(Text("Listening to {mask} again.", mask=mask))


@feature.command(
    "ignores",
    Text("List the ignored masks."),
    args=[_PLACE],
    needs=CHANNEL_EDITOR,
    where=Where.NAMED,
)
def list_ignores(call: Call, room: Room | None) -> None:
    nobody = Text("Nobody is ignored there.")
    call.page(pack((_place(call, room) or call.network).ignores) or [nobody], private=True)
