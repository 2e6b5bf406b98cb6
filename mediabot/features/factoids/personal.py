"""What factoids store."""

from mediabot.plugin import ChannelRows, Erased, Noun, Table, Unsigned

TABLES = (
    Table(
        "factoid",
        "Factoids, each with who taught it.",
        "Until deleted.",
        person=Unsigned(),
        channel=ChannelRows(),
        noun=Noun("factoid", "factoids"),
    ),
    Table(
        "factoid_version",
        "What factoids said before they were replaced or deleted, and who taught that.",
        "Until newer values push them out.",
        person=Erased(),
        channel=ChannelRows(),
        noun=Noun("earlier factoid", "earlier factoids"),
    ),
)
