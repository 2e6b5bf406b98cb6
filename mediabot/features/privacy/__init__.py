"""`forgetme` and `purge`, which erase what the features have declared. See core/personal.py."""

from functools import partial

from mediabot.core.arguments import Choice, Word, a_room
from mediabot.core.bot import Bot
from mediabot.core.events import Started
from mediabot.core.feature import Feature
from mediabot.core.rights import ADMINISTRATOR
from mediabot.features.privacy.personal import TABLES
from mediabot.i18n import Text
from mediabot.runtime.discovery import Deferred

RESUME_SECONDS = 3600  # Between two looks for a purge that was cut short.

feature = Feature("privacy", Text("erasing data", "effacer des données"))
feature.stores(*TABLES)

_code = partial(Deferred, __name__)
_CONFIRM = Choice("confirm", optional=True)

feature.command(
    "forgetme",
    Text(
        "Count what the bot holds of you; with `confirm`, erase it for good. Log in first, to the "
        "bot or to services. An Administrator may name anybody.",
        "Compter ce que le bot garde de vous ; avec `confirm`, l'effacer pour de bon. "
        "Identifiez-vous d'abord. Un Administrator peut nommer qui il veut.",
    ),
    args=[
        Choice("nick", "account", "services", optional=True),
        Word("name", optional=True),
        _CONFIRM,
    ],
)(_code("forgetme.forget_me"))
feature.command(
    "purge",
    Text(
        "Count what the bot holds of a channel; with `confirm`, leave it and erase all of that.",
        "Compter ce que le bot garde d'un salon ; avec `confirm`, le quitter et tout effacer.",
    ),
    example="purge #attic",
    args=[Word("#channel", a_room), _CONFIRM],
    needs=ADMINISTRATOR,
)(_code("purge.purge"))


async def resume_purges(bot: Bot) -> None:
    if await bot.db.has_rows("purged"):
        from mediabot.features.privacy import purge

        await purge.resume(bot)


feature.every(RESUME_SECONDS)(resume_purges)
feature.on(Started)(lambda bot, _: resume_purges(bot))
