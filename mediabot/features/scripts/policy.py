"""What the settings allow: which script a command gets, and which gate holds an action back."""

from mediabot.plugin import Config

from . import settings

_IRC = settings.ALLOW_IRC
_GATES = {
    "log": (),
    "timer": (),
    "reply": (_IRC,),
    "notice": (_IRC,),
    "topic": (_IRC, settings.ALLOW_TOPIC),
    "kick": (_IRC, settings.ALLOW_KICK),
    "ban": (_IRC, settings.ALLOW_BAN),
    "unban": (_IRC, settings.ALLOW_BAN),
}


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
    """Tell whether the script that runs for a command keeps the bot's own from running."""
    return is_scoped(config, command) or applies(config)


def route_config(config: Config, name: str) -> dict[str, object]:
    """Return what a route's own settings add to `data`."""
    is_route = name in config[settings.ROUTES] or name in config[settings.EVENTS]
    pairs = config.named(settings.ROUTE_CONFIG, name)
    return {"config": pairs} if is_route and pairs else {}


def closed_gate(config: Config, action_type: str) -> str | None:
    if not applies(config):
        return "ACTION_MODE is dry-run"
    if action_type not in _GATES:
        return f"a route cannot use {action_type}"
    return next((f"{gate.key} is off" for gate in _GATES[action_type] if not config[gate]), None)
