"""Other names of common commands. Each language's catalogue gives its own, separated by spaces.

A command or a custom command that has such a name keeps it.
"""

from mediabot.plugin import Text, fold_accents, languages, render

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


def in_every_language() -> dict[str, str]:
    """Return each command's own name, which is the first English one, by its other names."""
    return {
        other: str(names).split()[0]
        for names in _NAMES
        for language in languages()
        for other in fold_accents(render(names, language)).split()
    }
