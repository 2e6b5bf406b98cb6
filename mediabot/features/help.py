"""`help`, `commands` and `more`. All that they say comes from the registry."""

from mediabot.core.arguments import Rest, Word, first_word
from mediabot.core.calls import Call
from mediabot.core.feature import Feature
from mediabot.core.manual import describe
from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal
from mediabot.text import fold_accents, nearest, pack, shorten

feature = Feature("help", Text("finding your way", "s'y retrouver"))


@feature.command(
    "help",
    Text(
        "Explain a command, a topic or `chansets`, or `search` for a word.",
        "Expliquer une commande, un thème ou les `chansets`, ou chercher un mot avec `search`.",
    ),
    example="help seen",
    args=[Rest("command", optional=True)],
    aliases=["aide"],
)
def help_(call: Call, subject: str | None) -> None:
    if subject is None:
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
        lines = describe(command, call.prefix, call.language) if command else []
        call.page(lines + pack((call.prefix + each.usage for each in group), " | "), private=True)
    elif word in call.bot.features:
        commands(call, word)
    elif word == "chansets" or word.lstrip("+-") in chansets:
        chosen = [
            each for key, each in sorted(chansets.items()) if word.lstrip("+-") in (key, "chansets")
        ]
        items = (f"+{each.name}: {call.render(each.description)}" for each in chosen)
        call.page(pack(items, " "), private=True)
    else:
        _no_help(call, word)


def _overview(call: Call) -> None:
    prefix = call.prefix
    topics = ", ".join(sorted({command.feature for command in call.bot.commands}))
    call.notice(
        Text(
            f"Try {prefix}help <command>, {prefix}help <topic>, {prefix}help search <word>, "
            f"{prefix}help chansets or {prefix}commands. Topics: {topics}.",
            f"Essayez {prefix}help <commande>, {prefix}help <thème>, {prefix}help search <mot>, "
            f"{prefix}help chansets ou {prefix}commands. Thèmes : {topics}.",
        )
    )


def _search(call: Call, words: str) -> None:
    found = [
        f"{call.prefix}{command.usage}: {call.render(command.help)}"
        for command in call.bot.commands
        if words in fold_accents(" ".join([command.name, *command.aliases, *command.help]))
    ]
    if not found:
        _no_help(call, words)
    call.page(found, private=True)


def _no_help(call: Call, word: str) -> None:
    hint = nearest(word, (command.name for command in call.bot.commands))
    word, advice = shorten(word, 40), f"{call.prefix}help {hint or ''}".rstrip()
    raise Refusal(f"I have no help on {word}. Try {advice}", f"Rien sur {word}. Essayez {advice}")


@feature.command(
    "commands",
    Text("List the commands that you may use.", "Lister les commandes qui vous sont permises."),
    args=[Word("topic", optional=True)],
    aliases=["showcommands"],
)
def commands(call: Call, topic: str | None) -> None:
    if topic and topic.lower() not in call.bot.features:
        _no_help(call, topic)
    by_topic: dict[str, dict[str, None]] = {}
    for command in call.bot.commands:
        if command.feature == topic.lower() if topic else call.has(command.needs):
            by_topic.setdefault(command.feature, {})[command.name.split()[0]] = None
    items = (f"\x02{name}\x02: {' '.join(names)}" for name, names in sorted(by_topic.items()))
    if topic:
        call.notice(call.bot.features[topic.lower()].summary)
    call.page(pack(items, " | "), private=True)


@feature.command("more", Text("Continue a long answer.", "Afficher la suite d'une longue réponse."))
def more(call: Call) -> None:
    paged = call.bot.pages.get(call.page_key)
    if paged is None:
        raise Refusal("There is nothing more.", "Il n'y a pas de suite.")
    asked, lines, private = paged
    if not call.has(asked.needs, asked.subject) or (
        asked.subject and not call.may_read(asked.subject)
    ):
        raise Refusal("That is not yours to read now.", "Vous n'y avez plus accès.")
    call.subject, call.needs = asked.subject, asked.needs
    call.page(lines, private=private)
