"""Quotes, karma and factoids, and what holds for all of a channel's memory."""

import random

import pytest

from mediabot.features.quotes import queries as quotes
from mediabot.store import channels
from mediabot.store.accounts import Level
from mediabot.store.signatures import Signature
from mediabot.testing.fake_server import source


def test_quotes_are_numbered_by_channel_and_survive_a_restart(bot):
    assert bot.tell("ann", "!q add <ben> Café | \x02ok") == ["Quote 1 saved."]
    assert bot.tell("olga", "!quote add elsewhere", "#other") == ["Quote 1 saved."]
    assert bot.tell("ben", "!q a <BEN>  cafe | ok") == ["That is already quote 1."]
    bot.restart()
    for line in ("!q v 1", "!q view #1", "!q r", "!quote", "!quote 1", "!quote ANN", "!q s CAFE"):
        assert bot.tell("ben", line) == ["[1] <ben> Café | \x02ok"]
    assert bot.tell("ben", "!topquote") == ["[1] <ben> Café | ok (×6)"]
    assert bot.tell("ben", "!q stats") == [
        "1 quote, from 2027-01-01 to 2027-01-01. Most added by ann (1)."
    ]
    assert "Usage" in bot.tell("ben", f"!q v {10**30}")[0]


def test_every_quote_can_come_up_at_random(bot):
    for text in "abc":
        bot.tell("ann", f"!q add {text}")
    assert {bot.tell("ann", "!q r")[0] for _ in range(30)} == {"[1] a", "[2] b", "[3] c"}


def test_a_quote_is_deleted_by_proof_or_level_and_its_number_is_not_reused(bot):
    bot.tell("ben", "!q add unproven")
    assert "Log in" in bot.tell("ben", "!q del 1")[0]
    bot.login("ben")
    bot.tell("ben", "!q add proven")
    assert "level 100" in bot.tell("ben", "!q del 1")[0]
    assert bot.tell("ben", "!q del 2") == ["Quote 2 deleted."]
    bot.login("ann", channel_level=100)
    assert bot.tell("ann", "!q d 1") == ["Quote 1 deleted."]
    assert bot.tell("ann", "!q add again") == ["Quote 3 saved."]


def test_search_is_literal_and_its_answer_is_short(bot):
    def fill(db):
        for number in range(500):
            quotes.add(db, bot.room().id, f"{'b' * 40} {number}", Signature(), 0)

    bot.finish(bot.bot.db.write(fill))
    for words in ("(b+)+c", "b%", "b_", "b*", '" OR'):
        assert bot.tell("ann", f"!q search {words}") == ["No quote has those words."]
    first, others = bot.tell("ann", "!q search bbb")
    assert first.startswith("[500] ")
    assert others.endswith("462, 461, …")
    assert bot.tell("ann", "!q search 123 BB") == [f"[124] {'b' * 40} 123"]


def test_the_index_finds_what_a_scan_would_and_follows_deletions(bot, monkeypatch):
    monkeypatch.setattr(quotes, "CANDIDATES_MAX", 20)
    chance, letters = random.Random(6), 'aaabb"*(日 '

    def text(length):
        return "".join(chance.choices(letters, k=length))

    def check(db):
        kept = {}
        for number in range(1, 200):
            kept[number] = f"{text(30)} {number}"
            quotes.add(db, 1, kept[number], Signature(), 0)
            quotes.add(db, 2, f"{text(30)} {number}", Signature(), 0)
        for number in chance.sample(sorted(kept), 50):
            quotes.remove(db, 1, number)
            del kept[number]
        for words in (f"a{text(chance.randint(0, 7))}" for _ in range(300)):
            wanted = [n for n, quote in kept.items() if all(w in quote for w in words.split())]
            assert [each.number for each in quotes.page(db, 1, 999, 0, words)] == wanted[::-1]
        channels.unregister(db, 1)
        channels.unregister(db, 2)
        assert not db.execute("SELECT rowid FROM quote_trigrams('aaa')").fetchall()

    bot.finish(bot.bot.db.write(check))


def test_quotes_are_bounded(bot, monkeypatch):
    monkeypatch.setattr(quotes, "QUOTES_MAX", 1)
    bot.tell("ann", "!q add one")
    assert "limit" in bot.tell("ann", "!q add two")[0]


@pytest.mark.parametrize("line", ["ben++", "thanks, BEN++!", "@ben++ ben++", "!karma + ben"])
def test_votes(bot, line):
    assert bot.tell("ann", line) == ["ben now has 1 karma."]
    assert bot.restart().tell("ann", "!karma Ben") == ["ben has 1 karma (rank 1 of 1)."]


@pytest.mark.parametrize(
    "line",
    ["C++", "I like c++.", "Notepad++", "olga++", "ben--x", "ben++;", "x=ben++", "-- ben", "ben-"],
)
def test_what_is_no_vote(bot, line):
    for nick in ("C", "notepad"):
        bot.join(nick)
    assert bot.tell("ann", line) == []


def test_a_nick_that_ends_in_dashes_is_a_mention(bot):
    bot.join("ben--")
    assert bot.tell("ann", "ben--: hello") == []
    assert bot.tell("ann", "ben--++") == ["ben-- now has 1 karma."]


def test_one_score_whatever_the_case(bot):
    bot.join("Te[u]K")
    bot.tell("ann", "Te[u]K++")
    assert bot.tell("ben", "!karma te{u}k++") == ["Te[u]K now has 2 karma."]


def test_nobody_votes_for_themselves_or_twice_or_piles_on(bot):
    bot.hear(":ann_!ann@ann.example JOIN #lab")
    for line in ("ann++", "ann_++"):
        assert bot.tell("ann", line) == ["You cannot vote for yourself."]
    bot.tell("ann", "ben--")
    bot.hear(":ann_!ann@ann.example PRIVMSG #lab :!karma -- ben")
    assert "Wait" in bot.said()[0]
    for number in range(8):
        bot.join(f"v{number}")
        bot.tell(f"v{number}", "ben--")
    bot.advance(30)
    assert bot.tell("ann", "ben-- v1++") == ["ben now has -6 karma. v1 now has 1 karma."]
    assert bot.tell("ann", "!karma top") == ["Highest karma: v1 (1), ben (-6)"]
    assert bot.tell("ann", "!karmatop bottom 1") == ["Lowest karma: ben (-6)"]


def test_factoids(bot):
    assert bot.tell("ann", "!learn Règles=a = b") == ["Learnt Règles."]
    bot.tell("ann", "!learn c++ = a language")
    bot.restart()
    for line in ("?regles", "?RÈGLES?", "!whatis regles"):
        assert bot.tell("ben", line) == ["Règles: a = b"]
    for line in ("?unknown", "?", "??regles", "? regles", "?regles or not"):
        assert bot.tell("ben", line) == []
    assert bot.tell("ben", "!factoids") == ["c++, Règles"]
    assert bot.tell("ben", "!factoids r*") == bot.tell("ben", "!factoids gle") == ["Règles"]
    assert bot.tell("ben", "!factoids [a-z]*") == ["No factoid found."]
    assert bot.tell("ben", "!factoids top") == ["Règles (3)"]


@pytest.mark.parametrize(
    ("text", "answer"),
    [("... = c", "a letter"), ("a", "Usage"), ("a =", "Usage"), (f"a = {'x' * 401}", "401")],
)
def test_what_cannot_be_learnt(bot, text, answer):
    assert answer in bot.tell("ann", f"!learn {text}")[0]


def test_a_factoid_taught_under_a_login_is_its_authors(bot):
    bot.tell("ben", "!learn rules = none")
    assert "Only its author" in bot.tell("ann", "!forget rules")[0]
    bot.login("ann")
    assert bot.tell("ann", "!learn rules = be kind") == ["Replaced rules. It was: none"]
    bot.hear(f":{source('ann')} QUIT :", f":{source('ann')} JOIN #lab")
    for line in ("!forget rules", "!learn rules = mine"):
        assert "Only its author" in bot.tell("ann", line)[0]
    bot.login("ben", channel_level=400)
    assert bot.tell("ben", "!forget RULES") == ["Forgot rules."]


def test_flags_bots_and_flood_limits_govern_the_short_forms(make_bot):
    bot = make_bot("[main]\nBOT_NICKS=ben\n[antiflood]\nNICKFLOOD_MAX_COMMANDS=5")
    bot.tell("ann", "!learn a = b")
    assert bot.tell("ben", "?a") == bot.tell("ben", "ann++") == []
    assert sum(len(bot.tell("ann", "?a")) for _ in range(29)) == 4 + 1
    bot.advance(60)
    bot.chanset("-Factoids", "-Karma")
    assert bot.tell("ann", "?a") == bot.tell("ann", "ben++") == []


@pytest.fixture
def remembering(bot):
    bot.login("ann", Level.MASTER)
    bot.login("zelda")
    bot.type("ann", "!poll secret? | a | b")
    for line in ("!q add secret", "!learn secret = secret", "!choose secret|secret2", "!vote 1"):
        bot.type("zelda", line)
    bot.type("ben", "zelda++")
    return bot


@pytest.mark.invariant
@pytest.mark.parametrize(
    "line",
    [
        *("q v {} 1", "q r {}", "q s {} secret", "q stats {}", "quote {} zelda", "topquote {}"),
        *("whatis {} secret", "factoids {}", "karma {} zelda", "karmatop {}", "vote {}"),
        "choose last",
    ],
)
def test_a_channels_memory_stays_in_it(remembering, line):
    bot = remembering
    bot.tell("ben", "!q v 1")
    inside = bot.tell("ben", "!" + line.format(""))
    assert "secret" in inside[0] or "zelda" in inside[0]
    assert bot.tell("olga", "!" + line.format(""), "#other") != inside
    assert bot.whisper("olga", line.format("#lab")) != inside


def test_forgetme_takes_the_name_off_and_leaves_the_channel_its_texts(remembering):
    bot = remembering
    bot.type("zelda", "!forgetme confirm")
    for table in ("quote", "factoid"):
        assert bot.query(f"SELECT nick, nick_key, account_id FROM {table}") == [("", "", 0)]
    for table in ("karma", "draw", "ballot"):
        assert bot.query(f"SELECT * FROM {table}") == []


def test_borrowing_a_nick_does_not_erase_its_karma(bot):
    bot.tell("ann", "ben++")
    bot.login("ben")
    bot.advance(30)
    bot.tell("ann", "ben++")
    bot.type("ben", "!forgetme confirm")
    assert bot.query("SELECT score FROM karma") == [(2,)]
