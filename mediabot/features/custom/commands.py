"""The commands that make, change and find custom commands and aliases. Their work loads late."""

from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import (
    ADMINISTRATOR,
    CHANNEL_EDITOR,
    Call,
    Choice,
    LazyModule,
    Phrase,
    Rest,
    Room,
    Text,
    Where,
    Word,
)

from .declaration import feature

if TYPE_CHECKING:
    from . import definitions
else:
    definitions = LazyModule(".definitions", __package__)


def _the_channel(call: Call, word: str) -> Room:
    if call.subject is None or call.network.room(word) is not call.subject:
        raise ValueError
    return call.subject


_for_editors = partial(feature.command, needs=CHANNEL_EDITOR, where=Where.NAMED)
_for_aliases = partial(feature.command, needs=CHANNEL_EDITOR, where=Where.CHANNEL)
_COMMAND, _CATEGORY = Word("command"), Word("category")
_TARGET = [Word("#channel", _the_channel, optional=True), _COMMAND]
_DEFINITION = [*_TARGET, Phrase("[message|action <category>] <text>")]


@_for_editors(
    "addcmd",
    Text(
        "Make a command for this channel; text after /me is an action. With a kind and a category, "
        "an Administrator's is for every channel. `cmdvars` lists the placeholders."
    ),
    example="addcmd tea /me pours %target% some %choose{green|black} tea",
    args=_DEFINITION,
)
async def add(call: Call, named: Room | None, name: str, text: str) -> None:
    await definitions.add(call, named, name, text)


@_for_editors(
    "modcmd",
    Text("Replace a custom command's text."),
    example="modcmd tea Tea for %n!",
    args=_DEFINITION,
)
async def modify(call: Call, named: Room | None, name: str, text: str) -> None:
    await definitions.modify(call, named, name, text)


@_for_editors(
    "remcmd",
    Text("Delete a custom command."),
    example="remcmd tea",
    args=_TARGET,
    aliases=["delcmd"],
)
async def remove(call: Call, named: Room | None, name: str) -> None:
    await definitions.remove(call, named, name)


@_for_editors(
    "holdcmd",
    Text("Suspend a custom command, or restore it with `off`."),
    example="holdcmd tea",
    args=[*_TARGET, Choice("on", "off", "toggle", optional=True)],
)
async def hold(call: Call, named: Room | None, name: str, state: str | None) -> None:
    await definitions.hold(call, named, name, state)


@_for_editors(
    "testcmd",
    Text("Try a custom command in private."),
    example="testcmd tea ben",
    args=[*_TARGET, Rest("arguments", optional=True)],
)
def test(call: Call, _: Room | None, name: str, arguments: str | None) -> None:
    definitions.test(call, name, arguments)


@_for_aliases(
    "alias",
    Text("Give a command another name in this channel, with some of its arguments if you like."),
    example="alias d20 roll 1d20",
    args=[Word("name"), Rest("command", max_bytes=400)],
    aliases=["alias add"],
)
async def add_alias(call: Call, name: str, line: str) -> None:
    await definitions.add_alias(call, name, line)


@_for_aliases("alias del", Text("Delete an alias."), example="alias del d20", args=[Word("name")])
async def remove_alias(call: Call, name: str) -> None:
    await definitions.remove(call, call.room, name, only_alias=True)


@feature.command(
    "alias list", Text("List this channel's aliases."), aliases=["aliases"], where=Where.CHANNEL
)
async def list_aliases(call: Call) -> None:
    await definitions.list_aliases(call)


@feature.command(
    "addcatcmd",
    Text("Make a category of commands."),
    example="addcatcmd Drinks",
    args=[_CATEGORY],
    needs=ADMINISTRATOR,
)
async def add_category(call: Call, name: str) -> None:
    await definitions.add_category(call, name)


@feature.command(
    "chcatcmd",
    Text("Move a command to a category."),
    example="chcatcmd Drinks tea",
    args=[_CATEGORY, _COMMAND],
    needs=ADMINISTRATOR,
)
async def change_category(call: Call, category: str, name: str) -> None:
    await definitions.change_category(call, category, name)


@feature.command(
    "showcmd",
    Text("Show a custom command."),
    example="showcmd tea",
    args=_TARGET,
    where=Where.NAMED,
)
async def show(call: Call, _: Room | None, name: str) -> None:
    await definitions.show(call, name)


@feature.command(
    "searchcmd",
    Text("Find custom commands by name or text. A last number, up to 20, says how many."),
    example="searchcmd tea",
    args=[Rest("words")],
)
async def search(call: Call, words: str) -> None:
    await definitions.search(call, words)


@feature.command(
    "countcmd",
    Text("List the categories, or the commands in one."),
    args=[Word("category", optional=True)],
)
async def count(call: Call, category: str | None) -> None:
    await definitions.count(call, category)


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
