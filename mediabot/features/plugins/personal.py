"""What the bot stores for plugins, apart from their own tables."""

from mediabot.plugin import ChannelRows, Erased, Table
from mediabot.services.plugins.store import RECORD

TABLES = (
    Table(
        "plugin_value",
        "The values that plugins keep for the bot, a channel or a person.",
        "Until the plugin deletes them.",
        person=Erased(lambda person: person.rows(on_network="network = ?")),
        channel=ChannelRows(private="account_id != 0 OR services != '' OR nick_key != ''"),
        noun=RECORD,
    ),
    Table(
        "plugin_table",
        "The names of the tables that plugins have made, and how to erase from each.",
        "For good.",
        person=None,
        channel=None,
    ),
)
