"""Recognises a line that is already in the log from another program.

The two may differ in time and wording. For example, irssi keeps no seconds and no colours.
"""

from collections import defaultdict

from mediabot.importing.logs import Line
from mediabot.importing.run import Import
from mediabot.store import log
from mediabot.store.log import Kind
from mediabot.text import DAY_SECONDS, plain

APART_MAX_SECONDS = 65


class Overlap:
    """Holds one day of one channel at a time."""

    def __init__(self, run: Import) -> None:
        self._run = run
        self._loaded = (0, 0)
        self._held: dict[tuple[int, int, str, str], list[tuple[int, str]]] = {}

    def align(self, line: Line) -> Line:
        """Give a line the time and text of its stored duplicate, if any, so the loader skips it."""
        channel_id, at, kind, source, text, is_own = line
        if (channel_id, at // DAY_SECONDS) != self._loaded:
            self._load(channel_id, at // DAY_SECONDS)
        if not self._held:
            return line
        nick_key, words = self._run.fold(source.partition("!")[0]), _words(kind, text)
        span = at // APART_MAX_SECONDS
        groups = (self._held.get((span + step, kind, nick_key, words), []) for step in (-1, 0, 1))
        near = [(abs(twin[0] - at), twin, group) for group in groups for twin in group]
        if not near or (nearest := min(near))[0] > APART_MAX_SECONDS:
            return line
        _, twin, group = nearest
        group.remove(twin)  # Each stored line matches only one new line.
        return channel_id, twin[0], kind, source, twin[1], is_own

    def _load(self, channel_id: int, day: int) -> None:
        db, start = self._run.db, day * DAY_SECONDS
        first = log.first_id_since(db, start - APART_MAX_SECONDS)
        end = log.first_id_since(db, start + DAY_SECONDS + APART_MAX_SECONDS)
        self._loaded, self._held = (channel_id, day), defaultdict(list)
        for at, kind, nick_key, text in db.execute(
            "SELECT at, kind, nick_key, text FROM log WHERE id >= ? AND id < ? AND channel_id = ?",
            (first, end, channel_id),
        ):
            key = (at // APART_MAX_SECONDS, kind, nick_key, _words(kind, text))
            self._held[key].append((at, text))


def _words(kind: int, text: str) -> str:
    # The parameters of a mode are masked here if one of them is a key.
    return text.partition(" ")[0] if kind == Kind.MODE and "k" in text else plain(text)
