"""Words the help. Lists hold only what works for the caller, in the place where they ask."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from mediabot.plugin import (
    ENGLISH,
    Call,
    Chanset,
    Command,
    Refusal,
    Series,
    Text,
    a_room,
    describe,
    first_word,
    fold_accents,
    languages,
    nearest,
    pack,
    shorten,
)

from . import finding

FOUND_MAX = 12  # The closest matches of a search.
EXPLAINED_MAX = 4  # Up to this many are shown with their purpose; more, by syntax alone.

_TOPIC = attrgetter("feature")
# What people most often want, each with the start of a line that does it.
_TASKS = (
    (Text("leave a message"), "tell"),
    (Text("get a reminder"), "remind"),
    (Text("look for somebody"), "seen"),
    (Text("look something up"), "whatis"),
    (Text("calculate"), "calc"),
    (Text("call the staff"), "report"),
    (Text("remove a troublemaker"), "kickban"),
    (Text("set up the channel"), "chanset"),
)


def explain(call: Call, subject: str) -> None:
    subject = subject.removeprefix(call.prefix)
    word, rest = first_word(fold_accents(subject))
    registry, chansets = call.bot.commands, call.bot.chansets
    command, extra = registry.find(subject, call.subject)
    group = [] if rest else registry.subcommands(command.name if command else word)
    if not word or subject.lower() in {"search", "me", "moi"}:
        _overview(call)
    elif word == "search":
        _search(call, rest)
    elif (command and not extra) or group:
        _explain_command(call, command, group, "" if rest else word)
    elif word in _topics(call) and not rest:
        list_commands(call, word)
    elif call.network.state.isupport.is_channel(word) and word[1:] not in chansets:
        call.subject = a_room(call, subject)
        list_commands(call, None)
    elif word == "chansets" or (word.lstrip("+-") in chansets and not rest):
        wanted = word.lstrip("+-")
        chosen = [each for key, each in sorted(chansets.items()) if wanted in (key, "chansets")]
        call.page(pack((_flag(call, each) for each in chosen), " "), private=True)
    else:
        _search(call, subject)


def list_commands(call: Call, topic: str | None) -> None:
    if topic is None:
        usable = sorted(_usable(call), key=_TOPIC)
        items = (f"\x02{name}\x02: {_names(group)}" for name, group in groupby(usable, _TOPIC))
        call.page([line for item in items for line in pack(item.split(" "), " ")], private=True)
    elif topic.lower() in _topics(call):
        call.page(_topic_lines(call, topic.lower()), private=True)
    else:
        _search(call, topic)


def _overview(call: Call) -> None:
    usable, prefix = {command.name for command in _usable(call)}, call.prefix
    tasks = [Series([task, f"{prefix}{name}"], ": ") for task, name in _TASKS if name in usable]
    rest = Text(
        "For anything else, say what you want, as in {prefix}help dice. {prefix}commands lists all "
        "that you may use, and {prefix}help <command> explains one.",
        prefix=prefix,
    )
    opening = [Text("What would you like to do? {tasks}.", tasks=Series(tasks, " | "))]
    call.notice(Series([*(opening if tasks else []), rest]), private=False)


def _explain_command(call: Call, command: Command | None, group: list[Command], word: str) -> None:
    lines: list[Text | str] = []
    if command:
        needs = call.needs_for(command)
        here = command._replace(needs=needs or command.needs)
        lines += describe(here, call.prefix, call.private_language)
        lines += [] if needs else [Text("It is switched off in this channel.")]
    usable = [each for each in group if call.may_use(each)] or group
    lines += [call.prefix + each.usage for each in usable]
    if any(word not in each.name for each in _usable(call) if each.feature == word):
        lines += _topic_lines(call, word)  # A topic that has a command's name.
    call.page(lines, private=True)


def _usable(call: Call) -> list[Command]:
    return [each for each in call.bot.commands.available(call.subject) if call.may_use(each)]


def _topics(call: Call) -> list[str]:
    return sorted({command.feature for command in call.bot.commands})


def _names(commands: Iterable[Command]) -> str:
    return " ".join(dict.fromkeys(command.name.split()[0] for command in commands))


def _flag(call: Call, flag: Chanset) -> str:
    return f"+{flag.name}: {call.render_private(flag.description)}"


def _topic_lines(call: Call, topic: str) -> list[str]:
    names: Text | str = _names(each for each in _usable(call) if each.feature == topic)
    line = Text(
        "\x02{topic}\x02 ({summary}): {names}",
        topic=topic,
        summary=call.bot.features[topic].summary,
        names=names or Text("none that you may use here"),
    )
    return pack(call.render_private(line).split(" "), " ")


def _search(call: Call, words: str) -> None:
    # Other languages are loaded only for words that the reader's own does not have.
    commands, flags = finding.find(call, words, {ENGLISH, call.private_language})
    if not commands and not flags:
        commands, flags = finding.find(call, words, languages())
    if not commands and not flags:
        known = [*(command.name for command in _usable(call)), *_topics(call)]
        advice = f"{call.prefix}help {nearest(fold_accents(words), known) or ''}".rstrip()
        raise Refusal(
            "I have no help on {word}. Try {command}", word=shorten(words, 40), command=advice
        )
    usable = [each for each in commands if call.may_use(each)][:FOUND_MAX]
    lines: list[Text | str] = [
        describe(each, call.prefix, call.private_language)[0]
        if len(usable) <= EXPLAINED_MAX
        else call.prefix + each.usage
        for each in usable
    ]
    if others := _names([each for each in commands if not call.may_use(each)][:FOUND_MAX]):
        lines.append(Text("Not for you here: {commands}.", commands=others))
    call.page([*lines, *(_flag(call, flag) for flag in flags)], private=True)
