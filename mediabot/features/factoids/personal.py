"""What factoids store."""

from mediabot.plugin import ChannelRows, Erased, Table, Text, Unsigned

TABLES = (
    Table(
        "factoid",
        "Factoids, each with who taught it.",
        "Until deleted.",
        person=Unsigned(),
        channel=ChannelRows(),
        noun=(Text("factoid", "définition"), Text("factoids", "définitions")),
    ),
    Table(
        "factoid_version",
        "What factoids said before they were replaced or deleted, and who taught that.",
        "Until newer values push them out.",
        person=Erased(),
        channel=ChannelRows(),
        noun=(
            Text("earlier factoid", "ancienne définition"),
            Text("earlier factoids", "anciennes définitions"),
        ),
    ),
)
