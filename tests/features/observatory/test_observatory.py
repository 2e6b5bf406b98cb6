import contextlib
import json
import sqlite3

import pytest

from mediabot.config.reader import ConfigError
from mediabot.services.statistics import samples
from mediabot.services.statistics.samples import Sample, SampleFile
from mediabot.store.accounts import Level
from mediabot.testing.fake_server import ISUPPORT
from mediabot.testing.fakes import response
from tests.support.partyline import FakeOperator
from tests.support.site import TOKEN, sample

ON = "[network_stats]\nENABLED=1\n"
URL = "https://hub.test/network-stats-api/ingest/lab"
PUBLISHING = f"{ON}PUBLISH_URL={URL}\nPUBLISH_TOKEN={TOKEN}\n"


def burst(users, *middle):
    opening = f"251 mediabot :There are {users} users and 0 services on 1 servers"
    return [
        f":irc.test {line}"
        for line in (opening, *middle, "255 mediabot :I have 1 clients and 0 servers")
    ]


def count(bot, users, *middle):
    bot.hear(*burst(users, *middle))
    bot.advance(2)


def folder(bot):
    return bot.conf.parent / "data"


def history(bot, columns="users"):
    with contextlib.closing(sqlite3.connect(folder(bot) / samples.HISTORY_NAME)) as db:
        return db.execute(f"SELECT {columns} FROM sample ORDER BY stream, at").fetchall()


def acknowledge(request):
    return response(
        request, {"accepted": [s["sampled_at"] for s in json.loads(request.body)["samples"]]}
    )


def sent_users(held):
    return [snapshot["counts"]["users"] for snapshot in held.json["samples"]]


def test_by_default_it_asks_nothing_and_keeps_nothing_yet_knows_what_it_hears(bot):
    count(bot, 12)
    bot.advance(1000)
    assert "LUSERS" not in bot.startup + bot.take()
    assert bot.network.counts["users"] == 12
    assert not list(folder(bot).glob("network-stats*"))


def test_it_polls_on_connection_and_then_at_the_interval_that_is_set(make_bot):
    bot = make_bot(ON)
    assert bot.startup.count("LUSERS") == 1
    bot.advance(901)
    assert bot.take().count("LUSERS") == 3
    bot.reload(ON + "[main]\nLUSERS_REFRESH=60")
    bot.advance(181)
    assert bot.take().count("LUSERS") == 4
    bot.reload(ON + "[main]\nLUSERS_REFRESH=0")
    bot.advance(1000)
    assert "LUSERS" not in bot.take()


@pytest.mark.invariant
def test_a_snapshot_holds_the_documented_fields_and_nothing_about_anybody(make_bot):
    bot = make_bot(PUBLISHING, isupport=f"{ISUPPORT} NETWORK=Example\\x20Net")
    bot.type("ann", "a secret")
    count(bot, 12, "252 mediabot 0 :ann is an operator of #lab")
    path = folder(bot) / "network-stats.json"
    expected = {
        "schema": 1,
        "sampled_at": int(bot.clock.time()),
        "network": "Example Net",
        "interval": 300,
        "counts": {"users": 12, "servers": 1, "operators": 0, "local_users": 1, "local_servers": 0},
    }
    assert json.loads(path.read_text()) == expected
    assert bot.http.take().json == {"samples": [expected]}
    assert path.stat().st_mode & 0o777 == 0o600
    [row] = history(bot, "*")
    assert [value for value in row if isinstance(value, str)] == ["default", "Example Net"]


def test_an_old_counter_never_fills_a_new_sample(make_bot):
    bot = make_bot(ON)
    bot.hear(*burst(10, "252 mediabot 4 :operators online"))
    bot.advance(1)
    count(bot, 11)
    bot.hear(*burst(12, "254 mediabot 9 :channels formed")[:-1])
    bot.advance(300)
    bot.hear(":irc.test 266 mediabot 13 20 :Current global users")
    bot.advance(2)
    assert history(bot, "users, operators, channels") == [
        (10, 4, None),
        (11, None, None),
        (13, None, None),
    ]
    assert bot.network.counts == {"users": 13, "global_users": 13, "users_max": 20}


def test_a_refusal_is_no_sample_and_is_retried_once(make_bot):
    bot = make_bot(ON)
    for retries in (1, 0):
        bot.hear(":irc.test 263 mediabot LUSERS :Server load is temporarily too heavy.")
        bot.advance(20)
        assert bot.take().count("LUSERS") == retries
    assert not bot.network.counts


def test_a_disconnection_discards_the_burst_and_the_one_at_registration_is_not_kept(make_bot):
    bot = make_bot(ON)
    count(bot, 9)
    bot.hear(*burst(10))
    welcome = bot.server.welcome
    bot.server.welcome = lambda: [*welcome()[:-1], *burst(11), welcome()[-1]]
    bot.server.stream.drop()
    bot.advance(10)
    assert bot.take().count("LUSERS") == 1
    assert bot.network.counts["users"] == 11
    assert history(bot) == [(9,)]


def test_each_network_has_its_own_history_file_and_hub(make_bot):
    second = "[connection.second]\nCONN_SERVER=second.test\n[network_stats.second]\nLABEL=Two\n"
    bot = make_bot(PUBLISHING + second, start=False)
    streams = {}
    bot.sockets.on_connect = lambda stream: streams.update({stream.endpoint.host: stream})
    bot.start()
    for users, host in enumerate(["irc.test", "second.test"], 1):
        lines = [*bot.server.welcome(), *burst(users), ""]
        streams[host].feed("\r\n".join(lines).encode())
    bot.advance(2)
    assert history(bot, "stream, network, users, queued") == [
        ("default", "IRC", 1, 1),
        ("second", "Two", 2, 0),
    ]
    assert json.loads((folder(bot) / "network-stats.second.json").read_text())["network"] == "Two"
    assert [sent_users(held) for held in bot.http.all] == [[1]]


def test_an_output_file_that_cannot_be_written_costs_no_history(make_bot, caplog):
    bot = make_bot(ON + "OUTPUT_FILE=mediabot.conf/stats.json")
    count(bot, 5)
    assert history(bot) == [(5,)]
    assert "cannot write" in caplog.text
    bot.reload(ON + "OUTPUT_FILE=new/stats.json")
    count(bot, 6)
    assert json.loads((bot.conf.parent / "new/stats.json").read_text())["counts"]["users"] == 6


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", "Users 12 · Servers 1 · Local users 1 · Local links 0"),
        (
            "fr",
            "Utilisateurs 12 · Serveurs 1 · Utilisateurs locaux 1 · Liens locaux 0",
        ),
    ],
)
def test_the_command_asks_when_it_knows_nothing_or_is_told_to(make_bot, language, expected):
    bot = make_bot(f"[main]\nLANG={language}")
    bot.login("ann", Level.MASTER)
    for text in ("!lusers", "!lusers refresh"):
        bot.type("ann", text)
        assert "LUSERS" in bot.take()
        count(bot, 12)
        assert bot.said() == [expected]
    bot.advance(90)
    age = "1 min 30 s ago" if language == "en" else "il y a 1 min 30 s"
    assert bot.tell("ann", "!lusers") == [f"{expected} ({age})"]


def test_the_partyline_shows_the_counts(make_bot):
    bot = make_bot("[main]\nPARTYLINE_PORT=23456")
    bot.login("ann", Level.MASTER)
    count(bot, 12)
    assert FakeOperator(bot).login("ann").type(".lusers").startswith("Users 12 · Servers 1")


def test_the_command_says_when_the_server_keeps_quiet(bot):
    bot.login("ann", Level.MASTER)
    bot.type("ann", "!lusers")
    bot.advance(21)
    assert "no counts" in bot.said()[0]


def test_the_outbox_outlives_an_outage_and_a_restart_and_then_empties(make_bot, caplog):
    bot = make_bot(PUBLISHING)
    count(bot, 1)
    bot.http.take().fail("transport")
    count(bot, 2)
    bot.http.take().fail("transport")
    assert caplog.text.count("stay queued") == 1
    bot.restart(down_seconds=3600)
    held = bot.http.take()
    assert (held.request.url, held.request.headers["Authorization"]) == (URL, f"Bearer {TOKEN}")
    assert sent_users(held) == [1, 2]
    held.succeed(acknowledge(held.request))
    bot.advance(200)
    assert len(bot.http.all) == 3
    assert TOKEN not in caplog.text


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"accepted": [1]}, 200),
        ("<html>", 200),
        ({}, 200),
        ("", 302),
        ({"error": "forbidden"}, 403),
    ],
)
def test_only_a_matching_acknowledgement_clears_a_sample(make_bot, body, status):
    bot = make_bot(PUBLISHING)
    count(bot, 1)
    bot.http.take().respond(body, status)
    assert not bot.http.waiting
    bot.advance(30)
    assert sent_users(bot.http.take()) == [1]


def test_a_long_backlog_goes_in_batches_that_a_hub_takes(make_bot):
    bot = make_bot(PUBLISHING, start=False)
    now, largest = int(bot.clock.time()), dict.fromkeys(samples.COUNTERS, samples.COUNT_MAX)
    backlog = [Sample(now - 60 * age, "🦉" * 80, 3600, largest) for age in range(600)]
    too_old = sample(now - 31 * 86400)
    SampleFile(str(folder(bot) / samples.HISTORY_NAME)).run(
        samples.add, "default", [too_old, *backlog], now, queued=True
    )
    bot.http.answer = acknowledge
    bot.start()
    assert [len(held.json["samples"]) for held in bot.http.all] == [256, 256, 88]
    assert max(len(held.request.body) for held in bot.http.all) <= 192 << 10


def test_a_sample_that_the_hub_refuses_does_not_hold_back_older_ones(make_bot):
    bot = make_bot(PUBLISHING)
    bot.http.answer = lambda request: response(request, "", 502)
    for users in (1, 2, 3, 404):
        count(bot, users)
    bot.http.answer = lambda request: (
        response(request, {"error": "invalid_sample"}, 400)
        if json.loads(request.body)["samples"][-1]["counts"]["users"] == 404
        else acknowledge(request)
    )
    bot.advance(200)
    assert history(bot, "users, queued") == [(1, 0), (2, 0), (3, 0), (404, 1)]


def test_turning_it_off_stops_polls_and_publishing(make_bot):
    bot = make_bot(PUBLISHING)
    count(bot, 1)
    bot.http.take().fail("transport")
    bot.reload(PUBLISHING.replace("ENABLED=1", "ENABLED=0"))
    bot.advance(1000)
    assert ("LUSERS" in bot.take(), len(bot.http.all)) == (False, 1)


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        (f"[network_stats]\nPUBLISH_URL={URL}", "together with PUBLISH_TOKEN"),
        (PUBLISHING.replace("https:", "http:"), "an https URL"),
        ("[network_stats.typo]\nENABLED=1", r"no \[connection.typo\]"),
        ("[web]\nBIND=0.0.0.0", "needs CERT_FILE"),
        ("[web]\nBIND=::\nCERT_FILE=x\nCONSOLE=1", "list in HOSTS"),
        ("[stream.console]", "/console is taken"),
        ("[stream.9]", "a slug is"),
        ("".join(f"[stream.s{n}]\n" for n in range(17)), "at most 16"),
    ],
)
def test_settings_that_cannot_work_are_refused(make_bot, settings, fault):
    with pytest.raises(ConfigError, match=fault):
        make_bot(settings)


def test_the_output_file_may_be_in_a_folder_that_does_not_exist_yet(make_bot):
    bot = make_bot(f"{ON}OUTPUT_FILE=var/network-stats.json\n")
    count(bot, 12)
    snapshot = json.loads((bot.conf.parent / "var" / "network-stats.json").read_text())
    assert snapshot["counts"]["users"] == 12
