import pytest

from mediabot.store.accounts import Level


@pytest.fixture
def bot(make_bot):
    bot = make_bot()
    bot.login("ann", channel_level=450)
    return bot


@pytest.mark.invariant
def test_a_channels_command_exists_in_that_channel_alone(bot):
    assert bot.tell("ann", "!addcmd rules Read the rules") == ["!rules is ready in #lab."]
    bot.tell("ann", "!addcmd long message General Also here")
    bot.whisper("ann", "addcmd #lab hug /me hugs %n")
    bot.restart()
    assert bot.tell("ben", "!rules") == ["Read the rules"]
    assert bot.tell("ben", "!hug") == ["\x01ACTION hugs ben\x01"]
    for line in ("!rules", "!long", "!showcmd rules", "!searchcmd e", "!help rules"):
        assert not {"Read", "Also"} & set(" ".join(bot.tell("olga", line, "#other")).split())
    assert "rules" not in str(bot.tell("olga", "!countcmd general", "#other"))


def test_an_editor_changes_nothing_elsewhere(bot):
    bot.login("max", Level.ADMINISTRATOR)
    bot.tell("max", "!addcmd tea message General Tea")
    bot.join("ann", "#other")
    assert "That needs" in bot.tell("ann", "!addcmd #other x y")[0]
    assert "addcmd <#channel>" in bot.whisper("ann", "addcmd x y")[0]
    for line in ("!remcmd tea", "!modcmd tea Coffee", "!holdcmd tea"):
        assert "whole bot" in bot.tell("ann", line)[0]
    bot.tell("ann", "!addcmd tea Mint tea")
    assert bot.tell("ben", "!tea") + bot.tell("olga", "!tea", "#other") == ["Mint tea", "Tea"]
    bot.tell("ann", "!remcmd tea")
    assert bot.tell("ben", "!tea") == ["Tea"]


def test_an_alias_adds_what_its_caller_types(bot):
    bot.tell("ann", "!alias double !calc 2 *")
    assert bot.restart().tell("ben", "!double 21") == ["2 * 21 = 42"]
    assert bot.tell("ben", "!alias list") == ["\x02double\x02 calc 2 *"]
    bot.login("ann")
    assert bot.tell("ann", "!alias del double") == ["double is deleted."]


@pytest.mark.invariant
def test_an_alias_runs_with_its_callers_rights(bot):
    bot.tell("ann", "!alias shout say Hello")
    assert "That needs" in bot.tell("ben", "!shout")[0]
    assert bot.tell("ann", "!shout") == ["Hello"]


@pytest.mark.invariant
@pytest.mark.parametrize(
    "line",
    [
        *("die", "part", "add ben 400", "chanset -Log", "logout", "login ann x"),
        *(
            "forgetme confirm",
            "say #other hi",
            "ignore *!*@*.example",
            "addcmd x message General y",
        ),
    ],
)
def test_an_alias_is_no_trap_for_somebody_with_more_rights(bot, line):
    assert "An alias cannot" in bot.tell("ann", f"!alias hello {line}")[0]


def test_aliases_cannot_loop(bot):
    bot.tell("ann", "!addcmd b Bee")
    bot.tell("ann", "!alias a b")
    assert bot.tell("ben", "!a") == ["Bee"]
    bot.tell("ann", "!remcmd b")
    assert "b is not one" in bot.tell("ben", "!a")[0]
    assert "another alias" in bot.tell("ann", "!alias b a")[0]
    assert "c is not one" in bot.tell("ann", "!alias c c")[0]
    bot.tell("ann", "!alias b echo hi")
    assert "another alias" in bot.tell("ben", "!a")[0]
