import random
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from mediabot.features.reminders import when
from mediabot.runtime.errors import Refusal

PARIS = ZoneInfo("Europe/Paris")
NOW = datetime(2027, 3, 26, 12, tzinfo=PARIS).timestamp()  # The Friday before summer time.


@pytest.mark.parametrize(
    ("words", "local"),
    [
        ("in 2h30m", "03-26 14:30"),
        ("dans 2h30", "03-26 14:30"),
        ("in 1 hour and 5 minutes", "03-26 13:05"),
        ("in an hour,", "03-26 13:00"),
        ("dans 1,5 heure", "03-26 13:30"),
        ("45m", "03-26 12:45"),
        ("in 3d", "03-29 13:00"),
        ("at 11:00", "03-27 11:00"),
        ("À 18h", "03-26 18:00"),
        ("18h30", "03-26 18:30"),
        ("6pm", "03-26 18:00"),
        ("at 6 pm tomorrow", "03-27 18:00"),
        ("at 12am", "03-27 00:00"),
        ("tomorrow", "03-27 12:00"),
        ("demain à midi", "03-27 12:00"),
        ("on friday at 9:00", "04-02 09:00"),
        ("dim 2h30", "03-28 03:30"),
        ("2027-04-01T08:15", "04-01 08:15"),
        ("at 18:00 UTC", "03-26 19:00"),
        ("tomorrow 9:00 asia/tokyo", "03-27 01:00"),
    ],
)
def test_each_form(words, local):
    due, rest = when.leading(f"{words} feed the 2 owls", NOW, PARIS)
    assert f"{datetime.fromtimestamp(due.at, PARIS):%m-%d %H:%M}" == local
    assert rest == "feed the 2 owls"
    assert when.trailing(f"feed the owls {words}", NOW, PARIS)[0] == (
        due if words[0].isalpha() else None
    )


@pytest.mark.parametrize(
    "words",
    [
        *("in 30mn", "30mn", "in 2h 30mn", "in 5", "in 0m", "in -5m", "in 3 months", "in 9999999w"),
        *("at 25:00", "at 9", "at 9:5", "13pm", "tomorrow at 9", "today 08:00", "15/01 9:00"),
        *("2027-02-30", "2020-01-01 10:00", "0001-01-01", "9999-12-31 23:59", "9:00 Europe/Pariss"),
    ],
)
def test_a_near_miss_is_an_error_and_never_a_default(words):
    with pytest.raises(Refusal):
        when.leading(f"{words} tea", NOW, PARIS)


@pytest.mark.parametrize("text", ["sun cream", "mon chien", "tomorrow's list", "in the shed"])
def test_other_words_are_left_alone(text):
    assert when.leading(text, NOW, PARIS) == when.trailing(text, NOW, PARIS) == (None, text)


@pytest.mark.parametrize("text", ["buy the 3d printer", "leave at 5 past", "book a 2h slot"])
def test_numbers_inside_a_text_are_no_time(text):
    assert when.trailing(text, NOW, PARIS) == (None, text)


def test_any_words_give_a_future_time_or_a_refusal():
    chance = random.Random(7)
    words = [
        *"à09hmd:-/T+,²٣İ",
        "in",
        "at",
        "on",
        "12",
        "59",
        "pm",
        "2027-03-28",
        "fri",
        "UTC",
        "an",
    ]
    for _ in range(5000):
        text = "".join(chance.choice(words) + chance.choice(["", " "]) for _ in range(5)).strip()
        try:
            due, rest = when.leading(text, NOW, PARIS)
        except Refusal:
            continue
        assert (due.at > NOW and text.endswith(rest)) if due else rest == text


@pytest.mark.parametrize("name", ["Europe/Paris", "America/Santiago", "Australia/Lord_Howe"])
@pytest.mark.parametrize("minute", [0, 135, 1410])
def test_a_daily_time_comes_once_on_each_day_of_a_year(name, minute):
    zone, at = ZoneInfo(name), datetime(2027, 1, 1, 12, tzinfo=UTC).timestamp()
    days = []
    for _ in range(365):
        at = when.next_time(at, zone, minute)
        days.append(datetime.fromtimestamp(at, zone).toordinal())
    assert days == list(range(days[0], days[0] + 365))
