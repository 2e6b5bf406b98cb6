import random
import re
import sqlite3

import pytest

from mediabot.config.reader import ConfigError
from mediabot.config.sections.main import DATA_DIR
from mediabot.features.upkeep import endpoint, metrics
from mediabot.store import backups, schema
from mediabot.store.accounts import Level
from tests.support.databases import query

METRICS = "[metrics]\nPORT=9108"
SAMPLE = re.compile(r'(mediabot_[a-z_]+(?:\{[a-z]+="[\w.:-]+"(?:,[a-z]+="[\w.:-]+")*\})?) (\S+)')


@pytest.fixture
def bot(make_bot):
    return make_bot(METRICS)


def get(bot, path, method="GET"):
    client = bot.sockets.listeners[-1].accept()
    for byte in f"{method} {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode():
        client.feed(bytes([byte]))
    head, _, body = client.written.decode().partition("\r\n\r\n")
    assert client.closed
    return int(head.split()[1]), body


def scrape(bot):
    lines = [line for line in get(bot, "/metrics")[1].splitlines() if line[0] != "#"]
    return {name: float(value) for name, value in (SAMPLE.fullmatch(x).groups() for x in lines)}


@pytest.mark.invariant
def test_no_port_is_opened_by_default_nor_in_clear_to_the_network(make_bot):
    bot = make_bot()
    with pytest.raises(ConfigError, match="needs CERT_FILE"):
        bot.reload(f"{METRICS}\nBIND=0.0.0.0")
    assert bot.sockets.listeners == []


def test_the_port_follows_the_settings(bot):
    bot.reload(METRICS)
    bot.reload("[metrics]\nPORT=9109")
    listeners = bot.sockets.listeners
    assert [(each.endpoint[:2], each.closed) for each in listeners] == [
        (("127.0.0.1", 9108), True),
        (("127.0.0.1", 9109), False),
    ]
    bot.reload("")
    assert listeners[-1].closed


def test_the_figures(bot):
    bot.tell("ann", "!echo hello")
    bot.network.counts, bot.network.counted_at = {"users": 1234567, "operators": 0}, bot.bot.now()
    for _ in range(2):
        bot.bot.diagnose(
            "provider", provider="openai", outcome="usable", input_tokens=30, output_tokens=4
        )
    bot.bot.diagnose("script", outcome="timeout")
    assert {
        'mediabot_link_up{network="default"}': 1,
        'mediabot_channels{network="default"}': 2,
        'mediabot_outbox_depth{network="default"}': 0,
        'mediabot_commands_total{feature="basics"}': 1,
        'mediabot_provider_requests_total{provider="openai",outcome="usable"}': 2,
        'mediabot_provider_tokens_total{provider="openai",kind="input"}': 60,
        'mediabot_script_runs_total{outcome="timeout"}': 1,
        'mediabot_lusers{network="default",counter="users"}': 1234567,
        'mediabot_lusers{network="default",counter="operators"}': 0,
    }.items() <= scrape(bot).items()


@pytest.mark.invariant
def test_labels_hold_no_nick_or_text_and_are_bounded(bot):
    bot.tell("olga", "!echo gooseberry", "#other")
    bot.tell("olga", "!gooseberry", "#other")
    bot.bot.diagnose("script", outcome='olga said "gooseberry"\n', script="gooseberry.py")
    assert not re.search("olga|gooseberry|#other|#lab", get(bot, "/metrics")[1])
    for number in range(2 * metrics.SERIES_MAX):
        bot.bot.diagnose("script", outcome=f"code{number}")
    runs = [value for name, value in scrape(bot).items() if "script_runs" in name]
    assert (len(runs), sum(runs)) == (metrics.SERIES_MAX, 2 * metrics.SERIES_MAX + 1)


def test_health_follows_the_link(bot):
    assert get(bot, "/health") == (200, "ok\n")
    bot.sockets.refusals = 1
    bot.hear("ERROR :Closing link")
    assert get(bot, "/health?x=1") == (503, "network default is not connected\n")
    assert get(bot, "/health", "HEAD") == (503, "")
    assert [get(bot, "/")[0], get(bot, "/health", "POST")[0]] == [404, 405]


def test_bad_clients_are_dropped(bot):
    chance, accept = random.Random(1), bot.sockets.listeners[-1].accept
    for _ in range(200):
        client = accept()
        client.feed(chance.randbytes(chance.randrange(3 * endpoint.REQUEST_MAX_BYTES)) + b"\n\n")
        assert client.closed
    idle = [accept() for _ in range(2 * endpoint.CLIENTS_MAX)]
    assert sum(not client.closed for client in idle) == endpoint.CLIENTS_MAX
    assert get(bot, "/health")[0] == 200
    bot.advance(endpoint.CLIENT_SECONDS)
    assert all(client.closed for client in idle)


def test_one_backup_a_day_across_restarts(make_bot):
    bot = make_bot("[backup]\nKEEP_DAILY=2")
    bot.login("ann")
    counts = []
    for seconds in (0, 3600, 86400, 86400):
        bot.restart(seconds).advance(901)
        found = backups.listed(bot.bot.config[DATA_DIR])
        counts.append(len(found))
    assert counts == [1, 1, 2, 2]
    assert query(f"{found[-1].path}/mediabot.db", "SELECT name FROM account") == [("ann",)]


def test_a_failed_backup_is_reported_and_tried_again(make_bot, monkeypatch, caplog):
    bot = make_bot(f"{METRICS}\n[backup]\nKEEP_DAILY=2")
    with monkeypatch.context() as patch:
        patch.setattr(backups, "free_bytes", lambda _: 0)
        bot.advance(2000)
    assert caplog.text.count("the daily backup failed") == 1
    bot.restart().advance(901)
    assert scrape(bot)['mediabot_backups_total{outcome="ok"}'] == 1


def fill_the_disk(bot):
    limit = "PRAGMA max_page_count = {}"
    bot.finish(bot.bot.db.write(lambda db: db.execute(limit.format(1)).fetchall()))
    return lambda: bot.bot.db.write(lambda db: db.execute(limit.format(1 << 30)).fetchall())


def lock_the_database(bot):
    other = sqlite3.connect(bot.bot.db.path, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    return other.close


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("fault", "cause"),
    [(fill_the_disk, "the disk is full"), (lock_the_database, "the database is locked")],
)
def test_a_database_that_cannot_be_written_loses_nothing(
    make_bot, monkeypatch, caplog, fault, cause
):
    monkeypatch.setattr(schema, "LOCK_WAIT_SECONDS", 0)
    bot = make_bot(METRICS)
    bot.login("ann", Level.OWNER)
    bot.advance(2)
    mend = fault(bot)
    for number in range(200):
        bot.type("ben", f"line {number} " + "word " * 60)
    bot.advance(2)
    assert f"cannot write the channel log, and will retry: {cause}" in caplog.text
    assert get(bot, "/health") == (503, "the database cannot be written\n")
    assert bot.tell("ben", "!echo still here") == ["still here"]
    # A full disk still has room inside its pages, for a while.
    answers = [bot.tell("ann", f"!ignore #lab {'x' * 60}{n}!*@*")[0] for n in range(90)]
    refused = answers.count(f"That failed: {cause}.")
    assert refused
    mend()
    bot.advance(11)
    assert get(bot, "/health")[0] == 200
    bot.restart()
    assert bot.query("SELECT count(*) FROM log WHERE text LIKE 'line %'") == [(200,)]
    assert bot.query("SELECT count(*) FROM ignored") == [(len(answers) - refused,)]


@pytest.mark.invariant
@pytest.mark.parametrize(("days", "words"), [(3650, "forward by 3650 d"), (-3650, "back by 3650")])
def test_a_clock_that_jumps_is_reported_and_erases_nothing(bot, caplog, days, words):
    bot.type("ben", "keep me")
    bot.advance(120)
    bot.clock.epoch += days * 86400 * 1.000001
    bot.advance(3700)
    assert caplog.text.count(f"the clock has jumped {words}") == 1
    assert bot.query("SELECT count(*) FROM log WHERE text = 'keep me'") == [(1,)]
    assert (len(bot.sockets.dialed), bot.tell("ben", "!echo here")) == (1, ["here"])
