"""The factoids feature, and what its handlers' declarations share."""

from typing import TYPE_CHECKING

from mediabot.plugin import Chanset, Feature, LazyModule, Text, channel_level, migrations_beside

if TYPE_CHECKING:
    from . import pages
else:
    pages = LazyModule(".pages", __package__)


EDITS_ANY = channel_level(400)
FACTOIDS = Chanset("Factoids", Text("Learn, and answer ?keyword."), default=True)
PUBLIC = Chanset(
    "PublicFactoids",
    Text("Show anybody the channel's factoids, on the web at `/console/public`."),
    owner_only=True,
)
feature = Feature(
    "factoids",
    Text("what a channel has taught"),
    chansets=[FACTOIDS, PUBLIC],
    pages=lambda: pages.PAGES,
    migrations=migrations_beside(__file__),
)
