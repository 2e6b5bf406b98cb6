"""Each channel's filters."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

from mediabot.plugin import Refusal

from .words import is_mask

WORDS_MAX = 2000  # In one channel, masks included. More are refused.
MASKS_MAX = 100

WORD, LINKS, CAPS, COLOURS = "word", "links", "caps", "colours"


class Filter(NamedTuple):
    kind: str
    key: str = ""
    value: str = ""
    action: str = ""


def filtered_channels(db: Connection) -> list[int]:
    return [number for (number,) in db.execute("SELECT DISTINCT channel_id FROM filter")]


def of(db: Connection, channel_id: int) -> list[Filter]:
    query = "SELECT kind, key, value, action FROM filter WHERE channel_id = ? ORDER BY kind, key"
    return [Filter(*row) for row in db.execute(query, (channel_id,))]


def save(db: Connection, channel_id: int, filters: Sequence[Filter]) -> None:
    keys = {each.key for each in (*of(db, channel_id), *filters) if each.kind == WORD}
    check_limits(len(keys), sum(map(is_mask, keys)))
    insert(db, channel_id, filters)


def check_limits(words: int, masks: int) -> None:
    if words > WORDS_MAX or masks > MASKS_MAX:
        raise Refusal(
            "A channel may ban {words} words, of which {masks} may be masks.",
            words=WORDS_MAX,
            masks=MASKS_MAX,
        )


def insert(db: Connection, channel_id: int, filters: Sequence[Filter]) -> None:
    """The caller has checked the limits."""
    rows = [(channel_id, *each) for each in filters]
    db.executemany("INSERT OR REPLACE INTO filter VALUES (?, ?, ?, ?, ?)", rows)


def remove(db: Connection, channel_id: int, filters: Sequence[Filter]) -> list[Filter]:
    """Return those that were not there."""
    query = "DELETE FROM filter WHERE channel_id = ? AND kind = ? AND key = ?"
    return [x for x in filters if not db.execute(query, (channel_id, x.kind, x.key)).rowcount]
