import contextlib
import gzip
import json
import sqlite3

import pytest

from mediabot.services.statistics import samples
from mediabot.services.statistics.samples import SampleFile
from mediabot.testing.fakes import NEW_YEAR_2027 as NOW
from tests.support.site import INGEST, TOKEN, sample, serving

GOOD = sample(NOW - 60).snapshot()
DAY = 86400


def fault(reply):
    return reply.status, json.loads(reply.body)["error"]


def users(hub, period="24h"):
    return [point["counts"]["users"] for point in hub.json(f"/lab/data?range={period}")["points"]]


def test_a_batch_is_acknowledged_and_a_repeated_time_overwrites(hub, tmp_path):
    for _ in range(2):
        reply = hub.publish([sample(NOW - 600, 1), sample(NOW - 300, 2, operators=0)])
        assert json.loads(reply.body) == {"accepted": [NOW - 600, NOW - 300]}
        assert users(hub) == [1, 2]
    assert hub.json("/lab/data")["latest"]["counts"] == {"users": 2, "operators": 0}
    for at, count, expected in [(0, 3, [1, 2, 3]), (-300, 4, [1, 4, 3]), (-900, 5, [5, 1, 4, 3])]:
        hub.publish([sample(NOW + at, count)])
        assert users(hub) == expected
    assert hub.json("/other/data")["samples"] == 0
    assert sorted(path.name for path in (tmp_path / "var").iterdir()) == ["hub.db"]


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("token", "slug"),
    [("x" * 43, "lab"), ("", "lab"), ("é", "lab"), (TOKEN, "other"), (TOKEN, "none")],
)
def test_a_token_opens_its_own_stream_only(hub, token, slug):
    reply = hub.publish([GOOD], token, f"/network-stats-api/ingest/{slug}")
    assert fault(reply) == (403, "forbidden")
    assert hub.json("/lab/data")["samples"] == hub.json("/other/data")["samples"] == 0


@pytest.mark.invariant
@pytest.mark.parametrize(
    "change",
    [
        {"nick": "ann"},
        {"schema": 2},
        {"schema": True},
        {"sampled_at": int(NOW) + 61},
        {"sampled_at": int(NOW) - 90 * DAY - 1},
        {"sampled_at": "1"},
        {"interval": 59},
        {"network": ""},
        {"network": "x" * 81},
        {"network": "a\nb"},
        {"network": "\ud800"},
        {"counts": []},
        {"counts": {"servers": 1}},
        {"counts": {"users": -1}},
        {"counts": {"users": 1.5}},
        {"counts": {"users": 1 << 64}},
        {"counts": {"users": 1, "servers": None}},
        {"counts": {"users": 1, "ann": 1}},
    ],
)
def test_one_bad_sample_stores_nothing(hub, change):
    reply = hub.publish([sample(NOW - 600), GOOD | change])
    assert fault(reply) == (400, "invalid_sample")
    assert json.loads(reply.body)["detail"].startswith("sample 2: ")
    assert users(hub, "90d") == []


@pytest.mark.parametrize(
    ("body", "kind", "expected"),
    [
        (json.dumps({"samples": [GOOD]}), "text/plain", (415, "json_required")),
        ("{", "application/json", (400, "invalid_request")),
        (b"\xff", "application/json", (400, "invalid_request")),
        ("[" * 100_000, "application/json", (400, "invalid_request")),
        ("[]", "application/json", (400, "invalid_batch")),
        ('{"samples": []}', "Application/JSON; charset=utf-8", (400, "invalid_batch")),
        (json.dumps({"samples": [GOOD] * 257}), "application/json", (400, "invalid_batch")),
        (" " * (2 << 20), "application/json", (413, "too_large")),
    ],
    ids=range(8),
)
def test_a_bad_body_is_named(hub, body, kind, expected):
    reply = hub.request("POST", INGEST, body, Authorization=f"Bearer {TOKEN}", Content_Type=kind)
    assert fault(reply) == expected
    assert users(hub) == []


def test_a_damaged_file_is_an_error_and_never_an_acknowledgement(hub, tmp_path):
    hub.publish([GOOD])
    assert users(hub) == [10]
    (tmp_path / "var/hub.db").write_bytes(b"rubbish" * 1000)
    assert fault(hub.publish([GOOD])) == (503, "temporarily_unavailable")
    assert fault(hub.get("/lab/data")) == (503, "temporarily_unavailable")


def test_the_public_addresses(hub):
    assert hub.json("/network-stats-api/health") == {"ok": True}
    assert hub.get("/").body == hub.get("/lab").body
    assert hub.get("/lab/").headers["Location"] == "../lab"
    assert fault(hub.get("/lab/data?range=1y")) == (400, "invalid_range")
    assert fault(hub.get(INGEST)) == (405, "method_not_allowed")
    for path in ("/none", "/console/", "/console/login", "/network-stats-assets/../site.py"):
        assert fault(hub.get(path)) == (404, "not_found")
    script = "/network-stats-assets/dashboard.js"
    assert gzip.decompress(hub.get(script, Accept_Encoding="gzip").body) == hub.get(script).body
    assert hub.request("HEAD", script).headers["Content-Length"] == str(len(hub.get(script).body))


def test_the_csv_has_every_sample_and_leaves_the_unknown_empty(hub):
    hub.publish([sample(NOW - 7200, 1), sample(NOW, 2, visible_users=0, users_max=11)])
    head, row = hub.get("/lab/data.csv?range=1h").text.splitlines()
    assert head.split(",") == ["time", "interval", *samples.COUNTERS]
    assert row == "2027-01-01T00:00:00Z,300,2,0,,,,,,,,,,11"


def test_any_span_can_be_asked_for(hub):
    now = int(NOW)
    hub.publish([sample(now - 3000 * age, age) for age in range(5)])
    span = f"from={now - 7000}&to={now - 2000}"
    data = hub.json(f"/lab/data?{span}")
    assert [point["counts"]["users"] for point in data["points"]] == [2, 1]
    assert [gap["to"] - now for gap in data["gaps"]] == [-6000, -3000, 0]
    assert len(hub.get(f"/lab/data.csv?{span}").text.splitlines()) == 3
    future = f"from={now}&to={now + 9}"
    for query in ("from=5", "from=5&to=5", "from=x&to=9", "from=1&to=2&range=1h", future):
        assert fault(hub.get(f"/lab/data?{query}")) == (400, "invalid_range")


def test_the_latest_sample_shows_even_when_the_period_has_none(hub, clock):
    hub.publish([GOOD])
    assert users(hub) == [10]
    clock.elapsed += 2 * DAY
    data = hub.json("/lab/data")
    assert (data["samples"], data["latest"]["ts"]) == (0, GOOD["sampled_at"])


def test_one_bot_needs_no_hub(make_bot):
    bot = make_bot("[network_stats]\nENABLED=1")
    with serving(bot.conf, bot.clock) as visitor:
        assert visitor.json("/default/data")["latest"] is None
        bot.hear(":irc.test 266 mediabot 7 9 :Current global users")
        bot.advance(2)
        assert visitor.json("/default/data")["latest"]["counts"]["users"] == 7
        assert fault(visitor.publish([GOOD], "", "/network-stats-api/ingest/default"))[0] == 403


def stored(file, columns="at"):
    with contextlib.closing(sqlite3.connect(file.path)) as db:
        return db.execute(f"SELECT {columns} FROM sample ORDER BY at").fetchall()


def test_history_and_outbox_are_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(samples, "SAMPLES_MAX", 3)
    monkeypatch.setattr(samples, "OUTBOX_MAX", 2)
    file = SampleFile(str(tmp_path / "stats.db"))
    file.run(samples.add, "old", [sample(NOW - 91 * DAY)], NOW - 91 * DAY)
    file.run(samples.add, "lab", [sample(NOW - age) for age in range(5)], NOW, queued=True)
    assert stored(file, "at, queued") == [(NOW - 2, 0), (NOW - 1, 1), (NOW, 1)]


def test_a_clock_that_leaps_ahead_does_not_wipe_the_history(tmp_path):
    file = SampleFile(str(tmp_path / "stats.db"))
    file.run(samples.add, "lab", [sample(NOW - 300 * age) for age in range(1000)], NOW)
    file.run(samples.add, "lab", [sample(NOW + 900 * DAY)], NOW + 900 * DAY)
    assert len(stored(file)) == 1001 - samples.EXPIRED_PER_SAMPLE
