"""The words that the Perl bot would not say. They become filters that punish nobody."""

from collections.abc import Callable
from functools import cache, partial
from sqlite3 import Connection

from mediabot.features.filters import queries
from mediabot.features.filters.commands import check_pattern
from mediabot.features.filters.words import is_mask, key_of
from mediabot.importing import people
from mediabot.importing.perl.tables import Record, Tables
from mediabot.importing.run import Import, Left, Row


class _Words:
    """One channel's banned words, which are read only once."""

    def __init__(self, db: Connection, channel_id: int) -> None:
        self._db, self._channel_id = db, channel_id
        self._keys = {each.key for each in queries.of(db, channel_id) if each.kind == queries.WORD}
        self._masks = sum(map(is_mask, self._keys))

    def add(self, word: queries.Filter) -> None:
        if word.key in self._keys:
            raise Left("the channel already has that filter")
        queries.check_limits(len(self._keys) + 1, self._masks + is_mask(word.key))
        queries.insert(self._db, self._channel_id, [word])
        self._keys.add(word.key)
        self._masks += is_mask(word.key)


def bring_over(run: Import, tables: Tables) -> None:
    words_of = cache(partial(_Words, run.db))
    for old in tables.rows("BADWORDS"):
        label = f"{old['badword']} in {tables.place(old['id_channel'])}"
        run.bring(Row("BADWORDS", label), _filter, run, tables, words_of, old)


def _filter(run: Import, tables: Tables, words_of: Callable[[int], _Words], old: Record) -> None:
    channel_id, word = tables.channel(old["id_channel"]), people.text_of(run, old["badword"] or "")
    wanted = queries.Filter(queries.WORD, key_of(word), word, "report")
    if not wanted.key:
        raise Left("it is empty")
    check_pattern(wanted)
    words_of(channel_id).add(wanted)
    run.changed("it is now a filter: the bot masks the word, and reports whoever says it")
