"""The Perl bot's quotes, factoids and karma."""

from mediabot.importing import community
from mediabot.importing.perl.tables import Record, Tables
from mediabot.importing.run import Import, Row
from mediabot.store.signatures import Signature


def bring_over(run: Import, tables: Tables) -> None:
    # One sequence numbered the quotes of all channels, and people cite those numbers.
    highest = {row["id_channel"]: row["id_quotes"] for row in tables.rows("QUOTES", "id_quotes")}
    for old_id in highest.keys() & tables.channels.keys():
        community.reserve_quote_numbers(run, tables.channels[old_id], highest[old_id])
    for quote in tables.rows("QUOTES"):
        label = f"{quote['id_quotes']} in {tables.place(quote['id_channel'])}"
        run.bring(Row("QUOTES", label), _quote, run, tables, quote)
    for factoid in tables.rows("FACTOID"):
        label = f"{factoid['keyword']} in {tables.place(factoid['id_channel'])}"
        run.bring(Row("FACTOID", label, value=factoid["value"]), _factoid, run, tables, factoid)
    for karma in tables.rows("KARMA"):
        label = f"{karma['nick']} in {tables.place(karma['id_channel'])}"
        run.bring(Row("KARMA", label, value=karma["score"]), _karma, run, tables, karma)


def _quote(run: Import, tables: Tables, quote: Record) -> None:
    channel_id, by = tables.channel(quote["id_channel"]), tables.accounts.get(quote["id_user"])
    saved = (quote["quotetext"] or "", by or Signature(), quote["ts"], quote["hits"] or 0)
    community.quote(run, channel_id, quote["id_quotes"], *saved)


def _factoid(run: Import, tables: Tables, factoid: Record) -> None:
    channel_id, account_id = tables.channel(factoid["id_channel"]), factoid["created_by"]
    by = community.signature(run, factoid["created_by_nick"], tables.account_id(account_id))
    learnt = (factoid["value"], by, factoid["created_at"], factoid["hits"] or 0)
    community.factoid(run, channel_id, factoid["keyword"], *learnt)


def _karma(run: Import, tables: Tables, karma: Record) -> None:
    community.karma(run, tables.channel(karma["id_channel"]), karma["nick"], karma["score"])
