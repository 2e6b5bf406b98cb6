import random

import pytest

from mediabot.importing.eggdrop.files import tcl_words


@pytest.fixture
def folder(samples):
    return samples / "eggdrop"


def test_the_bot_answers_from_what_eggdrop_wrote(guest, folder):
    report = guest("eggdrop", folder)
    assert "it is a bot (hub)" in report
    assert "only to be kicked (troll)" in report
    assert guest.query("SELECT name, auto_join, join_key, modes FROM channel") == [
        ("#lab", 1, "", "+tn"),
        ("#od[d]$x", 0, "sesame", "+tn"),
    ]
    assert guest.query("SELECT mask, ends_at - set_at, reason FROM ban WHERE channel_id = 1") == [
        ("*!*@2001:db8::1", 36_000_000, "for a while"),
        ("*!*@evil.example.org", None, "everywhere"),
        ("*!*@spam.example.org", None, "spam: lots, of it"),
    ]
    levels = "SELECT name, channel_id, access.level FROM access JOIN account ON id = account_id"
    assert sorted(guest.query(f"{levels} WHERE account.level = 1")) == [
        ("ben", 1, 100),
        ("cat", 1, 25),
        ("cat", 2, 500),
        ("dan", 2, 100),  # His global +o does not hold where he has +d.
    ]
    bot = guest.bot.start()
    assert "ann (Owner)" in guest.claim("ann")
    assert "ben (User)" in guest.claim("ben")
    assert "*!*@spam.example.org" in " ".join(bot.tell("ann", "!bans"))
    assert "*!*@noise.example.org" in " ".join(bot.whisper("ann", "ignores"))
    assert "café ☕" in " ".join(bot.tell("ann", "!qlog evening"))
    assert ("o", "Ben is here") in bot.query("SELECT automode, greeting FROM welcome")


def test_a_second_run_changes_nothing(guest, folder):
    guest("eggdrop", folder)
    before = guest.everything()
    assert "nothing new" in guest("eggdrop", folder)
    assert guest.everything() == before


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("eggy.chan", "exec touch ran", "expected `channel add`"),
        ("eggy.chan", "channel add #cut { chanmode +t", "a brace is not closed"),
        ("eggy.user", "- *!*@cut", "not a line of Eggdrop's user file"),
        ("second.user", "#4v: eggdrop", "has eggy.user, second.user"),
    ],
)
def test_a_damaged_file_is_refused(guest, folder, name, line, cause):
    with (folder / name).open("a") as file:
        file.write(line)
    assert cause in guest.refusal("eggdrop", folder)
    assert guest.query("SELECT * FROM channel") == []


def test_a_log_with_no_date_is_left_and_named(guest, folder):
    (folder / "lab.log").write_text("[10:00:00] <ann> when?\n")
    assert "`import log --date` reads it (lab.log)" in guest("eggdrop", folder)


def test_tcl_words_come_back_as_they_were_quoted():
    chance = random.Random(1)
    for _ in range(300):
        words = ["".join(chance.choices('ab $[]{}"\\;', k=chance.randint(1, 6))) for _ in range(3)]
        escaped = ("".join(c if c.isalpha() else f"\\{c}" for c in word) for word in words)
        assert tcl_words(" ".join(escaped)) == words
    assert tcl_words('{a {b} [exit]} "c $d" {}') == ["a {b} [exit]", "c $d", ""]


def test_a_key_beside_a_limit_and_a_scripts_own_settings(guest, folder):
    with (folder / "eggy.chan").open("a") as file:
        file.write(
            "channel add #x { chanmode {+lk-i 20 sesame} }\nchannel set #x udef-str-a {b c}\n"
        )
    guest("eggdrop", folder)
    found = guest.query("SELECT join_key, modes FROM channel WHERE name = '#x'")
    assert found == [("sesame", "+l-i 20")]
