"""The words that the Perl bot would not say. They become filters that punish nobody."""

from mediabot.features.filters import queries
from mediabot.features.filters.commands import check_pattern
from mediabot.features.filters.words import key_of
from mediabot.importing import people
from mediabot.importing.perl.tables import Record, Tables
from mediabot.importing.run import Import, Left, Row


def bring_over(run: Import, tables: Tables) -> None:
    for old in tables.rows("BADWORDS"):
        label = f"{old['badword']} in {tables.place(old['id_channel'])}"
        run.bring(Row("BADWORDS", label), _filter, run, tables, old)


def _filter(run: Import, tables: Tables, old: Record) -> None:
    channel_id, word = tables.channel(old["id_channel"]), people.text_of(run, old["badword"] or "")
    wanted = queries.Filter(queries.WORD, key_of(word), word, "report")
    if not wanted.key:
        raise Left("it is empty")
    check_pattern(wanted)
    if any(each[:2] == wanted[:2] for each in queries.of(run.db, channel_id)):
        raise Left("the channel already has that filter")
    queries.save(run.db, channel_id, [wanted])
    run.changed("it is now a filter: the bot masks the word, and reports whoever says it")
