import random
import re
import sqlite3
from pathlib import Path

import pytest

from mediabot import built_in
from mediabot.core import events
from mediabot.core.bus import Subscription
from mediabot.features.privacy import indexes
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.tasks import Future
from mediabot.store import accounts, log, schema
from mediabot.store.accounts import Level
from tests.support.vendors import Vendors, plan

# The index stores a word as what it adds to the one before, so these share no first letter
# with any other, and only their ends are looked for.
NICK, WORD = "zoltana", "qwyjibo"
TRACES = [NICK[1:], WORD[1:], NICK.encode().hex()[2:]]


def traces(bot):
    files = Path(bot.bot.db.path).parent.glob("mediabot.db*")
    everything = b"".join(path.read_bytes() for path in files).lower()
    return [trace for trace in TRACES if trace.encode() in everything]


def talk(bot, nick_key):
    query = "SELECT text FROM log WHERE nick_key = ? AND kind <= 2"
    return [text for (text,) in bot.query(query, nick_key)]


def identified(bot, text, nick=NICK, account=NICK, to="#lab"):
    bot.take()
    bot.hear(f"@account={account} :{nick}!u@h.example PRIVMSG {to} :{text}")
    return bot.said()


@pytest.fixture
def bot(make_bot):
    return make_bot(caps="account-tag extended-join")


@pytest.mark.invariant
@pytest.mark.parametrize(("seed", "lines"), [(1, 30), (2, 2000), (3, 7000), (4, 12_000)])
def test_no_byte_is_left_in_the_file_its_journal_or_the_index(bot, seed, lines):
    chance = random.Random(seed)
    bot.hear(f":{NICK}!u@h.example JOIN #lab {NICK} :Z")
    for command in ("date set Asia/Tokyo", f"tell ben {WORD}", f"remind me in 90d {WORD}"):
        identified(bot, f"!{command}")
    theirs = f"@account={NICK} :{NICK}!u@h.example PRIVMSG #lab :{WORD} "
    for _ in range(30):
        starts = [theirs, *(f":n{chance.randrange(500)}!n@h PRIVMSG #lab :" for _ in range(9))]
        chosen = [theirs, *chance.choices(starts, k=lines // 30)]
        bot.hear(*(start + "hello " * chance.randrange(1, 30) for start in chosen))
        bot.jump(chance.choice([1, 86400]))
        bot.hear(":irc.test PONG irc.test :alive")
    assert WORD in bot.tell("ben", f"!last {NICK}")[-1]
    assert WORD in bot.tell("ben", f"!seen {NICK}")[0]
    others = bot.query("SELECT count(*) FROM log WHERE nick_key GLOB 'n[0-9]*'")
    assert traces(bot) == TRACES
    bot.query("SELECT 1")

    # What others type stays theirs, so ben's two questions are taken out by hand.
    asked = [number for (number,) in bot.query("SELECT id FROM log WHERE nick_key = 'ben'")]
    bot.finish(bot.bot.db.write(log.erase, asked))
    bot.type("ben", "thanks")
    assert identified(bot, "!forgetme confirm")[0].startswith("Erased: ")
    assert traces(bot) == []
    assert bot.query("SELECT count(*) FROM log WHERE nick_key GLOB 'n[0-9]*'") == others
    found = bot.finish(bot.bot.db.read(log.search, bot.room().id, lines * 2, words="hello"))
    assert [(len(found),)] == others
    bot.stop()
    assert traces(bot) == []


@pytest.mark.invariant
def test_no_other_feature_keeps_a_trace(make_bot):
    vendors = Vendors()
    vendors.reply = lambda call: plan("conversation", answer=f"I like {WORD} too.")
    bot = make_bot(vendors.settings("openai"), caps="account-tag extended-join")
    bot.http.answer = vendors.answer
    bot.chanset("+MetaAI", "+Hailo", "+Factoids")
    bot.hear(f":{NICK}!u@h.example JOIN #lab {NICK} :Z")
    commands = ("!q add wise", "!learn owl = bird", "!roll", "ben++", f"!choose {WORD} | tea")
    for text in (f"mediabot: I like {WORD}", f"we all like {WORD} a lot", *commands):
        identified(bot, text)
        bot.advance(40)
    assert vendors.calls
    assert identified(bot, "!forgetme confirm")[0].startswith("Erased: ")
    kept = bot.query("SELECT text FROM log WHERE text LIKE ?", f"%{WORD}%")
    assert (kept, traces(bot)) == ([], [])


@pytest.mark.invariant
def test_a_nick_alone_erases_nothing(bot):
    bot.join(NICK)
    identified(bot, "mine")
    assert "proves nothing" in bot.tell(NICK, "!forgetme confirm")[0]
    assert identified(bot, "!forgetme confirm", account="impostor")[0].startswith(
        "Erased: 1 log line,"
    )
    assert talk(bot, NICK) == ["mine", "!forgetme confirm"]


def test_a_login_reaches_every_nick_and_channel_and_says_what_it_cannot(bot):
    bot.type("ann", "before the login")
    account = bot.login("ann")
    bot.finish(bot.bot.directory.change(accounts.link, bot.network.name, "an{n}", account.id))
    identified(bot, "by services", nick="phone", account="AN[N]", to="#other")
    bot.hear(":ann!ann@ann.example NICK anna", ":anna!ann@ann.example PRIVMSG #lab :renamed")
    bot.hear(":anna!ann@ann.example NICK ann")
    answer = bot.whisper("ann", "forgetme confirm")[0]
    assert "without a login" in answer
    assert "backups" in answer
    assert [talk(bot, nick) for nick in ("ann", "anna", "phone")] == [["before the login"], [], []]
    assert bot.tell("ben", "!seen anna") == ["I have not seen anna."]
    assert bot.tell("ben", "!stats phone") == ["I have counted no line of phone."]


def test_only_an_administrator_erases_somebody_else_and_that_is_audited(bot):
    bot.type("ben", "unproven")
    bot.login("ann")
    assert bot.tell("ann", "!forgetme ben confirm") == ["That needs Administrator."]
    assert talk(bot, "ben") == ["unproven"]
    bot.login("olga", Level.ADMINISTRATOR)
    assert bot.whisper("olga", "forgetme services ben confirm")[0].startswith("Erased: nothing")
    assert bot.whisper("olga", "forgetme BEN confirm")[0].startswith("Erased: 1 ")
    assert bot.query("SELECT actor, details, outcome FROM audit WHERE action = 'forgetme'") == [
        ("ann", "all ben", "refused"),
        ("olga", "services ben", "done"),
        ("olga", "all BEN", "done"),
    ]


def test_it_waits_for_other_features_and_reports_their_failure(bot):
    bot.join(NICK)
    work = Future()
    listener = Subscription(
        events.Forgetting, lambda event: event.erasures.append(work), bot.bot.scope("core")
    )
    bot.bot.bus.add(listener)
    assert identified(bot, "!forgetme confirm") == []
    bot.advance(3)
    work.fail(Unavailable("disk_full"))
    bot.advance(0)
    patience, outcome, *_ = bot.said()
    assert patience == "Erasing; I will tell you when it is done."
    assert outcome.startswith("Only partly erased: 1 log line")
    assert "Not erased, because of a fault: core." in outcome
    assert talk(bot, NICK) == []


def test_one_person_cannot_keep_the_index_busy(bot):
    bot.join(NICK)
    answers = [identified(bot, "!forgetme confirm")[0][:9] for _ in range(3)]
    assert answers == ["Erased: 1", "Erased: 1", "Try again"]


def test_it_is_not_confirmed_while_another_program_holds_the_journal(bot):
    bot.hear(f":{NICK}!u@h.example JOIN #lab {NICK} :Z")
    identified(bot, WORD)
    bot.finish(bot.bot.db.write(lambda db: db.execute("PRAGMA busy_timeout = 0").fetchall()))
    bot.query("SELECT 1")
    other = sqlite3.connect(bot.bot.db.path)
    other.executescript("BEGIN; SELECT * FROM log;")
    assert identified(bot, "!forgetme confirm") == []
    other.close()
    bot.advance(10)
    assert bot.said()[-1].startswith("Erased: ")
    assert traces(bot) == []


def test_the_index_survives_a_thousand_erasures(tmp_path, monkeypatch):
    monkeypatch.setattr(indexes, "REBUILT_ROWS_MAX", 0)
    db = schema.open_database(str(tmp_path / "db"), built_in.schema())
    db.execute("BEGIN")
    log.append(db, [(1, 0, 0, "ann", "ann", "", 0, f"word{n}") for n in range(1500)], [])
    for _ in range(1100):
        indexes.begin_merge(db, "log_index", "words", "SELECT id, words FROM log_document")
        while indexes.merge_some(db, "log_index"):
            pass
    assert len(log.search(db, 1, 5, words="word7")) == 1
    db.close()


@pytest.mark.parametrize("line", ["!forgetme", "!forgetme zoltana", "!forgetme nick zoltana"])
def test_without_confirm_it_counts_and_erases_nothing(bot, line):
    bot.login(NICK, Level.OWNER)
    for text in ("!q add wise", "!roll", "!roll", WORD):
        bot.advance(10)
        bot.type(NICK, text)
    answer = " ".join(bot.tell(NICK, line))
    assert re.match(r"This would erase for good: \d log lines, 1 seen record, .*2 draws", answer)
    assert "unsigned: 1 quote." in answer
    assert f'say "{line} confirm"' in answer
    assert WORD in talk(bot, NICK)
    assert re.match(r"Erased: .*2 draws", bot.tell(NICK, f"{line} CONFIRM")[0])
    assert bot.query("SELECT nick FROM draw UNION ALL SELECT nick FROM quote") == [("",)]


def test_somebody_called_confirm_can_be_named(bot):
    bot.login("ann", Level.OWNER)
    bot.join("confirm")
    bot.type("confirm", "mine")
    assert bot.whisper("ann", "forgetme nick confirm")[0].startswith("This would erase")
    assert bot.whisper("ann", "forgetme nick confirm confirm")[0].startswith("Erased: 2 log lines")


def test_a_table_that_fails_is_named_and_the_others_are_erased(bot, bugs):
    bot.login("ann")
    bot.type("ann", "!roll")
    refuse = "CREATE TRIGGER stuck BEFORE DELETE ON draw BEGIN SELECT raise(ABORT, 'no'); END"
    bot.finish(bot.bot.db.write(lambda db: db.execute(refuse).rowcount))
    answer = " ".join(bot.whisper("ann", "forgetme confirm"))
    assert re.match(r"Only partly erased: .* because of a fault: draws\.", answer)
    assert "1 draw" not in answer
    assert talk(bot, "ann") == []
    bugs.clear()
