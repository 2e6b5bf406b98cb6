import pytest

from mediabot.plugin import Visit, events
from mediabot.testing.fake_server import source


@pytest.fixture
def lab(bot):
    bot.login("boss", channel_level=450)
    return bot


def order(bot, text):
    return " ".join(bot.tell("boss", f"!{text}"))


def outcome(bot, nick, text):
    bot.advance(5)
    bot.take()
    bot.type(nick, text)
    bot.advance(1)
    return [line for line in bot.take() if not line.startswith("PING")]


def test_by_default_a_word_earns_a_warning_then_a_kick_then_a_ban(lab):
    assert order(lab, "filter add Casino") == 'Banned (escalate): "Casino"'
    warning = "NOTICE ann :That is not allowed in #lab: a banned word."
    assert outcome(lab, "ann", "CASINO") == [warning]
    assert outcome(lab, "ann", "casino!") == ["KICK #lab ann :Not allowed here: a banned word"]
    lab.join("ann")
    assert "MODE #lab +b *!*ann@ann.example" in outcome(lab, "ann", "\x01ACTION casino\x01")
    records = lab.query("SELECT channel, action, details FROM audit WHERE actor = '+filters'")
    assert records[-1] == ("#lab", "ban", f"{source('ann')}: a banned word")


def test_one_paste_is_one_warning(lab):
    order(lab, "filter add casino")
    lab.hear(*[f":{source('ann')} PRIVMSG #lab :casino {n}" for n in range(5)])
    assert [line.split()[0] for line in lab.take() if "PING" not in line] == ["NOTICE"]


def test_the_harshest_action_wins_and_staff_and_other_channels_are_left_alone(lab):
    order(lab, "filter add darn warn")
    order(lab, "filter add casino kick")
    assert outcome(lab, "boss", "casino") == []
    assert lab.tell("olga", "casino", "#other") == []
    assert outcome(lab, "ann", "darn casino")[0].startswith("KICK #lab ann")


def test_a_notice_is_filtered_too(lab):
    order(lab, "filter add casino kick")
    lab.hear(f":{source('ann')} NOTICE #lab :casino")
    assert any(line.startswith("KICK #lab ann") for line in lab.take())


def test_without_ops_it_warns(lab):
    lab.hear(":irc.test MODE #lab -o mediabot")
    assert "I can only warn" in order(lab, "filter add casino ban")
    assert outcome(lab, "ann", "casino")[0].startswith("NOTICE ann")


def test_links_are_for_regulars_even_without_protect(lab):
    order(lab, "filter links kick")
    for _ in range(10):
        lab.type("ben", "hello")
        lab.advance(200)
    lab.chanset("+NoColors")  # A change of settings forgets nobody.
    assert outcome(lab, "ben", "see t.me/owls") == []
    assert outcome(lab, "ann", "see t.\u200bme/owls")[0].startswith("KICK #lab ann")


@pytest.mark.parametrize(
    ("setting", "text", "is_caught"),
    [
        ("caps warn", "WHY IS NOBODY ANSWERING", True),
        ("caps warn", "OK LOL", False),
        ("caps warn", "the NASA and ESA probes landed", False),
        (
            "caps warn",
            "see https://x.example/ABCDEFGHIJKLMNOPQRSTUVWXYZABCDEFGHIJKLMNOPQRSTU",
            False,
        ),
        ("caps warn 100%", "WHY IS NOBODY ANSWERINg", False),
        ("colors warn", "\x034red", True),
        ("colours on", "\x02bold", False),
    ],
)
def test_capitals_and_colours(lab, setting, text, is_caught):
    order(lab, f"filter {setting}")
    assert bool(outcome(lab, "ann", text)) == is_caught


def test_a_forbidden_command_is_not_obeyed(lab):
    order(lab, "filter add casino report")
    assert outcome(lab, "ann", "!tell ben casino") == []
    assert lab.tell("ben", "hello") == []


def test_what_was_stored_earlier_is_cleaned_as_the_bot_says_it(lab):
    lab.tell("ann", "!tell ben try my casino today")
    order(lab, "filter add casino")
    assert "try my *** today" in lab.tell("ben", "hello")[0]


def test_the_bot_neither_shouts_nor_colours(lab):
    order(lab, "filter caps on")
    order(lab, "filter colours on")
    Visit(lab.room()).say("\x034EVERYBODY LOOK AT https://x.example/AbC")
    assert lab.said() == ["everybody look at https://x.example/AbC"]


def test_a_stranger_cannot_bring_a_link_in_from_a_private_message(lab):
    order(lab, "filter links warn")
    lab.login("ann")
    refusal = "That is not allowed in #lab: a link from a stranger."
    assert lab.whisper("ann", "learn #lab deals = https://spam.example/x") == [refusal]


def test_filters_are_listed_tried_and_kept_across_a_restart(lab):
    order(lab, 'filter add "free money", casino* kick')
    order(lab, "filter caps 80")
    lab.restart().login("boss")
    assert order(lab, "filter") == "caps escalate 80% | Banned (kick): casino*, free money"
    assert order(lab, "filter test Casinos") == (
        'That would be caught (kick): a banned word "casino*"'
    )
    assert outcome(lab, "ann", "casinos")[0].startswith("KICK")


def test_with_the_last_filter_gone_no_line_is_looked_at(lab):
    listeners = lab.bot.bus.topics[events.Said]
    order(lab, "filter add casino")
    assert order(lab, "filter del CASINO, x") == 'No longer banned: "CASINO" Not in the list: "x"'
    assert lab.bot.bus.topics[events.Said] == listeners
    assert lab.room().screen is None


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("ok, *", "would match too much"),
        ("a*", "would match too much"),
        ("/sp[a4]m/", "regular expression"),
        ("spam|scam", "regular expression"),
        ("kick casino", "action last"),
        ("x" * 101, "over 100"),
        (", ,", "Usage"),
        (",".join(f"a{n:02}*" for n in range(101)), "100 may be masks"),
    ],
)
def test_a_bad_pattern_is_refused_and_nothing_is_saved(lab, text, complaint):
    assert complaint in order(lab, f"filter add {text}")
    assert order(lab, "filter") == "#lab has no filter."


def test_a_guest_can_still_report_a_link_in_private(lab):
    order(lab, "filter links kick")
    said = " ".join(lab.whisper("ann", "report #lab ben sends https://spam.example/x"))
    assert "spam.example" in said
    assert "not allowed" not in said


def test_the_staff_learn_who_was_caught_and_why(lab):
    order(lab, "filter add casino report")
    outcome(lab, "ann", "casino")
    alerts = order(lab, "alerts")
    assert "ann" in alerts
    assert "a banned word" in alerts
