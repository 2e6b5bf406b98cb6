"""The CPU time of each console page that reads much, over a large database.

    python -m tests.bench.pages [--lines 5000000] [--keep FOLDER]

Besides the log of `tests.bench.history`, there are a full audit trail, 400 days of AI spending
and five years of counts. A page is read and written as in the bot, with no socket in between.
"""

import sys
import time
from urllib.parse import parse_qsl

from mediabot import built_in
from mediabot.services.ai import spending
from mediabot.services.console.html import to_html
from mediabot.services.console.layout import all_pages
from mediabot.services.console.view import View
from mediabot.store import audit, schema, snapshot
from tests.bench import history
from tests.bench.history import DAY, DAYS, END

ROUNDS = 5
SPEAKERS_A_DAY = 300  # Before the log begins.
ADDRESSES = [
    *("log", "log?day=2026-11-20", "log?line=2500000", "log?before=1000", "log?channel=20"),
    *(f"log?q={words}" for words in ("w1", "w40000", "w400", "w1+w49999", "w100+w200+w300")),
    *(f"log?q={words}" for words in ("nothing", "東京", "w1!", ":-)", "nick1999:", "w100+nothing")),
    *("log?q=nothing&thorough=1", "log?nick=nick1999", "log?nick=nick1&q=w49999"),
    *("log?q=w40000&from=2026-11-01&to=2026-11-30", "log?channel=20&q=w100+w49999"),
    *(f"activity?days={days}" for days in (7, 30, 90, 365, "all")),
    *(
        "audit",
        "audit?q=flag77+chanset",
        "audit?q=nothing",
        "audit?account=user7",
        "audit?skip=99000",
    ),
    *("ai", "ai?from=2026-01-01", "ai?from=2026-01-01&by=month", "commands"),
    *("quotes", "quotes?q=w1", "quotes?q=777", "quotes?q=nick7", "quotes?skip=49000"),
]


def add_the_past(db):
    today = END // DAY
    for number in range(audit.RECORDS_MAX):
        row = (END - number * 60, f"user{number % 50}", f"+Flag{number}")
        db.execute(
            "INSERT INTO audit VALUES (NULL, ?, ?, 'default', '#lab', 'chanset', ?, 'done', 1, 0)",
            row,
        )
    for day in range(today - spending.KEPT_DAYS, today + 1):
        for provider in ("openai", "anthropic", "gemini", "tavily"):
            spending.add(db, spending.Spent(day, provider, "model", 50, 1, 90_000, 9000))
    for day in range(today - 5 * 365, today - DAYS - 1):
        db.executemany("INSERT INTO talk_hour VALUES (1, ?, ?, 99)", [(day, n) for n in range(24)])
        speakers = [(f"nick{number}", day) for number in range(SPEAKERS_A_DAY)]
        db.executemany("INSERT INTO talk_day VALUES (1, ?, ?, '', 0, 8)", speakers)


def measure(db, config):
    features, state = built_in.features(), snapshot.take(db)
    commands = [command for feature in features for command in feature.commands]
    pages = all_pages(features)
    for address in ADDRESSES:
        name, _, query = address.partition("?")
        fields = {"channel": "1", **dict(parse_qsl(query))}
        view = View(db, state, state.accounts[0], fields, config, features, END, live=commands)
        taken = []
        for _ in range(ROUNDS):
            started = time.process_time()
            text = to_html(pages[name].content(view), "en")
            taken.append((time.process_time() - started) * 1000)
        print(f"{address:46} first {taken[0]:6.1f} ms, best {min(taken):6.1f} ms, {len(text):7} B")


def main(arguments=()):
    with history.installed(arguments, __doc__) as folder:
        (conf := folder / "bot.conf").write_text("")
        db = schema.open_database(str(folder / "data/mediabot.db"), built_in.schema())
        with schema.transaction(db):
            add_the_past(db)
        measure(db, built_in.load_config(str(conf), {}))
        db.close()


if __name__ == "__main__":
    main(sys.argv[1:])
