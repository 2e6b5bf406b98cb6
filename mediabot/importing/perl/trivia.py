"""The Perl bot's trivia scores, for the trivia plugin."""

from mediabot.importing import community, people, plugins
from mediabot.importing.perl.tables import Record, Tables
from mediabot.importing.run import Import, Row
from mediabot.store import signatures

_TABLE = "TRIVIA_SCORES"


def bring_over(run: Import, tables: Tables) -> None:
    if not (count := sum(1 for _ in tables.rows(_TABLE))):
        return
    if not (plugin := plugins.shipped("trivia")):
        run.report.tables[_TABLE].leave("the trivia plugin is not installed", count=count)
        return
    plugins.create_tables(run, plugin)
    plugins.note_if_off(run, plugin.name)
    for old in tables.rows(_TABLE):
        label = f"{old['nick']} in {tables.place(old['id_channel'])}"
        run.bring(Row(_TABLE, label, value=old["score"]), _score, run, tables, old)


def _score(run: Import, tables: Tables, old: Record) -> None:
    channel_id, holder = tables.channel(old["id_channel"]), community.signature(run, old["nick"])
    (total,) = run.db.execute(
        f"INSERT INTO trivia_score (channel_id, score, won_at, {signatures.COLUMNS})"
        " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET score = score + excluded.score, won_at = max(won_at, excluded.won_at)"
        " RETURNING score",
        (channel_id, old["score"], people.dated(run, old["last_correct"]), *holder),
    ).fetchone()
    if total != old["score"]:
        run.changed(community.SUMMED)
