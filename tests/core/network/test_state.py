from random import Random

import pytest

from mediabot.irc import state as limits


def status(bot, nick):
    return set(bot.room().channel.members[bot.network.state.user(nick)])


def test_letters_in_a_parameter_are_not_modes(make_bot):
    bot = make_bot(isupport="CHANMODES=b,k,lH,imnt")
    bot.hear(":irc.test 324 mediabot #lab +Hnt 20:5m")
    assert bot.room().channel.modes == {"H": "20:5m", "n": "", "t": ""}


def test_status_symbols_come_from_the_server(make_bot):
    bot = make_bot(isupport="PREFIX=(Xov)*@+")
    bot.hear(":irc.test 353 mediabot = #lab :*@ana")
    assert status(bot, "ana") == {"X", "o"}


def test_status_follows_the_client_and_not_the_nick(bot):
    bot.hear(":ben!b@h MODE #lab +o ann", ":ann!a@h NICK ann_afk", ":ann!new@h JOIN #lab")
    assert (status(bot, "ann_afk"), status(bot, "ann")) == ({"o"}, set())


def test_hosts_and_accounts_are_kept_up(bot):
    bot.hear(":cleo!c@h JOIN #LAB cleos :Cleo", ":cleo!c@h CHGHOST id new.example")
    cleo = bot.network.state.user("CLEO")
    assert (cleo.source, cleo.account) == ("cleo!id@new.example", "cleos")
    bot.hear(":cleo!id@new.example ACCOUNT *", ":irc.test 354 mediabot 73 u host ann anns")
    assert (cleo.account, bot.network.state.user("ann").account) == ("", "anns")


def test_a_configured_encoding_is_used_both_ways(make_bot):
    bot = make_bot("[connection]\nCONN_ENCODING=cp1252")
    written = []
    bot.server.stream.on_write = written.append
    bot.hear(b":ann!a@h PRIVMSG #lab :!echo th\xe9 \x80")
    assert written == [b"PRIVMSG #lab :th\xe9 \x80\r\n"]
    bot.server.accept(bot.server.stream)
    bot.advance(1)
    assert bot.query("SELECT text FROM log ORDER BY id DESC LIMIT 1") == [("thé €",)]


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("lines", "answers"),
    [
        (["@time=2027-01-01T00:00:05.000Z :ann!a@h PRIVMSG #lab :!echo hi"], ["hi"]),
        (["@time=2026-12-31T20:00:00.000Z :ann!a@h PRIVMSG #lab :!echo hi"], []),
        (["@time=2026-12-31T20:00:00.000Z :ann!a@h PRIVMSG mediabot :echo hi"], []),
        (["BATCH +a chathistory #lab", "@batch=a :ann!a@h PRIVMSG #lab :!echo hi"], []),
        (
            [
                "BATCH +a chathistory #lab",
                "@batch=a BATCH +b draft/multiline #lab",
                "@batch=b :ann!a@h PRIVMSG #lab :!echo hi",
            ],
            [],
        ),
        (["BATCH +a netjoin a b", "@batch=a :ann!a@h PRIVMSG #lab :!echo hi"], ["hi"]),
    ],
)
def test_history_runs_no_command(bot, lines, answers):
    bot.hear(*lines)
    assert bot.said() == answers


def test_a_server_whose_clock_is_behind_is_still_heard(bot):
    bot.hear("@time=2020-01-01T00:00:00.000Z :mediabot!b@h JOIN #lab")
    bot.hear("@time=2020-01-01T00:00:01.000Z :ann!a@h PRIVMSG #lab :!echo hi")
    assert bot.said() == ["hi"]


def test_members_past_the_limit_are_not_tracked(make_bot, monkeypatch):
    monkeypatch.setattr(limits, "MEMBERSHIPS_MAX", 50)
    bot = make_bot()
    bot.hear(*(f":u{number}!u@h JOIN #lab" for number in range(200)))
    assert len(bot.network.state.users) < 50
    assert bot.tell("u199", "!echo served") == ["served"]


VERBS = (
    "JOIN PART KICK QUIT NICK MODE TOPIC PRIVMSG NOTICE ACCOUNT CHGHOST BATCH CAP PING PONG "
    "AUTHENTICATE 001 005 251 255 265 303 315 324 332 352 353 354 367 376 396 433 474 728 731 900"
)
WORDS = [
    *["#lab", "#LAB", "#other", "ann", "ben", "Mediabot", "mediabot", "@ann +ben", "*", "", ":"],
    *["+ov", "-o+bk", "+", "73", "LS", "ACK", "!seen *", "\x01", "\x01ACTION", "é" * 400, "a,b"],
    *["PREFIX=(ov", "PREFIX=", "CASEMAPPING=ascii", "CHANTYPES=", "CHANMODES=", "-WHOX", "\xff\0"],
]
SOURCES = ["", ":", "::", ":!", ":irc.test", ":ann!a@h", ":ben!b@h", ":mediabot!b@h", ":#lab!@"]


@pytest.mark.parametrize("seed", range(4))
def test_no_line_stops_the_bot_or_leaves_its_state_inconsistent(bot, seed):
    random = Random(seed)
    for _ in range(2500):
        tags = random.choice(["", "", "@", "@time=x;batch;account=\\ "])
        words = random.choices(WORDS, k=random.randrange(7))
        last = f" :{random.choice(WORDS)}" * random.randrange(2)
        bot.hear(
            f"{tags}{random.choice(SOURCES)} {random.choice(VERBS.split())} {' '.join(words)}{last}"
        )
        state = bot.network.state
        assert state.users[state.me.key] is state.me
        for channel in state.channels.values():
            assert all(channel in user.channels for user in channel.members)
            assert all(state.users.get(user.key) is user for user in channel.members)
        if random.random() < 0.02:
            bot.advance(5)
    assert len(bot.sockets.dialed) == 1
    bot.hear("PING :alive")
    assert bot.take()[-1] == "PONG alive"
