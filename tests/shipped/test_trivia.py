from random import Random
from urllib.parse import parse_qs, urlsplit

import pytest

from mediabot.plugin import Level
from plugins.trivia.files import Collection
from plugins.trivia.question import HINTS, Question
from tests.support.outside import ROOT

PLUGIN = ROOT / "plugins/trivia"
NORWAY = "[geography easy]\nCapital of Norway?*Oslo*Christiania\n"
SUMS = "".join(f"Ten and {number}?*{10 + number}\n" for number in range(5))
ONLINE = "[plugins.trivia]\nSOURCE=opentdb\nOPENTDB_URL=http://127.0.0.1:1/api.php"
RESULT = {
    "type": "multiple",
    "difficulty": "hard",
    "category": "Science &amp; Nature",
    "question": "Who wrote &quot;Principia&quot;?",
    "correct_answer": "Newton",
    "incorrect_answers": ["Amp&egrave;re", "Boyle", "Hooke"],
}


@pytest.fixture
def quiz(make_bot, tmp_path):
    def make(questions=NORWAY, settings=""):
        (tmp_path / "mixed.txt").write_text(questions)
        return make_bot(f"{settings}\n[plugins.trivia]\nQUESTIONS={tmp_path}", plugin=PLUGIN)

    return make


def answer_to(line):
    return str(10 + int(line.partition("?")[0][-1]))


def test_the_first_right_line_wins_a_lasting_point(quiz):
    bot = quiz()
    assert bot.tell("ann", "!trivia") == ["[geography, easy] Capital of Norway? (30 s)"]
    assert bot.tell("ben", "!trivia") == ["A quiz is being played here already."]
    assert bot.tell("ann", "Bergen") == bot.tell("olga", "oslo", "#other") == []
    assert bot.tell("ben", "is it OSLO?") == [
        "Well done, ben! The answer was: Oslo (1 point in all)"
    ]
    assert bot.tell("ann", "oslo") == []
    bot.restart(60).tell("ann", "!trivia geography EASY")
    assert "(2 points in all)" in bot.tell("ben", "mediabot: christiania")[0]
    assert bot.tell("ann", "!triviatop") == ["Best at trivia: ben 2"]
    assert bot.tell("ann", "!trivia myscore BEN")[0].startswith("ben has 2 points (rank 1)")


def test_hints_and_the_end_come_though_nobody_speaks(quiz):
    bot = quiz()
    bot.tell("ann", "!trivia")
    for expected in ("Hint: O___", "Hint: Os__", "Nobody found it. The answer was: Oslo"):
        bot.advance(9)
        assert bot.said() == []
        bot.advance(1.01)
        assert bot.said() == [expected]
    assert bot.tell("ben", "oslo") == []


def test_a_round_goes_on_by_itself_and_repeats_no_question(quiz):
    bot = quiz(SUMS)
    asked = bot.tell("ann", "!trivia start 3")
    assert asked[0].startswith("[1/3, mixed] Ten and")
    for winner in ("ben", "ann"):
        bot.tell(winner, answer_to(asked[-1]))
        bot.advance(5.1)
        asked += bot.said()
    assert bot.tell("ann", "!triviascore") == ["This round: ben 1, ann 1"]
    assert bot.tell("ann", answer_to(asked[-1]))[-1] == "The round is over: ann 2, ben 1"
    for _ in range(2):
        asked += bot.tell("ann", "!trivia")
        bot.tell("ann", "!trivia stop")
    assert len(set(map(answer_to, asked))) == 5


def test_a_round_ends_in_a_silent_channel(quiz):
    bot = quiz(SUMS)
    bot.tell("ann", "!trivia start 5")
    bot.advance(600)
    said = bot.said()
    assert sum("Nobody found it" in line for line in said) == 3
    assert said[-1] == "The round is over, and nobody scored."


def test_only_its_starter_or_a_moderator_stops_a_quiz(quiz):
    bot = quiz()
    bot.tell("ann", "!trivia")
    assert bot.tell("ben", "!triviastop")[0].startswith("That needs")
    bot.login("ben", channel_level=50)
    assert bot.tell("ben", "!triviastop") == ["Nobody found it. The answer was: Oslo"]


def test_a_quiz_does_not_outlive_its_flag(quiz):
    bot = quiz(SUMS)
    (asked,) = bot.tell("ann", "!trivia start 5")
    bot.chanset("-Trivia")
    assert bot.tell("ben", answer_to(asked)) == []
    bot.advance(60)
    assert bot.said() == []
    bot.chanset("+Trivia")
    assert "Ten and" in bot.tell("ann", "!trivia")[0]


def test_points_can_be_erased_in_three_ways(quiz):
    bot = quiz()
    bot.login("ann", Level.OWNER)
    bot.login("ben")
    for nick, erase in (
        ("ann", "!triviareset BEN"),
        ("ann", "!trivia clear confirm"),
        ("ben", "forgetme confirm"),
    ):
        bot.tell("ann", "!trivia")
        bot.tell("ben", "oslo")
        assert bot.tell("ben", "!triviareset ben")[0].startswith("That needs")
        assert bot.query("SELECT nick FROM trivia_score") == [("ben",)]
        bot.tell(nick, erase, "#lab" if erase[0] == "!" else "mediabot")
        assert bot.query("SELECT nick FROM trivia_score") == []


def test_what_cannot_be_asked_is_explained(quiz):
    bot = quiz(f"{NORWAY}No answer here\n")
    assert bot.tell("ann", "!trivia cheese")[0].startswith("There is no category called cheese.")
    assert bot.tell("ann", "!trivia hard") == ["There are not enough questions of that kind."]
    assert bot.tell("ann", "!trivia categories") == ["geography"]
    bot.login("ann", Level.MASTER)
    assert bot.tell("ann", "!trivia check") == [
        "The files hold 1 question. mixed.txt:3: expected a question, a * and an answer"
    ]


@pytest.mark.parametrize(
    ("answer", "line", "wins"),
    [
        ("the Nile", "nile!", True),
        ("le Vésuve", "c'est le VESUVE", True),
        ("Oslo", "I think it's \x02Oslo\x02", True),
        ("1,000", "1000", True),
        ("3.14", "3,14", True),
        ("%", "%", True),
        ("A", "a", True),
        ("A", "what a day", False),
        ("Oslo", "Oslofjord", False),
        ("Oslo", "Bergen Oslo Paris Rome Bern", False),
        ("8", "6 7 8", False),
        ("40", "-40", False),
        ("3", "3.14", False),
        ("C++", "C#", False),
    ],
)
def test_an_answer_is_judged_as_a_person_would(answer, line, wins):
    assert bool(Question("?", [answer]).judge(line)) is wins


def test_any_answer_wins_and_no_hint_gives_it_away():
    dice = Random(1)
    for _ in range(500):
        answer = "".join(dice.choices("abÉ9 -'+%東", k=dice.randint(1, 9))).strip() or "x"
        question = Question("?", [answer])
        assert question.judge(answer)
        assert all(question.hint(number + 1) != answer for number in range(HINTS))


def test_choices_that_are_letters_get_no_letters():
    question = Question("?", ["C"], choices=["Go", "C", "C++", "C#"])
    assert question.listed() == "Go | C | C++ | C#"
    assert [question.judge(line) for line in ("c", "c++", "b")] == [True, False, None]


def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path):
    text = "# Sums\r\n\r\n[ Maths, HARD ]\r\n  2 \\* 3? * 6 * six *\r\n"
    (tmp_path / "A.TXT").write_bytes(text.encode("utf-8-sig"))
    (tmp_path / "b.txt").write_bytes("Café?*oui".encode("cp1252"))
    found = Collection(str(tmp_path))
    assert found.pools["maths", "hard"] == [Question("2 * 3?", ("6", "six"), "Maths", "hard")]
    assert list(map(str, found.faults)) == ["b.txt: save this file as UTF-8"]


@pytest.mark.parametrize(
    ("language", "word"), [("en", "hard"), ("fr", "difficile"), ("es", "difícil")]
)
def test_the_shipped_questions_are_in_the_channels_language(make_bot, language, word):
    found = Collection(str(PLUGIN / f"questions/{language}.txt"))
    assert (len(found.pools["", ""]), found.faults) == (40, [])
    (asked,) = make_bot(f"[main]\nLANG={language}", plugin=PLUGIN).tell("ann", "!trivia hard")
    assert any(f"{word}] {question.text}" in asked for question in found.pools["", "hard"])


def test_open_trivia_db_gives_choices_and_one_guess_each(make_bot):
    bot = make_bot(ONLINE, plugin=PLUGIN)
    bot.tell("ann", "!trivia tv hard")
    held = bot.http.take()
    query = {"amount": ["1"], "type": ["multiple"], "category": ["14"], "difficulty": ["hard"]}
    assert parse_qs(urlsplit(held.request.url).query) == query
    held.respond({"response_code": 0, "results": [RESULT]})
    (asked,) = bot.said()
    assert asked.startswith('[Science & Nature, hard] Who wrote "Principia"? A) ')
    assert bot.tell("ben", "Ampère Boyle Hooke Newton") == []
    assert bot.tell("ann", "ampere") == bot.tell("ann", "newton") == []
    bot.hear(":ann!ann@ann.example NICK anne", ":anne!ann@ann.example PRIVMSG #lab :newton")
    bot.advance(21)
    assert [hint.count(") ") for hint in bot.said() if "Newton" in hint] == [3, 2]
    assert "Well done, ben!" in bot.tell("ben", asked.partition(") Newton")[0][-1])[0]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([(429, 5, []), (200, 0, [RESULT])], "Principia"),
        ([(200, 5, []), (429, 5, [])], "I am too busy"),
        ([(200, 1, [])], "not enough questions"),
        ([(200, 0, [{"question": 3}])], "unexpected answer"),
        ([(503, 0, [])], "http 503"),
    ],
)
def test_open_trivia_dbs_refusals(make_bot, answers, expected):
    bot = make_bot(ONLINE, plugin=PLUGIN)
    bot.tell("ann", "!trivia")
    for status, code, results in answers:
        bot.http.take().respond({"response_code": code, "results": results}, status)
        bot.advance(6.1)
    assert expected in bot.said()[0]
    assert not bot.http.waiting
