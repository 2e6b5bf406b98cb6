"""Words the bridge's settings and state for an operator. No route's setting shows its value."""

from mediabot.plugin import Bot, Config, Text, pack, span, yes_no
from mediabot.services.plugins.report import Lines, _shown

from . import attaching, settings
from .actions import Action
from .bridge import TIMERS_MAX, Bridge
from .manifests import Manifest
from .runner import Run, is_credential

COOLDOWNS_SHOWN = 20


_GATES = (
    settings.ACTION_MODE,
    settings.ALLOW_IRC,
    settings.ALLOW_TOPIC,
    settings.ALLOW_KICK,
    settings.ALLOW_BAN,
    settings.REQUIRE_SCOPE,
)


def route_keys(config: Config) -> str:
    names = dict.fromkeys([*config[settings.ROUTES], *config[settings.EVENTS]])
    pairs = {name: config.named(settings.ROUTE_CONFIG, name) for name in names}
    return "; ".join(f"{name}: {', '.join(each)}" for name, each in pairs.items() if each) or "-"


def manifest(config: Config, name: str, found: Manifest) -> Lines:
    """Each command with its level, the events, and the settings but for credentials."""
    lines: Lines = [
        Text("{command} is for {rights}.", command=word, rights=each.needs.describe())
        for word, each in found.commands.items()
    ]
    if found.events:
        lines.append(Text("Events: {names}", names=", ".join(found.events)))
    for key, value in attaching.settings_of(config, name, found).items():
        lines.append(f"{key}={'***' if value and is_credential(key, value) else value}")
    return lines


def changed_keys(before: Config, after: Config) -> list[str]:
    changed = [key for key, each in settings.BRIDGE.settings.items() if before[each] != after[each]]
    for name in dict.fromkeys([*after[settings.ROUTES], *after[settings.EVENTS]]):
        if before.named(settings.ROUTE_CONFIG, name) != after.named(settings.ROUTE_CONFIG, name):
            changed.append(f"CONFIG_{name}")
    return changed


def status(bot: Bot, bridge: Bridge) -> Lines:
    config, counts = bot.config, bridge.counts
    state = Text("enabled") if bridge.enabled else Text("disabled")
    gates = " ".join(f"{gate.key}={_shown(config.values[gate])}" for gate in _GATES)
    seen, skipped, filtered = counts["observed"], counts["skipped"], counts["filtered"]
    runs, failed, active = counts["runs"], counts["failed"], bridge.under_way
    outcome, error = bridge.last.run.outcome if bridge.last else "-", bridge.last_error or "-"
    routes = pack(f"{name}={path}" for name, path in config[settings.ROUTES].items())
    return [
        Text("ScriptDryRun is {state}: {gates}", state=state, gates=gates),
        f"SCRIPT={_shown(config[settings.SCRIPT])} COMMANDS={_shown(config[settings.COMMANDS])}",
        *(f"ROUTES={line}" for line in routes or ["-"]),
        Text(
            "Commands: observed {seen}, skipped {skipped}, filtered {filtered}. Runs: {runs}, "
            "failed {failed}, under way {active}.",
            seen=seen,
            skipped=skipped,
            filtered=filtered,
            runs=runs,
            failed=failed,
            active=active,
        ),
        Text("Last outcome: {outcome}. Last error: {error}", outcome=outcome, error=error),
        *attaching.faults(config),
    ]


def last(bot: Bot, bridge: Bridge) -> Lines:
    if bridge.last is None:
        return [Text("No script has run yet.")]
    job, run, applying, at = bridge.last
    ago, mode = span(bot.loop.clock.monotonic() - at), "apply" if applying else "dry-run"
    origin = f"{job.origin} {job.route}" if job.origin == "command" else job.origin
    what = f"{job.script} ({origin}, {job.place}, {mode})"
    code, late = "-" if run.status is None else run.status, yes_no(run.outcome == "timeout")
    planned, applied, time = len(run.plan), len(run.applied), f"{run.milliseconds:.0f} ms"
    return [
        Text("{run}, {duration} ago: {outcome}", run=what, duration=ago, outcome=run.outcome),
        Text(
            "Time {time}, timeout {timed_out}, exit code {code}. Actions: planned {planned}, "
            "applied {applied}.",
            time=time,
            timed_out=late,
            code=code,
            planned=planned,
            applied=applied,
        ),
        *(_action(run, action) for action in run.plan),
        *(Text("Error: {error}", error=error) for error in run.errors),
        *(f"stderr: {line}" for line in run.stderr),
    ]


def _action(run: Run, action: Action) -> Text:
    text = run.excerpt(str(action))
    if any(action is applied for applied in run.applied):
        return Text("Applied: {text}", text=text)
    return Text("Planned: {text}", text=text)


def timers(bot: Bot, bridge: Bridge) -> Lines:
    used = f"{len(bridge.timers)}/{TIMERS_MAX}"
    lines: Lines = [Text("Script timers pending: {used}", used=used)]
    for name, (job, due, _) in sorted(bridge.timers.items(), key=lambda item: item[1].due):
        left = span(due - bot.loop.clock.monotonic() + 0.5)
        what = f"{job.script} ({job.origin}, {job.place})"
        lines.append(
            Text("{name} in {duration}: {details}", name=name, duration=left, details=what)
        )
    return lines


def events(bot: Bot, bridge: Bridge) -> Lines:
    routes, seconds = bot.config[settings.EVENTS], bot.config[settings.EVENT_COOLDOWN]
    if not routes:
        return [Text("No event has a route.")]
    lines: Lines = [f"EVENT_COOLDOWN={seconds}"]
    for name, script in routes.items():
        runs, dropped = bridge.counts[name], bridge.counts[f"{name} dropped"]
        lines.append(
            Text(
                "{name}={script}: run {runs}, dropped in cooldown {dropped}",
                name=name,
                script=script,
                runs=runs,
                dropped=dropped,
            )
        )
    for name, room in list(bridge.cooldowns)[-COOLDOWNS_SHOWN:]:
        if seconds_left := bridge.cooldown_left(name, room):
            left, what = span(seconds_left + 0.5), f"{name} {room.name}"
            lines.append(Text("Cooldown: {subject}, {duration}", subject=what, duration=left))
    return lines
