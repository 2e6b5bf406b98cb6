"""The feature and its flags."""

from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import Feature, LazyModule, Rest, Text, Where, migrations_beside

from . import protect
from .personal import TABLES
from .settings import SECTIONS

if TYPE_CHECKING:
    from . import pages
else:
    pages = LazyModule(".pages", __package__)

BAN_LEVEL = 75
REASON = Rest("reason", max_bytes=200, optional=True)

feature = Feature(
    "moderation",
    Text("keeping order in a channel"),
    chansets=[protect.PROTECT],
    settings=SECTIONS,
    pages=lambda: pages.PAGES,
    migrations=migrations_beside(__file__),
)
feature.stores(*TABLES)

channel_command = partial(feature.command, where=Where.CHANNEL)
