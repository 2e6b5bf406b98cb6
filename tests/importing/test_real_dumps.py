"""Dumps that the Perl bot's own database gave, read back through the bot. They are outside data."""

import json
import os
from pathlib import Path

import pytest

from mediabot.store.log import Kind
from mediabot.text import fold_accents, one_line, plain, utc_minute

DUMPS = ["default.sql", "default.sql.gz", "skip-extended-insert.sql", "two-databases.sql"]
DUMPS += ["complete-insert-hex-blob.sql", "older-schema.sql"]
KINDS = {"public": Kind.MESSAGE, "action": Kind.ACTION, "notice": Kind.NOTICE, "join": Kind.JOIN}
KINDS |= {"part": Kind.PART, "mode": Kind.MODE, "topic": Kind.TOPIC}
SETTINGS = "[main]\nLOG_DAYS=0\n[plugins]\nAUTOLOAD=1\nENABLED=trivia,weather,onthisday"
RENAMED = {"more": "old-more", "olé!": "olé"}


def text_of(row):
    return row.get("repaired", row["text"]) or ""


class Moved:
    """The bot after the move, with its Owner logged in everywhere."""

    def __init__(self, move, folder, name):
        self.expected = json.loads((folder / "expected.json").read_text())
        self.is_older = name == "older-schema.sql"
        self.bot = bot = move.bot
        bot.clock.epoch = self.expected["dumped_at"]
        self.report = move(folder / name, zone=self.expected["server_time_zone"])
        self.logged = move.query(
            "SELECT name, at, kind, source, text FROM log JOIN channel ON channel.id = channel_id"
        )
        bot.server.members |= {each["name"]: ["boss"] for each in self.expected["channels"]}
        bot.start()
        owner = self.expected["accounts"][0]
        bot.whisper("boss", f"login {owner['name']} {owner['password']}")

    def ask(self, command, channel="#lantern"):
        return " ".join(self.bot.tell("boss", f"!{command}", channel))

    def rows(self, name, *, is_recent=False):
        """The older schema lacks the tables that are recent."""
        return [] if is_recent and self.is_older else self.expected[name]


@pytest.mark.parametrize("name", DUMPS)
def test_every_value_with_a_home_is_read_back(make_move, name):
    folder = Path(os.environ.get("MEDIABOT_TEST_DATA", ""), "perl-database")
    if not (folder / name).exists():
        pytest.skip("MEDIABOT_TEST_DATA does not name a folder with perl-database")
    move = make_move(SETTINGS, isupport="CASEMAPPING=ascii")
    moved = Moved(move, folder, name)
    for check in (
        seen,
        log,
        accounts,
        channels,
        bans,
        community,
        commands,
        automatic,
        trivia,
        reminders,
    ):
        check(moved)
    moved.bot.stop()
    assert "nothing new" in move(folder / name, zone=moved.expected["server_time_zone"])


def seen(moved):
    for row in moved.rows("seen", is_recent=True):
        query = "SELECT max(at) FROM seen WHERE nick_key = ?"
        assert moved.bot.query(query, row["nick"]) == [(row["at"],)]
        if row["channel"] != "#attic":  # It was purged.
            answer = moved.ask(f"seen {row['nick']}", row["channel"] or "#lantern")
            assert (row["new_nick"] or text_of(row)) in answer


def log(moved):
    logged = {(name, at, kind, plain(text)) for name, at, kind, _, text in moved.logged}
    talk = {}
    for row in moved.rows("log"):
        kind, text = KINDS.get(row["type"]), plain(text_of(row))
        if row["channel"] and row["at"] and kind is not None and not text.startswith("!login"):
            if moved.is_older and "in the hour that" in text:  # MariaDB has settled these itself.
                row["at"] = next(line[1] for line in logged if line[3] == text)
            assert (row["channel"], row["at"], kind, text) in logged
            if kind <= Kind.ACTION and row["source"] and row["channel"] == "#lantern":
                talk[row["nick"]] = talk.get(row["nick"], 0) + 1
    has_archive = any(text == "only in the archive" for *_, text in moved.logged)
    talk["Wren"] += has_archive
    for nick, lines in talk.items():
        assert f": {lines} line" in moved.ask(f"stats {nick}")
    assert "a winter line" in moved.ask("qlog winter remembered")
    assert "dogwood44" not in str(moved.logged)
    assert {Kind.KICKED, Kind.QUIT, Kind.RENAMED_TO} <= {line[2] for line in moved.logged}


def accounts(moved):
    for row in moved.rows("accounts"):
        name = fold_accents(row["name"])
        since = utc_minute(row["created_at"] or moved.expected["dumped_at"])
        assert f"({row['level']}), created {since}" in moved.ask(f"userinfo {name}")
        if row["password"]:
            answer = moved.bot.whisper("ann", f"login {name} {row['password']}")
            assert answer[0].startswith("You are logged in")
        if row["time_zone"]:
            assert row["time_zone"] in moved.ask(f"date {name}")


def channels(moved):
    bot = moved.bot
    for row in moved.rows("channels"):
        name, kept = row["name"], bot.room(row["name"]).registration
        shown = moved.ask(f"chaninfo {name}")
        assert utc_minute(row["created_at"]) in shown
        assert row["description"] in shown
        assert (kept.join_key or None, kept.modes or None) == (row["key"], row["modes"])
        assert bool(bot.room(name).channel) == row["auto_join"]
        for flag in ("Youtube", "UrlTitle", "NoColors", "Hailo", "HailoChatter", "Factoids"):
            assert ("+" if flag in row["flags"] else "-") + flag in shown.split()
        assert ("+DidYouMean" in shown) == ("DidYouMean" in row["flags"])
        assert "-MetaAI" in shown
        for old, new in {"Weather": "", "OnThisDay": "", "ChannelReport": "DailyReport"}.items():
            assert ("+" if old in row["flags"] else "-") + (new or old) in shown.split()
        language = next((flag[4:].lower() for flag in row["flags"] if flag[:4] == "Lang"), "en")
        assert bot.room(name).language == language
        if row["hailo_percent"]:
            assert str(row["hailo_percent"]) in moved.ask(f"hailo_chatter {name}")
        for member in filter(lambda each: each["account"], row["members"]):
            assert f"{member['account']} {member['level']}" in moved.ask(f"access {name}")
            number = bot.bot.directory.account_named(member["account"]).id
            assert kept.greetings.get(number) == member["greeting"]
            assert kept.automodes.get(number) == {"OP": "o", "VOICE": "v"}.get(member["automode"])
    assert bot.query("SELECT nick_key FROM hailo_ignored") == [("spammer",)]


def bans(moved):
    for row in moved.rows("bans", is_recent=True):
        in_force = row["active"] and (row["ends_at"] or 2**40) > moved.expected["dumped_at"]
        listed = moved.ask(f"bans {row['channel']}")
        assert (row["mask"] in listed) == in_force
        assert (row["mask"] in str(moved.bot.server.bans) + str(moved.bot.startup)) == in_force
        if in_force:
            assert f"level {row['level']}, by {row['by']} ({row['reason']})" in listed
            query = "SELECT set_at, ends_at FROM ban WHERE mask = ?"
            assert moved.bot.query(query, row["mask"]) == [(row["set_at"], row["ends_at"])]
    for row in moved.rows("ignores"):
        assert moved.ask(f"ignores {row['channel'] or ''}") == row["mask"]


def community(moved):
    for row in moved.rows("quotes"):
        query = "SELECT nick, added_at, hits FROM quote WHERE number = ?"
        at, hits = (
            row["added_at"] or moved.expected["dumped_at"],
            row["hits"] * (not moved.is_older),
        )
        assert moved.bot.query(query, row["id"]) == [(row["account"] or "", at, hits)]
        assert one_line(text_of(row)) in moved.ask(f"q view {row['id']}", row["channel"])
    for row in moved.rows("factoids", is_recent=True):
        query = "SELECT nick, learnt_at, hits, account_id != 0 FROM factoid WHERE value = ?"
        stored = (row["nick"], row["created_at"], row["hits"], bool(row["account"]))
        assert moved.bot.query(query, row["text"]) == [stored]
        assert row["text"] in moved.ask(f"whatis {row['keyword']}", row["channel"])
    for row in moved.rows("karma", is_recent=True):
        assert str(row["score"]) in moved.ask(f"karma {row['nick']}", row["channel"]).split()


def trivia(moved):
    for row in [] if moved.is_older else moved.expected["raw"]["TRIVIA_SCORES"]:
        assert f"{row['nick']} {row['score']}" in moved.ask("triviatop")


def commands(moved):
    assert all(f"{name} (" in moved.ask("countcmd") for name in moved.rows("categories"))
    for row in (row for row in moved.rows("commands") if row["verb"] != "NOTICE"):
        name = RENAMED.get(row["name"], row["name"])
        shown = moved.ask(f"showcmd {name}")
        assert f"{utc_minute(row['created_at'])}, {row['hits']} use" in shown
        assert row["category"] in shown
        assert (row["owner"] or "") in shown
        answer = moved.ask(name)
        if row["held"] and not moved.is_older:
            assert answer == f"{name} is suspended."
        elif "%d" not in row["text"]:
            expected = text_of(row).replace("%nick%", "%n").replace("%channel%", "%c")
            for form, value in {"%n": "boss", "%c": "#lantern", "%s": "big hug"}.items():
                expected = expected.replace(form, value)
            assert answer == (f"\x01ACTION {expected}\x01" if row["verb"] == "ACTION" else expected)


def automatic(moved):
    bot, raw = moved.bot, moved.expected["raw"]
    for row in raw["RESPONDERS"]:
        query = "SELECT DISTINCT template, chance, hits FROM responder WHERE phrase = ?"
        stored = (row["answer"], 100 - row["chance"], row["hits"])
        assert bot.query(query, row["responder"]) == [stored]
        assert row["responder"] in moved.ask("responders")
    assert "hourly" in moved.ask("timers")
    bot.join("newcomer", "#lantern")
    bot.advance(10)
    assert moved.expected["channels"][1]["notice"] in str(bot.said("newcomer"))
    bot.advance(raw["TIMERS"][0]["duration"])
    assert raw["TIMERS"][0]["command"].partition(":")[2] in bot.said("#lantern")


def reminders(moved):
    bot, pending = moved.bot, [r for r in moved.rows("reminders", is_recent=True) if r["pending"]]
    assert bot.query("SELECT count(*) FROM reminder") == [(len(pending),)]
    for row in pending:
        query = "SELECT sender_nick, urgent, minute, weekday FROM reminder WHERE text = ?"
        day, time = row["weekly_sunday_0"] or (None, row["daily"])
        minute = time and int(time[:2]) * 60 + int(time[3:])
        stored = (row["sender"], row["urgent"], minute, day and day - 1)
        assert bot.query(query, row["text"]) == [stored]
    for row in sorted(pending, key=lambda row: row["due_at"] or 0)[
        :-1
    ]:  # The last is in ten years.
        if row["due_at"]:
            bot.jump(row["due_at"] - 1 - bot.clock.time())
            assert row["text"] not in str(bot.tell(row["target"], "early", row["channel"]))
            bot.jump(1)
        bot.join(row["target"], row["channel"])
        bot.type(row["target"], "here", row["channel"])
        assert row["text"] in str(bot.server.heard(row["channel"]))
