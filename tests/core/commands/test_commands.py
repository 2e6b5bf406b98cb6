import pytest

from mediabot.core.accounts.rights import channel_level
from mediabot.core.commands.arguments import Choice, Integer, Rest
from mediabot.core.commands.registry import Where
from mediabot.core.feature import Feature
from mediabot.i18n import Text
from mediabot.store.accounts import Level

HELP = Text("Help.", "Aide.")


def feature_with(name, handler, feature_name="trial", **options):
    feature = Feature(feature_name, HELP)
    feature.command(name, HELP, **options)(handler)
    return feature


def repeat_values(call, *values):
    call.reply(repr(values))


def test_names_ignore_case_and_accents_and_private_ones_need_no_prefix(bot):
    assert bot.tell("ann", "!ÉCHO  a  b ") == ["a  b"]
    assert bot.whisper("ann", "echo hi") == bot.whisper("ann", "!echo hi") == ["hi"]


def test_a_clash_of_aliases_changes_nothing(bot):
    bot.bot.install(feature_with("one", lambda call: call.reply("old")))
    clashing = feature_with("one", lambda call: call.reply("new"), aliases=["echo"])
    with pytest.raises(ValueError, match="belongs to basics"):
        bot.bot.install(clashing)
    assert bot.tell("ann", "!one") == ["old"]
    bot.bot.install(feature_with("two", lambda call: call.reply("new")))
    assert (bot.tell("ann", "!two"), bot.bot.commands.find("one")[0]) == (["new"], None)


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("ON 3 some words", "('on', 3, 'some words')"),
        ("off words", "('off', None, 'words')"),
        ("on 11", "[n] goes from 1 to 10."),
        ("on " + "é" * 11, "That is too long: 22 bytes, and the limit is 20."),
        ("on 3 \x02\x0304", "Usage: !trial <on|off> [n] [text]"),
        ("maybe", "Usage: !trial <on|off> [n] [text]"),
    ],
)
def test_arguments_are_typed(bot, typed, answer):
    args = [
        Choice("on", "off"),
        Integer("n", 1, 10, optional=True),
        Rest("text", max_bytes=20, optional=True),
    ]
    bot.bot.install(feature_with("trial", repeat_values, args=args))
    assert bot.tell("ann", f"!trial {typed}") == [answer]


def test_an_alias_does_not_evade_a_cooldown(bot):
    bot.bot.install(feature_with("slow", repeat_values, aliases=["snail"], cooldown=10))
    assert bot.tell("ann", "!slow") == ["()"]
    assert bot.tell("ben", "!snail") == ["Try again in 10 s."]
    bot.advance(10)
    assert bot.tell("ben", "!snail") == ["()"]


def test_a_typo_gets_one_hint_and_another_bots_command_none(bot):
    assert bot.tell("ann", "!xyzzy") == []
    assert bot.tell("ann", "!versoin") == ["Did you mean !version?"]
    assert bot.tell("ann", "!versoin") == []


def test_a_bug_is_logged_and_its_text_stays_off_irc(bot, bugs):
    bot.bot.install(feature_with("crash", lambda _: {}["private detail"]))
    assert bot.tell("ann", "!crash") == ["That failed through a bug of mine."]
    assert "private detail" in bugs.pop()


def test_a_paste_of_commands_gets_one_warning_even_across_a_nick_change(make_bot):
    bot = make_bot("[antiflood]\nNICKFLOOD_MAX_COMMANDS=5")
    bot.hear(*[":ann!a@a.example PRIVMSG #lab :!echo hi"] * 29, ":ann!a@a.example NICK anna")
    bot.hear(":anna!a@a.example PRIVMSG #lab :!echo hi")
    assert bot.said() == ["hi"] * 5 + ["Too many commands at once: I am skipping some."]
    assert bot.tell("ben", "!echo served") == ["served"]


def test_a_channel_flood_does_not_lock_out_its_staff(make_bot):
    bot = make_bot("[antiflood]\nCHANFLOOD_MAX_COMMANDS=8")
    bot.login("ben", channel_level=75)
    for number in range(20):
        bot.join(f"clone{number}")
        bot.type(f"clone{number}", "!echo hi")
    assert len(bot.said()) == 9
    assert bot.tell("ben", "!echo staff") == ["staff"]
    assert bot.tell("olga", "!echo elsewhere", "#other") == ["elsewhere"]


@pytest.mark.invariant
def test_an_answer_about_another_channel_is_private_and_needs_a_right_to_it(bot):
    bot.bot.install(feature_with("peek", repeat_values, where=Where.CHANNEL))
    unknown, secret = bot.tell("ann", "!peek #nowhere"), bot.tell("ann", "!peek #other")
    assert secret == [unknown[0].replace("#nowhere", "#other")]
    bot.join("ann", "#other")
    bot.type("ann", "!peek #other")
    assert bot.take() == ["NOTICE ann :()"]


def test_a_flag_is_not_taken_for_a_modeless_channel(make_bot):
    bot = make_bot(isupport="CHANTYPES=#+")
    bot.login("ann", Level.OWNER)
    assert bot.tell("ann", "!chanset +NoColors") == ["#lab is now +NoColors."]


@pytest.fixture
def lister(bot):
    lines = [f"secret {number}" for number in range(10)]
    options = {"needs": channel_level(100), "where": Where.CHANNEL}
    bot.bot.install(feature_with("list", lambda call: call.page(lines), **options))
    bot.login("ann", channel_level=100)
    assert bot.whisper("ann", "list #lab")[-1] == "secret 3 (6 more: more)"
    return bot


def test_the_rest_of_a_private_answer_stays_private(lister):
    assert lister.tell("ann", "!more") == ["There is nothing more."]
    assert lister.whisper("ben", "more") == ["There is nothing more."]
    assert lister.whisper("ann", "more")[0] == "secret 4"
    assert lister.whisper("ann", "more") == ["secret 8", "secret 9"]


@pytest.mark.invariant
def test_the_rest_of_an_answer_needs_the_same_rights(lister):
    lister.login("ann", channel_level=99)
    assert lister.whisper("ann", "more") == ["That is not yours to read now."]


def test_other_bots_and_notices_are_never_answered(make_bot):
    bot = make_bot("[main]\nBOT_NICKS=Peer")
    bot.hear(":peer!p@p PRIVMSG #lab :!echo a", "@bot :ann!a@a PRIVMSG #lab :!echo b")
    bot.hear(":ann!a@a NOTICE #lab :!echo c", ":ann!a@a NOTICE mediabot :echo d")
    assert bot.said() == []


@pytest.mark.invariant
@pytest.mark.parametrize(("modes", "answers"), [("+ik key", 0), ("+n", 1)])
def test_writing_to_a_channel_from_outside_gives_no_right_to_read_it(bot, modes, answers):
    """With +n, the server vouches for a member that it does not list, as in an auditorium."""
    bot.hear(f":irc.test 324 mediabot #lab {modes}")
    for command in ("!recap", "!chaninfo", "!chaninfo #lab"):
        assert len(bot.tell("ann", command)) == 1
        assert len(bot.tell("stranger", command)) == answers
        bot.advance(30)
