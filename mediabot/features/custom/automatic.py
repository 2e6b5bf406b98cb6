"""The commands for responders, announcements and the entry message. Their work loads late."""

from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import CHANNEL_EDITOR, Call, LazyModule, Phrase, Rest, Text, Where, Word

from .declaration import feature

if TYPE_CHECKING:
    from . import editing
else:
    editing = LazyModule(".editing", __package__)

_command = partial(feature.command, needs=CHANNEL_EDITOR, where=Where.CHANNEL)


@_command(
    "addresponder",
    Text("Answer a line that is exactly the trigger: always, or with a chance in percent."),
    example="addresponder 50 good night | Sleep well, %n!",
    args=[Phrase("[chance] <trigger> | <answer>")],
)
async def add_responder(call: Call, text: str) -> None:
    await editing.add_responder(call, text)


@_command(
    "delresponder",
    Text("Delete a responder."),
    example="delresponder good night",
    args=[Rest("trigger")],
    aliases=["remresponder"],
)
async def remove_responder(call: Call, trigger: str) -> None:
    await editing.remove_responder(call, trigger)


@_command(
    "responders",
    Text("List the responders: all, or those with these words."),
    args=[Rest("words", optional=True)],
)
async def list_responders(call: Call, words: str | None) -> None:
    await editing.list_responders(call, words or "")


@_command(
    "addtimer",
    Text("Repeat an announcement in the channel, at an interval such as 30m or 1d."),
    example="addtimer meeting 6h The next meeting is on Friday.",
    args=[Word("name"), Phrase("<interval> <text>")],
)
async def add_announcement(call: Call, name: str, text: str) -> None:
    await editing.add_announcement(call, name, text)


@_command(
    "remtimer",
    Text("Stop a repeated announcement."),
    example="remtimer meeting",
    args=[Word("name")],
    aliases=["deltimer"],
)
async def remove_announcement(call: Call, name: str) -> None:
    await editing.remove_announcement(call, name)


@_command("timers", Text("List the repeated announcements."))
async def list_announcements(call: Call) -> None:
    await editing.list_announcements(call)


@_command(
    "entrymsg",
    Text("Show or set the welcome message that people get when they join. `none` removes it."),
    example="entrymsg Welcome to %c, %n! Please read the topic.",
    args=[Rest("text|none", optional=True)],
)
async def entry_message(call: Call, text: str | None) -> None:
    await editing.entry_message(call, text)
