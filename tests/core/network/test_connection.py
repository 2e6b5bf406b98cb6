import base64
import hashlib
import hmac
from pathlib import Path

import pytest

from mediabot import __version__
from mediabot.config.reader import ConfigError
from mediabot.runtime.ports import Tls
from mediabot.testing.fake_server import ISUPPORT

SASL = "[connection]\nSASL_USER=acct\nSASL_PASSWORD=sesame\n"


def manual(make_bot, settings="", unanswered=("*",), **options):
    bot = make_bot(settings, start=False, **options)
    bot.server.unanswered = set(unanswered)
    return bot.start()


@pytest.mark.invariant
def test_it_uses_verified_tls_unless_told_otherwise(bot):
    assert bot.sockets.dialed == [("irc.test", 6697, Tls(), "")]


def test_it_asks_only_for_what_it_understands_and_says_that_it_is_a_bot(make_bot):
    settings = "[connection]\nCONN_PASS=open sesame"
    bot = make_bot(settings, caps="batch echo-message sasl=PLAIN", isupport=f"{ISUPPORT} BOT=B")
    assert bot.startup[:8] == [
        "CAP LS 302",
        "PASS :open sesame",
        "NICK mediabot",
        "USER mediabot 0 * Mediabot",
        "CAP REQ :batch echo-message",
        "CAP END",
        "MODE mediabot +B",
        "JOIN #lab,#other",
    ]


def test_the_real_name_says_who_runs_the_bot(make_bot):
    bot = make_bot("[connection]\nCONN_CONTACT=ann")
    assert "USER mediabot 0 * :Mediabot (a bot, run by ann)" in bot.startup


def test_a_list_of_capabilities_may_span_lines(make_bot):
    bot = manual(make_bot)
    bot.hear(":irc.test CAP * LS * :batch", ":irc.test CAP * LS :chghost ")
    bot.hear(":irc.test CAP * NAK :batch chghost")
    assert bot.take() == ["CAP REQ :batch chghost", "CAP END"]


def test_the_ircu_transcript_replays(make_bot):
    bot = manual(make_bot, "[connection]\nCONN_NICK=bob\nCONN_CHANNELS=#two")
    for line in Path(__file__).with_name("ircu.txt").read_text().splitlines()[2:]:
        bot.hear(line)
    sent, channel = bot.take(), bot.room("#TWO").channel
    assert sent == ["PONG 101437683", "JOIN #two", "WHO #two %tuhna,73", "MODE #two"]
    members = {user.source: sorted(status) for user, status in channel.members.items()}
    assert members == {"bob!~lab@127.0.0.1": ["o", "v"], "alice!~alice@127.0.0.1": ["o"]}
    assert (channel.modes, channel.topic) == ({"m": ""}, "a topic")
    assert [*channel.lists["b"].values()] == ["carol*!*@*", "*[1]!*@*"]


def test_it_comes_back_after_refusals_trying_each_server_with_growing_pauses(make_bot):
    bot = make_bot("[connection]\nCONN_SERVER=a.test, b.test:7000")
    generation = bot.room().channel.generation
    bot.sockets.refusals = 3
    bot.server.stream.drop()
    bot.advance(10)
    assert bot.room().channel is None
    bot.advance(21)
    assert [each.host[0] for each in bot.sockets.dialed] == list("ababa")
    assert bot.room().channel.generation != generation


def test_the_pause_is_capped(bot):
    bot.sockets.refusals = 20
    bot.server.stream.drop()
    for _ in range(22):
        bot.jump(300)
    assert bot.network.ready


@pytest.mark.parametrize("greeting", [[], [":irc.test 001 mediabot :Welcome"]])
def test_a_silent_link_is_replaced(make_bot, greeting):
    bot = manual(make_bot)
    first = bot.server.stream
    bot.hear(*greeting)
    bot.advance(125)
    assert first.closed
    assert bot.server.stream is not first


def test_a_link_that_answers_is_kept(bot):
    bot.advance(600)
    assert len(bot.sockets.dialed) == 1


def test_it_regains_its_nick_without_relying_on_monitor(make_bot):
    bot = manual(make_bot, "[connection]\nCONN_NICK=Bot", isupport="MONITOR=50")
    bot.hear(":irc.test 433 * Bot :Nickname is already in use")
    assert bot.take() == ["NICK Bot_"]
    bot.server.nick, bot.server.unanswered = "Bot_", {"NICK"}
    bot.hear(*bot.server.welcome())
    bot.advance(31)
    bot.hear(":irc.test 433 Bot_ Bot :Nickname is already in use")
    bot.server.unanswered = set()
    bot.advance(30)
    assert bot.network.state.me.nick == "Bot"


@pytest.mark.parametrize("confirmed_after", [3, 40])
def test_it_ends_up_in_a_channel_that_needs_the_services_login(make_bot, confirmed_after):
    bot = manual(make_bot, "[connection]\nNICKSERV_PASSWORD=sesame", ["JOIN"])
    assert bot.startup[-1] == "PRIVMSG NickServ@services.test :IDENTIFY sesame"
    bot.advance(confirmed_after)
    bot.hear(":irc.test 477 mediabot #lab :You need to be identified")
    bot.server.unanswered = set()
    bot.hear(":irc.test 900 mediabot mediabot!b@h acct :You are now logged in")
    bot.advance(5)
    assert bot.room().channel


def test_it_hides_its_host_on_undernet_before_it_joins(make_bot):
    bot = make_bot("[connection]\nUNET_CSERVICE_USERNAME=me\nUNET_CSERVICE_PASSWORD=sesame")
    login = "PRIVMSG x@channels.undernet.org :LOGIN me sesame"
    assert bot.startup[-2:] == [login, "MODE mediabot +x"]
    bot.hear(":irc.test 396 mediabot me.users.undernet.org :is now your hidden host")
    assert bot.room().channel


def test_it_rejoins_after_a_kick_with_the_key_it_saw_and_slows_down_in_a_kick_war(bot):
    bot.hear(":ann!a@h MODE #lab +k sesame", ":ann!a@h KICK #lab mediabot :out")
    bot.advance(6)
    assert "JOIN #lab sesame" in bot.take()
    for _ in range(120):
        bot.hear(":ann!a@h KICK #lab mediabot :out")
        bot.advance(1)
    assert 1 <= sum(line.startswith("JOIN") for line in bot.take()) <= 4


def test_sasl_plain(make_bot):
    bot = make_bot(SASL, caps="sasl")
    bot.hear("AUTHENTICATE :+")
    assert bot.take() == ["AUTHENTICATE " + base64.b64encode(b"acct\0acct\0sesame").decode()]
    bot.hear(":irc.test 903 mediabot :SASL authentication successful")
    assert bot.room().channel


def test_sasl_scram(make_bot):
    bot = make_bot(SASL, caps="sasl=SCRAM-SHA-256")

    def exchange(challenge):
        bot.hear(f"AUTHENTICATE {base64.b64encode(challenge).decode() or '+'}")
        return base64.b64decode(bot.take()[0].split()[1].removeprefix("+"))

    first = exchange(b"").removeprefix(b"n,,")
    challenge = first.split(b",", 1)[1] + b"more,s=c2FsdA==,i=4096"
    transcript = b",".join([first, challenge, exchange(challenge).rpartition(b",p=")[0]])
    key = hmac.digest(
        hashlib.pbkdf2_hmac("sha256", b"sesame", b"salt", 4096), b"Server Key", "sha256"
    )
    assert exchange(b"v=" + base64.b64encode(hmac.digest(key, transcript, "sha256"))) == b""
    bot.hear(":irc.test 903 mediabot :SASL authentication successful")
    assert bot.room().channel


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("caps", "then"),
    [
        ("batch", []),
        ("sasl=EXTERNAL", []),
        ("sasl", ["AUTHENTICATE +", ":irc.test 904 mediabot :failed"]),
        ("sasl", [":irc.test 001 mediabot :Welcome", ":irc.test 376 mediabot :End"]),
        ("sasl=SCRAM-SHA-256", ["AUTHENTICATE +", ":irc.test 903 mediabot :with no proof"]),
    ],
)
def test_it_never_carries_on_without_its_sasl_login(make_bot, caps, then):
    bot = make_bot(SASL, caps=caps)
    bot.hear(*then)
    assert bot.server.stream.closed
    assert not {"CAP END", "JOIN #lab,#other"} & {*bot.startup, *bot.take()}


def test_sts_upgrades_at_once_and_is_remembered(make_bot):
    bot = make_bot("[connection]\nCONN_TLS=0", caps="sts=port=7000,duration=3600")
    bot.restart()
    bot.restart(down_seconds=4000)
    ports = [(each.port, bool(each.tls)) for each in bot.sockets.dialed]
    assert ports == [(6667, False), (7000, True), (7000, True), (6667, False), (7000, True)]


def test_a_reload_adds_channels_and_networks_and_keeps_the_link(bot):
    first = bot.server.stream
    bot.reload("[connection]\nCONN_CHANNELS=#lab #new\nCONN_NICK=owl")
    assert bot.room("#new").channel
    assert bot.network.state.me.nick == "owl"
    bot.reload("[connection.two]\nCONN_SERVER=two.test\nCONN_CHANNELS=#lab")
    assert not first.closed
    assert bot.bot.networks["two"].room("#lab").id != bot.room("#lab").id


def test_a_failed_reload_keeps_the_running_settings(bot):
    with pytest.raises(ConfigError):
        bot.reload("[main]\nMAIN_PROG_CMD_CHAR=%\nLANG=klingon")
    assert bot.tell("ann", "!echo still") == ["still"]


def test_ctcp_is_answered_within_limits(bot):
    for request in ["VERSION", "PING 12 34", "DCC CHAT chat 1 1", "TIME", "VERSION"]:
        bot.type("ann", f"\x01{request}\x01", "mediabot")
    assert [line.strip("\x01") for line in bot.said("ann")] == [
        f"VERSION Mediabot {__version__}",
        "PING 12 34",
        "TIME 2027-01-01 00:00 UTC",
    ]
    for number in range(50):
        bot.type(f"clone{number}", "\x01VERSION\x01")
    assert len(bot.said()) == 3


def test_stopping_is_not_taken_for_an_outage(bot, caplog):
    bot.stop()
    assert (bot.take(), "trying again" in caplog.text) == (["QUIT Bye"], False)


def test_a_query_does_not_wait_for_the_survey_of_every_channel(make_bot):
    names = [f"#room{number}" for number in range(40)]
    settings = f"[connection]\nCONN_CHANNELS={','.join(names)}\n[antiflood]\nSEND_INTERVAL_MS=2000"
    bot = make_bot(settings, start=False)
    bot.server.members["#room30"] = ["ann", "ben"]
    bot.start().advance(15)
    bot.network.outbox.query("LUSERS")
    bot.advance(10)
    assert {"LUSERS", "MODE #room30"} <= set(bot.server.received)
    bot.advance(200)
    asked = [line.split()[1] for line in bot.startup + bot.take() if line.startswith("MODE #")]
    assert sorted(asked) == sorted(names)


@pytest.mark.parametrize("ending", ["stop", "drop", "kill"])
def test_an_sts_policy_outlasts_the_connection_that_brought_it(make_bot, ending):
    bot = make_bot("[connection]\nCONN_TLS=0", caps="sts=port=7000,duration=600")
    bot.advance(2000)
    if ending == "drop":
        bot.sockets.refusals = 1000
        bot.server.stream.drop()
        bot.advance(1)
    if ending == "kill":
        assert bot.query("SELECT expires_at FROM sts")[0][0] >= bot.bot.now() + 300
    else:
        bot.restart(down_seconds=590)
        assert [each.port for each in bot.sockets.dialed].count(6667) == 1


def test_a_false_scram_server_is_told_that_the_login_is_off(make_bot):
    bot = make_bot(SASL, caps="sasl=SCRAM-SHA-256")
    bot.hear("AUTHENTICATE +", "AUTHENTICATE AAAA")
    assert bot.take()[-2:] == ["AUTHENTICATE *", "QUIT"]


def test_a_long_sasl_password_arrives_whole(make_bot):
    bot = make_bot(SASL.replace("sesame", "é" * 600), caps="sasl")
    bot.hear("AUTHENTICATE +")
    sent = "".join(line.split()[1] for line in bot.take())
    assert base64.b64decode(sent).decode() == "acct\0acct\0" + "é" * 600


@pytest.mark.parametrize(
    ("line", "logged"),
    [
        ("464 * :Password incorrect", "check CONN_PASS (464: Password incorrect)"),
        ("465 * :K-lined: spam", "banned from the server (465: K-lined: spam)"),
        ("FAIL * ACCOUNT_REQUIRED :Log in first", "FAIL * ACCOUNT_REQUIRED: Log in first"),
        ("FAIL USER INVALID_UTF8 secret :Not UTF-8", "FAIL USER INVALID_UTF8: Not UTF-8"),
    ],
)
def test_a_refusal_by_the_server_is_logged_with_its_cause(make_bot, caplog, line, logged):
    manual(make_bot).hear(f":irc.test {line}")
    assert logged in caplog.text


@pytest.mark.parametrize("encoding", ["utf8", "cp1252"])
def test_an_encoding_that_the_server_forbids_is_logged(make_bot, caplog, encoding):
    make_bot(f"[connection]\nCONN_ENCODING={encoding}", isupport=f"{ISUPPORT} UTF8ONLY")
    assert ("set CONN_ENCODING=utf-8" in caplog.text) == (encoding == "cp1252")
