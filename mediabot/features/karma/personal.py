"""What karma stores."""

from mediabot.plugin import ChannelRows, Erased, Table, Text

TABLES = (
    Table(
        "karma",
        "Each nick's score. Who voted is not kept.",
        "Until changed.",
        person=Erased(),
        channel=ChannelRows(key="nick_key"),
        noun=(Text("karma score", "score de karma"), Text("karma scores", "scores de karma")),
    ),
)
