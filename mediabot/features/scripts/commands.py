"""What `scriptdryrun` shows and does. It is always private."""

from mediabot.plugin import Call, Text
from mediabot.services.plugins.manager import Plugins
from mediabot.services.plugins.report import keys
from mediabot.services.plugins.settings import BRIDGE_NAME
from mediabot.services.reloading import reload_settings

from . import report
from .bridge import Bridge
from .settings import BRIDGE

_REPORTS = {
    "status": report.status,
    "last": report.last,
    "timers": report.timers,
    "events": report.events,
}


def scriptdryrun(call: Call, view: str | None) -> None:
    bot, manager = call.bot, call.bot.service(Plugins)
    if view == "config":
        call.page(keys(bot.config, BRIDGE, report.route_keys(bot.config)), private=True)
        return
    manager.get(BRIDGE_NAME)
    bridge = bot.service(Bridge)
    if view == "canceltimers":
        count = bridge.cancel_timers()
        call.notice(Text("Timers cancelled: {count}.", count=count))
    elif view == "clearevents":
        bridge.cooldowns.clear()
        call.notice(Text("The cooldowns are cleared."))
    elif view == "reload":
        _reload(call, manager)
    else:
        call.page(_REPORTS[view or "status"](bot, bridge), private=True)


def _reload(call: Call, manager: Plugins) -> None:
    bot = call.bot
    reload_settings(call)
    changed = ", ".join(report.changed_keys(manager.reported, bot.config)) or "-"
    manager.reported = bot.config
    call.notice(Text("Keys changed: {changed}", changed=changed))
