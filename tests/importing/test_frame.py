"""What holds for every import, tried through that of the Perl bot."""

import pytest

from mediabot.importing.logs import LogLoader
from mediabot.store.accounts import Level
from mediabot.store.files import lock_folder
from mediabot.testing.harness import PASSWORD
from mediabot.text import DAY_SECONDS
from tests.support.perl_dumps import BASE, WHEN, dump, said

TABLES = {
    "CHANNEL_LOG": [said(1, "Ben", "owls hoot"), said(2, "Ben", "owls hoot"), said(3, "cy", "hi")],
    "KARMA": [(1, "ben", 4)],
    "QUOTES": [(7, 1, 1, WHEN, "seventh")],
    "REMINDERS": [(1, 1, "ann", "ben", "feed them", WHEN, 0)],
}
OLD = dump(CHANNEL_LOG=[said(1, "ben", "ancient", "2015-01-01 00:00:00"), said(2, "ben", "new")])


def test_a_second_import_adds_nothing(move):
    move(dump(**TABLES))
    before = move.everything()
    assert "There was nothing new to add." in move(dump(**TABLES))
    assert move.everything() == before


def test_a_second_import_does_not_bring_back_what_is_gone(move):
    move(dump(**TABLES))
    bot = move.bot.start()
    bot.login("ann", Level.OWNER)
    assert "feed them" in bot.tell("ben", "back")[0]
    bot.tell("ann", "!q del 7")
    bot.reload("[connection]\nCONN_CHANNELS=#other")
    bot.tell("ann", "!purge #lab confirm")
    bot.advance(5)
    bot.stop()
    before = move.everything()
    assert not before["quote"] + before["reminder"] + before["karma"]
    move(dump(**TABLES))
    assert move.everything() == before


def test_a_later_dump_adds_its_new_rows_and_reports_those_that_changed(move):
    move(dump(**TABLES))
    later = {"CHANNEL_LOG": [*TABLES["CHANNEL_LOG"], said(4, "Ben", "owls hoot")]}
    report = move(dump(**TABLES | later | {"KARMA": [(1, "ben", 5)]}))
    assert "CHANNEL_LOG: 1 came over, 3 already here" in report
    assert "has changed there since (ben in #lab)" in report
    assert move.query("SELECT nick_key, lines FROM talk_total") == [("ben", 3), ("cy", 1)]


def test_another_zone_is_refused_the_second_time(move):
    move(dump(**TABLES))
    status, output = move.attempt(dump(**TABLES), zone="Asia/Tokyo")
    assert (status, "another --zone" in output) == (1, True)


def test_the_backup_undoes_an_import(move, run):
    move.bot.start().stop()
    before = move.everything()
    backup = move(dump(**TABLES)).split()[-1]
    assert run("restore", backup, "--conf", move.bot.conf)[0] == 0
    assert move.everything() == before


def test_an_import_that_fails_at_its_end_changes_nothing(move, monkeypatch):
    move.bot.start().stop()
    before, finish = move.everything(), LogLoader.finish

    def interrupted(loader):
        finish(loader)
        raise KeyboardInterrupt

    monkeypatch.setattr(LogLoader, "finish", interrupted)
    with pytest.raises(KeyboardInterrupt):
        move(dump(**TABLES))
    assert move.everything() == before


def test_while_the_bot_runs_only_a_dry_run_is_allowed(move):
    move.bot.start()
    before, files = move.everything(), sorted(move.folder.glob("data/*"))
    with lock_folder(str(move.folder / "data")):
        status, output = move.attempt(dump(**TABLES))
        assert (status, "stop it first" in output) == (1, True)
        assert "CHANNEL_LOG: 3 came over" in move(dump(**TABLES), "--dry-run")
    assert move.everything() == before
    assert {*move.folder.glob("data/*")} - {*files} == {move.folder / "data/mediabot.lock"}


def test_lines_that_would_expire_stop_the_import(move):
    status, output = move.attempt(OLD, "--dry-run")
    assert (status, "2 came over" in output, "would stop: LOG_DAYS" in output) == (1, True, True)
    status, output = move.attempt(OLD)
    assert status == 1
    assert "would erase 1 of these log lines, the oldest from 2015-01-01" in output
    assert move.query("SELECT * FROM account") == []
    assert "left 1: it is older than LOG_DAYS" in move(OLD, "--skip-old-lines")
    assert move.query("SELECT text FROM log") == [("new",)]


def test_log_days_0_keeps_the_log_and_its_counts_for_good(make_move):
    move = make_move("[main]\nLOG_DAYS=0")
    move(OLD)
    bot = move.bot.start()
    for _ in range(3):
        bot.jump(400 * DAY_SECONDS)
    bot.login("ann", Level.OWNER)
    assert "ancient" in bot.tell("ann", "!qlog ancient")[0]
    assert bot.query("SELECT sum(lines) FROM talk_day WHERE nick_key = 'ben'") == [(2,)]
    assert bot.query("SELECT sum(lines) FROM talk_hour WHERE day < 20000") == [(1,)]


def test_imported_lines_take_their_place_in_time_among_those_here(move):
    bot = move.bot.start()
    bot.type("ben", "owls are live")
    bot.advance(2)
    bot.stop()
    move(
        dump(
            CHANNEL_LOG=[
                said(1, "ben", "owls later", "2026-12-21 00:00:00"),
                said(2, "ben", "owls"),
            ]
        )
    )
    talk = move.query("SELECT text FROM log WHERE kind = 0 ORDER BY id")
    assert talk == [("owls",), ("owls later",), ("owls are live",)]
    found = move.query("SELECT rowid FROM log_index('owls')")
    assert found == move.query("SELECT id FROM log WHERE kind = 0")
    assert "owls are live" in bot.start().tell("ann", "!seen ben")[0]


def test_what_is_here_is_not_replaced(move):
    bot = move.bot.start()
    bot.login("ann", Level.USER, 100)
    bot.tell("ann", "!q add ours")
    bot.tell("ann", "!learn owl = ours")
    bot.stop()
    quotes = [(1, 1, 1, WHEN, "first"), (2, 1, 1, WHEN, "second")]
    move(dump(QUOTES=quotes, FACTOID=[(1, 1, "owl", "theirs", None, "x", WHEN)]))
    assert move.query("SELECT number, text FROM quote ORDER BY 1") == [
        *[(1, "ours"), (2, "second"), (3, "first")]
    ]
    assert bot.start().whisper("ann", f"login ann {PASSWORD}") == [
        "You are logged in as ann (User)."
    ]
    assert bot.tell("ann", "?owl") == ["owl: ours"]
    assert "level 100" in bot.tell("ann", "!access #lab ann")[0]


@pytest.mark.invariant
def test_an_import_stores_no_password_as_it_came(move):
    sha1 = "*2470C0C06DEE42FD1618BB99005ADCA2EC9D1E19"
    slips = ["!login ann hunter", "login ann hunter", "oldbot login ann hunter", "!pass hunter"]
    slips += ["/msg NickServ identify hunter", "lol/msg oldbot login ann hunter", "/join #a hunter"]
    slips += ["!chanset #lab key hunter", "(ann) chanset #lab key hunter"]
    log = [said(number, "ann", text) for number, text in enumerate([*slips, "login is broken"])]
    log.append(said(99, "ann", "+nk hunter", event="mode"))
    seen = [("ann", "#other", "a@b", "message", slips[0], None, WHEN)]
    move(dump(USER=[*BASE["USER"], (2, WHEN, "ben", sha1, 4)], CHANNEL_LOG=log, USER_SEEN=seen))
    files = [path for path in move.folder.glob("data/**/*") if path.is_file()]
    stored = b"".join(path.read_bytes() for path in files).lower()
    assert b"login is broken" in stored
    for secret in ("old-secret", sha1[1:].lower(), "hunter"):
        assert secret.encode() not in stored


@pytest.mark.parametrize(("casemapping", "karma", "lines"), [("ascii", 5, 1), ("rfc1459", 3, 2)])
def test_names_compare_as_the_server_turns_out_to_compare_them(
    make_move, casemapping, karma, lines
):
    move = make_move(isupport=f"CASEMAPPING={casemapping}")
    ban = (1, 1, "*!~troll@*.bad.test", 75, "", 1, "ann", WHEN, None, 1)
    move(
        dump(
            CHANNEL_BAN=[ban],
            CHANNEL_LOG=[
                said(1, "A[b]", "square"),
                said(2, "a{b}", "curly", "2026-12-19 00:00:00"),
            ],
            IGNORES=[(0, "x[y]!*@*")],
            KARMA=[(1, "a[b]", 5), (1, "a{b}", -2)],
            REMINDERS=[(1, 1, "ann", "a[b]", "feed them", WHEN, 0)],
        )
    )
    bot = move.bot.start()
    assert f"has {karma} karma" in bot.tell("ann", "!karma A[b]")[0]
    assert f": {lines} line" in bot.tell("ann", "!stats A[b]")[0]
    assert "square" in bot.tell("ann", "!last A[b]")[0]
    assert "square" in bot.tell("ann", "!seen A[b]")[0]
    bot.join("X[y]")
    assert bot.tell("X[y]", "!karma ann") == []
    bot.join("A[b]")
    assert "feed them" in " ".join(bot.said())
    bot.hear(":troll!~troll@a.bad.test JOIN #lab")
    assert any(line.startswith("KICK #lab troll") for line in bot.take())


def test_with_several_networks_one_is_named(make_move):
    move = make_move("[connection.far]\nCONN_SERVER=far.test")
    status, output = move.attempt(dump())
    assert (status, "--network with one of these: far, default" in output) == (1, True)
    move(dump(), "--network", "far")
    assert move.query("SELECT DISTINCT network FROM channel") == [("far",)]
