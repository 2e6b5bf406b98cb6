"""The decision, the late authorisation and the sender, each alone."""

from random import Random

import pytest

from mediabot import built_in
from mediabot.features.talkers import wit
from mediabot.features.talkers.decision import decide
from mediabot.features.talkers.emission import Ticket, authorize, text_fault
from mediabot.features.talkers.policy import chatter_chance
from mediabot.features.talkers.sender import Sender
from mediabot.text import one_line


@pytest.mark.parametrize(
    ("output", "reason", "text"),
    [
        ("NO_REPLY", "model_no_reply", ""),
        (" NO_REPLY\r\n", "model_no_reply", ""),
        ("REPLY: Hoot.", "model_reply", "Hoot."),
        ("REPLY:\t Hoot 🦉\n", "model_reply", "Hoot 🦉"),
        ("REPLY: " + "é" * 280, "model_reply", "é" * 280),
        ("REPLY: " + "a" * 281, "reply_too_long", ""),
        ("REPLY: " + "a" * 4090, "invalid_output", ""),
        *(
            (output, "invalid_output", "")
            for output in [
                *("", "Hoot.", "REPLY:", "REPLY: ", "REPLY:Hoot.", "reply: Hoot.", "NO_REPLY."),
                *("REPLY: a\nb", "REPLY:\na", "Sure! REPLY: a", "NO_REPLY\nREPLY: a", "no_reply"),
            ]
        ),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_decision_has_one_of_two_shapes(output, reason, text):
    assert decide(output) == (reason, text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Un hibou sage commencerait par sudo, d’abord\u00a0! 🦉", None),
        ("...and 👩\u200d💻 uses Node.js 3.5, e.g. at home", None),
        ("a" * 280, None),
        ("é" * 175, None),
        ("a" * 281, "reply_too_long"),
        ("é" * 175 + "a", "reply_too_large"),
        ("", "empty_reply"),
        (" \u200b\u00a0", "empty_reply"),
        ("a\ud83e", "invalid_reply"),
        *((f"a{chr(code)}b", "unsafe_reply") for code in (0, 2, 3, 9, 10, 13, 27, 0x85, 0x202E)),
        ("\x01ACTION hoots\x01", "unsafe_reply"),
        ("!op me", "unsafe_reply"),
        ("/quit", "unsafe_reply"),
        ("see https://example.test", "unsafe_reply"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_text_is_refused_whole(text, reason):
    assert text_fault(text, built_in.parse_config("", "empty.conf", {})) == reason


@pytest.mark.invariant
def test_whatever_a_model_writes_leaves_unchanged_on_one_line_or_not_at_all(stage):
    random = Random(1)
    pieces = ["a", "word ", " ", "é", "🦉", "!", ":", "\u200b"] * 30 + list("\0\x01\x03\r\n\ud800")
    stage.chanset("+Wit")
    sent = 0
    for _ in range(200):
        text = decide("REPLY: " + "".join(random.choices(pieces, k=random.randrange(170)))).text
        delivered = offer(stage, text) == "delivered"
        assert stage.spoken() == [text] * delivered
        assert not delivered or (one_line(text) == text and len(text.encode()) <= 350)
        sent += delivered
        stage.jump(121 * delivered)
    assert 30 < sent < 170


def ticket(stage, untimely=lambda: None, channel="#lab"):
    return Ticket(wit.VOICE, stage.room(channel), untimely)


def offer(stage, text="Hoot.", seconds=0, **options):
    return stage.finish(stage.bot.service(Sender).send(ticket(stage, **options), text), seconds)


@pytest.mark.parametrize(
    ("nick", "lines"), [("n" * 30, ["é" * 175]), ("n" * 140, [])], ids=["long", "absurd"]
)
def test_the_largest_reply_is_never_split(stage, nick, lines):
    stage.chanset("+Wit")
    stage.hear(f":mediabot!{'u' * 11}@{'h' * 63} NICK {nick}")
    assert offer(stage, "é" * 175) == ("delivered" if lines else "reply_too_large")
    assert stage.spoken() == lines


def test_only_a_channel_is_a_target(stage):
    stage.chanset("+Wit")
    stage.hear(":irc.test 005 mediabot CHANTYPES=& :are supported")
    assert authorize(ticket(stage), "Hoot.") == "invalid_channel"


def test_a_delivery_closes_that_channel_for_two_minutes(stage):
    stage.chanset("+Wit")
    stage.chanset("+Wit", channel="#other")
    assert offer(stage) == offer(stage, channel="#other") == "delivered"
    stage.advance(119.9)
    assert offer(stage) == "rate_limited"
    stage.advance(0.2)
    assert offer(stage) == "delivered"


def test_of_two_lines_in_the_outbox_only_the_first_leaves(stage):
    stage.chanset("+Wit")
    stage.clog()
    stage.bot.service(Sender).send(ticket(stage), "One.")
    assert offer(stage, "Two.", 30) == "rate_limited"
    assert stage.spoken() == ["One."]


def test_no_failure_spends_the_send_limit(stage, monkeypatch, bugs):
    assert offer(stage) == "disabled"
    stage.chanset("+Wit")
    assert offer(stage, "\x01") == "unsafe_reply"
    assert offer(stage, untimely=lambda: 1 / 0) == "state_error"
    with monkeypatch.context() as patch:
        patch.setattr(stage.network.outbox, "say", lambda *_, **__: 1 / 0)
        assert offer(stage) == "send_error"
    stage.clog(60)
    assert offer(stage) == "send_failed"
    stage.advance(40)
    assert offer(stage) == "delivered"
    assert stage.spoken() == ["Hoot."]
    assert [step for step in stage.trail("wit") if step != "emit/authorized"] == [
        *("no_emit/disabled", "no_emit/unsafe_reply", "no_emit/state_error"),
        *("no_send/send_error", "no_send/send_failed", "sent/delivered"),
    ]
    assert len(bugs) == 2
    bugs.clear()


@pytest.mark.parametrize(("lines", "chance"), [(0, 0.5), (10, 0.5), (20, 0.25), (500, 0.05)])
def test_chatter_is_damped_down_to_a_tenth(lines, chance):
    assert chatter_chance(50, lines) == pytest.approx(chance)
