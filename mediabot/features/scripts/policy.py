"""What the settings allow: which script a command gets, and which gate holds an action back."""

from collections.abc import Mapping

from mediabot.plugin import Call, Config, Needs

from . import settings

_IRC = settings.ALLOW_IRC
_GATES = {
    "log": (),
    "timer": (),
    "store": (),
    "reply": (_IRC,),
    "notice": (_IRC,),
    "topic": (_IRC, settings.ALLOW_TOPIC),
    "kick": (_IRC, settings.ALLOW_KICK),
    "ban": (_IRC, settings.ALLOW_BAN),
    "unban": (_IRC, settings.ALLOW_BAN),
}
_ROUTES_ONLY = {"timer", "topic", "kick", "ban", "unban"}


def applies(config: Config) -> bool:
    return config[settings.ACTION_MODE] == "apply"


def is_scoped(config: Config, command: str) -> bool:
    return command in config[settings.ROUTES] or command in config[settings.COMMANDS]


def script_for(config: Config, command: str) -> str:
    """Return the script that runs for a command, or "" if none does."""
    if is_scoped(config, command):
        return config[settings.ROUTES].get(command, config[settings.SCRIPT])
    is_fenced = config[settings.COMMANDS] or (applies(config) and config[settings.REQUIRE_SCOPE])
    return "" if is_fenced else config[settings.SCRIPT]


def owns(config: Config, command: str) -> bool:
    """Tell whether a command's script runs instead of the bot's own command of that name."""
    return is_scoped(config, command) or applies(config)


def route_config(config: Config, name: str) -> Mapping[str, str]:
    is_route = name in config[settings.ROUTES] or name in config[settings.EVENTS]
    return config.named(settings.ROUTE_CONFIG, name) if is_route else {}


def lost_level(call: Call, needs: Needs) -> str | None:
    return None if call.has(needs) else "the caller has lost the level that it needs"


def closed_gate(config: Config, action_type: str) -> str | None:
    if not applies(config):
        return "ACTION_MODE is dry-run"
    return next((f"{gate.key} is off" for gate in _GATES[action_type] if not config[gate]), None)


def unavailable(action_type: str, *, is_sidecar: bool, has_manifest: bool) -> str | None:
    """Say why a script that is attached in this way can never use an action."""
    if is_sidecar and action_type in _ROUTES_ONLY:
        return f"a sidecar cannot use {action_type}"
    return "it needs a manifest" if action_type == "store" and not has_manifest else None
