"""What was promised comes, and comes once, through `tell`, `remind`, feeds and a plain promise."""

import contextlib
import json
import shutil
import sqlite3
import stat
from pathlib import Path

import pytest

from mediabot import built_in
from mediabot.core.network import delivered, deliveries, lanes
from mediabot.core.network.deliveries import Promise
from mediabot.irc.message import Message
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.tasks import Future
from tests.support.feeds import FakeWeb, rss

FEED = "https://news.test/feed"
HOUR = 3600


class Channel:
    """What people really hear, from a server that refuses the lines for which `refuses` holds."""

    def __init__(self, bot, monkeypatch):
        self.heard, self.refused = [], []
        self.refuses = lambda _: False
        self.is_dead = False
        self._server, self._usual = bot.server, bot.server._answer
        monkeypatch.setattr(bot.server, "_answer", self._answer)

    def mute(self, is_muted=True):
        self.refuses = lambda _: is_muted

    def count(self, *words):
        return [sum(word in text for text in self.heard) for word in words]

    def _answer(self, message, line):
        self.is_dead &= message.verb != "CAP"
        if self.is_dead:
            return []
        if message.verb not in {"PRIVMSG", "NOTICE"}:
            return self._usual(message, line)
        target, text = message.params
        if self.refuses(text):
            self.refused.append(text)
            number = 404 if target[0] == "#" else 486
            return [f":irc.test {number} mediabot {target} :Cannot send"]
        self.heard.append(text)
        return [f":mediabot!bot@bot.example {line}"] * ("echo-message" in self._server.caps)


@pytest.fixture(params=["multi-prefix", "echo-message"])
def bot(request, make_bot):
    return make_bot(caps=request.param)


@pytest.fixture
def lab(bot, monkeypatch):
    return Channel(bot, monkeypatch)


def promise_four(bot):
    """A message for ben; in five minutes, a reminder for ann and two feed items."""
    bot.login("ann", channel_level=400)
    web = FakeWeb(bot)
    web[FEED] = rss()
    for line in (f"rss add News {FEED} interval=5", "tell ben parcel", "remind me in 5m kettle"):
        bot.type("ann", f"!{line}")
    web[FEED] = rss("second", "first")
    bot.advance(295)
    return "parcel", "kettle", "first", "second"


def lock(bot):
    """Make this run's writes fail as they do under another program's lock. Return the undoing."""
    database = bot.bot.db

    def refuse(*_, **__):
        failed = Future()
        bot.loop.call_soon(lambda: failed.fail(Unavailable("database_locked")))
        return failed

    database.write = refuse
    return lambda: delattr(database, "write")


def receipts_file(bot):
    return bot.conf.parent / "data" / delivered.FILE_NAME


def stored(bot):
    return bot.query("SELECT id FROM reminder UNION ALL SELECT id FROM feed_waiting")


@pytest.mark.parametrize("change", ["-m", "+v mediabot", "-b *!*@bot.example", "+e *!bot@*"])
def test_all_wait_through_a_mute_and_come_once_soon_after_it(bot, lab, change, caplog):
    words = promise_four(bot)
    lab.mute()
    bot.type("ben", "hi")
    bot.advance(HOUR)
    assert len(stored(bot)) == 4
    assert 10 < len(lab.refused) < 25
    assert "404" in caplog.text
    assert not bot.query("SELECT 1 FROM log WHERE text LIKE 'ben: %'")
    lab.mute(False)
    bot.hear(f":op!o@h MODE #lab {change}")
    bot.advance(5)
    assert lab.count(*words) == [1, 1, 1, 1]
    assert lab.count("reminder 2 (59 min") == [1]
    bot.restart().type("ben", "hi")
    bot.advance(HOUR)
    assert (lab.count(*words), stored(bot)) == ([1, 1, 1, 1], [])
    assert not receipts_file(bot).exists()


def test_a_mute_that_ends_unannounced_is_found_by_trying(bot, lab):
    words = promise_four(bot)
    lab.mute()
    bot.type("ben", "hi")
    bot.advance(HOUR)
    lab.mute(False)
    bot.advance(deliveries.LONGEST_PAUSE_SECONDS + 5)
    assert lab.count(*words) == [1, 1, 1, 1]


def test_neither_many_messages_nor_many_mode_changes_hammer_a_muted_channel(bot, lab):
    for _ in range(10):
        bot.type("ann", "!remind me in 1m kettle")
    lab.mute()
    bot.advance(70)
    assert len(lab.refused) == 1
    bot.hear(*[f":op!o@h MODE #lab {change}" for change in ("+v ben", "-v ben", "+b x!*@*")])
    bot.advance(2)
    assert len(lab.refused) == 1
    bot.hear(*[f":op!o@h MODE #lab -b x{number}!*@*" for number in range(30)])
    bot.advance(10)
    assert len(lab.refused) == 2


def test_a_message_that_is_always_refused_holds_up_no_other(bot, lab):
    lab.refuses = lambda text: "badword" in text
    bot.type("ann", "!remind me in 1m badword")
    bot.type("ann", "!remind me in 1h kettle")
    bot.advance(HOUR + 2)
    assert lab.count("kettle") == [1]


def test_the_first_line_of_a_long_message_is_not_repeated_with_the_second(bot, lab):
    lab.refuses = lambda text: "ending" in text
    bot.type("ann", f"!tell ben opening {'word ' * 70}ending")
    bot.type("ben", "hi")
    bot.advance(60)
    lab.mute(False)
    bot.restart().type("ben", "hi")
    bot.advance(5)
    assert lab.count("opening", "ending") == [1, 1]
    assert not receipts_file(bot).exists()


def test_a_refused_private_message_is_tried_again(bot, lab):
    bot.login("ben")
    lab.mute()
    bot.whisper("ann", "tell ben parcel")
    bot.advance(60)
    lab.mute(False)
    bot.advance(120)
    assert (lab.count("parcel"), stored(bot)) == ([1], [])


def test_a_private_message_that_crosses_a_change_of_nick_is_not_lost(make_bot):
    bot = make_bot(dialect="solanum", floods=False)
    bot.login("ben")
    read = bot.server.stream.on_write

    def rename_first(data):
        if data.startswith(b"NOTICE ben "):
            bot.server.stream.on_write = read
            bot.server.channels.gone.add("ben")
            bot.loop.call_soon(lambda: bot.server.send(":ben!ben@ben.example NICK benny"))
        read(data)

    bot.server.stream.on_write = rename_first
    bot.whisper("ann", "tell ben parcel")
    bot.advance(60)
    bot.type("benny", "anything for me?")
    bot.advance(60)
    assert sum("parcel" in text for text in bot.server.heard("benny")) == 1


@pytest.mark.parametrize("command", ["remind cancel 1", "snooze 1 2h"])
def test_one_withdrawn_during_a_mute_does_not_come_after_it(bot, lab, command):
    bot.type("ann", "!remind me in 1m kettle")
    lab.mute()
    bot.advance(100)
    bot.type("ann", f"!{command}")
    lab.mute(False)
    bot.advance(HOUR)
    assert lab.count("kettle") == [0]


def test_all_come_after_a_link_that_died_silently(bot, lab):
    words = promise_four(bot)
    lab.is_dead = True
    bot.type("ben", "hi")
    bot.advance(600)
    assert len(bot.sockets.dialed) == 2
    assert lab.count(*words, " late): kettle") == [1, 1, 1, 1, 1]


def test_a_message_waits_for_a_reader_who_parts_but_shares_another_channel(bot, lab):
    bot.reload("[antiflood]\nSEND_INTERVAL_MS=2000")
    bot.join("ben", "#other")
    bot.type("ann", "!tell ben parcel")
    for _ in range(8):
        bot.type("ann", "!echo filler")
    bot.type("ben", "hi")
    bot.hear(":ben!ben@ben.example PART #lab")
    bot.advance(120)
    bot.type("ben", "from outside")
    bot.advance(60)
    assert lab.count("parcel") == [0]
    bot.join("ben")
    bot.advance(10)
    assert lab.count("parcel") == [1]


def test_a_held_message_names_the_nick_that_its_reader_has_now(bot, lab):
    bot.type("ann", "!tell ben parcel")
    lab.mute()
    bot.type("ben", "hi")
    lab.mute(False)
    bot.hear(":ben!ben@ben.example NICK benny", ":op!o@h MODE #lab -m")
    bot.advance(2)
    assert lab.heard[-1].startswith("benny: ann said")


def test_a_reminder_that_meets_a_full_queue_comes_when_there_is_room(bot, lab):
    bot.type("ann", "!remind me in 1m kettle")
    bot.reload("[antiflood]\nSEND_INTERVAL_MS=2000")
    bot.advance(59.9)
    for _ in range(2 * lanes.QUEUE_MESSAGES_MAX):
        bot.network.outbox.say("#lab", "filler", taken=lambda _: None)
    dropped = bot.network.outbox.dropped["queue_full"]
    bot.advance(300)
    assert bot.network.outbox.dropped["queue_full"] > dropped
    assert lab.count("kettle") == [1]


def test_what_came_while_the_database_was_locked_does_not_come_again(bot, lab):
    bot.type("ann", "!remind daily 00:05 me stand-up")
    words = ("stand-up", *promise_four(bot))
    lab.mute()
    bot.type("ben", "hi")
    bot.advance(10)
    lock(bot)
    lab.mute(False)
    bot.hear(":op!o@h MODE #lab -m")
    bot.advance(60)
    assert lab.count(*words) == [1, 1, 1, 1, 0]
    file = receipts_file(bot)
    assert len(json.loads(file.read_text())) == 4
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert not any(word in file.read_text() for word in (*words, "ann", "ben"))
    bot.restart().type("ben", "hi")
    bot.advance(60)
    assert (lab.count(*words), stored(bot), file.exists()) == ([1, 1, 1, 1, 1], [(1,)], False)
    bot.jump(24 * HOUR)
    bot.advance(60)
    assert lab.count("stand-up") == [2]


def test_striking_off_is_retried_and_spares_a_reminder_snoozed_meanwhile(bot, lab):
    bot.type("ann", "!remind me in 1m kettle")
    bot.type("ann", "!remind ben in 1m parcel")
    unlock = lock(bot)
    bot.advance(65)
    unlock()
    bot.type("ann", "!snooze 10m")
    bot.advance(delivered.RETRY_SECONDS)
    assert (stored(bot), receipts_file(bot).exists()) == ([(1,)], False)
    bot.restart().advance(600)
    assert lab.count("kettle", "parcel") == [2, 1]


def test_a_receipt_does_not_swallow_the_message_that_reuses_its_id_after_a_restore(bot, lab):
    database, backup = bot.bot.db.path, bot.conf.with_name("backup.db")
    bot.stop()
    shutil.copy(database, backup)
    bot.start().type("ann", "!tell ben parcel")
    lock(bot)
    bot.type("ben", "hi")
    bot.stop()
    shutil.copy(backup, database)
    assert "(message 1)" in bot.start().tell("ann", "!tell ben parcel")[0]
    bot.type("ben", "hi")
    assert lab.count("parcel") == [2]


def test_what_waited_in_format_9_comes_with_receipts_of_its_own(make_bot):
    bot = make_bot(start=False)
    receipts_file(bot).parent.mkdir(mode=0o700)
    with contextlib.closing(sqlite3.connect(receipts_file(bot).with_name("mediabot.db"))) as db, db:
        for owner, number in (("", 9), ("reminders", 1)):
            db.executescript(Path(built_in.schema().migrations(owner)[number]).read_text())
        db.executescript(
            f"PRAGMA user_version = 9; PRAGMA application_id = {built_in.schema().application_id}"
        )
        db.executemany(
            "INSERT INTO reminder VALUES (NULL, 'default', 1, ?, 0, 0, ?2, ?2, 1, 'UTC',"
            " NULL, NULL, 'ann', 'ann', '', 0, 'ben', 'ben', '', 0)",
            [(text, bot.clock.time()) for text in ("parcel", "kettle")],
        )
        db.execute(
            "INSERT INTO channel (id, network, name, created_at) VALUES (1, 'default', '#lab', 0)"
        )
    lock(bot.start())
    assert [line.split()[-1] for line in bot.tell("ben", "hi")] == ["parcel", "kettle"]


@pytest.mark.parametrize("text", ["", "{", "[1]", '{"a": null}', "\xff"])
def test_a_damaged_file_of_receipts_is_reported_and_stops_nothing(bot, lab, text, caplog):
    bot.type("ann", "!tell ben parcel")
    receipts_file(bot).write_text(text, encoding="latin-1")
    bot.restart().type("ben", "hi")
    assert "may come again" in caplog.text
    assert lab.count("parcel") == [1]


@pytest.mark.parametrize(("lag", "times"), [(2.5, 1), (60, 2)])
def test_a_clean_stop_waits_briefly_for_a_line_on_its_way(bot, lab, lag, times, monkeypatch):
    bot.type("ann", "!tell ben parcel")
    with monkeypatch.context() as patch:
        feed = bot.server.stream.feed
        patch.setattr(
            bot.server.stream,
            "feed",
            lambda data: (
                feed(data)
                if Message(data.decode().strip()).source.startswith("ben")
                else bot.loop.call_later(lag, lambda: feed(data))
            ),
        )
        bot.type("ben", "hi")
        bot.stop()
    bot.start().type("ben", "hi")
    assert lab.count("parcel") == [times]


def test_a_plugins_promise_waits_for_the_bot_to_return_and_its_bugs_harm_no_other(bot, lab, bugs):
    struck = []

    def send(key, **options):
        promise = Promise(key, lambda _db, _at: struck.append(key))
        return bot.bot.deliveries.send(promise, bot.room(), lambda: [key], **options)

    bot.hear(":op!o@h KICK #lab mediabot :out")
    broken, kept, cancelled = send("broken", guard=lambda: 1 / 0), send("kept"), send("cancelled")
    assert send("kept") is kept
    cancelled.cancel()
    bot.advance(120)
    assert (broken.result(), kept.result()) == (False, True)
    assert lab.heard == struck == ["kept"]
    assert all("bug in a guard" in each for each in bugs)
    bugs.clear()
