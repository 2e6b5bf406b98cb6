"""The history feature, and what its handlers' declarations share."""

from mediabot.plugin import Feature, Text

feature = Feature("history", Text("what was said, and by whom"))
