"""The Perl bot's pending reminders. Their times are tags that open the message."""

import re

from mediabot.features.reminders import queries
from mediabot.features.reminders.schedule import OVERDUE_MAX_DAYS
from mediabot.features.reminders.times.repeats import Repeat
from mediabot.importing import community, people
from mediabot.importing.perl.tables import Record, Tables
from mediabot.importing.run import Import, Left, Row
from mediabot.text import DAY_SECONDS

_TAG = re.compile(
    r"\[(?:at:(?P<at>\d{1,10})|(?P<urgent>!)"
    r"|(?:daily|weekly:(?P<day>[0-6])):(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d))\] ?",
    re.ASCII,
)


def bring_over(run: Import, tables: Tables) -> None:
    for old in tables.rows("REMINDERS"):
        if old["delivered"]:
            run.report.tables["REMINDERS"].leave("it was delivered or cancelled")
        else:
            label = f"{old['id_reminder']} for {old['to_nick']}"
            run.bring(Row("REMINDERS", label), _reminder, run, tables, old)


def _reminder(run: Import, tables: Tables, old: Record) -> None:
    text, tags = old["message"], dict[str, str]()
    while tag := _TAG.match(text):
        tags = {name: value for name, value in tag.groupdict().items() if value} | tags
        text = text[tag.end() :]
    minute = int(tags["hour"]) * 60 + int(tags["minute"]) if "hour" in tags else None
    weekday = (int(tags["day"]) - 1) % 7 if "day" in tags else None  # Over there, 0 is Sunday.
    created_at = due_at = float(people.dated(run, old["created_at"]))
    next_turn = None
    if minute is not None:
        next_turn = Repeat.from_columns(minute, weekday, "").next_after(run.now, tables.zone)
    due_at = int(tags["at"]) if "at" in tags else next_turn or due_at
    is_snoozed = next_turn is not None and due_at > next_turn
    if due_at < run.now - OVERDUE_MAX_DAYS * DAY_SECONDS:
        raise Left(f"nobody has come for it in {OVERDUE_MAX_DAYS} days, when this bot drops one")
    reminder = queries.Reminder(
        id=0,
        network=run.network,
        channel_id=tables.channel(old["id_channel"]),
        text=people.text_of(run, text),
        urgent="urgent" in tags,
        on_time=False,
        created_at=created_at,
        due_at=due_at,
        is_delay=is_snoozed or due_at == created_at,
        zone=tables.zone.key,
        minute=minute,
        weekday=weekday,
        sender=community.signature(run, old["from_nick"]),
        target=community.signature(run, old["to_nick"]),
    )
    if run.db.execute("SELECT count(*) FROM reminder").fetchone()[0] >= queries.TOTAL_MAX:
        raise Left(f"at most {queries.TOTAL_MAX} reminders can wait")
    queries.insert(run.db, reminder)
