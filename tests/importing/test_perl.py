import random
import re

import pytest

from mediabot.core.accounts import old_passwords
from mediabot.features.custom import template
from mediabot.features.filters.queries import MASKS_MAX, WORDS_MAX
from mediabot.importing.perl.tables import repaired
from mediabot.importing.perl.templates import translate
from mediabot.store.log import BOT_ITSELF, Kind
from tests.support.perl_dumps import (
    BASE,
    FOOTER,
    HEADER,
    ONE_OF_EACH,
    WHEN,
    doubled,
    dump,
    said,
    table,
)

NOON = 1_797_768_000  # `WHEN`, in UTC.
SHA1 = "2470C0C06DEE42FD1618BB99005ADCA2EC9D1E19"  # Of "password".
BCRYPT = "05$CCCCCCCCCCCCCCCCCCCCC.E5YPO9kmyuRGyh0XouQYb4YMJKvyOeW"  # Of "U*U".


@pytest.mark.parametrize(
    ("stored", "password"),
    [
        (f"*{SHA1}", "password"),
        (SHA1.lower(), "password"),
        *((f"$2{kind}${BCRYPT}", "U*U") for kind in "aby"),
        ("abc", "abc"),
        (doubled("été"), "été"),
    ],
)
def test_an_old_password_logs_in_and_is_then_stored_with_scrypt(move, stored, password):
    move(dump(USER=[(1, WHEN, "ann", stored, 2)]))
    bot = move.bot.start()
    for wrong in (password + "x", stored + "x" * (stored == password)):
        assert bot.whisper("ann", f"login ann {wrong}") == ["Wrong name or password."]
    for _ in range(2):
        assert bot.whisper("ann", f"login ann {password}") == ["You are logged in as ann (Master)."]
        assert bot.query("SELECT substr(password, 1, 7) FROM account") == [("scrypt$",)]
        bot.advance(30)
        assert "You are ann" in bot.whisper("ann", "whoami")[0]


def test_two_clients_may_give_an_old_password_at_once(move):
    move(dump(USER=[(1, WHEN, "ann", f"*{SHA1}", 2)]))
    bot = move.bot.start()
    bot.hear(*(f":{nick}!{nick}@h PRIVMSG mediabot :login ann password" for nick in ("ann", "ben")))
    assert bot.said() == ["You are logged in as ann (Master)."] * 2


def test_bcrypt_counts_72_bytes_and_does_not_stop_at_a_nul():
    stored = old_passwords.bcrypt("é" * 36, "$2b$04$" + "." * 22)
    assert old_passwords.verify("é" * 300, stored)
    assert not old_passwords.verify("é" * 35, stored)
    assert not old_passwords.verify("U*U\0more", f"$2b${BCRYPT}")


def test_accounts_that_cannot_come_as_they_are_are_reported(move):
    users = [("Zoé", "x", 4), ("zoe", "y", 4), ("two words", "z", 4), ("Éa", None, 9)]
    users.append(("slow", f"$2b$31{BCRYPT[2:]}", 4))
    report = move(dump(USER=[(n, WHEN, *user) for n, user in enumerate(users)]))
    assert move.query("SELECT name, level, password != '' FROM account ORDER BY name") == [
        *[("Ea", 1, 0), ("slow", 1, 0), ("zoe", 1, 1)]
    ]
    assert "USER: 3 came over, 2 left" in report
    assert "There is no password for slow, Ea." in report
    assert "No Owner can log in yet" in report


def test_double_encoding_is_undone_once_and_other_text_is_kept():
    chance = random.Random(1)
    for _ in range(300):
        text = "".join(chance.choices("aé à€🦉Ã©\x03", k=6))
        assert repaired(doubled(text)) == text
    assert [repaired(text) for text in ("café", "Ã© 🦉")] == ["café", "Ã© 🦉"]


def test_a_time_is_read_by_the_type_of_its_column(move):
    tables = {"CHANNEL_LOG": [said(1, "ben", "hi")], "QUOTES": [(1, 1, 1, WHEN, "q")]}
    move(dump(**tables), zone="Europe/Paris")
    assert move.query("SELECT at, added_at FROM log, quote") == [(NOON - 3600, NOON)]


def test_without_the_utc_line_timestamps_are_local_too(move):
    local = re.sub(".*TIME_ZONE.*\n", "", dump(QUOTES=[(1, 1, 1, WHEN, "q")]))
    move(local, zone="Europe/Paris")
    assert move.query("SELECT added_at FROM quote") == [(NOON - 3600,)]


def test_each_event_becomes_the_line_that_this_bot_would_have_logged(move):
    log = [said(n, "Ben", "", channel=n, event="join") for n in (1, 2)]
    log += [
        said(3, "Ben", "Bo", channel=None, event="nick"),
        said(4, "ann", "Bo (out (now))", event="kick"),
        said(5, "Bo", doubled("adiós"), channel=None, event="quit"),
        (6, 1, WHEN, "public", "oldbot", "", "a reply"),
    ]
    archive = HEADER + "".join(table("CHANNEL_LOG_ARCHIVE", log[:3])) + FOOTER
    (second := move.folder / "archive.sql").write_text(archive)
    assert "left 1: it is in both" in move(dump(CHANNEL_LOG=log[2:]), second)
    assert move.query("SELECT channel_id, kind, nick_key, account_id, text FROM log") == [
        *[(1, Kind.JOIN, "ben", 0, ""), (2, Kind.JOIN, "ben", 0, "")],
        *[(1, Kind.RENAMED_TO, "ben", 0, "Bo"), (2, Kind.RENAMED_TO, "ben", 0, "Bo")],
        *[(1, Kind.KICKED, "bo", 0, "ann out (now)"), (2, Kind.QUIT, "bo", 0, "adiós")],
        (1, Kind.MESSAGE, "oldbot", BOT_ITSELF, "a reply"),
    ]
    assert move.query("SELECT * FROM talk_total") == []


@pytest.mark.invariant
def test_an_imported_flag_sends_no_talk_to_a_third_party(move):
    names = ["chatGPT", "Claude", "MetaAI", "Wit", "Spark", "NoColors", "Factoids"]
    report = move(dump(CHANSET_LIST=enumerate(names), CHANNEL_SET=[(1, n) for n in range(6)]))
    assert "off until you set +MetaAI (#lab +chatGPT, #lab +Claude, #lab +MetaAI)" in report
    bot = move.bot.start()
    flags = {name: bot.room().has(bot.bot.chansets[name.lower()]) for name in [*names[2:], "Karma"]}
    assert [name for name, on in flags.items() if on] == ["NoColors", "Karma"]


def test_chatter_that_may_be_stored_inverted_waits_for_the_owner(move):
    flags = {"CHANSET_LIST": [(1, "Hailo"), (2, "HailoChatter")], "CHANNEL_SET": [(1, 1), (1, 2)]}
    assert "it meant 3%" in move(dump(**flags, HAILO_CHANNEL=[(1, 97)]))
    assert move.query("SELECT name FROM chanset WHERE enabled") == [("Hailo",)]


def test_a_weekly_reminder_keeps_its_day_and_its_local_time(move):
    move(
        dump(REMINDERS=[(1, 1, "ann", "ben", "[weekly:0:09:30] [!] rest", WHEN, 0)]),
        zone="Asia/Tokyo",
    )
    bot = move.bot.start()  # On a Friday, at 9:00 in Tokyo.
    for _ in range(2):
        bot.jump(2 * 86400)
        assert bot.tell("ben", "early") == []
        bot.jump(1800)
        assert "rest" in bot.tell("ben", "now")[0]
        bot.jump(5 * 86400 - 1800)


def test_responders_and_timers_speak_as_they_did(move):
    responders = [(1, 0, 0, 0, "ping", "pong %ns"), (2, 2, 0, 0, "PING", "our own")]
    responders.append((3, 1, 0, 100, "never", "said"))
    timers = [("tea.time", 120, "PRIVMSG #LAB :100% %n"), ("raw", 60, "MODE #lab +m")]
    timers.append(("spy", 60, "PRIVMSG ben :hello"))
    assert "TIMERS: 1 came over, 2 left" in move(dump(RESPONDERS=responders, TIMERS=timers))
    bot = move.bot.start()
    bot.type("ben", "never")
    bot.type("ben", "ping")
    bot.type("olga", "ping", "#other")
    bot.advance(120)
    assert bot.server.heard("#lab") == ["pong bens", "100% %n"]
    assert bot.server.heard("#other") == ["our own"]


def test_bad_words_are_masked_and_punish_nobody(move):
    content = dump(BADWORDS=[(1, doubled("crème")), (1, "CREME"), (1, " "), (9, "lost")])
    assert "BADWORDS: 1 came over" in move(content)
    assert "nothing new" in move(content)
    bot = move.bot.start()
    assert bot.tell("ben", "une crème") == []
    bot.login("ann", "Owner")
    assert bot.tell("ann", "!echo une Crème") == ["une ***"]


def test_bad_words_past_a_channels_limits_are_left(move):
    masks = [(1, f"mask{number}*") for number in range(MASKS_MAX + 1)]
    words = [(1, f"word{number}") for number in range(WORDS_MAX)]
    assert f"BADWORDS: {MASKS_MAX} came over" in move(dump(BADWORDS=masks))
    report = move(dump(BADWORDS=masks + words))
    assert f"BADWORDS: {WORDS_MAX - MASKS_MAX:,} came over" in report
    assert "A channel may ban" in report


def test_trivia_scores_wait_for_their_plugin(move):
    content = dump(TRIVIA_SCORES=[(1, "a[b]", 2, WHEN), (1, "a{b}", 3, WHEN)])
    assert "To use the trivia plugin" in move(content)
    assert "nothing new" in move(content)
    move.bot.start().reload("[plugins]\nAUTOLOAD=1\nENABLED=trivia")
    assert move.bot.restart().tell("ann", "!triviatop")[0].endswith("a{b} 5")


def test_a_template_answers_as_it_did():
    scene = template.Scene("a_b", "ann", "#lab", "x y", lambda: ["zed"], 0, "en", random.Random(1))
    values = {"%nick%": "ann", "%channel%": "#lab", "%n": "x y", "%N": "ann", "%c": "#lab"}
    values |= {"%s": "a b", "%r": "zed"}
    chance = random.Random(1)
    for _ in range(2000):
        old = "".join(chance.choices([*values, *"%%%se1_é{},", "%d,", " "], k=6))
        expected = re.sub("|".join(values), lambda found: values[found[0]], old)
        assert template.expand(translate(old), scene) == expected, old
    assert translate("100% %d %nick% %choose{a|b} a%20b") == "100% %d %nick% %choose{a|b} a%20b"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "d.sql:1: the file ends with no table"),
        ("Dear reader,\nhello.\n", "d.sql:1: this is not SQL"),
        (HEADER + "".join(table("posts", [], "title")) + FOOTER, "it has no table CHANNEL"),
        (HEADER + "".join(table("user", [], "email")) + FOOTER, "d.sql:11: this is not the Perl"),
        (dump() + dump(), "a second table CHANNEL"),
        (dump(**dict.fromkeys(BASE, ())), "without --no-data"),
        (dump().removeprefix(HEADER).partition("DROP TABLE IF EXISTS `YO")[0], "--compact"),
    ],
    ids=range(7),
)
def test_a_foreign_or_partial_file_is_refused(move, content, cause):
    status, output = move.attempt(content)
    assert status == 1
    assert cause in output
    assert not move.query("SELECT * FROM channel")
    assert not list(move.folder.glob("data/backups/*"))


def test_a_null_where_the_old_schema_has_none_is_refused_at_its_line(move):
    content = dump(KARMA=[(1, "ben", 1), (1, None, 2)])
    line = content[: content.index("(1,NULL,2)")].count("\n") + 1
    status, output = move.attempt(content)
    assert (status, f"d.sql:{line}: " in output) == (1, True)


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_a_null_in_any_column_is_imported_or_refused(move, name):
    first, *others = ONE_OF_EACH[name]
    for place in range(len(first)):
        rows = [(*first[:place], None, *first[place + 1 :]), *others]
        status, output = move.attempt(dump(**ONE_OF_EACH | {name: rows}))
        assert status == 0 or f"this row of {name} has NULL" in output


def test_a_number_that_cannot_be_stored_is_refused(move):
    status, output = move.attempt(dump(KARMA=[(1, "ben", 2**64 - 1)]))
    assert (status, "KARMA has a number of over 18 digits" in output) == (1, True)
