"""What `plugins` shows and changes. It is always private."""

from mediabot.plugin import Call, Text, UsageError, shorten
from mediabot.services.plugins.manager import Plugin, Plugins, canonical
from mediabot.services.plugins.report import Lines, keys
from mediabot.services.plugins.settings import AUTOLOAD, PLUGINS

COMMANDS_SHOWN_BYTES = 300


async def change(verb: str, call: Call, name: str) -> None:
    call.notice(await call.bot.service(Plugins).change(verb, name))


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
    gate = Text("on") if call.bot.config[AUTOLOAD] else Text("off")
    loaded, enabled = len(manager.loaded), sum(each.enabled for each in manager.loaded.values())
    lines: Lines = [
        Text(
            "Autoload is {gate}. Plugins: loaded {loaded}, enabled {enabled}.",
            gate=gate,
            loaded=loaded,
            enabled=enabled,
        )
    ]
    for name in manager.allowed:
        if name in manager.loaded:
            lines.append(_summary(name, manager.loaded[name]))
        else:
            cause = f" ({manager.faults[name]})" if name in manager.faults else ""
            lines.append(Text("{name}: not loaded{cause}", name=name, cause=cause))
    return lines


def _summary(name: str, plugin: Plugin) -> Text:
    state = Text("enabled") if plugin.enabled else Text("disabled")
    what = f"{name} {plugin.version}".rstrip() + f" ({plugin.source})"
    names = " ".join(sorted({command.name.split()[0] for command in plugin.feature.commands}))
    commands = shorten(names, COMMANDS_SHOWN_BYTES) or "-"
    return Text(
        "{plugin}: {state}; commands: {commands}", plugin=what, state=state, commands=commands
    )


def _details(call: Call, name: str, plugin: Plugin) -> Lines:
    feature = plugin.feature
    calls, listeners = call.bot.commands_run[feature.name], len(feature.listeners)
    jobs, flags = len(feature.jobs), " ".join(f"+{each.name}" for each in feature.chansets) or "-"
    return [
        _summary(name, plugin),
        feature.summary,
        Text(
            "Calls {calls}, listeners {listeners}, jobs {jobs}, chansets {flags}",
            calls=calls,
            listeners=listeners,
            jobs=jobs,
            flags=flags,
        ),
        *plugin.details(),
    ]
