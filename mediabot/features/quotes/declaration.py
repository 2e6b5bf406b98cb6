"""The quotes feature, and what its handlers' declarations share."""

from typing import TYPE_CHECKING

from mediabot.plugin import Feature, LazyModule, Text, migrations_beside

if TYPE_CHECKING:
    from . import pages
else:
    pages = LazyModule(".pages", __package__)


feature = Feature(
    "quotes",
    Text("a channel's best lines"),
    pages=lambda: pages.PAGES,
    migrations=migrations_beside(__file__),
)
