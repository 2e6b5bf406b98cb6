"""Stores what a community has made: quotes, factoids, karma. Pass each function to `Import.bring`.

What is here already is never replaced.
"""

import re
import unicodedata

from mediabot.features.factoids import queries as factoids
from mediabot.features.factoids.keywords import as_keyword
from mediabot.features.quotes import queries as quotes
from mediabot.importing.people import dated, text_of
from mediabot.importing.run import Import, Left
from mediabot.store import search, signatures
from mediabot.store.signatures import Signature
from mediabot.text import plain

SUMMED = "it was added to the score that the same nick has here"
QUOTE_NUMBER_MAX = (1 << 31) - 1  # The index keeps a number in 32 bits.


def signature(run: Import, nick: str | None, account_id: int | None = None) -> Signature:
    nick = plain(nick or "")
    return Signature(nick, run.fold(nick), "", account_id or 0)


def reserve_quote_numbers(run: Import, channel_id: int, highest: int) -> None:
    """Reserve the old numbers first, so that a renumbered quote does not take a later quote's."""
    run.db.execute(
        "INSERT INTO quote_book VALUES (?, ?)"
        " ON CONFLICT DO UPDATE SET last_number = max(last_number, excluded.last_number)",
        (channel_id, min(highest, QUOTE_NUMBER_MAX)),
    )


def quote(
    run: Import,
    channel_id: int,
    number: int,
    text: str,
    by: Signature,
    added_at: int | None,
    hits: int = 0,
) -> None:
    text = _with_words(run, text)
    if not 0 < number <= QUOTE_NUMBER_MAX:
        raise Left("its number is out of range")
    if quotes.get(run.db, channel_id, number):
        query = "SELECT last_number + 1 FROM quote_book WHERE channel_id = ?"
        (number,) = run.db.execute(query, (channel_id,)).fetchone()
        run.changed("its number is taken here, so it has the next free one")
    reserve_quote_numbers(run, channel_id, number)
    run.db.execute(
        "INSERT INTO quote (channel_id, number, text, folded, added_at, hits,"
        f" {signatures.COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (channel_id, number, text, search.fold(text), dated(run, added_at), hits, *by),
    )


def factoid(
    run: Import,
    channel_id: int,
    keyword: str,
    value: str,
    by: Signature,
    learnt_at: int | None,
    hits: int = 0,
    locked: bool = False,
) -> None:
    usable = as_keyword(keyword) or as_keyword(as_name(keyword, ".+#-"))
    if usable is None:
        raise Left("its keyword has no letter or digit")
    if usable != unicodedata.normalize("NFC", keyword):
        run.changed("its keyword was shortened, or lost characters that a keyword cannot have")
    if factoids.get(run.db, channel_id, usable):
        raise Left("the channel has a factoid with that keyword already")
    held = run.db.execute("SELECT count(*) FROM factoid WHERE channel_id = ?", (channel_id,))
    if held.fetchone()[0] >= factoids.FACTOIDS_MAX:
        raise Left(f"a channel has at most {factoids.FACTOIDS_MAX} factoids")
    stored = (usable, _with_words(run, value), dated(run, learnt_at), hits, by, locked)
    factoids.put(run.db, channel_id, factoids.Factoid(*stored))


def karma(run: Import, channel_id: int, nick: str, score: int) -> None:
    holder = signature(run, nick)
    if not holder.nick:
        raise Left("it names nobody")
    (total,) = run.db.execute(
        f"INSERT INTO karma (channel_id, score, {signatures.COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET score = score + excluded.score RETURNING score",
        (channel_id, score, *holder),
    ).fetchone()
    if total != score:
        run.changed(SUMMED)


def as_name(word: str, marks: str = "-") -> str:
    """Return the nearest word of at most 64 letters, digits, `_` and these marks."""
    word = re.sub(rf"[^\w{re.escape(marks)}]+", "_", unicodedata.normalize("NFC", word))
    return word.lstrip(f"_{marks}").rstrip("_")[:64]


def _with_words(run: Import, text: str) -> str:
    if not plain(text):
        raise Left("it has no text")
    return text_of(run, text)
