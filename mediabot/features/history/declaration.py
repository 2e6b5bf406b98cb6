"""The history feature, and what its handlers' declarations share."""

from typing import TYPE_CHECKING

from mediabot.plugin import LOG, Chanset, Feature, LazyModule, Text

if TYPE_CHECKING:
    from . import pages
else:
    pages = LazyModule(".pages", __package__)


CORRECTIONS = Chanset(
    "Corrections",
    Text("Correct a recent line when somebody says s/old/new/."),
    lacks=lambda room: None if room.has(LOG) else Text("the flag +{flag}", flag=LOG.name),
)
feature = Feature(
    "history", Text("what was said, and by whom"), chansets=[CORRECTIONS], pages=lambda: pages.PAGES
)
