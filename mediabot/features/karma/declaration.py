"""The karma feature, and what its handlers' declarations share."""

from mediabot.plugin import Chanset, Feature, Text, migrations_beside

KARMA = Chanset("Karma", Text("Count nick++ and nick--."), default=True)
feature = Feature(
    "karma",
    Text("thanks, counted"),
    chansets=[KARMA],
    migrations=migrations_beside(__file__),
)
