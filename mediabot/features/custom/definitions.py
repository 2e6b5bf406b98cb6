"""Makes, changes and finds custom commands and aliases.

A channel's own are for its editors to change. One of the whole bot needs an Administrator, and to
replace or delete it takes its author or a Master.
"""

from collections.abc import Callable

from mediabot.plugin import (
    ADMINISTRATOR,
    MASTER,
    Call,
    Plural,
    Refusal,
    Room,
    Text,
    first_word,
    fold_accents,
    pack,
    plain,
    shorten,
    utc_minute,
)

from . import aliases, queries, template
from .book import Book, preview
from .declaration import feature
from .queries import CustomCommand

RESULTS = 5
RESULTS_MAX = 20


def _bare(call: Call, word: str) -> str:
    return word.removeprefix(call.subject.prefix if call.subject else call.prefix)


def _channel_id(call: Call) -> int | None:
    return call.subject.id if call.subject else None


def _existing(custom: CustomCommand | None, name: str) -> CustomCommand:
    if custom is None:
        name = shorten(name, 70)
        raise Refusal("There is no custom command {name}.", name=name)
    return custom


def _found(call: Call, name: str) -> CustomCommand:
    return _existing(call.bot.service(Book).get(_bare(call, name), call.subject), name)


async def _definition(call: Call, text: str) -> tuple[bool, str | None, str]:
    """Return whether a command is an action, its category if one is given, and its template."""
    kind, rest = first_word(text)
    if kind.lower() not in {"message", "action"}:
        is_action, text = template.split_action(text)
        return is_action, None, template.accepted(text)
    category, text = first_word(rest)
    known = [name for name, _ in await call.db.read(queries.categories)]
    call.require(call.needs)
    if not text or fold_accents(category) not in map(fold_accents, known):
        raise Refusal(
            "After `message` or `action` come a category and the text. I have: {known}. Or give "
            "the text alone, with /me before an action.",
            known=shorten(", ".join(known), 200),
        )
    return kind.lower() == "action", category, template.accepted(text)


async def _create(call: Call, custom: CustomCommand) -> None:
    registry, name = call.bot.commands, custom.name
    namesake = registry.fallback(custom.key, None)  # For example, a script's command.
    if registry.is_declared(name) or (namesake and namesake.feature != feature.name):
        raise Refusal("{name} is one of my own commands.", name=name)

    def decide(found: CustomCommand | None) -> CustomCommand:
        if found and (found.is_alias or custom.is_alias):
            raise Refusal("{name} already exists. Delete it first, with remcmd.", name=found.name)
        if found:
            raise Refusal("{name} already exists. Replace it with modcmd.", name=found.name)
        return custom

    await call.bot.service(Book).change(custom.channel_id, name, decide)
    if custom.channel_id is None:
        call.notice(Text("{prefix}{name} is ready.", prefix=call.prefix, name=name))
    else:
        room = call.room
        call.notice(
            Text("{name} is ready in {channel}.", name=room.prefix + name, channel=room.name)
        )


def _new(call: Call, word: str, text: str) -> CustomCommand:
    name, owner_id = template.accepted_name(_bare(call, word)), call.account and call.account.id
    now, here = int(call.bot.now()), _channel_id(call)
    return CustomCommand(name, False, queries.GENERAL, text, owner_id, now, channel_id=here)


async def add(call: Call, named: Room | None, word: str, text: str) -> None:
    is_action, category, text = await _definition(call, text)
    custom = _new(call, word, text)._replace(is_action=is_action)
    if category:
        custom = custom._replace(category=category)
    if category and not named and call.has(ADMINISTRATOR):
        custom = custom._replace(channel_id=None)
    await _create(call, custom)


async def add_alias(call: Call, word: str, line: str) -> None:
    line = _bare(call, plain(line).removeprefix("= "))
    alias = _new(call, word, line)._replace(is_alias=True)
    command, fixed_words = call.bot.service(Book).target_of(call, line)
    if command.name == alias.key and command.feature == feature.name:
        raise Refusal("An alias cannot stand for another alias.")
    aliases.require_harmless(call, command, fixed_words)
    call.require(call.needs_for(command) or command.needs)
    await _create(call, alias)


async def _edit(
    call: Call,
    named: Room | None,
    name: str,
    edit: Callable[[CustomCommand], CustomCommand | None],
    *,
    owner_only: bool = False,
) -> None:
    chosen = _found(call, name)
    is_shared = chosen.channel_id is None
    if is_shared and (named or not call.has(ADMINISTRATOR)):
        raise Refusal(
            "{name} belongs to the whole bot. Here you can disable it, or make your own "
            "with addcmd.",
            name=chosen.name,
        )
    only_of = call.actor.id if is_shared and owner_only and not call.has(MASTER) else None

    def decide(found: CustomCommand | None) -> CustomCommand | None:
        custom = _existing(found, name)
        if only_of and custom.owner_id != only_of:
            raise Refusal("{name} is not yours: that needs a Master.", name=custom.name)
        return edit(custom)

    await call.bot.service(Book).change(chosen.channel_id, chosen.name, decide)


async def modify(call: Call, named: Room | None, name: str, text: str) -> None:
    is_action, category, text = await _definition(call, text)

    def replace(custom: CustomCommand) -> CustomCommand:
        if custom.is_alias:
            raise Refusal("{name} is an alias. Delete it, and make it again.", name=custom.name)
        group = category or custom.category
        return custom._replace(is_action=is_action, category=group, template=text)

    await _edit(call, named, name, replace, owner_only=True)
    call.notice(Text("{name} is changed.", name=name))


async def remove(call: Call, named: Room | None, name: str, *, only_alias: bool = False) -> None:
    custom = call.bot.service(Book).get(_bare(call, name), call.subject)
    if only_alias and not (custom and custom.is_alias):
        raise Refusal("There is no alias {name} here.", name=shorten(name, 70))
    await _edit(call, named, name, lambda _: None, owner_only=True)
    call.notice(Text("{name} is deleted.", name=name))


async def hold(call: Call, named: Room | None, name: str, state: str | None) -> None:
    held = not _found(call, name).held if state == "toggle" else state != "off"
    await _edit(call, named, name, lambda custom: custom._replace(held=held))
    if held:
        call.notice(Text("{name} is suspended.", name=name))
    else:
        call.notice(Text("{name} is back in use.", name=name))


async def add_category(call: Call, word: str) -> None:
    name = template.accepted_name(word)
    await call.db.write(queries.add_category, name)
    call.notice(Text("The category {name} is ready.", name=name))


async def change_category(call: Call, category: str, name: str) -> None:
    await _edit(call, None, name, lambda custom: custom._replace(category=category))
    call.notice(Text("{name} is now in {category}.", name=name, category=category))


def test(call: Call, name: str, arguments: str | None) -> None:
    text = preview(_found(call, name), call, arguments)
    call.notice(text if text.strip() else Text("(It says nothing.)"))


async def show(call: Call, name: str) -> None:
    chosen = _found(call, name)  # Only the database counts its uses.
    custom = _existing(await call.db.read(queries.get, chosen.name, chosen.channel_id), name)
    owner = call.bot.directory.accounts.get(custom.owner_id or 0)
    details: list[Text | str] = [
        "alias" if custom.is_alias else "action" if custom.is_action else "message",
        call.room.name if custom.channel_id else custom.category,
        *([Text("by {owner}", owner=owner.name)] if owner else []),
        utc_minute(custom.created_at),
        Plural("{count} use", "{count} uses", count=custom.hits),
        *([Text("suspended")] if custom.held else []),
    ]
    call.notice(f"{custom.name} [{', '.join(map(call.render_private, details))}] {custom.template}")


async def list_aliases(call: Call) -> None:
    found = await call.db.read(queries.aliases, call.room.id)
    lines = pack((f"\x02{each.name}\x02 {shorten(each.template, 120)}" for each in found), " | ")
    call.page(lines or [Text("This channel has no alias.")], private=True)


async def search(call: Call, words: str) -> None:
    start, _, last = words.rpartition(" ")
    limit = RESULTS
    if start and last.isdecimal() and 1 <= int(last) <= RESULTS_MAX:
        words, limit = start, int(last)
    found = await call.db.read(queries.page, limit + 1, words=words, channel_id=_channel_id(call))
    items = [f"\x02{each.name}\x02 {shorten(plain(each.template), 60)}" for each in found[:limit]]
    if found[limit:]:
        items.append(call.render_private(Text("and others")))
    nothing = Text("No custom command has those words.")
    call.page(pack(items, " | ") or [nothing], private=True)


async def count(call: Call, category: str | None) -> None:
    if category:
        items = await call.db.read(queries.names_in, category, _channel_id(call))
    else:
        sizes = await call.db.read(queries.categories, _channel_id(call))
        items = [f"{name} ({size})" for name, size in sizes]
    call.page(pack(items) or [Text("That category is empty.")], private=True)
