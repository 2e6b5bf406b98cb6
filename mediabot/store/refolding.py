"""Folds stored names again, when a server compares names otherwise than was assumed.

An import assumes the casemapping that joins the fewest names, so folding a key further gives
what folding the name itself would. Rows that turn out to be one nick's are merged.
"""

from collections.abc import Callable
from sqlite3 import Connection

_OF_CHANNEL = "channel_id IN (SELECT id FROM channel WHERE network = :network)"
_KEYS = {"nick_key", "sender_key", "target_key"}
_OTHER_KEYS = {"ignored": "mask", "ban": "target"}
_NEWER = "(at, kind, source, text) = (excluded.at, excluded.kind, excluded.source, excluded.text)"
_MERGES = {
    "karma": "score = score + excluded.score",
    "trivia_score": "score = score + excluded.score, won_at = max(won_at, excluded.won_at)",
    "seen": f"{_NEWER} WHERE excluded.at > at",
    "talk_today": "lines = lines + excluded.lines",
    "talk_day": "lines = lines + excluded.lines",
    "talk_total": "lines = lines + excluded.lines, day = max(day, excluded.day)",
}


def refold(db: Connection, network: str, fold: Callable[[str], str]) -> None:
    db.create_function("fold", 1, fold, deterministic=True)
    tables = db.execute("SELECT name FROM pragma_table_list WHERE type = 'table'").fetchall()
    for (table,) in tables:
        columns = [row[0] for row in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]
        if "network" in columns or "channel_id" in columns:
            for key in (_KEYS | {_OTHER_KEYS.get(table, "")}).intersection(columns):
                _refold_column(db, {"network": network}, table, columns, key)


def _refold_column(
    db: Connection, values: dict[str, str], table: str, columns: list[str], key: str
) -> None:
    place = "network = :network" if "network" in columns else _OF_CHANNEL
    # The pattern spares most rows the call: it finds [, ], \, ~ and what is not ASCII.
    stale = f"{key} GLOB '*[^!-Z^-}}]*' AND {key} != fold({key}) AND {place}"
    if table == "log":
        _refold_log(db, stale, values)
        return
    db.execute(f"UPDATE OR IGNORE {table} SET {key} = fold({key}) WHERE {stale}", values)
    if merge := _MERGES.get(table):
        folded = ", ".join(f"fold({key})" if each == key else each for each in columns)
        twins = f"SELECT {folded} FROM {table} WHERE {stale}"
        db.execute(f"INSERT INTO {table} {twins} ON CONFLICT DO UPDATE SET {merge}", values)
        db.execute(f"DELETE FROM {table} WHERE {stale}", values)


def _refold_log(db: Connection, stale: str, values: dict[str, str]) -> None:
    """The index holds each line's speaker, so those lines are indexed again."""
    (ids,) = db.execute(f"SELECT json_group_array(id) FROM log WHERE {stale}", values).fetchone()
    chosen = "WHERE id IN (SELECT value FROM json_each(?))"
    documents = f"id, words FROM log_document {chosen}"
    for statement in (
        f"INSERT INTO log_index (log_index, rowid, words) SELECT 'delete', {documents}",
        f"UPDATE log SET nick_key = fold(nick_key) {chosen}",
        f"INSERT INTO log_index (rowid, words) SELECT {documents}",
    ):
        db.execute(statement, (ids,))
