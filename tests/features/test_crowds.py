"""The default command limits spare the wire, and lose no vote."""

import pytest

from mediabot.store.accounts import Level

VOTERS = [f"voter{number}" for number in range(12)]


@pytest.fixture
def lab(make_bot):
    lab = make_bot("[antiflood]\nNICKFLOOD_MAX_COMMANDS=5\nCHANFLOOD_MAX_COMMANDS=8")
    lab.login("ann", Level.MASTER)
    for nick in VOTERS:
        lab.join(nick)
    lab.tell("ann", "!poll 60 Lunch? | pizza | soup")
    return lab


def test_twelve_votes_in_six_seconds_all_count_and_take_four_lines(lab):
    for number, nick in enumerate(VOTERS):
        lab.type(nick, f"!vote {2 if number < 4 else 1}")
        lab.advance(0.5)
    lab.advance(6)
    assert lab.said() == [*["Your vote: soup"] * 3, f"Votes counted: {', '.join(VOTERS[3:])}"]
    assert lab.tell("ben", "!calc 1+1") == ["1+1 = 2"]
    assert "pizza: 8 (67%), soup: 4 (33%)" in lab.tell("ann", "!pollstop")[0]


@pytest.mark.parametrize("line", ["!vote 9", "!vote"])
def test_answers_that_are_not_votes_stay_limited_and_a_vote_still_counts(lab, line):
    for nick in VOTERS:
        lab.type(nick, line)
    assert len(lab.said()) <= 9
    assert lab.tell("ben", "!vote 1") == ["Your vote: pizza"]


def test_one_person_cannot_flood_by_voting(lab):
    for _ in range(20):
        lab.type("ben", "!vote 1")
    lab.advance(6)
    assert len(lab.said()) == 5  # Three notices, the flood warning and one shared line.


def test_karma_counts_when_the_channel_has_no_answers_left(lab):
    for nick, friend in zip(VOTERS, reversed(VOTERS), strict=True):
        lab.type(nick, f"{friend}++")
    assert len(lab.said()) == 8
    assert lab.query("SELECT sum(score) FROM karma") == [(12,)]
