"""Reads the configuration again for a command, and tells the caller how it went."""

from mediabot.config.reader import ConfigError
from mediabot.core.commands.calls import Call
from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal


def reload_settings(call: Call) -> None:
    try:
        call.bot.reload()
    except ConfigError as error:
        fault = error.faults[0]
        raise Refusal("The running settings stay. {fault}", fault=fault) from error
    call.page([Text("Reloaded."), *call.bot.config.warnings], private=True)
