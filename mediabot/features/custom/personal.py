"""What custom commands store."""

from mediabot.plugin import ChannelRows, Kept, Noun, Table

TABLES = (
    Table(
        "custom_command",
        "Custom commands and aliases, each with the account that owns it.",
        "Until deleted.",
        person=Kept("`deluser` takes the owner off."),
        channel=ChannelRows(),
        noun=Noun("custom command", "custom commands"),
    ),
    Table(
        "responder",
        "Each channel's responders.",
        "Until deleted.",
        person=None,
        channel=ChannelRows(),
        noun=Noun("responder", "responders"),
    ),
    Table(
        "announcement",
        "Each channel's timed announcements.",
        "Until deleted.",
        person=None,
        channel=ChannelRows(),
        noun=Noun("timer", "timers"),
    ),
    Table(
        "entry_message",
        "The message for those who join a channel.",
        "Until deleted.",
        person=None,
        channel=ChannelRows(),
    ),
    Table(
        "command_category",
        "The categories of custom commands.",
        "Until deleted.",
        person=None,
        channel=None,
    ),
)
