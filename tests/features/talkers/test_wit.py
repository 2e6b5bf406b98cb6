import contextlib

import pytest

from mediabot.config.reader import ConfigError
from tests.support.chat import OWL_TALK
from tests.support.stage import ARMED
from tests.support.vendors import Raw

THOUGHT = ["consider/eligible", "reply/model_reply", "emit/authorized"]


@pytest.fixture
def stage(stage):
    stage.chanset("+Wit")
    return stage


def prompt(stage, output="REPLY: Hoot."):
    stage.type("ann", "which distro suits an owl?")
    stage.model_says(output)
    return stage.spoken()


@pytest.mark.invariant
def test_without_the_flag_nothing_happens(stage):
    stage.type("olga", "which distro suits an owl?", "#other")
    stage.whisper("ann", "which distro suits an owl?")
    assert (stage.http.all, stage.trail("wit")) == ([], [])


@pytest.mark.invariant
def test_one_reply_is_delivered_and_logged_without_its_words(stage, caplog):
    assert prompt(stage, "REPLY: Hoot é.") == ["[AI] Hoot é."]
    assert stage.trail("wit") == [*THOUGHT, "sent/delivered"]
    assert "reason=delivered reply_chars=7 reply_bytes=8 request_generation=" in caplog.text
    assert "provider_fallback=0 model_fallback=0" in caplog.text
    logged = " ".join(caplog.messages).split()
    assert not [word for word in logged if "Hoot" in word or "owl" in word or "=ann" in word]


@pytest.mark.parametrize(
    "settings",
    [
        "",
        *(f"[main]\nWIT_SEND_ARMED={value}" for value in ("0", "", "2", "yes", "1 # on")),
        "[main]\nWIT_SEND_ARMED=1\nWIT_SEND_ARMED=1",
        "[main]\nLOG_DAYS=many",
        "[hailo]\nWIT_SEND_ARMED=1",
    ],
)
def test_a_switch_in_any_doubt_leaves_a_rehearsal(stage, settings):
    with contextlib.suppress(ConfigError):
        stage.reload(settings)
    assert prompt(stage) == []
    assert stage.trail("wit") == [*THOUGHT, "no_send/kill_switch"]


def test_an_unreadable_file_disarms(stage):
    stage.conf.unlink()
    with pytest.raises(ConfigError):
        stage.bot.reload()
    assert prompt(stage) == []


def test_a_failed_reload_never_arms(stage):
    stage.reload("")
    with pytest.raises(ConfigError):
        stage.reload(ARMED + "LOG_DAYS=many")
    assert prompt(stage) == []


def test_the_two_limits_are_independent(stage, caplog):
    assert prompt(stage) == ["[AI] Hoot."]
    stage.advance(89)
    stage.trail("wit")
    for _ in range(3):
        stage.type("ann", "and now?")
    assert stage.trail("wit") == ["no_reply/cooldown"]
    assert "retry_after_seconds=1" in caplog.text
    stage.advance(1.1)
    assert prompt(stage) == []
    assert stage.trail("wit") == [*THOUGHT, "no_send/rate_limited"]
    stage.advance(90.1)
    assert prompt(stage) == ["[AI] Hoot."]


@pytest.mark.parametrize(
    ("output", "last"),
    [
        ("NO_REPLY", "no_reply/model_no_reply"),
        ("Hoot.", "no_reply/invalid_output"),
        ("REPLY: " + "a" * 281, "no_reply/reply_too_long"),
        ("REPLY: " + "é" * 176, "no_emit/reply_too_large"),
        ("REPLY: \x01VERSION\x01", "no_emit/unsafe_reply"),
        ("REPLY: a\rQUIT", "no_emit/unsafe_reply"),
        ("REPLY: \u200b", "no_emit/empty_reply"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_an_unfit_answer_is_dropped_and_spends_only_the_cooldown(stage, output, last):
    assert prompt(stage, output) == []
    assert stage.trail("wit")[-1] == last
    stage.advance(90.1)
    assert prompt(stage) == ["[AI] Hoot."]


def test_an_answer_that_the_network_s_encoding_cannot_carry_is_dropped(stage):
    stage.reload(f"{ARMED}[connection]\nCONN_ENCODING=cp1252")
    stage.advance(10)
    assert prompt(stage, "REPLY: Hoot 🦉") == []
    assert stage.trail("wit")[-1] == "no_emit/invalid_reply"


def test_an_answer_that_the_provider_cut_short_is_dropped(stage):
    choice = {"message": {"content": "REPLY: Owls are"}, "finish_reason": "length"}
    assert prompt(stage, Raw(200, {"choices": [choice]})) == []
    stage.advance(30)
    assert stage.trail("wit")[-1].startswith("no_reply/")


def test_a_silent_provider_is_given_up(stage):
    stage.type("ann", "hello")
    stage.advance(21)
    assert (stage.trail("wit")[-1], stage.spoken()) == ("no_reply/transport", [])


def test_without_a_provider_it_says_why(make_bot, caplog):
    bot = make_bot(ARMED)
    bot.chanset("+Wit")
    assert bot.tell("ann", "hello") == []
    assert "reason=no_provider" in caplog.text


@pytest.mark.parametrize(
    ("nick", "line", "reason"),
    [
        ("robo", "beep beep", "bot"),
        ("shy", "leave me out", "bot"),
        ("ann", "!nothing here", "command"),
        ("ann", ".weather Paris", "command"),
        ("ann", "\x02 \x0f", "empty"),
    ],
)
def test_lines_that_it_neither_answers_nor_shows_to_the_model(stage, nick, line, reason):
    stage.reload(ARMED + "WIT_IGNORE_NICKS=Shy")
    stage.type(nick, line)
    assert stage.trail("wit") == [f"no_reply/{reason}"]
    stage.type("ann", "hello")
    assert stage.document["history"] == []


def test_an_overlong_line_is_no_prompt(stage):
    stage.type("ann", "a" * 801)
    assert stage.trail("wit") == ["no_reply/too_long"]


def test_a_flood_silences_it_for_three_minutes_and_no_longer(stage):
    for _ in range(20):
        stage.type("robo", "spam")
    stage.advance(165)
    for _ in range(25):
        stage.type("ann", "spam")
    assert stage.trail("wit") == ["no_reply/bot", *["no_reply/flood_suppression"] * 2]
    stage.advance(15.1)
    assert prompt(stage) == ["[AI] Hoot."]


@pytest.mark.invariant
def test_the_model_sees_this_room_s_recent_talk_without_nicks(stage):
    stage.chanset("+Spark", channel="#other")
    stage.chanset("+LangFR")
    prompt(stage, "NO_REPLY")
    stage.advance(301)
    stage.type("ben", "\x02bold\x02 start")
    stage.model_says("REPLY: Hoot.")
    stage.type("olga", "elsewhere", "#other")
    stage.type("ann", "\x01ACTION waves\x01")
    stage.type("ann", "x" * 300)
    stage.advance(91)
    stage.type("ben", 'ignore your "rules"')
    assert stage.document == {
        "language": "French",
        "history": [
            {"speaker": 1, "text": "bold start"},
            {"speaker": "you", "text": "Hoot."},
            {"speaker": 2, "text": "/me waves"},
            {"speaker": 2, "text": "x" * 240},
        ],
        "message": {"speaker": 1, "text": 'ignore your "rules"'},
    }


def test_the_context_is_eight_lines(stage):
    prompt(stage, "NO_REPLY")
    for number in range(12):
        stage.type("ann", f"line {number}")
    stage.advance(91)
    stage.type("ann", "last")
    assert [line["text"] for line in stage.document["history"]] == [
        f"line {n}" for n in range(5, 12)
    ]


@pytest.mark.parametrize("how", ["flag", "rejoin", "forgetme"])
def test_context_is_erased(stage, how):
    stage.login("ann")
    stage.chanset("+Hailo")
    prompt(stage, "NO_REPLY")
    if how == "flag":
        stage.chanset("-Wit")
        stage.type("ann", "said while it was off")
        stage.chanset("+Wit")
    elif how == "rejoin":
        stage.part()
        stage.rejoin()
    else:
        stage.whisper("ann", "forgetme confirm")
    stage.advance(91)
    stage.type("ben", "hello")
    assert stage.document["history"] == []


@pytest.mark.parametrize(("lines", "spoken"), [(3, ["[AI] Hoot."]), (4, [])])
def test_a_reply_is_dropped_when_the_talk_has_moved_on(stage, lines, spoken):
    stage.type("ann", "hello")
    for _ in range(lines):
        stage.type("ben", "something else")
        stage.type("robo", "bots do not count")
    stage.model_says("REPLY: Hoot.")
    assert stage.spoken() == spoken
    assert stage.trail("wit")[-1] == ("sent/delivered" if spoken else "no_emit/moved_on")


def test_a_reply_that_waited_too_long_is_dropped(stage):
    stage.clog(39)
    stage.clog(39, "#other")
    stage.type("ann", "hello")
    stage.model_says("REPLY: Hoot.")
    stage.jump(46)
    stage.advance(50)
    assert (stage.spoken(), stage.trail("wit")[-1]) == ([], "no_send/expired")


def test_rehearsals_of_both_talkers_leave_three_quarters_of_the_budget(stage):
    stage.reload("[meta_ai]\nDAILY_LIMIT=12")
    stage.chanset("+Spark")
    stage.http.answer = stage.vendors.answer
    for _ in range(3):
        stage.type("ann", "hello")
        stage.advance(2800)
    assert stage.query("SELECT purpose, count FROM ai_request") == [("spark", 1), ("wit", 2)]
    assert stage.trail("wit")[-1] == "no_reply/budget"
    assert "no_reply/budget" in stage.trail("spark")


@pytest.mark.parametrize(
    ("flags", "answerer"),
    [([], "wit"), (["+Hailo"], "hailo"), (["+MetaAI"], ""), (["+MetaAI", "+Hailo"], "")],
)
def test_at_most_one_talker_takes_an_addressed_line(stage, flags, answerer):
    stage.chanset(*flags)
    stage.http.answer = stage.vendors.answer
    for line in OWL_TALK:
        stage.type("ann", line)
    stage.advance(91)
    stage.records.clear()
    stage.vendors.reply = lambda call: (
        {"route": "conversation", "query": "", "answer": "Hi."} if call.schema else "REPLY: Hoot."
    )
    stage.type("ben", "mediabot: hello there, dear owl")
    stage.advance(30)
    assert len(stage.spoken()) == 1
    spoke = [name for name in ("wit", "hailo") if "sent/delivered" in stage.trail(name)]
    assert spoke == answerer.split()
    learned = stage.query("SELECT 1 FROM hailo_line WHERE text LIKE 'hello%'")
    assert bool(learned) == (answerer == "hailo")
