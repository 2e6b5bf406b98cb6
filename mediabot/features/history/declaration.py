"""The history feature, and what its handlers' declarations share."""

from mediabot.plugin import LOG, Chanset, Feature, Text

CORRECTIONS = Chanset(
    "Corrections",
    Text("Correct a recent line when somebody says s/old/new/."),
    lacks=lambda room: None if room.has(LOG) else Text("the flag +{flag}", flag=LOG.name),
)
feature = Feature("history", Text("what was said, and by whom"), chansets=[CORRECTIONS])
