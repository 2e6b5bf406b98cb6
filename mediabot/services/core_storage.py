"""The parts of the core's storage that a built-in feature tends. A plugin has no need of them."""

from typing import TYPE_CHECKING

from mediabot.runtime.imports import LazyModule
from mediabot.store import activity as activity_queries
from mediabot.store import addresses, bulk, expiry
from mediabot.store import hours as hour_queries
from mediabot.store import languages as language_queries
from mediabot.store.activity import Ranking
from mediabot.store.files import replace_file
from mediabot.store.log import erase_some_of_channel

if TYPE_CHECKING:
    from mediabot.store import backups, erasure
else:
    backups = LazyModule("mediabot.store.backups")
    erasure = LazyModule("mediabot.store.erasure")

__all__ = [
    "Ranking",
    "activity_queries",
    "addresses",
    "backups",
    "bulk",
    "erase_some_of_channel",
    "erasure",
    "expiry",
    "hour_queries",
    "language_queries",
    "replace_file",
]
