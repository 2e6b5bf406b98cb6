"""The quotes feature, and what its handlers' declarations share."""

from typing import TYPE_CHECKING

from mediabot.plugin import Chanset, Feature, LazyModule, Text, migrations_beside

if TYPE_CHECKING:
    from . import pages
else:
    pages = LazyModule(".pages", __package__)


PUBLIC = Chanset(
    "PublicQuotes",
    Text("Show anybody the channel's quotes, on the web at `/console/public`."),
    owner_only=True,
)
feature = Feature(
    "quotes",
    Text("a channel's best lines"),
    chansets=[PUBLIC],
    pages=lambda: pages.PAGES,
    migrations=migrations_beside(__file__),
)
