"""What custom commands store."""

from mediabot.plugin import Kept, Table

TABLES = (
    Table(
        "custom_command",
        "Custom commands, each with the account that owns it.",
        "Until deleted.",
        person=Kept("`deluser` takes the owner off."),
        channel=None,
    ),
    Table(
        "command_category",
        "The categories of custom commands.",
        "Until deleted.",
        person=None,
        channel=None,
    ),
)
