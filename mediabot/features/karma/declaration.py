"""The karma feature, and what its handlers' declarations share."""

from mediabot.plugin import Chanset, Feature, Text, migrations_beside

KARMA = Chanset(
    "Karma", Text("Count nick++ and nick--.", "Compter pseudo++ et pseudo--."), default=True
)
feature = Feature(
    "karma",
    Text("thanks, counted", "le compte des mercis"),
    chansets=[KARMA],
    migrations=migrations_beside(__file__),
)
