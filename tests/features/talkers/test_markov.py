import contextlib
import itertools
from random import Random

import pytest

from mediabot import built_in
from mediabot.features.talkers import markov
from mediabot.features.talkers import queries as hailo
from mediabot.features.talkers.queries import Lesson, fold_words
from mediabot.store import channels, schema
from mediabot.store.people import Person
from tests.support.chat import OWL_TALK, chat

LAB, OTHER = 1, 2


@pytest.fixture
def db(tmp_path):
    with contextlib.closing(
        schema.open_database(str(tmp_path / "db"), built_in.schema())
    ) as connection:
        connection.execute("BEGIN")
        channels.register(connection, "net", ["#lab", "#other"], str.lower, 0)
        yield connection


def teach(db, lines, channel=LAB, most=1000, author=("ann", "", 0)):
    hailo.learn(db, {channel: [Lesson(*author, line) for line in lines]}, most, 0)


def replies(db, prompt="", channel=LAB, count=30):
    return [markov.compose(db, channel, prompt, Random(seed)) for seed in range(count)]


def pairs(lines):
    return {pair for line in lines for pair in itertools.pairwise(["^", *fold_words(line), "$"])}


def index(db):
    return db.execute("SELECT word, follower FROM hailo_word ORDER BY 1, 2").fetchall()


@pytest.mark.parametrize("seed", range(5))
def test_a_reply_is_new_and_made_only_of_steps_that_were_learned(db, seed):
    lines = list(itertools.islice(chat(Random(seed), vocabulary=40 * 3**seed), 300))
    teach(db, lines)
    known = pairs(lines)
    for number, prompt in enumerate(lines[:30]):
        reply = markov.compose(db, LAB, prompt, Random(number))
        assert pairs([reply]) <= known
        assert reply not in lines
        assert f" {prompt} " not in f" {reply} "


def test_it_answers_on_the_rarest_word_that_it_knows(db):
    teach(db, OWL_TALK)
    assert all("cat" in reply for reply in replies(db, "so how is the CAT?"))


def test_its_answers_vary(db):
    teach(db, OWL_TALK)
    assert len(set(replies(db, "unheard of"))) > 3


@pytest.mark.parametrize("lines", [[], ["one single line"], ["no word shared", "with any other"]])
def test_it_says_nothing_rather_than_quote(db, lines):
    teach(db, lines)
    assert set(replies(db, "one single word")) == {None}


def test_it_does_not_rebuild_the_prompt_from_pieces(db):
    teach(db, ["owls eat small mice", "cats eat small birds"])
    assert set(replies(db, "Owls eat small birds!")) == {"cats eat small mice"}


def reset(db, channel_id):
    lines, newest = hailo.extent(db, channel_id)
    while hailo.erase_some(db, channel_id, newest):
        pass
    return lines


def test_a_line_learned_during_a_reset_is_kept_whole(db):
    teach(db, itertools.islice(chat(Random(1)), 1500))
    _, newest = hailo.extent(db, LAB)
    assert hailo.erase_some(db, LAB, newest) == hailo.WIPED_WORDS_AT_ONCE
    teach(db, ["an owl came zigzagging"])
    while hailo.erase_some(db, LAB, newest):
        pass
    assert hailo.size(db, LAB) == (1, 4)


def test_brains_share_nothing(db):
    teach(db, OWL_TALK)
    teach(db, ["secret sleeps in the vault", "treasure hides in the vault too"], OTHER)
    said = " ".join(replies(db, "secret treasure vault"))
    assert not {"secret", "treasure", "vault"} & set(said.split())
    assert reset(db, OTHER) == 2
    assert hailo.size(db, LAB)[0] == len(OWL_TALK)


def test_a_repeated_line_is_learned_once(db):
    teach(db, ["buy my stuff", "Buy my stuff!", "BUY MY STUFF"])
    assert hailo.size(db, LAB) == (1, 3)


def test_a_full_brain_is_as_if_it_had_learned_only_the_newest_lines(db):
    lines = [
        f'{line} «Été» "x\\{n}" 🦉 {n}'
        for n, line in zip(range(700), chat(Random(1), 200), strict=False)
    ]
    teach(db, lines[-100:])
    expected = index(db)
    reset(db, LAB)
    teach(db, lines[:500])
    for start in range(500, 700, 20):  # The limit has been lowered meanwhile.
        teach(db, lines[start : start + 20], most=100)
    assert index(db) == expected
    assert hailo.size(db, LAB)[0] == 100


def test_neither_learning_nor_replying_works_harder_in_a_larger_brain(db):
    lines, steps = chat(Random(1), 300), []
    for size in (500, 5000):
        teach(db, itertools.islice(lines, size), most=size + 500)
        teach(db, itertools.islice(lines, 500), most=size + 500)
        ticks = itertools.count()
        db.set_progress_handler(lambda ticks=ticks: next(ticks) < 0, 100)
        teach(db, itertools.islice(lines, 20), most=size + 500)
        replies(db, count=3)
        steps.append(next(ticks))
    assert steps[1] < 2 * steps[0]


def test_unlearning_a_person_leaves_exactly_what_the_others_taught(db, monkeypatch):
    monkeypatch.setattr(hailo, "ERASED_AT_ONCE", 7)
    monkeypatch.setattr(hailo, "SCANNED_AT_ONCE", 11)
    teach(db, OWL_TALK, author=("ben", "", 0))
    expected, lines = index(db), chat(Random(2), 200)
    for channel in (LAB, OTHER):
        for author in (("ann", "", 7), ("anna", "annie", 0)):
            teach(db, itertools.islice(lines, 20), channel, author=author)
    place = (0, 0)
    while place:
        place = hailo.unlearn_some_of(db, Person(7, frozenset({("net", "annie")})), place)
    assert index(db) == expected
    assert [
        text for (text,) in db.execute("SELECT text FROM hailo_line ORDER BY number")
    ] == OWL_TALK
