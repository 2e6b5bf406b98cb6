"""Other names for common commands, such as their translations.

Each language's catalogue lists its own, separated by spaces. A command or a custom command that
already has such a name keeps it.
"""

import os

from mediabot.plugin import Text, fold_accents

_NAMES = (
    Text("calc calculate math", context="command names"),
    Text("choose pick", context="command names"),
    Text("commands", context="command names"),
    Text("date time", context="command names"),
    Text("flip coin", context="command names"),
    Text("forget", context="command names"),
    Text("help", context="command names"),
    Text("kick", context="command names"),
    Text("ban", context="command names"),
    Text("language", context="command names"),
    Text("last", context="command names"),
    Text("learn", context="command names"),
    Text("login", context="command names"),
    Text("logout", context="command names"),
    Text("more", context="command names"),
    Text("poll", context="command names"),
    Text("quote", context="command names"),
    Text("remind reminder", context="command names"),
    Text("report", context="command names"),
    Text("roll dice", context="command names"),
    Text("seen lastseen", context="command names"),
    Text("tell", context="command names"),
    Text("topic", context="command names"),
    Text("vote", context="command names"),
    Text("whatis", context="command names"),
    Text("whoami", context="command names"),
)
# Without these, `remind delete 1` would leave a message for somebody called delete.
_SUBCOMMANDS = (
    (Text("cancel del delete remove", context="subcommand names"), ["remind cancel"]),
    (Text("list", context="subcommand names"), ["remind list", "filter list", "rss list"]),
    (Text("add", context="subcommand names"), ["q add", "quote add", "filter add", "rss add"]),
    (
        Text("del delete remove", context="subcommand names"),
        ["q del", "quote del", "filter del", "rss del"],
    ),
    (Text("search find", context="subcommand names"), ["q search", "quote search"]),
)
_REMIND_ME = Text("remindme", context="command names")


def in_every_language() -> dict[str, str]:
    """Return what each other name stands for. A command's own name is the first English one."""
    found = {other: str(names).split()[0] for names in _NAMES for other in _words(names)}
    for names, commands in _SUBCOMMANDS:
        found |= {f"{each.split()[0]} {word}": each for each in commands for word in _words(names)}
    return found | dict.fromkeys(_words(_REMIND_ME), "remind me")


def _words(names: Text) -> list[str]:
    """Return the names in every language, without loading each language's whole catalogue.

    This runs for every unknown command.
    """
    return fold_accents(" ".join(names.in_every_language(os.path.dirname(__file__)))).split()
