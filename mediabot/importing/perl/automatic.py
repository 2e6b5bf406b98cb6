"""What the Perl bot said unasked: its responders, its timers, and its notices to joiners."""

import contextlib
import re

from mediabot.features.custom import automatic_queries as queries
from mediabot.importing import community, people
from mediabot.importing.perl.commands import template_of
from mediabot.importing.perl.tables import Record, Tables
from mediabot.importing.run import Import, Left, Row
from mediabot.runtime.errors import Refusal

_MESSAGE = re.compile(r"(?P<verb>PRIVMSG|NOTICE) +(?P<to>\S+) +:?(?P<text>.*\S.*)", re.I | re.S)
_ACTION = re.compile("\x01ACTION (.+)\x01")


def bring_over(run: Import, tables: Tables) -> None:
    # A channel's own responder comes before one for all channels.
    for old in tables.rows("RESPONDERS", "id_channel DESC"):
        label = f"{old['responder']} in {tables.place(old['id_channel'])}"
        row = Row("RESPONDERS", label, (old["id_responders"], label), old["answer"])
        run.bring(row, _responder, run, tables, old)
    for old in tables.rows("TIMERS"):
        run.bring(Row("TIMERS", old["name"], value=old["duration"]), _timer, run, old)
    for old in tables.rows("CHANNEL"):
        if old["notice"] and old["notice"].strip():
            row = Row("CHANNEL.notice", old["name"] or "", value=old["notice"])
            run.bring(row, _notice, run, tables, old)


def _responder(run: Import, tables: Tables, old: Record) -> None:
    if not (old["responder"] or "").strip() or not (old["answer"] or "").strip():
        raise Left("it has no trigger, or no answer")
    percent = max(0, 100 - old["chance"])  # The Perl bot stores the chance of not answering.
    if not percent:
        run.changed("its chance is 0%, so it never answers, as before")
    phrase, answer = people.text_of(run, old["responder"]), template_of(run, old["answer"])
    responder = queries.Responder(phrase, answer, percent, old["hits"] or 0)
    if old["id_channel"]:
        queries.add_responder(run.db, tables.channel(old["id_channel"]), responder)
        return
    copies = 0
    for channel_id in tables.channels.values():
        # For example, the channel has its own with this trigger.
        with contextlib.suppress(Refusal):
            queries.add_responder(run.db, channel_id, responder)
            copies += 1
    if not copies:
        raise Left("no channel can take it")
    run.changed("it was for all channels, so each has a copy, unless it has its own")


def _timer(run: Import, old: Record) -> None:
    message = _MESSAGE.fullmatch(old["command"])
    if not message or not (channel_id := people.channel_named(run, message["to"])):
        raise Left("a timer here only speaks in one of the bot's channels, and sends no raw line")
    if old["duration"] <= 0:
        raise Left("it has no interval")
    if message["verb"].upper() == "NOTICE":
        run.changed("it is said as a message, and not as a notice")
    seconds = min(max(old["duration"], queries.SHORTEST_SECONDS), queries.LONGEST_SECONDS)
    if seconds != old["duration"]:
        run.changed(f"its interval was out of range, and is now {seconds} seconds")
    if (name := community.as_name(old["name"]) or "timer") != old["name"]:
        run.changed(f"its name has characters that are not allowed here, so it is now {name}")
    text = _literal(run, _ACTION.sub(r"/me \1", message["text"]))
    queries.add_announcement(run.db, channel_id, queries.Announcement(name, text, seconds, run.now))


def _notice(run: Import, tables: Tables, old: Record) -> None:
    channel_id = tables.channel(old["id_channel"])
    if queries.of_channel(run.db, channel_id).entry_message:
        raise Left("the channel has its own entry message here")
    queries.set_entry_message(run.db, channel_id, _literal(run, old["notice"]))


def _literal(run: Import, text: str) -> str:
    """Escape a text in which the Perl bot expanded no placeholders."""
    return people.text_of(run, text).replace("%", "%%")
