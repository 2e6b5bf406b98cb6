"""Levels that go straight to a services account, +TrustOps, and nicks as clients complete them."""

import pytest

from mediabot.core.commands.arguments import bare_nick
from mediabot.store.accounts import Level


def identify(bot, nick, account):
    bot.hear(f":{bot.network.state.user(nick).source} ACCOUNT {account}")


def sent(bot, nick, line):
    bot.take()
    bot.type(nick, line)
    return "\n".join(bot.take())


@pytest.fixture
def lab(make_bot):
    lab = make_bot()
    lab.login("ann", Level.OWNER)
    lab.join("cat")
    identify(lab, "ben", "Benny")
    return lab


def test_a_services_account_holds_a_level_with_no_account_of_the_bots(lab):
    assert lab.tell("ann", "!add #lab $a:BENNY 100") == ["$a:benny has level 100 on #lab."]
    assert "KICK #lab cat :bye ($a:benny)" in sent(lab, "ben", "!kick cat bye")
    assert ("$a:benny", "kick") in lab.query("SELECT actor, action FROM audit")
    assert lab.tell("ben", "!access") == ["$a:benny 100"]
    assert lab.tell("ann", "!access =ben") == ["$a:benny has level 100 on #lab."]
    assert lab.tell("ben", "!whoami") == ["As $a:benny: #lab 100"]
    assert lab.tell("ben", "!chanset +Protect")[0].startswith("That needs")


@pytest.mark.invariant
def test_a_services_level_needs_that_account_now_and_that_channel(lab):
    lab.tell("ann", "!add $a:benny 100")
    lab.join("benny")
    lab.join("ben", "#other")
    assert "KICK" not in sent(lab, "benny", "!kick cat")
    assert "KICK" not in sent(lab, "ben", "!kick #other olga")
    identify(lab, "ben", "*")
    assert "KICK" not in sent(lab, "ben", "!kick cat")
    identify(lab, "ben", "benny")
    lab.tell("ann", "!del $a:benny")
    assert "KICK" not in sent(lab, "ben", "!kick cat")


def test_it_ranks_and_gives_only_lower_levels(lab):
    lab.tell("ann", "!add $a:benny 450")
    identify(lab, "cat", "kitty")
    assert "below your own" in sent(lab, "ben", "!add $a:kitty 450")
    assert "has level 100" in sent(lab, "ben", "!add $a:kitty 100")
    assert "does not rank below" in sent(lab, "cat", "!kick ben")
    assert "is now +NoColors" in sent(lab, "ben", "!chanset +NoColors")


def test_it_has_an_automode_and_a_greeting_that_end_with_the_level(lab):
    lab.tell("ann", "!add $a:kitty 10")
    lab.tell("ann", "!modinfo automode $a:kitty VOICE")
    lab.tell("ann", "!modinfo greet $a:kitty Meow")
    identify(lab, "cat", "kitty")
    assert {"MODE #lab +v cat", "PRIVMSG #lab :(cat) Meow"} <= set(lab.take())
    lab.tell("cat", "!forgetme")
    lab.tell("cat", "!forgetme confirm")
    assert lab.room().registration.greetings == {}
    lab.tell("ann", "!del $a:kitty")
    assert lab.room().registration.automodes == {}


def test_a_nick_or_a_wildcard_is_no_services_account(lab):
    assert "write $a:Benny" in sent(lab, "ann", "!add ben 100")
    assert "no wildcard" in sent(lab, "ann", "!add $a:* 100")


@pytest.mark.invariant
def test_operators_moderate_only_with_trustops_and_do_nothing_else(lab):
    lab.join("dan")
    lab.hear(":op!o@o MODE #lab +oo cat dan")
    assert "KICK" not in sent(lab, "cat", "!kick ben")
    lab.chanset("+TrustOps")
    assert "does not rank below" in sent(lab, "cat", "!kick dan")
    assert "does not rank below" in sent(lab, "cat", "!kick ann")
    assert "That needs" in sent(lab, "cat", "!add $a:x 1")
    assert "KICK #lab ben (@cat)" in sent(lab, "cat", "!kick ben")
    lab.login("eve", channel_level=100)
    assert "MODE #lab -o cat" in sent(lab, "eve", "!deop cat")
    assert "TOPIC" not in sent(lab, "cat", "!topic mine")


@pytest.mark.parametrize("word", ["zoe", "zoe:", "zoe,", "@zoe", "<+zoe>", "\x02zoe\x02:", "@zoe:"])
def test_a_nick_sheds_its_marks(word):
    assert bare_nick(word) == "zoe"


@pytest.mark.parametrize("word", ["*!*@a.b", "a.example", "fe80::", "$a:zoe", "~r:x", "~u@host"])
def test_a_mask_is_left_alone(word):
    assert bare_nick(word) == word


@pytest.mark.parametrize("command", ["seen", "karma", "last", "stats"])
def test_commands_read_a_completed_nick_as_the_nick(lab, command):
    lab.chanset("+Karma")
    lab.tell("ben", "hello there")
    lab.tell("ann", "ben++")
    assert (
        lab.tell("cat", f"!{command} @ben:")[0][:12] == lab.tell("cat", f"!{command} ben")[0][:12]
    )


def test_a_message_is_left_for_the_nick_without_its_marks(lab):
    lab.tell("cat", "!tell @ben: lunch is here")
    assert "lunch is here" in " ".join(lab.tell("ben", "hello"))


def test_several_are_kicked_or_voiced_at_once(lab):
    assert "+vv ben cat" in sent(lab, "ann", "!voice ben:, @cat")
    assert "KICK" not in sent(lab, "ann", "!kick ben,nobody")
    assert sent(lab, "ann", "!kick ben,cat out").count("out (ann)") == 2
