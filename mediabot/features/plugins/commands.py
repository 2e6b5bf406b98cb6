"""What `plugins` shows and changes. It is always private."""

from mediabot.plugin import Call, Text, UsageError, shorten
from mediabot.services.plugins.manager import Plugin, Plugins, canonical
from mediabot.services.plugins.report import Lines, keys
from mediabot.services.plugins.settings import AUTOLOAD, PLUGINS

COMMANDS_SHOWN_BYTES = 300


def change(verb: str, call: Call, name: str) -> None:
    call.notice(call.bot.service(Plugins).change(verb, name))


def plugins(call: Call, view: str | None, name: str | None) -> None:
    manager = call.bot.service(Plugins)
    if (view == "info") != (name is not None):
        raise UsageError
    if name:
        lines = _details(call, canonical(name), manager.get(name))
    elif view == "config":
        lines = keys(call.bot.config, PLUGINS)
    else:
        lines = _overview(call, manager)
    call.page(lines, private=True)


def _overview(call: Call, manager: Plugins) -> Lines:
    gate = Text("on", "actif") if call.bot.config[AUTOLOAD] else Text("off", "inactif")
    loaded, enabled = len(manager.loaded), sum(each.enabled for each in manager.loaded.values())
    lines: Lines = [
        Text(
            f"Autoload is {gate.en}. Plugins: loaded {loaded}, enabled {enabled}.",
            f"Chargement automatique {gate.fr}. Greffons : chargés {loaded}, activés {enabled}.",
        )
    ]
    for name in manager.allowed:
        if name in manager.loaded:
            lines.append(_summary(name, manager.loaded[name]))
        else:
            cause = f" ({manager.faults[name]})" if name in manager.faults else ""
            lines.append(Text(f"{name}: not loaded{cause}", f"{name} : non chargé{cause}"))
    return lines


def _summary(name: str, plugin: Plugin) -> Text:
    state = Text("enabled", "activé") if plugin.enabled else Text("disabled", "désactivé")
    what = f"{name} {plugin.version}".rstrip() + f" ({plugin.source})"
    names = " ".join(sorted({command.name.split()[0] for command in plugin.feature.commands}))
    commands = shorten(names, COMMANDS_SHOWN_BYTES) or "-"
    return Text(
        f"{what}: {state.en}; commands: {commands}", f"{what} : {state.fr} ; commandes : {commands}"
    )


def _details(call: Call, name: str, plugin: Plugin) -> Lines:
    feature = plugin.feature
    calls, listeners = call.bot.commands_run[feature.name], len(feature.listeners)
    jobs, flags = len(feature.jobs), " ".join(f"+{each.name}" for each in feature.chansets) or "-"
    return [
        _summary(name, plugin),
        feature.summary,
        Text(
            f"Calls {calls}, listeners {listeners}, jobs {jobs}, chansets {flags}",
            f"Appels {calls}, écouteurs {listeners}, tâches {jobs}, chansets {flags}",
        ),
    ]
