"""`help`, `commands` and `more`. All that they say of a command comes from the registry."""

from functools import cache
from typing import TYPE_CHECKING

from mediabot.plugin import (
    Bot,
    Call,
    Feature,
    LazyModule,
    Refusal,
    Rest,
    Room,
    Text,
    Word,
    a_room,
    events,
)

if TYPE_CHECKING:
    from . import answers, names
else:
    answers = LazyModule(".answers", __package__)
    names = LazyModule(".names", __package__)

feature = Feature("help", Text("finding your way"))


@feature.command(
    "help",
    Text("Explain a command, a topic or `chansets`, or find a command by an everyday word."),
    example="help seen",
    args=[Rest("command", optional=True)],
    aliases=["aide"],
    essential=True,
)
def help_(call: Call, subject: str | None) -> None:
    answers.explain(call, subject or "")


@feature.command(
    "commands",
    Text("List the commands that you may use here, or those of a topic."),
    args=[Word("#channel", a_room, optional=True), Word("topic", optional=True)],
    aliases=["showcommands"],
)
def commands(call: Call, room: Room | None, topic: str | None) -> None:
    call.subject = room or call.subject
    answers.list_commands(call, topic)


@feature.command("more", Text("Continue a long answer."), essential=True)
def more(call: Call) -> None:
    paged = call.bot.pages.get(call.page_key)
    if paged is None:
        raise Refusal("There is nothing more.")
    asked, lines, private = paged
    rooms = filter(None, [asked.subject, *asked.quoted])
    if not call.has(asked.needs, asked.subject) or not all(map(call.may_read, rooms)):
        raise Refusal("That is not yours to read now.")
    call.subject, call.needs, call.quoted = asked.subject, asked.needs, asked.quoted
    call.page(lines, private=private)


@feature.on(events.Started)
def offer_other_names(bot: Bot, _: events.Started) -> None:
    bot.commands.other_names = cache(lambda: names.in_every_language())
