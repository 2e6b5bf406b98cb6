"""Behind ZNC, whose lines here are those of version 1.8."""

import pytest

from mediabot.core.network.session import BOUNCER_SECONDS
from mediabot.store.accounts import Level

LOGGED_OUT = ["You are not logged in."]
STATUS = ":*status!znc@znc.in PRIVMSG mediabot :"
LOST = f"{STATUS}Disconnected from IRC. Reconnecting..."


@pytest.fixture
def bot(bot):
    bot.login("ann", Level.OWNER)
    return bot


@pytest.mark.invariant
@pytest.mark.parametrize("warning", [[], [LOST]])
def test_a_later_welcome_is_a_new_connection(bot, warning):
    generation = bot.room().channel.generation
    bot.hear(*warning, *bot.server.welcome())
    assert bot.tell("ann", "!whoami") == LOGGED_OUT
    assert bot.room().channel.generation != generation
    bot.advance(2 * BOUNCER_SECONDS)
    assert len(bot.sockets.dialed) == 1


def test_a_rejoin_that_was_not_announced_ends_the_logins_of_that_channel(bot):
    bot.join("ann", "#other")
    bot.hear(":mediabot!bot@bot.example JOIN #lab")
    bot.join("ann")
    assert bot.tell("ann", "!whoami") == LOGGED_OUT


@pytest.mark.parametrize(
    "text",
    [
        "Disconnected from IRC (Connection reset by peer). Reconnecting...",
        "IRC connection timed out.  Reconnecting...",
        "Your message to #lab got lost, you are not connected to IRC!",
    ],
)
def test_the_bot_knows_when_the_bouncer_has_lost_the_network(bot, caplog, text):
    bot.take()
    bot.hear(STATUS + text, "PING :ZNC")
    assert (bot.network.ready, bot.room().channel, bot.take()) == (False, None, ["PONG ZNC"])
    assert f"the bouncer has lost the network: {text[:20]}" in caplog.text
    bot.advance(BOUNCER_SECONDS + 5)
    assert bot.room().channel


@pytest.mark.parametrize("sender", ["status!znc@znc.in", "*watch!znc@znc.in"])
def test_only_the_bouncer_is_believed_about_its_link(bot, sender):
    bot.hear(LOST.replace("*status!znc@znc.in", sender))
    assert bot.tell("ann", "!whoami") == ["You are ann (Owner)."]


def test_a_bouncer_with_no_network_is_not_taken_for_one(make_bot):
    bot = make_bot(start=False)
    bot.server.unanswered = {"CAP"}
    bot.start().hear(":irc.znc.in 001 mediabot :Welcome to ZNC")
    bot.advance(200)
    assert (bot.network.ready, len(bot.sockets.dialed)) == (False, 1)
    bot.hear(*bot.server.welcome())
    assert bot.room().channel


def test_the_bouncer_is_never_answered(bot):
    bot.take()
    bot.hear(f"{STATUS}Connected!", ":*buffextras!buffextras@znc.in PRIVMSG #lab :!echo x")
    assert bot.take() == []


@pytest.mark.parametrize(
    "words", [("Buffer Playback...", "Playback Complete."), ("Lecture du tampon…", "Terminé.")]
)
def test_playback_between_markers_is_neither_logged_nor_obeyed(bot, words):
    begin, end = (f":***!znc@znc.in PRIVMSG #lab :{each}" for each in words)
    bot.hear(begin)
    assert bot.tell("ann", "!echo old") == bot.tell("ann", "!echo old", "#LAB") == []
    assert bot.tell("olga", "!echo live", "#other") == ["live"]
    bot.hear(end)
    assert bot.tell("ann", "!echo new") == ["new"]
    logged = str(bot.query("SELECT text FROM log"))
    assert "!echo new" in logged
    assert "old" not in logged
    assert words[0] not in logged


def test_the_echo_that_znc_makes_itself_is_not_asked_for(make_bot):
    bot = make_bot(caps="batch echo-message znc.in/batch")
    assert "CAP REQ batch" in bot.startup
    assert bot.network.state.behind_znc


def test_a_command_that_comes_with_the_first_welcome_is_answered(make_bot):
    bot = make_bot("[connection]\nCONN_PASS=bot:sesame", start=False)
    bot.server.unanswered = {"CAP"}
    bot.server.nick = "mediabot"
    burst = [
        *bot.server.welcome(),
        ":mediabot!bot@bot.example JOIN #lab",
        ":ann!ann@ann.example PRIVMSG #lab :!echo early",
    ]
    bot.start().hear("\r\n".join(burst))
    assert bot.said("#lab") == ["early"]
