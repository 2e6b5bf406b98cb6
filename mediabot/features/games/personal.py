"""What games and polls store."""

from mediabot.plugin import ChannelRows, Erased, Noun, Table

TABLES = (
    Table(
        "draw",
        "The results of `roll` and `choose`, with their nicks.",
        "The last five of each in a channel.",
        person=Erased(),
        channel=ChannelRows(),
        noun=Noun("draw", "draws"),
    ),
    Table(
        "coin_count",
        "Each channel's count of heads and tails.",
        "Until `purge`.",
        person=None,
        channel=ChannelRows(),
    ),
    Table(
        "poll",
        "The question of an open poll.",
        "Until it closes.",
        person=None,
        channel=ChannelRows(),
        noun=Noun("poll", "polls"),
    ),
    Table(
        "poll_option",
        "The options of an open poll.",
        "Until it closes.",
        person=None,
        channel=ChannelRows(),
    ),
    Table(
        "ballot",
        "The votes in an open poll, with each voter's `user@host`.",
        "Until it closes.",
        person=Erased(),
        channel=ChannelRows(private="true"),
        noun=Noun("vote", "votes"),
    ),
)
