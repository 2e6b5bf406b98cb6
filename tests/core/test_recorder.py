import pytest

from mediabot.core import recorder
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.tasks import Future
from mediabot.store import log
from mediabot.testing.fake_server import source

BATCH_LINES = 20


@pytest.fixture
def slow_write(bot, monkeypatch):
    """The next write of the log, which ends when the test says so."""
    bot.advance(2)
    held, write = Future(), bot.bot.db.write
    waiting = [held]

    def hold_once(work, *arguments):
        return waiting.pop() if waiting and work is log.append else write(work, *arguments)

    monkeypatch.setattr(recorder, "BATCH_LINES", BATCH_LINES)
    monkeypatch.setattr(bot.bot.db, "write", hold_once)
    bot.type("ann", "first")
    bot.advance(2)
    assert not waiting
    yield held
    held.succeed(None)


def flood(bot, lines=BATCH_LINES):
    bot.hear(*[f":{source('ben')} PRIVMSG #lab :flood"] * lines)
    return bot.server.stream.paused_until


def test_a_flood_waits_at_the_server_until_the_log_catches_up(bot, slow_write):
    assert flood(bot, BATCH_LINES - 2) is None  # One more is being written.
    pause = flood(bot, 1)
    assert not pause.done
    slow_write.succeed(None)
    assert pause.done
    assert bot.query("SELECT count(*) FROM log WHERE text = 'flood'") == [(BATCH_LINES - 1,)]


def test_a_disk_that_hangs_stops_no_reading_for_long(bot, slow_write):
    pause = flood(bot)
    bot.advance(recorder.BACKLOG_WAIT_SECONDS)
    assert pause.done


def test_a_disk_that_fails_stops_no_reading(bot, slow_write, monkeypatch):
    slow_write.fail(Unavailable("disk_full"))
    retry = Future()
    monkeypatch.setattr(bot.bot.db, "write", lambda *_: retry)
    bot.advance(recorder.RETRY_SECONDS + 1)
    assert flood(bot) is None
    retry.succeed(None)
