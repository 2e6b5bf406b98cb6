"""Levels on a channel, and who is ignored."""

from mediabot.plugin import (
    CHANNEL_OWNER,
    MASTER,
    Account,
    Call,
    Feature,
    Integer,
    Refusal,
    Room,
    Text,
    Where,
    Word,
    a_room,
    an_account,
    channel_level,
    channel_queries,
    channel_rank,
    complete_mask,
    pack,
    require_whole_history,
)

IGNORES_MAX = 200  # For a network, and for each channel.

feature = Feature("access", Text("channel levels and ignores"))


def _require_rank(call: Call, account: Account, level: int) -> None:
    levels = call.room.registration.levels
    if channel_rank(call.actor, levels) <= max(level, levels.get(account.id, 0)):
        raise Refusal("You can only give or take levels below your own.")


def _a_future_member(call: Call, name: str) -> Account:
    """People try a nick here first."""
    try:
        return an_account(call, name)
    except Refusal as unknown:
        advice = f"{call.prefix}adduser"
        raise Refusal(
            "{refusal} A Master makes one with {command}", refusal=unknown.text, command=advice
        ) from None


@feature.command(
    "add",
    Text("Give an account a level on a channel."),
    example="add #lab ben 100",
    args=[Word("user", _a_future_member), Integer("level", 0, CHANNEL_OWNER)],
    needs=channel_level(400),
    where=Where.CHANNEL,
)
async def grant(call: Call, account: Account, level: int) -> None:
    _require_rank(call, account, level)
    await call.change_over(account, channel_queries.grant, call.room.id, account.id, level)
    call.notice(_level_of(account, call.room))


@feature.command(
    "del",
    Text("Take away an account's level on a channel."),
    example="del #lab ben",
    args=[Word("user", an_account)],
    needs=channel_level(400),
    where=Where.CHANNEL,
)
async def revoke(call: Call, account: Account) -> None:
    _require_rank(call, account, 0)
    await call.change_over(account, channel_queries.revoke, call.room.id, account.id)
    call.notice(_level_of(account, call.room))


def _an_account_or_nick(call: Call, word: str) -> Account:
    if not word.startswith("="):
        return an_account(call, word)
    user = call.network.state.user(word[1:])
    is_member = user is not None and call.room.channel in user.channels
    if user and is_member and (account := call.bot.logins.account_of(call.network, user)):
        return account
    raise Refusal("Nobody of that nick is logged in there.")


@feature.command(
    "access",
    Text("Show the levels on a channel: everyone's, an account's, or that of `=nick`."),
    example="access #lab ben",
    args=[Word("user", _an_account_or_nick, optional=True)],
    where=Where.CHANNEL,
)
def access(call: Call, account: Account | None) -> None:
    if account is None or account != call.account:
        require_whole_history(call)
    if account:
        call.notice(_level_of(account, call.room))
        return
    ranked = sorted(call.room.registration.levels.items(), key=lambda item: -item[1])
    lines = pack(f"{call.bot.directory.accounts[held].name} {level}" for held, level in ranked)
    nobody = Text("Nobody has a level there.")
    call.page(lines or [nobody], private=True)


def _level_of(account: Account, room: Room) -> Text:
    name, level = account.name, room.registration.levels.get(account.id)
    if level is None:
        return Text("{name} has no level on {channel}.", name=name, channel=room.name)
    return Text("{name} has level {level} on {channel}.", name=name, level=level, channel=room.name)


def _a_mask(call: Call, word: str) -> str:
    if len(word) > 200:
        raise ValueError
    return call.network.fold(complete_mask(word))


_PLACE = Word("#channel", a_room, optional=True)


@feature.command(
    "ignore",
    Text("Pay no heed to a mask, in one channel or on the whole network."),
    example="ignore *!*@spam.example",
    args=[_PLACE, Word("hostmask", _a_mask)],
    needs=MASTER,
)
async def ignore(call: Call, room: Room | None, mask: str) -> None:
    network = call.network
    if not mask.strip("*?!@.") or (
        call.user and network.state.isupport.matches(mask, call.user.source)
    ):
        raise Refusal("That mask would silence you too.")
    if len((room or network).ignores) >= IGNORES_MAX:
        raise Refusal("That ignore list is full.")
    await call.change(channel_queries.ignore, network.name, room.id if room else None, mask)
    call.notice(Text("Ignoring {mask}", mask=mask))


@feature.command(
    "unignore",
    Text("Undo `ignore`."),
    example="unignore *!*@spam.example",
    args=[_PLACE, Word("hostmask", _a_mask)],
    needs=MASTER,
)
async def unignore(call: Call, room: Room | None, mask: str) -> None:
    place = room.id if room else None
    if not await call.change(channel_queries.unignore, call.network.name, place, mask):
        raise Refusal("{mask} is not ignored there.", mask=mask)
    call.notice(Text("Listening to {mask} again.", mask=mask))


@feature.command(
    "ignores",
    Text("List the ignored masks."),
    args=[_PLACE],
    needs=MASTER,
)
def list_ignores(call: Call, room: Room | None) -> None:
    nobody = Text("Nobody is ignored there.")
    call.page(pack((room or call.network).ignores) or [nobody], private=True)
