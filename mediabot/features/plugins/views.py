"""What `plugins` and `scriptdryrun` show. It is always private."""

from mediabot.config.sections.plugins import AUTOLOAD, BRIDGE, BRIDGE_NAME, PLUGINS
from mediabot.core.arguments import UsageError
from mediabot.core.calls import Call
from mediabot.features.plugins.manager import Plugin, Plugins, canonical
from mediabot.i18n import Text
from mediabot.scripts import report
from mediabot.scripts.bridge import Bridge
from mediabot.scripts.report import Lines
from mediabot.text import shorten

COMMANDS_SHOWN_BYTES = 300

_REPORTS = {
    "status": report.status,
    "last": report.last,
    "timers": report.timers,
    "events": report.events,
}


def change(verb: str, call: Call, name: str) -> None:
    call.notice(call.bot.service(Plugins).change(verb, name))


def plugins(call: Call, view: str | None, name: str | None) -> None:
    manager = call.bot.service(Plugins)
    if (view == "info") != (name is not None):
        raise UsageError
    if name:
        lines = _details(call, canonical(name), manager.get(name))
    elif view == "config":
        lines = report.keys(call.bot.config, PLUGINS)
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


def scriptdryrun(call: Call, view: str | None) -> None:
    bot, manager = call.bot, call.bot.service(Plugins)
    if view == "config":
        call.page(report.keys(bot.config, BRIDGE), private=True)
        return
    manager.get(BRIDGE_NAME)
    bridge = bot.service(Bridge)
    if view == "canceltimers":
        count = bridge.cancel_timers()
        call.notice(Text(f"Timers cancelled: {count}.", f"Minuteurs annulés : {count}."))
    elif view == "clearevents":
        bridge.cooldowns.clear()
        call.notice(Text("The cooldowns are cleared.", "Les délais d'attente sont levés."))
    elif view == "reload":
        _reload(call, manager)
    else:
        call.page(_REPORTS[view or "status"](bot, bridge), private=True)


def _reload(call: Call, manager: Plugins) -> None:
    bot = call.bot
    if rehash := bot.commands.find("rehash")[0]:
        bot.dispatcher.invoke(call, rehash, "")
    changed = ", ".join(report.changed_keys(manager.reported, bot.config)) or "-"
    manager.reported = bot.config
    call.notice(Text(f"Keys changed: {changed}", f"Clés modifiées : {changed}"))
