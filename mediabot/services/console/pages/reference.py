"""The command reference, made from the declarations in force: plugins' and scripts' too."""

from mediabot.config.sections.main import COMMAND_CHAR
from mediabot.core.commands.manual import conditions
from mediabot.core.commands.registry import Command, Where
from mediabot.i18n import Text, render
from mediabot.services.console import widgets
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Page, View
from mediabot.text import fold_accents

_HEADINGS = [Text("Syntax"), Text("Purpose"), Text("Example")]


def _commands(view: View) -> Node:
    words = fold_accents(view.text("q")).replace(view.config[COMMAND_CHAR], " ").split()
    panels = []
    for feature in view.features:
        found = [
            each
            for each in view.live
            if each.feature == feature.name and _matches(view, each, words)
        ]
        if found:
            rows = widgets.table(_HEADINGS, (_row(view, command) for command in found))
            title: Node = [feature.name, " ", tag("span", feature.summary, class_="note")]
            panels.append(widgets.panel(title, rows))
    nothing = widgets.note(Text("No command matches."))
    return [widgets.search_form(view), tag("div", panels or nothing, class_="reference")]


def _matches(view: View, command: Command, words: list[str]) -> bool:
    about = (render(each, view.language) for each in [command.help, *conditions(command)])
    text = fold_accents(" ".join([command.feature, command.usage, *command.aliases, *about]))
    return all(word in text for word in words)


def _row(view: View, command: Command) -> list[Node]:
    private = command.where is Where.PRIVATE or command.takes_secret
    prefix = "" if private else view.config[COMMAND_CHAR]
    details = conditions(command)
    if aliases := ", ".join(command.aliases):
        details.append(Text("Also: {aliases}.", aliases=aliases))
    return [
        tag("code", prefix + command.usage),
        widgets.prose(
            widgets.with_code(view, command.help),
            [widgets.state("off", " ", each) for each in details],
        ),
        tag("code", prefix + command.example) if command.example != command.name else None,
    ]


PAGES = [Page("commands", Text("Commands"), _commands, live=lambda bot, _: list(bot.commands))]
