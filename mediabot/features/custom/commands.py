"""The commands that make, change and find custom commands."""

import re
from collections.abc import Callable
from functools import partial

from mediabot.plugin import (
    ADMINISTRATOR,
    MASTER,
    Call,
    Choice,
    Plural,
    Refusal,
    Rest,
    Text,
    Word,
    one_line,
    pack,
    plain,
    shorten,
    utc_minute,
)

from . import queries, template
from .book import Book, preview
from .declaration import feature
from .queries import CustomCommand

RESULTS = 5
RESULTS_MAX = 20

_NAME = re.compile(r"[^\W_][\w-]{0,63}")


_for_administrators = partial(feature.command, needs=ADMINISTRATOR)
_COMMAND, _CATEGORY = Word("command"), Word("category")
_DEFINITION = [_COMMAND, Choice("message", "action"), _CATEGORY, Rest("text", max_bytes=512)]


def _a_name(word: str) -> str:
    import unicodedata

    name = unicodedata.normalize("NFC", word)
    if not _NAME.fullmatch(name):
        raise Refusal("A name is a letter or digit, then up to 63 letters, digits, _ or -.")
    return name


def _a_template(text: str) -> str:
    if one_line(text) != text.replace("\t", " ") or not plain(text):
        raise Refusal("The text must have words, and no control code but colours and formatting.")
    template.check(text)
    return text


def _existing(custom: CustomCommand | None, name: str) -> CustomCommand:
    if custom is None:
        name = shorten(name, 70)
        raise Refusal("There is no custom command {name}.", name=name)
    return custom


async def _edit(
    call: Call,
    name: str,
    edit: Callable[[CustomCommand], CustomCommand | None],
    *,
    owner_only: bool = False,
) -> None:
    actor_id, may_edit_any = call.actor.id, not owner_only or call.has(MASTER)

    def decide(found: CustomCommand | None) -> CustomCommand | None:
        custom = _existing(found, name)
        if not may_edit_any and custom.owner_id != actor_id:
            raise Refusal("{name} is not yours: that needs a Master.", name=custom.name)
        return edit(custom)

    await call.bot.service(Book).change(name, decide)


@_for_administrators(
    "addcmd",
    Text("Make a command that anyone can use. `cmdvars` lists the placeholders."),
    example="addcmd tea action General pours %target% some %choose{green|black} tea",
    args=_DEFINITION,
)
async def add(call: Call, word: str, kind: str, category: str, text: str) -> None:
    name, registry = _a_name(word.removeprefix(call.prefix)), call.bot.commands
    namesake = registry.find(name)[0]
    if registry.is_declared(name) or (namesake and namesake.feature != feature.name):
        raise Refusal("{name} is one of my own commands.", name=name)
    now = int(call.bot.now())
    custom = CustomCommand(name, kind == "action", category, _a_template(text), call.actor.id, now)

    def decide(found: CustomCommand | None) -> CustomCommand:
        if found:
            raise Refusal("{name} already exists. Replace it with modcmd.", name=found.name)
        return custom

    await call.bot.service(Book).change(name, decide)
    call.notice(Text("{prefix}{name} is ready.", prefix=call.prefix, name=name))


@_for_administrators(
    "modcmd",
    Text("Replace a custom command: your own, or any for a Master."),
    example="modcmd tea message General Tea for %n!",
    args=_DEFINITION,
)
async def modify(call: Call, name: str, kind: str, category: str, text: str) -> None:
    text, is_action = _a_template(text), kind == "action"
    await _edit(
        call,
        name,
        lambda custom: custom._replace(is_action=is_action, category=category, template=text),
        owner_only=True,
    )
    call.notice(Text("{name} is changed.", name=name))


@_for_administrators(
    "remcmd",
    Text("Delete a custom command: your own, or any for a Master."),
    example="remcmd tea",
    args=[_COMMAND],
)
async def remove(call: Call, name: str) -> None:
    await _edit(call, name, lambda _: None, owner_only=True)
    call.notice(Text("{name} is deleted.", name=name))


@_for_administrators(
    "holdcmd",
    Text("Suspend a custom command, or restore it with `off`."),
    example="holdcmd tea",
    args=[_COMMAND, Choice("on", "off", "toggle", optional=True)],
)
async def hold(call: Call, name: str, state: str | None) -> None:
    held = state != "off"
    if state == "toggle":
        held = not (await _read(call, name)).held
        call.require(call.needs)
    await _edit(call, name, lambda custom: custom._replace(held=held))
    if held:
        call.notice(Text("{name} is suspended.", name=name))
    else:
        call.notice(Text("{name} is back in use.", name=name))


@_for_administrators(
    "addcatcmd",
    Text("Make a category of commands."),
    example="addcatcmd Drinks",
    args=[_CATEGORY],
)
async def add_category(call: Call, word: str) -> None:
    name = _a_name(word)
    await call.db.write(queries.add_category, name)
    call.notice(Text("The category {name} is ready.", name=name))


@_for_administrators(
    "chcatcmd",
    Text("Move a command to a category."),
    example="chcatcmd Drinks tea",
    args=[_CATEGORY, _COMMAND],
)
async def change_category(call: Call, category: str, name: str) -> None:
    await _edit(call, name, lambda custom: custom._replace(category=category))
    call.notice(Text("{name} is now in {category}.", name=name, category=category))


async def _read(call: Call, name: str) -> CustomCommand:
    return _existing(await call.db.read(queries.get, name.removeprefix(call.prefix)), name)


@_for_administrators(
    "testcmd",
    Text("Try a custom command in private."),
    example="testcmd tea ben",
    args=[_COMMAND, Rest("arguments", optional=True)],
)
async def test(call: Call, name: str, arguments: str | None) -> None:
    text = preview(await _read(call, name), call, arguments)
    call.notice(text if text.strip() else Text("(It says nothing.)"))


@feature.command(
    "showcmd",
    Text("Show a custom command."),
    example="showcmd tea",
    args=[_COMMAND],
)
async def show(call: Call, name: str) -> None:
    custom = await _read(call, name)
    owner = call.bot.directory.accounts.get(custom.owner_id or 0)
    details: list[Text | str] = [
        "action" if custom.is_action else "message",
        custom.category,
        *([Text("by {owner}", owner=owner.name)] if owner else []),
        utc_minute(custom.created_at),
        Plural("{count} use", "{count} uses", count=custom.hits),
        *([Text("suspended")] if custom.held else []),
    ]
    call.notice(f"{custom.name} [{', '.join(map(call.render_private, details))}] {custom.template}")


@feature.command(
    "searchcmd",
    Text("Find custom commands by name or text. A last number, up to 20, says how many."),
    example="searchcmd tea",
    args=[Rest("words")],
)
async def search(call: Call, words: str) -> None:
    start, _, last = words.rpartition(" ")
    limit = RESULTS
    if start and last.isdecimal() and 1 <= int(last) <= RESULTS_MAX:
        words, limit = start, int(last)
    found = await call.db.read(queries.page, limit + 1, words=words)
    items = [f"\x02{each.name}\x02 {shorten(plain(each.template), 60)}" for each in found[:limit]]
    if found[limit:]:
        items.append(call.render_private(Text("and others")))
    nothing = Text("No custom command has those words.")
    call.page(pack(items, " | ") or [nothing], private=True)


@feature.command(
    "countcmd",
    Text("List the categories, or the commands in one."),
    args=[Word("category", optional=True)],
)
async def count(call: Call, category: str | None) -> None:
    if category:
        items = await call.db.read(queries.names_in, category)
    else:
        items = [f"{name} ({size})" for name, size in await call.db.read(queries.categories)]
    call.page(pack(items) or [Text("That category is empty.")], private=True)


@feature.command("cmdvars", Text("List the placeholders of `addcmd`."))
def list_placeholders(call: Call) -> None:
    call.notice(
        Text(
            "%n arguments, else caller | %args% arguments | %target% first argument, else caller "
            "| %1 to %9 | %N %nick% caller | %c %channel% | %command%, %s with spaces for _ | %r "
            "%R random members | %date% %time% | %% a percent sign"
        )
    )
    call.notice(
        Text(
            "At random: %rand{1,6} | %choose{x|y} | %d 1-10, %dd 10-99, %ddd 100-999 | %yesno% | "
            "%on oui/non | %bool% %b %B true/false"
        )
    )
