"""The karma feature, and what its handlers' declarations share."""

from mediabot.plugin import Chanset, Feature, Text, folder_name, migrations_beside

TABLE = folder_name(__file__)  # A copy of this folder has scores of its own.
KARMA = Chanset("Karma", Text("Count nick++ and nick--."), default=True)
feature = Feature(
    folder_name(__file__),
    Text("thanks, counted"),
    chansets=[KARMA],
    migrations=migrations_beside(__file__),
    replaces="karma",  # So that a copy in `plugins/` can keep these commands and this chanset.
)
