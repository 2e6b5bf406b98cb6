"""Manifests, stored documents and the clock, with the test playing each script."""

import json
import sqlite3
from argparse import Namespace

import pytest

from mediabot.cli import check
from mediabot.cli.doctor import interpreters
from mediabot.features.scripts import documents
from mediabot.features.scripts.turns import WAITING_MAX
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Finished
from mediabot.services.plugins.store import Store
from mediabot.store import accounts, backups
from mediabot.store.accounts import Level
from mediabot.testing.fake_server import source
from tests.support.scripts import ALL_GATES, APPLY, bridge, plan, reply

COMMANDS = {
    "jot": {"help": "Keep a note.", "level": 0},
    "wipe": {"help": "Wipe the notes.", "level": "Master"},
}
SIDECAR = f"SIDECARS=notes.pl\n{APPLY}"
FAILED = "The script of jot failed. My log says why."


def write(bot, script="notes.pl", **fields):
    path = bot.conf.parent / "plugins/scripts" / script
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    manifest = {"api": 2, "name": path.stem, "version": "1.0", "commands": COMMANDS, **fields}
    path.with_name(f"{path.name}.manifest.json").write_text(json.dumps(manifest))
    return path


@pytest.fixture
def start(make_bot):
    def start(keys=SIDECAR, **fields):
        bot = make_bot(bridge(keys), start=False)
        write(bot, **fields)
        bot.start().login("ann", Level.OWNER)
        return bot

    return start


def store(**data):
    return {"type": "store", "data": data}


def request(bot):
    return json.loads(bot.processes.take().request.stdin)


def answer(bot, *actions):
    """Finish the run that is waiting, and return its `data`."""
    data = request(bot)["data"]
    bot.processes.take().succeed(plan(*actions))
    return data


def note(bot, *actions):
    bot.tell("ben", "!jot")
    return answer(bot, *actions)


def perl_file(bot, content):
    path = bot.conf.parent / "plugin-data/notes.json"
    path.parent.mkdir()
    path.write_bytes(content)
    return path


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ("SIDECARS=notes.pl", "!wipe"),
        ("ROUTES=wipe=notes.pl", "!WIPE"),
        ("ROUTES=other=notes.pl", "!other"),
        ("ROUTES=wipe=link.pl", "!wipe"),
        ("ROUTES=echo=notes.pl", "!echo x"),
        ("COMMANDS=wipe\nSCRIPT=notes.pl", "!wipe"),
        ("SCRIPT=notes.pl\nAPPLY_REQUIRE_SCOPE=no", "!wipe"),
    ],
)
def test_a_manifests_level_holds_however_the_script_is_attached(start, keys, line):
    bot = start(f"{keys}\n{APPLY}")
    (bot.conf.parent / "plugins/scripts/link.pl").symlink_to("notes.pl")
    assert "Log in first" in bot.tell("ben", line)[0]
    bot.login("ben", Level.ADMINISTRATOR)
    assert bot.tell("ben", line) == ["That needs Master."]
    assert not bot.processes.all
    bot.tell("ann", line)
    answer(bot, reply("wiped"))
    assert bot.said() == ["wiped"]


@pytest.mark.parametrize("keys", ["SIDECARS=notes.pl", "ROUTES=wipe=notes.pl"])
def test_a_level_lost_during_the_run_stops_its_plan(start, keys):
    bot = start(f"{keys}\n{APPLY}")
    cleo = bot.login("cleo", Level.MASTER)
    bot.tell("cleo", "!wipe")
    bot.finish(bot.bot.directory.change(accounts.set_level, cleo.id, Level.USER))
    answer(bot, store(), reply("wiped"))
    assert "wiped" not in bot.said()
    assert not bot.query("SELECT * FROM script_document")


def test_a_route_whose_manifest_is_broken_does_not_run(start, caplog):
    bot = start(f"ROUTES=wipe=notes.pl\n{APPLY}")
    write(bot, commands={"wipe": {"help": "Wipe.", "level": 3}})
    assert bot.tell("ann", "!wipe") == []
    assert not bot.processes.all
    assert "the level of the command 'wipe' must be" in caplog.text


@pytest.mark.parametrize("keys", ["SIDECARS=notes.pl", "ROUTES=jot=notes.pl"])
def test_a_document_comes_back_as_it_was_after_a_restart(start, keys):
    bot, data = start(f"{keys}\n{APPLY}"), {"é🦉": [1, 2.5, True, None, "x"], "a": {"b": 1}}
    assert "storage" not in note(bot, store(**data))
    bot.restart()
    assert note(bot, store())["storage"] == data
    assert note(bot)["storage"] == {}


def test_runs_of_one_script_take_turns_so_that_no_update_is_lost(start):
    bot = start()
    for _ in range(WAITING_MAX + 2):
        bot.type("ben", "!jot")
    assert bot.said() == [FAILED]
    for count in range(WAITING_MAX + 1):
        assert len(bot.processes.waiting) == 1
        assert answer(bot, store(n=count + 1), reply(count)).get("storage", {"n": 0})["n"] == count
    assert bot.said() == [str(count) for count in range(WAITING_MAX + 1)]


def test_a_reply_leaves_only_once_the_document_is_committed(start):
    bot, seen = start(), []
    read = bot.server.stream.on_write

    def look(data):
        if b"saved" in data:
            db = sqlite3.connect(bot.bot.db.path)
            seen.extend(db.execute("SELECT document FROM script_document"))
            db.close()
        read(data)

    bot.server.stream.on_write = look
    note(bot, reply("saved"), store(n=1))
    assert seen == [('{"n":1}',)]


def test_a_store_that_fails_takes_the_reply_with_it(start, monkeypatch):
    def full(*_):
        raise Unavailable("disk_full")

    bot = start()
    monkeypatch.setattr(documents, "save", full)
    note(bot, reply("saved"), store(n=1))
    assert bot.said() == [FAILED]


def test_only_the_first_store_counts(start):
    bot = start()
    note(bot, store(n=1), store(n=2), reply())
    assert bot.said() == ["hi", FAILED]
    assert note(bot)["storage"] == {"n": 1}


def test_a_failed_run_is_reported_and_frees_the_turn(start):
    bot = start()
    bot.type("ben", "!jot")
    bot.tell("ben", "!jot")
    bot.processes.take().succeed(Finished(1, b"", b""))
    answer(bot, reply())
    assert bot.said() == [FAILED, "hi"]


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("gates", "sent", "stored"),
    [("ALLOW_IRC=yes", [], 0), ("ACTION_MODE=apply", [], 1), (ALL_GATES, ["hi", FAILED], 1)],
)
def test_a_sidecar_obeys_the_gates_and_never_moderates(start, gates, sent, stored):
    bot = start(f"SIDECARS=notes.pl\n{gates}")
    note(bot, store(n=1), reply(), {"type": "kick", "nick": "ben"})
    assert [line.partition(" :")[2] for line in bot.take()] == sent
    assert len(bot.query("SELECT * FROM script_document")) == stored


def test_a_backup_holds_the_document(start):
    bot = start()
    note(bot, store(n=1))
    folder = backups.take(str(bot.conf.parent / "data"), "manual", bot.bot.now())
    db = sqlite3.connect(f"{folder}/mediabot.db")
    assert db.execute("SELECT * FROM script_document").fetchall() == [("notes", '{"n":1}')]
    db.close()


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_the_perl_bots_file_is_adopted_once_and_left_alone(start, encoding):
    bot = start()
    path = perl_file(bot, content := '{"scores":{"zoé":2}}'.encode(encoding))
    assert note(bot)["storage"] == {"scores": {"zoé": 2}}
    assert bot.query("SELECT name FROM script_document") == [("notes",)]
    assert bot.whisper("ann", "plugins cleardata notes") == ["The stored data of notes is deleted."]
    assert "storage" not in note(bot)
    assert "has nothing" in bot.whisper("ann", "plugins cleardata notes")[0]
    assert path.read_bytes() == content


def test_a_dry_run_reads_the_perl_bots_file_and_does_not_adopt_it(start):
    bot = start("SIDECARS=notes.pl")
    perl_file(bot, b'{"n":1}')
    assert note(bot)["storage"] == {"n": 1}
    assert not bot.query("SELECT * FROM script_document")


def test_a_damaged_perl_file_stops_the_script_until_it_is_cleared(start, caplog):
    bot = start()
    perl_file(bot, b'{"scores":')
    assert bot.tell("ben", "!jot") == [FAILED]
    assert "cannot be adopted" in caplog.text
    bot.whisper("ann", "plugins cleardata notes")
    assert "storage" not in note(bot)


def test_cleardata_also_empties_the_store_of_a_python_plugin(start):
    bot = start()
    bot.finish(Store(bot.bot, "motto").put("text", "Hoot."))
    assert "is emptied" in bot.whisper("ann", "plugins cleardata motto")[0]
    assert not bot.query("SELECT * FROM plugin_value")


def test_check_and_doctor_name_a_bad_manifest_and_an_unknown_key(start, capsys):
    bot = start("SIDECARS=notes.pl, bad.py\n[plugins.notes]\nTYPO=1")
    write(bot, "bad.py", api=1)
    assert check.run(Namespace(conf=str(bot.conf))) == 0
    findings = interpreters.check(bot.bot.config)
    for report in (capsys.readouterr().out, " ".join(each.message for each in findings)):
        assert "bad.py.manifest.json is refused: api must be 2" in report
        assert "TYPO is ignored" in report
        assert "unknown section" not in report


def test_cleardata_waits_for_the_run_under_way(start):
    bot = start()
    bot.type("ben", "!jot")
    assert bot.whisper("ann", "plugins cleardata Notes") == []
    answer(bot, store(n=1))
    assert bot.said() == ["The stored data of notes is deleted."]
    assert not bot.query("SELECT * FROM script_document")


def test_the_life_of_a_script_loaded_by_hand(start):
    bot = start(APPLY)
    assert "notes is loaded until" in bot.whisper("ann", "plugins loadscript notes.pl")[0]
    assert "Keep a note." in bot.whisper("ann", "help jot")[0]
    assert "wipe is for Master." in " ".join(bot.whisper("ann", "plugins info notes"))
    bot.whisper("ann", "plugins disable notes")
    bot.whisper("ann", "rehash")
    bot.type("ben", "!jot")
    assert not bot.processes.all
    bot.whisper("ann", "plugins enable notes")
    write(bot, version="x")
    assert "stays as it was" in bot.whisper("ann", "plugins reload notes")[0]
    note(bot, store(n=1))
    write(bot)
    bot.whisper("ann", "plugins unload notes")
    bot.whisper("ann", "rehash")
    assert "is not loaded" in bot.whisper("ann", "plugins info notes")[0]
    bot.whisper("ann", "plugins loadscript notes.pl")
    assert note(bot)["storage"] == {"n": 1}
    bot.whisper("ann", "plugins unload ScriptDryRun")
    assert "is not loaded" in bot.whisper("ann", "plugins info notes")[0]
    assert "need the bridge" in bot.whisper("ann", "plugins loadscript notes.pl")[0]


def test_a_rehash_follows_the_list_and_the_manifest(start):
    bot = start()
    write(bot, commands={"jot": {"help": "Keep a note.", "level": "owner"}})
    bot.reload(bridge(SIDECAR))
    assert "Log in first" in bot.tell("ben", "!jot")[0]
    bot.reload(bridge(APPLY))
    assert "is not loaded" in bot.whisper("ann", "plugins info notes")[0]


def test_a_sidecar_may_bear_and_hide_the_name_of_a_built_in(start):
    commands = {"karma": COMMANDS["jot"]}
    bot = start(f"SIDECARS=karma.py\n{APPLY}", script="karma.py", commands=commands)
    assert bot.tell("ben", "!karma ann") == []
    assert answer(bot)["args"] == ["ann"]
    bot.whisper("ann", "plugins unload karma")
    assert "karma" in bot.tell("ben", "!karma ann")[0]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "'jot' belongs to notes"),
        ({"commands": {"help": COMMANDS["jot"]}}, "'help' belongs to the bot"),
        ({"commands": {"hello": COMMANDS["jot"]}}, "'hello' belongs to a route"),
        ({"name": "other"}, "its name is 'other', not 'more'"),
    ],
)
def test_a_refused_script_names_the_cause_and_leaves_nothing(start, fields, cause):
    bot = start(f"{SIDECAR}ROUTES=hello=examples/roll.py")
    write(bot, "more.py", **fields)
    assert cause in bot.whisper("ann", "plugins loadscript more.py")[0]
    assert "more" not in " ".join(bot.whisper("ann", "plugins"))


def test_the_operator_overrides_declared_settings_in_either_spelling(start, caplog):
    keys = f"{SIDECAR}[plugins.notes]\nA=x, y\nOTHER=1\n[plugins]\nnotes.API_KEY=hush"
    bot = start(keys, config={"A": "", "N": 9, "EMPTY": "", "API_KEY": ""})
    assert note(bot)["config"] == {"A": "x, y", "N": "9", "EMPTY": "", "API_KEY": "hush"}
    assert "OTHER is ignored" in caplog.text
    assert "API_KEY=***" in " ".join(bot.whisper("ann", "plugins info notes"))


def test_the_clock_ticks_once_a_minute_in_the_bots_zone(start):
    keys = f"{SIDECAR}[main]\nTIME_ZONE=America/Montreal"
    bot = start(keys, events=["plugin_cron_observed"])
    bot.advance(59.5)
    assert not bot.processes.all
    bot.reload(bridge(keys))
    bot.advance(1.5)
    assert request(bot)["event"] == "plugin_cron_observed"
    bot.take()
    assert answer(bot, reply(target="#other"), reply(target="#elsewhere")) == {
        "event_type": "cron",
        "minute": "1",
        "hour": "19",
        "dow": "4",
        "mday": "31",
        "month": "12",
        "year": "2026",
    }
    assert bot.take() == ["PRIVMSG #other :hi"]
    bot.reload(bridge(keys))
    bot.advance(58)
    assert len(bot.processes.all) == 1
    bot.advance(2)
    answer(bot, reply())
    assert "target is required" in " ".join(bot.whisper("ann", "scriptdryrun last"))


BEN = {"nick": "ben", "ident": "ben", "host": "ben.example", "is_self": "0"}
LAB = {"channel": "#lab", "target": "#lab"}
KICK = {"nick": "ben", "kicked": "mediabot", "message": "out", "is_self": "1"}


@pytest.mark.parametrize(
    ("kind", "line", "fields"),
    [
        ("part", "PART #lab", {**BEN, **LAB, "message": ""}),
        ("topic", "TOPIC #lab :", {**BEN, **LAB, "topic": ""}),
        ("kick", "KICK #lab mediabot :out", {**LAB, **KICK}),
        ("nick", "NICK benny", {**BEN, "new_nick": "benny"}),
        ("quit", "QUIT :bye", {**BEN, "message": "bye"}),
        ("quit", "QUIT :a.test b.test", None),
    ],
)
def test_events_reach_the_sidecar_that_lists_them(start, kind, line, fields):
    bot = start(events=[f"channel_{kind}_observed"])
    bot.join("cleo")
    bot.hear(f":{source('ben')} {line}")
    heard = [json.loads(held.request.stdin)["data"] for held in bot.processes.all]
    assert heard == ([{"event_type": kind, **fields}] if fields else [])


def test_a_sidecar_hears_the_bots_own_joins(start):
    bot = start(events=["channel_join_observed"])
    assert [answer(bot)["is_self"], answer(bot)["is_self"]] == ["1", "1"]


def test_observing_commands_takes_none_over_and_passes_no_level_or_token(start):
    bot = start(events=["public_command_observed"])
    assert bot.tell("ben", "!echo hi") == ["hi"]
    assert answer(bot)["command"] == "echo"
    bot.type("ben", "!wipe")
    assert not bot.processes.waiting
    bot.type("ben", "!rss probe https://feed.test/?token=hush-hush")
    assert "hush" not in str(answer(bot))
