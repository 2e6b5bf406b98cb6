import re
from random import Random

import pytest

from mediabot.irc.isupport import ISupport
from mediabot.irc.joins import JOIN_MAX_BYTES, join_batches
from mediabot.store import channels
from mediabot.testing.fake_irc.dialects import DIALECTS
from mediabot.testing.fake_server import ISUPPORT

X_LOGIN = "[connection]\nUNET_CSERVICE_USERNAME=me\nUNET_CSERVICE_PASSWORD=sesame"


def rooms(count):
    return "[connection]\nCONN_CHANNELS=" + ",".join(f"#room{number}" for number in range(count))


def joins(lines):
    return [line.removeprefix("JOIN ") for line in lines if line.startswith("JOIN")]


def asked(lines):
    return [name for line in joins(lines) for name in line.split()[0].split(",")]


def unanswered(make_bot, settings="", **options):
    bot = make_bot(settings, start=False, **options)
    bot.server.unanswered = {"JOIN"}
    return bot.start()


@pytest.mark.parametrize("seed", range(20))
def test_batches_hold_each_channel_once_with_its_own_key(seed):
    random, isupport = Random(seed), ISupport()
    most = random.choice([1, 4, 1000])
    isupport.update([f"TARGMAX=KICK:1,JOIN:{most},PART:"])
    choices = ["", "", "sesame", "clé" * 7, "a,b"]
    keys = {f"#{'é' * random.randrange(40)}{n}": random.choice(choices) for n in range(100)}
    batches = list(join_batches(keys, isupport))
    assert sorted(name for batch in batches for name in batch) == sorted(keys)
    for batch in batches:
        given = ",".join(keys[name] for name in batch if keys[name])
        assert len(batch) <= most
        assert len(f"{','.join(batch)} {given}".encode()) <= JOIN_MAX_BYTES
        if len(batch) > 1:
            assert [*given.split(","), *[""] * 100][: len(batch)] == [keys[name] for name in batch]


def test_five_hundred_channels_take_a_dozen_lines(make_bot):
    bot = make_bot(rooms(500))
    assert len(joins(bot.startup)) == 12
    assert len(bot.network.state.channels) == 500


def test_keyed_channels_share_a_line_with_the_others(make_bot):
    bot = make_bot(rooms(3))
    for name, key in [("#room1", "one"), ("#room2", "two")]:
        bot.finish(bot.bot.directory.change(channels.set_field, bot.room(name).id, "join_key", key))
    assert joins(bot.restart().startup) == ["#room1,#room2,#room0 one,two"]


@pytest.mark.parametrize("limit", ["CHANLIMIT=#&:3,+:", "MAXCHANNELS=3"])
def test_the_limit_on_channels_is_tried_once_and_then_obeyed(make_bot, caplog, limit):
    bot = make_bot(rooms(9), isupport=f"{ISUPPORT} {limit}")
    assert len(asked(bot.startup)) == 3
    bot.server.unanswered = {"JOIN"}
    bot.advance(600)
    assert len(asked(bot.take())) == 1
    assert "the server allows 3 channels, so 6 more must wait" in caplog.text


def test_a_bot_that_is_exempt_from_the_limit_joins_everything(make_bot):
    bot = make_bot(rooms(9), isupport=f"{ISUPPORT} CHANLIMIT=#:3")
    bot.advance(11)
    assert len(bot.network.state.channels) == 9


def test_channels_that_refuse_the_bot_do_not_use_up_the_limit(make_bot):
    bot = unanswered(make_bot, rooms(4), isupport=f"{ISUPPORT} CHANLIMIT=#:2")
    bot.advance(6)
    assert asked(bot.startup + bot.take()) == [f"#room{number}" for number in range(4)]


def test_rationed_joins_wait_as_long_as_the_server_says(make_bot):
    bot = unanswered(make_bot)
    bot.hear(":irc.test 439 mediabot #lab :Target change too fast. Please wait 118 seconds.")
    bot.advance(117)
    assert asked(bot.take()) == []
    bot.advance(4)
    assert asked(bot.take()) == ["#lab"]


@pytest.mark.parametrize(("target", "parts"), [("##overflow", 1), ("#other", 0)])
def test_a_forward_is_a_refusal(make_bot, caplog, target, parts):
    bot = unanswered(make_bot)
    bot.hear(
        f":irc.test 470 mediabot #lab {target} :Forwarding to another channel",
        f":mediabot!bot@bot.example JOIN {target}",
    )
    assert bot.take().count(f"PART {target}") == parts
    assert (bot.network.state.channel(target) is None) == bool(parts)
    assert f"cannot join #lab: it forwards to {target}" in caplog.text
    bot.advance(6)
    assert "#lab" in asked(bot.take())


@pytest.mark.invariant
@pytest.mark.parametrize(
    "sign",
    [
        [":irc.test 396 mediabot me.users.undernet.org :is now your hidden host"],
        [":mediabot!bot@bot.example CHGHOST bot me.users.undernet.org"],
        [
            ":irc.test 352 mediabot * bot Me.users.undernet.org *.undernet.org mediabot Hx :0 Bot",
            ":irc.test 315 mediabot mediabot :End of /WHO list.",
        ],
    ],
)
def test_with_an_x_login_it_joins_once_hidden_and_never_before(make_bot, caplog, sign):
    bot = make_bot(X_LOGIN, caps="account-notify chghost")
    bot.hear(
        ":mediabot!bot@bot.example ACCOUNT me",
        ":irc.test 900 mediabot mediabot!bot@bot.example me :You are now logged in",
        ":ann!ann@ann.example CHGHOST ann ann.users.undernet.org",
    )
    bot.advance(3600)
    sent = bot.startup + bot.take()
    assert joins(sent) == []
    assert 3 < sum("LOGIN me sesame" in line for line in sent) < 12
    assert "joins no channel yet" in caplog.text
    bot.hear(*sign)
    assert bot.room().channel


def test_a_ration_does_not_delay_the_return_after_a_kick(make_bot):
    bot = unanswered(make_bot)
    bot.hear(":mediabot!bot@bot.example JOIN #other", ":irc.test 439 mediabot #lab :Wait 118 s.")
    bot.advance(6)
    bot.hear(":olga!olga@olga.example KICK #other mediabot")
    bot.advance(5)
    assert asked(bot.take()) == ["#other"]


@pytest.mark.parametrize("dialect", ["solanum", "inspircd", "ergo"])
def test_five_hundred_channels_take_seconds_at_the_default_pace(make_bot, dialect):
    isupport = re.sub(r"(CHANLIMIT|MAXCHANNELS)=\S+", "", DIALECTS[dialect].isupport)
    settings = rooms(500) + "\n[antiflood]\nSEND_INTERVAL_MS="
    bot = make_bot(settings, dialect=dialect, isupport=isupport)
    bot.advance(30)
    assert (len(bot.network.state.channels), bot.server.excess_floods) == (500, 0)


@pytest.mark.parametrize(
    "line",
    [":ann!ann@ann.example KICK #lab mediabot", ":mediabot!bot@bot.example PART #lab :Removed"],
)
def test_a_bot_that_had_settled_in_returns_two_seconds_after_its_removal(make_bot, line):
    bot = make_bot()
    bot.advance(611)
    bot.take()
    bot.hear(line)
    bot.advance(2)
    assert asked(bot.take()) == ["#lab"]
