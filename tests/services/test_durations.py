from random import Random

import pytest

from mediabot.services.durations import parse_duration, split_duration


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        *[(each, 90) for each in ("1h30", "1H30M", "1,5 heure", "an hour and a half", "90mn")],
        *[(each, 90) for each in ("une heure et demie", "1 hour, 30 minutes", "1 h 30")],
        *[(each, 30) for each in ("half an hour", "une demi-heure", "trente minutes", "1800s")],
        ("trois quarts d’heure", 45),
        ("twenty-five minutes", 25),
        ("dix-sept minutes", 17),
        ("two and a half hours", 150),
        ("3j", 3 * 1440),
        ("2 months", 60 * 1440),
        ("1 année", 365 * 1440),
    ],
)
def test_lengths(text, minutes):
    assert parse_duration(text) == minutes * 60


@pytest.mark.parametrize("text", ["3 strikes", "3", "", "-5m", "2h3", "3 d'entre eux", "2 m/s"])
def test_a_number_without_a_unit_is_no_length(text):
    assert split_duration(text) == (None, text)
    with pytest.raises(ValueError, match=text or None):
        parse_duration(text)


def test_any_length_reads_back_and_leaves_the_words_after_it():
    random = Random(1)
    for _ in range(200):
        days, hours, minutes = (random.randrange(60) for _ in range(3))
        form = random.choice(["{}d{}h{}m", "{} days {} hours and {} minutes", "{}j {}h {}mn"])
        text = form.format(days, hours, minutes) + " 3 Strikes"
        assert split_duration(text) == (((days * 24 + hours) * 60 + minutes) * 60, "3 Strikes")
