"""Rights, channel boundaries and limits, at the moments when they are easiest to get wrong."""

import contextlib

import pytest

from mediabot.runtime.errors import Refusal
from mediabot.runtime.limits import RATE_KEYS_MAX
from mediabot.store import accounts, channels, snapshot
from mediabot.store.accounts import Level
from mediabot.store.schema import connect, transaction
from mediabot.testing.fake_server import ISUPPORT, source

PACED = "[antiflood]\nSEND_INTERVAL_MS=2000"


def unnoticed(bot, query, *values):
    """Commit a change that the bot's memory has yet to follow, as an earlier write would."""
    with contextlib.closing(connect(bot.bot.db.path)) as db, transaction(db):
        query(db, *values)
        snapshot.mark_changed(db)


def stored(bot):
    with contextlib.closing(connect(bot.bot.db.path)) as db:
        return snapshot.take(db)._replace(revision=0)


@pytest.mark.invariant
@pytest.mark.parametrize("line", ["moduser ben reset", "moduser ben level User", "deluser ben"])
def test_an_account_that_has_just_risen_is_out_of_reach(bot, line):
    bot.login("olga", Level.OWNER)
    bot.login("ann", Level.MASTER)
    unnoticed(bot, accounts.set_level, bot.login("ben").id, Level.OWNER)
    before = stored(bot)
    assert bot.whisper("ann", line) == ["Rights have just changed. Try again."]
    assert stored(bot) == before


@pytest.mark.invariant
@pytest.mark.parametrize("line", ["!del ben", "!add ben 1", "!modinfo greet ben hello"])
def test_a_member_who_has_just_risen_is_out_of_reach(bot, line):
    bot.login("ann", channel_level=400)
    unnoticed(bot, channels.grant, bot.room().id, bot.login("ben", channel_level=5).id, 500)
    before = stored(bot)
    assert bot.tell("ann", line) == ["Rights have just changed. Try again."]
    assert stored(bot) == before


@pytest.mark.invariant
@pytest.mark.parametrize("loss", ["reset", "demotion"])
@pytest.mark.parametrize(
    "line",
    [
        "link",
        "adduser cleo Administrator",
        "moduser ben level Administrator",
        "add #lab ben 400",
        "addchan #owls",
        "chanset #lab -Log",
        "part #lab",
        "ignore *!*@ben.example",
    ],
)
def test_a_command_queued_behind_a_loss_of_rights_changes_nothing(bot, line, loss):
    bot.login("ben")
    ann = bot.login("ann", Level.MASTER)
    bot.hear(f":{source('ann')} ACCOUNT thief")
    if loss == "reset":
        unnoticed(bot, accounts.await_claim, ann.id, "", "*", 0)
    else:
        unnoticed(bot, accounts.set_level, ann.id, Level.USER)
    before = stored(bot)
    bot.whisper("ann", line)
    assert stored(bot) == before


@pytest.mark.invariant
def test_a_login_does_not_begin_on_a_password_that_has_just_changed(bot):
    proven = bot.login("ann")
    bot.finish(bot.bot.directory.change(accounts.await_claim, proven.id, "", "*", 0))
    with pytest.raises(Refusal):
        bot.bot.logins.begin(bot.network, bot.network.state.user("ann"), proven)


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("line", "table"),
    [
        ("hailo_ignore ben", "hailo_ignored"),
        ("date user add ben Tokyo", "zone"),
        ("modcmd tea action General x", "custom_command WHERE is_action"),
    ],
)
def test_a_command_that_waits_before_it_writes_checks_its_caller_again(bot, line, table):
    ann = bot.login("ann", Level.MASTER)
    bot.whisper("ann", "addcmd tea message General Tea")
    demotion = bot.bot.scope("core").spawn(
        bot.bot.directory.change(accounts.set_level, ann.id, Level.USER)
    )
    bot.whisper("ann", line)
    bot.advance(1)
    assert demotion.done
    assert bot.query(f"SELECT count(*) FROM {table}") == [(0,)]


@pytest.mark.invariant
def test_a_private_answer_about_a_channel_stops_at_a_kick(make_bot):
    bot = make_bot(PACED)
    bot.advance(60)
    bot.join("ann", "#other")
    bot.hear(":irc.test 324 mediabot #lab +nt", *[f":{source('ben')} PRIVMSG #lab :!echo x"] * 6)
    bot.type("ann", "!recap")
    bot.hear(f":{source('ben')} KICK #lab ann :out")
    bot.advance(60)
    assert bot.said("ann") == []


@pytest.mark.invariant
def test_a_secret_channel_of_any_type_looks_like_an_unknown_one(make_bot):
    settings = "[connection]\nCONN_CHANNELS=#lab,&secret"
    bot = make_bot(settings, isupport=ISUPPORT.replace("CHANTYPES=#", "CHANTYPES=#&"))
    assert bot.tell("ann", "!chaninfo &secret") == bot.tell("ann", "!chaninfo &unknown")


@pytest.mark.invariant
def test_the_rest_of_a_personal_answer_is_not_for_the_next_client_at_that_address(bot):
    bot.login("ann")
    for number in range(10):
        bot.whisper("ann", f"remind me in 1h secret {number} {'x' * 150}")
    assert bot.whisper("ann", "remind list")[-1].endswith("more: more)")
    bot.hear(f":{source('ann')} QUIT :bye")
    assert bot.whisper("ann", "more") == ["There is nothing more."]


@pytest.mark.invariant
@pytest.mark.parametrize("text", ["!8ball hi", "ChanServ: op ann", "peer, die", "\x02Peer : die"])
def test_nobody_commands_another_bot_through_this_one(make_bot, text):
    bot = make_bot("[main]\nBOT_NICKS=Peer")
    assert bot.tell("ann", f"!echo {text}") == [f"\u200b{text}"]
    assert bot.tell("ann", "!echo ben: hello") == ["ben: hello"]


@pytest.mark.invariant
def test_a_crowd_of_strangers_lifts_no_limit_but_its_own(bot):
    assert "Try again" not in bot.tell("ann", "!recap")[0]
    bot.take()
    bot.hear(*(f":x!x@{n}.example PRIVMSG mediabot :\x01VERSION\x01" for n in range(7)))
    assert len(bot.take()) == 6
    crowd = range(7, 7 + RATE_KEYS_MAX)
    bot.hear(*(f":x!x@{n}.example PRIVMSG mediabot :\x01VERSION\x01" for n in crowd))
    assert bot.take() == []
    assert "Try again" in bot.tell("ann", "!recap")[0]
