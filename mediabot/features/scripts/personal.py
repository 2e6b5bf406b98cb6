"""What scripts store."""

from mediabot.plugin import Kept, Table

TABLES = (
    Table(
        "script_document",
        "One document for each script that has a manifest. The script decides what is in it.",
        "Until the script replaces it, or an Owner runs `plugins cleardata`.",
        person=Kept("Only the script knows whose its entries are."),
        channel=None,
    ),
)
