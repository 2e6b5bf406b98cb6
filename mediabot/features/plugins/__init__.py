"""Plugins and the script bridge, for operators. The rest is imported when first needed."""

from functools import partial

from mediabot.config.sections.plugins import AUTOLOAD
from mediabot.core.arguments import Choice, Word
from mediabot.core.bot import Bot
from mediabot.core.events import Reloaded, Started
from mediabot.core.feature import Feature
from mediabot.core.rights import MASTER, OWNER, Needs
from mediabot.i18n import Text
from mediabot.runtime.discovery import Deferred

feature = Feature("plugins", Text("plugins and scripts", "greffons et scripts"))
_code = partial(Deferred, __name__)


@feature.on(Started)
def load_enabled(bot: Bot, event: Started) -> None:
    if bot.config[AUTOLOAD]:
        _code("manager.follow_settings")(bot, event)


feature.on(Reloaded)(_code("manager.follow_settings"))
feature.command(
    "plugins",
    Text(
        "List the plugins, or show their settings, or the `info` of one.",
        "Lister les greffons, ou afficher leurs réglages, ou les `info` de l'un d'eux.",
    ),
    example="plugins config",
    args=[Choice("loaded", "config", "info", optional=True), Word("name", optional=True)],
    needs=MASTER,
)(_code("views.plugins"))


def _declare_change(verb: str, needs: Needs, purpose: Text) -> None:
    feature.command(
        f"plugins {verb}",
        purpose,
        example=f"plugins {verb} greeter",
        args=[Word("name")],
        needs=needs,
    )(partial(_code("views.change"), verb))


_declare_change("load", OWNER, Text("Load a plugin of ENABLED.", "Charger un greffon d'ENABLED."))
_declare_change("unload", OWNER, Text("Unload a plugin.", "Décharger un greffon."))
_declare_change(
    "reload",
    OWNER,
    Text(
        "Load a plugin again. If that fails, the old version stays.",
        "Recharger un greffon. En cas d'échec, l'ancienne version reste.",
    ),
)
_declare_change("enable", MASTER, Text("Switch a plugin back on.", "Réactiver un greffon."))
_declare_change(
    "disable",
    MASTER,
    Text("Switch a plugin off, but keep it loaded.", "Désactiver un greffon sans le décharger."),
)

_VIEWS = ("status", "last", "config", "timers", "events", "canceltimers", "clearevents", "reload")


feature.command(
    "scriptdryrun",
    Text(
        "Inspect the script bridge, cancel its timers or clear its cooldowns.",
        "Examiner la passerelle de scripts, annuler ses minuteurs ou lever ses délais d'attente.",
    ),
    example="scriptdryrun last",
    args=[Choice(*_VIEWS, optional=True)],
    needs=MASTER,
)(_code("views.scriptdryrun"))
