"""What `scriptdryrun`, `loadscript` and `cleardata` show and do. It is always private."""

import re

from mediabot.plugin import Call, Refusal, Text, shorten
from mediabot.services.plugins.manager import Plugins
from mediabot.services.plugins.report import keys
from mediabot.services.plugins.settings import BRIDGE_NAME
from mediabot.services.reloading import reload_settings

from . import documents, policy, report, settings
from .bridge import Bridge
from .settings import BRIDGE
from .sidecars import Sidecars
from .turns import DocumentTurns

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


def load_script(call: Call, script: str, given: str | None) -> None:
    name = (given or settings.sidecar_name(script)).lower()
    call.bot.service(Sidecars).load(name, script)
    text = Text("{name} is loaded until I restart. To keep it, add it to SIDECARS.", name=name)
    call.notice(text)
    if gate := policy.closed_gate(call.bot.config, "reply"):
        call.notice(Text("It cannot answer yet: {cause}.", cause=gate))


async def clear_data(call: Call, word: str) -> None:
    bot, name = call.bot, word.lower()
    if re.fullmatch(settings.SIDECAR_NAME, name):
        # In its turn, or a run under way would store the old data again.
        async with bot.service(DocumentTurns).turn(name):
            call.require(call.needs)
            if await bot.db.write(documents.clear, name, bot.config[settings.PERL_DATA_DIR]):
                call.notice(Text("The stored data of {name} is deleted.", name=name))
                return
    raise Refusal("No script named {name} has stored data.", name=shorten(name, 60))


def _reload(call: Call, manager: Plugins) -> None:
    bot = call.bot
    reload_settings(call)
    changed = ", ".join(report.changed_keys(manager.reported, bot.config)) or "-"
    manager.reported = bot.config
    call.notice(Text("Keys changed: {changed}", changed=changed))
