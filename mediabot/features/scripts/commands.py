"""What `scriptdryrun`, `loadscript` and `cleardata` show and do. It is always private."""

import re

from mediabot.plugin import Call, Refusal, Text, shorten
from mediabot.services.plugins.manager import Plugins
from mediabot.services.plugins.report import keys
from mediabot.services.plugins.settings import BRIDGE_NAME, ENABLED
from mediabot.services.plugins.store import Store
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


async def load_script(call: Call, script: str, given: str | None) -> None:
    name = (given or settings.sidecar_name(script)).lower()
    await call.bot.service(Sidecars).load(name, script)
    text = Text("{name} is loaded until I restart. To keep it, add it to SIDECARS.", name=name)
    call.notice(text)
    if gate := policy.closed_gate(call.bot.config, "reply"):
        call.notice(Text("It cannot answer yet: {cause}.", cause=gate))


async def clear_data(call: Call, name: str) -> None:
    is_python = name in call.bot.config[ENABLED]
    if not is_python and await _clear_document(call, name.lower()):
        call.notice(Text("The stored data of {name} is deleted.", name=name.lower()))
    elif await Store(call.bot, name).clear():
        call.notice(Text("The store of {name} is emptied. Its own tables stay.", name=name))
    else:
        raise Refusal("{name} has nothing in its store.", name=shorten(name, 60))


async def _clear_document(call: Call, name: str) -> bool:
    if not re.fullmatch(settings.SIDECAR_NAME, name):
        return False
    # Wait for any run under way, which would otherwise store the old data again.
    async with call.bot.service(DocumentTurns).turn(name):
        call.require(call.needs)
        return await call.db.write(documents.clear, name, call.bot.config[settings.PERL_DATA_DIR])


def _reload(call: Call, manager: Plugins) -> None:
    bot = call.bot
    reload_settings(call)
    changed = ", ".join(report.changed_keys(manager.reported, bot.config)) or "-"
    manager.reported = bot.config
    call.notice(Text("Keys changed: {changed}", changed=changed))
