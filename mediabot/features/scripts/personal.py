"""What scripts store."""

from mediabot.plugin import Kept, Table

TABLES = (
    Table(
        "script_document",
        "One document for each script that has a manifest. The script decides what is in it.",
        "Until the script replaces it, or an Owner runs `plugins cleardata`.",
        person=Kept(
            "It asks each sidecar that listens for `person_forgotten` to erase the person, and "
            "names each script whose document still has their nick."
        ),
        channel=None,
    ),
)
