"""What karma stores."""

from mediabot.plugin import ChannelRows, Erased, Noun, Table

from .declaration import TABLE

TABLES = (
    Table(
        TABLE,
        "Each nick's score. Who voted is not kept.",
        "Until changed.",
        person=Erased(),
        channel=ChannelRows(key="nick_key"),
        noun=Noun("karma score", "karma scores"),
    ),
)
