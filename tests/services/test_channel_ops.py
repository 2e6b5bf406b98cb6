import pytest

from mediabot.irc.isupport import ISupport, ModeChange
from mediabot.services import channel_queue
from mediabot.services.channel_ops import channel_ops
from mediabot.services.channel_queue import Answer
from mediabot.store.accounts import Level
from mediabot.testing.fake_irc.dialects import DIALECTS
from mediabot.testing.fake_server import source

CROWD = [f"n{number}" for number in range(13)]


def sent(bot, verb):
    bot.advance(0.1)
    return [line.split()[2:] for line in bot.take() if line.startswith(f"{verb} ")]


def crowd_of(bot):
    for nick in CROWD:
        bot.join(nick)
    bot.take()
    return [bot.network.state.user(nick) for nick in CROWD]


@pytest.mark.parametrize(
    ("dialect", "in_a_line"),
    [("inspircd", 12), ("ngircd", 12), ("unreal", 4), ("solanum", 1), ("ircu", 1), ("hybrid", 1)],
)
def test_kicks_share_a_line_only_where_the_server_takes_a_list(make_bot, dialect, in_a_line):
    bot = make_bot(dialect=dialect, floods=False)
    requests = [channel_ops(bot.room()).kick(user, "out") for user in crowd_of(bot)]
    assert sent(bot, "KICK")[0][0].split(",") == CROWD[:in_a_line]
    assert all(each.answer.result().accepted for each in requests)


def test_kicks_with_different_reasons_keep_them_and_bans_go_first(make_bot):
    bot = make_bot(isupport="TARGMAX=KICK:4")
    ops, users = channel_ops(bot.room()), crowd_of(bot)
    for user, reason in zip(users, "aab", strict=False):
        ops.kick(user, reason)
    ops.ban("x!*@*")
    bot.advance(0.1)
    assert bot.take() == ["MODE #lab +b x!*@*", "KICK #lab n0,n1 a", "KICK #lab n2 b"]


@pytest.mark.parametrize(
    ("tokens", "modes", "kicks"),
    [("", 3, 1), ("MODES TARGMAX=KICK:", 12, 12), ("MODES=x TARGMAX=JOIN:,KICK:0", 3, 1)],
)
def test_limits_that_are_absent_open_or_malformed(tokens, modes, kicks):
    isupport = ISupport()
    isupport.update(tokens.split())
    assert (isupport.modes_per_line, isupport.kicks_per_line) == (modes, kicks)


def test_a_key_is_changed_on_two_lines_and_a_second_value_is_not_taken_for_a_repeat(bot):
    bot.hear(":op!o@o MODE #lab +k old")
    bot.server.unanswered = {"MODE"}
    ops = channel_ops(bot.room())
    ops.key("new")
    assert sent(bot, "MODE") == [["-k", "old"], ["+k", "new"]]
    for limit, lines in (("20", [["+l", "20"]]), ("20", []), ("30", [["+l", "30"]])):
        ops.ensure(ModeChange(True, "l", limit))
        assert sent(bot, "MODE") == lines


def test_a_request_that_cannot_leave_says_why(bot, monkeypatch):
    monkeypatch.setattr(channel_queue, "WAITING_MAX", 3)
    ops = channel_ops(bot.room())
    requests = [
        ops.topic("x" * 401),
        ops.ban("x!*@*", guard=lambda: "vetoed"),
        ops.kick(bot.network.state.user("olga"), "elsewhere"),
        ops.invite("olga"),
    ]
    bot.advance(0.1)
    bot.hear(":op!o@o KICK #lab mediabot")
    requests.append(ops.topic("too late"))
    bot.advance(0.1)
    reasons = [each.sent.result() for each in requests]
    assert reasons[:4] == ["it is over 400 bytes", "vetoed", "not_a_member", "queue_full"]
    assert reasons[4] in {"not_joined", "stale_generation"}
    assert {each.answer.result() for each in requests} == {Answer()}


@pytest.mark.parametrize("command", ["kick ben", "kickban ben", "kick f99"])
@pytest.mark.parametrize("dialect", sorted(DIALECTS))
def test_an_owners_kick_passes_those_of_a_hundred_flooders(make_bot, dialect, command):
    bot = make_bot(dialect=dialect, start=False)
    bot.conf.write_text(bot.conf.read_text().replace("SEND_INTERVAL_MS=0", ""))
    bot.start().advance(120)
    bot.login("ann", Level.OWNER)
    bot.chanset("+Protect")
    flooders = [f"f{number}" for number in range(100)]
    for nick in flooders:
        bot.join(nick)
    for nick in flooders:
        bot.hear(*(f":{source(nick)} PRIVMSG #lab :spam {number}" for number in range(14)))
        bot.advance(0.03)
    bot.take()
    bot.type("ann", f"!{command}")
    bot.advance(3 if command.startswith("kick ") else 6)  # A kickban takes two lines.
    assert command.split()[1] in [nicks for nicks, *_ in sent(bot, "KICK")]
    bot.advance(400)
    assert not [user for user in bot.room().channel.members if user.nick in flooders]
    assert bot.server.excess_floods == 0
