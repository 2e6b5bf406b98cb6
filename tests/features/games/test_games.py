import random
import re
from collections import Counter
from fractions import Fraction

import pytest

from mediabot.features.games.calculator import evaluate
from mediabot.features.games.chance import throw
from mediabot.runtime.errors import Refusal
from mediabot.store.accounts import Level
from mediabot.testing.fake_server import source


@pytest.mark.parametrize(
    ("text", "name", "totals"),
    [
        ("", "1d6", range(1, 7)),
        ("2d6+1", "2d6+1", range(3, 14)),
        ("2D6 + 1", "2d6+1", range(3, 14)),
        ("4", "1d4", range(1, 5)),
        ("-2", "1d6-2", range(-1, 5)),
        ("d4 adv +2", "1d4+2 adv", range(3, 7)),
    ],
)
def test_dice_give_every_total_and_no_other(text, name, totals):
    chance = random.Random(1)
    assert {throw(text, chance)[:2] for _ in range(500)} == {(name, total) for total in totals}


def test_advantage_keeps_the_better_die():
    for seed in range(20):
        for keep, pick in (("adv", max), ("dis", min)):
            _, total, working = throw(f"d20 {keep}", random.Random(seed))
            assert total == pick(map(int, re.findall(r"\d+", working)))


@pytest.mark.parametrize("text", ["2x6", "0d6", "21d6", "d1", "d1001", "2d6 adv", "d6+", "2 6"])
def test_mistyped_dice_are_refused(bot, text):
    assert "Dice look like" in bot.tell("ann", f"!roll {text}")[0]


def test_draws_are_remembered_across_a_restart(bot):
    for sides in range(2, 9):
        bot.tell("ann", f"!roll {sides}")
    chosen = bot.tell("ann", "!choose tea | coffee")
    coins = bot.tell("ann", "!flip 10")[0]
    bot.whisper("ann", "roll 99")
    bot.restart()
    assert re.findall(r"1d(\d+)", bot.tell("ben", "!roll history")[0]) == list("87654")
    assert bot.tell("ben", "!choose last") == chosen
    assert f"heads {coins.count('heads')}," in bot.tell("ben", "!flip stats")[0]
    assert "Usage" in bot.tell("ben", "!flip 11")[0]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("tea or milk | Coffee | coffee", {"tea or milk", "Coffee"}),
        ("thé, lait ou café ?", {"thé", "lait", "café"}),
        ("10:15 | at 9:20", {"10:15", "at 9:20"}),
    ],
)
def test_choose(bot, text, options):
    assert {bot.tell("ann", f"!choose {text}")[0][5:] for _ in range(30)} == options


def test_weights(bot):
    picks = Counter(bot.tell("ann", "!choose a:20 | b")[0] for _ in range(60))
    assert picks["ann: a"] > 50
    assert "1 to 20" in bot.tell("ann", "!choose a:21 | b")[0]
    assert "different options" in bot.tell("ann", "!choose a | A")[0]


def test_the_ball_speaks_the_channels_language(bot):
    english = {bot.tell("ann", "!8ball will it?")[0] for _ in range(200)}
    bot.chanset("+LangFR")
    assert len(english) == 20
    assert bot.tell("ann", "!8ball alors ?")[0] not in english


@pytest.mark.parametrize(
    ("text", "result"),
    [
        *[("0.1 + 0.2 - 0.3", "0"), ("1/3", "0.333333333333333"), ("1/3*3", "1"), ("007", "7")],
        *[("-2^2", "-4"), ("2^3**2", "512"), ("2^-1*4", "2"), ("-7 // 2", "-4"), ("-7 % 3", "2")],
        *[("2^100", str(2**100)), ("10^100", "1e+100"), ("1e3 x 2 ÷ 4", "500"), ("3²", "9")],
        *[("5! + 0^0", "121"), ("sqrt(2)^2", "2"), ("LOG(8, 2)", "3"), ("ln(e)", "1")],
        *[("sin(pi)", "0"), ("cos(π/3)", "0.5"), ("tan(pi/4)", "1"), ("sin(1e-20)", "1e-20")],
        *[("round(2.5)", "3"), ("round(pi, 2)", "3.14"), ("max(1, -2, 3)", "3"), ("-0", "0")],
        ("10^18 + 0.25", "1000000000000000000.25"),
        ("(" * 99 + "1" + ")" * 99, "1"),
    ],
)
def test_sums(text, result):
    assert evaluate(text) == result


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "too large") for text in ("9^9^9", "9999999!", "1e99999999999999999999")),
        *((text, "too large") for text in ("exp(1e9)", "2^-1e9", "2^200 % 7", "sin(1e99)")),
        *((text, "by zero") for text in ("1/0", "0/0", "1 % 0", "tan(pi/2)", "log(2, 1)")),
        *((text, "no real") for text in ("sqrt(-1)", "ln(0)", "(-8)^0.5", "1.5!", "asin(2)")),
        *[("1,5", "with a point"), ("2 +", "unfinished"), ("(1", "unfinished"), ("1)", "expect")],
        *[("__import__('os')", "expect"), ("nan", "not know"), ("sqrt(1, 2)", "so many")],
    ],
)
def test_what_has_no_answer(text, cause):
    with pytest.raises(Refusal, match=cause):
        evaluate(text)


def test_sums_agree_with_exact_fractions():
    chance = random.Random(2)
    for _ in range(500):
        numbers = [chance.randint(1, 99) for _ in range(6)]
        signs = ["", *chance.choices("+-*/", k=5)]
        terms = []
        for sign, number in zip(signs, numbers, strict=True):
            if sign in {"*", "/"}:
                terms[-1] *= Fraction(number) ** (1 if sign == "*" else -1)
            else:
                terms.append(Fraction(f"{sign}{number}"))
        text = "".join(f"{sign}{number}" for sign, number in zip(signs, numbers, strict=True))
        assert float(evaluate(text)) == pytest.approx(sum(terms), rel=1e-13)


def test_any_text_gives_a_short_answer_or_a_refusal():
    chance = random.Random(4)
    pieces = [*"()+-*/^%!,.90e", "99", "1e999", "round(", "log(", "tan(", "min(", "exp(", "٣"]
    for _ in range(20_000):
        try:
            answer = evaluate("".join(chance.choices(pieces, k=chance.randint(0, 7))))
        except Refusal:
            continue
        assert re.fullmatch(r"-?[0-9.]{1,45}(e[-+]\d+)?", answer)


@pytest.fixture
def poll(bot):
    bot.login("ann", Level.MASTER)
    assert bot.tell("ann", "!poll 60 Lunch? | pizza | Soupe glacée") == [
        "Poll: Lunch? [1] pizza [2] Soupe glacée. Answer with !vote <number> within 1 min."
    ]
    return bot


def test_a_poll_closes_on_time_across_a_restart(poll):
    poll.tell("ann", "!vote 1")
    assert poll.tell("ben", "!vote soupe glacee") == ["Your vote: Soupe glacée"]
    poll.restart(10).join("cat")
    poll.tell("cat", "!vote 2")
    poll.advance(49)
    assert poll.said() == []
    poll.advance(1.1)
    assert poll.said("#lab") == [
        "Poll closed: Lunch? Winner: Soupe glacée. Soupe glacée: 2 (67%), pizza: 1 (33%)"
    ]
    poll.advance(60)
    assert poll.said() == poll.query("SELECT * FROM ballot") == []


def test_a_poll_that_ended_while_the_bot_was_away_is_announced_on_its_return(poll):
    said = poll.restart(3600).startup
    assert poll.tell("ben", "!vote 1") == ["No poll is open here."]
    poll.advance(10)
    assert "PRIVMSG #lab :Poll closed: Lunch? Nobody voted." in said + poll.take()


def test_one_person_has_one_vote(poll):
    poll.tell("ben", "!vote 1")
    poll.hear(f":{source('ben')} NICK bob", ":bob!ben@ben.example PRIVMSG #lab :!vote 2")
    poll.hear(":c1!a@home JOIN #lab cat :r", ":c1!a@home PRIVMSG #lab :!vote 2")
    poll.hear(":c2!a@work JOIN #lab Cat :r", ":c2!a@work PRIVMSG #lab :!vote 1")
    assert "from 1 to 2" in poll.tell("ann", "!vote 3")[0]
    assert "already open" in poll.tell("ann", "!poll Again? | a | b")[0]
    assert "A tie. pizza: 1 (50%)" in poll.tell("ann", "!pollstop")[0]


def test_a_stopped_polls_timer_does_not_close_the_next(poll):
    poll.tell("ann", "!pollstop")
    poll.tell("ann", "!poll weighted 5m Next? | a:3 | b")
    poll.advance(100)
    poll.tell("ann", "!vote a")
    poll.tell("ben", "!vote b")
    assert poll.tell("ann", "!pollstop")[0].endswith("a (×3): 3 (75%), b: 1 (25%)")


@pytest.mark.parametrize("text", ["9 Q | a | b", "30mm Q | a | b", "Q | a", "| a | b"])
def test_a_mistyped_poll_does_not_open(bot, text):
    bot.login("ann", Level.MASTER)
    assert len(bot.tell("ann", f"!poll {text}")) == 1
    assert bot.query("SELECT * FROM poll") == []
