"""What quotes store."""

from mediabot.plugin import ChannelRows, Noun, SearchIndex, Table, Unsigned

TABLES = (
    Table(
        "quote",
        "Quotes, each with who added it.",
        "Until deleted.",
        person=Unsigned(),
        channel=ChannelRows(key="number", at_once=100),
        noun=Noun("quote", "quotes"),
        search_index=SearchIndex(
            "quote_trigrams", "folded", "SELECT (channel_id << 32) + number, folded FROM quote"
        ),
    ),
    Table(
        "quote_book",
        "The last quote number of each channel.",
        "Until `purge`.",
        person=None,
        channel=ChannelRows(),
    ),
)
