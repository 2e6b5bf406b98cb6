"""The feature and its flags."""

import os
from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import Bot, Chanset, Feature, LazyModule, Rest, Text, Where, migrations_beside

from . import protect
from .personal import TABLES
from .settings import SECTIONS

if TYPE_CHECKING:
    from . import pages
else:
    pages = LazyModule(".pages", __package__)

BAN_LEVEL = 75
REASON = Rest("reason", max_bytes=200, optional=True)

SHARE_BANS = Chanset(
    "ShareBans",
    Text("Share bans with this network's other +ShareBans channels, where their author may ban."),
)
AUTO_VOICE = Chanset("AutoVoice", Text("Give voice to everybody."), lacks=protect.PROTECT.lacks)
VOICE_IDENTIFIED = Chanset(
    "VoiceIdentified",
    Text("Give voice to whoever is identified to services, or logged in."),
    lacks=protect.PROTECT.lacks,
)

feature = Feature(
    "moderation",
    Text("keeping order in a channel"),
    chansets=[protect.PROTECT, SHARE_BANS, AUTO_VOICE, VOICE_IDENTIFIED],
    settings=SECTIONS,
    pages=lambda: pages.PAGES,
    migrations=migrations_beside(__file__),
)
feature.stores(*TABLES)

channel_command = partial(feature.command, where=Where.CHANNEL)


def unsaved_bans_path(bot: Bot) -> str:
    return os.path.join(os.path.dirname(bot.db.path), "unsaved-bans.json")
