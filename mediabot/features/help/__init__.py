"""`help`, `commands` and `more`. All that they say comes from the registry."""

from collections.abc import Collection, Iterable
from itertools import groupby
from operator import attrgetter

from mediabot.plugin import (
    ENGLISH,
    Call,
    Command,
    Feature,
    Language,
    Refusal,
    Rest,
    Room,
    Text,
    Word,
    a_room,
    describe,
    first_word,
    fold_accents,
    languages,
    nearest,
    pack,
    render,
    shorten,
)

_TOPIC = attrgetter("feature")

feature = Feature("help", Text("finding your way"))


@feature.command(
    "help",
    Text("Explain a command, a topic or `chansets`, or `search` for a word."),
    example="help seen",
    args=[Rest("command", optional=True)],
    aliases=["aide"],
)
def help_(call: Call, subject: str | None) -> None:
    if subject is None or subject.lower() == "search":
        _overview(call)
        return
    subject = subject.removeprefix(call.prefix)
    word, rest = first_word(fold_accents(subject))
    registry, chansets = call.bot.commands, call.bot.chansets
    command, _ = registry.find(subject)
    group = [] if rest else registry.subcommands(word)
    if word == "search" and rest:
        _search(call, rest)
    elif command or group:
        lines = describe(command, call.prefix, call.private_language) if command else []
        lines += pack((call.prefix + each.usage for each in group), " | ")
        if not rest and any(word not in each.name for each in registry if each.feature == word):
            lines.append(_topic_line(call, word))  # A topic that has a command's name.
        call.page(lines, private=True)
    elif word in _topics(call):
        commands(call, None, word)
    elif call.network.state.isupport.is_channel(word) and word[1:] not in chansets:
        commands(call, a_room(call, subject), None)
    elif word == "chansets" or word.lstrip("+-") in chansets:
        chosen = [
            each for key, each in sorted(chansets.items()) if word.lstrip("+-") in (key, "chansets")
        ]
        items = (f"+{each.name}: {call.render_private(each.description)}" for each in chosen)
        call.page(pack(items, " "), private=True)
    else:
        _no_help(call, word)


def _overview(call: Call) -> None:
    prefix, topics = call.prefix, ", ".join(_topics(call))
    call.notice(
        Text(
            "{prefix}commands lists what you may use, and {prefix}help <command> explains one. "
            "Also {prefix}help search <word>, {prefix}help chansets, and {prefix}commands <topic> "
            "for: {topics}.",
            prefix=prefix,
            topics=topics,
        )
    )


def _topics(call: Call) -> list[str]:
    return sorted({command.feature for command in call.bot.commands})


def _names(commands: Iterable[Command]) -> str:
    return " ".join(dict.fromkeys(command.name.split()[0] for command in commands))


def _topic_line(call: Call, topic: str) -> str:
    names = _names(each for each in call.bot.commands if each.feature == topic)
    summary = call.bot.features[topic].summary
    return call.render_private(
        Text("\x02{topic}\x02 ({summary}): {names}", topic=topic, summary=summary, names=names)
    )


def _search(call: Call, words: str) -> None:
    # Other languages are loaded only for words that the reader's own does not have.
    found = _matching(call, words, [ENGLISH, call.private_language])
    found = found or _matching(call, words, languages())
    if not found:
        _no_help(call, words)
    if len(found) == 1:
        call.page(describe(found[0], call.prefix, call.private_language), private=True)
        return
    found.sort(key=lambda command: words not in command.name)
    call.page(pack((call.prefix + command.usage for command in found), " | "), private=True)


def _matching(call: Call, words: str, among: Collection[Language]) -> list[Command]:
    def about(command: Command) -> str:
        helps = (render(command.help, language) for language in among)
        return fold_accents(" ".join([command.name, *command.aliases, *helps]))

    return [command for command in call.bot.commands if words in about(command)]


def _no_help(call: Call, word: str) -> None:
    hint = nearest(word, [*(command.name for command in call.bot.commands), *_topics(call)])
    word, advice = shorten(word, 40), f"{call.prefix}help {hint or ''}".rstrip()
    raise Refusal("I have no help on {word}. Try {command}", word=word, command=advice)


@feature.command(
    "commands",
    Text("List the commands that you may use, or all those of a topic."),
    args=[Word("#channel", a_room, optional=True), Word("topic", optional=True)],
    aliases=["showcommands"],
)
def commands(call: Call, room: Room | None, topic: str | None) -> None:
    call.subject = room or call.subject
    if topic is None:
        usable = sorted((each for each in call.bot.commands if call.has(each.needs)), key=_TOPIC)
        items = (f"\x02{name}\x02: {_names(group)}" for name, group in groupby(usable, _TOPIC))
        call.page(pack(items, " | "), private=True)
    elif topic.lower() in _topics(call):
        call.notice(_topic_line(call, topic.lower()))
    else:
        _no_help(call, topic)


@feature.command("more", Text("Continue a long answer."))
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
