"""The games feature, and what its handlers' declarations share."""

from mediabot.plugin import Feature, Text, migrations_beside

feature = Feature("games", Text("dice, sums and polls"), migrations=migrations_beside(__file__))
