"""The grammar of times: known forms, refusals, and phrases generated from known instants."""

from datetime import UTC, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from mediabot.features.reminders.times.phrases import read, read_alone
from mediabot.features.reminders.times.repeats import Repeat
from mediabot.features.reminders.zones import DAYS_EN, DAYS_FR
from mediabot.plugin import Refusal

PARIS = ZoneInfo("Europe/Paris")
NOW = datetime(2027, 3, 26, 12, tzinfo=PARIS).timestamp()  # The Friday before summer time.
MOIS = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"

FORMS = {
    "03-26 12:10": "dans 10mn; in ten minutes; 10 minutes from now",
    "03-26 12:30": "in half an hour; dans une demi-heure",
    "03-26 13:30": "dans une heure trente; in 1hr30; "
    "in an hour and a half; dans 1,5 heure; in 1 hour and 30 minutes",
    "03-26 14:30": "in 2h30m; dans 2h30; at 2:30pm; this afternoon at half past two",
    "03-26 18:00": "at 18:00; À 18h; 6pm; on friday at 6pm; at 6 in the evening; at 17:00 UTC",
    "03-26 18:30": "18h30; à 18 h 30; à six heures et demie du soir",
    "03-26 20:00": "ce soir à 20h; tonight at 8; ce soir 8h",
    "03-27 00:00": "at midnight; at 12am; ce soir à minuit",
    "03-27 01:00": "tomorrow 9:00 asia/tokyo; tomorrow at 9am Tokyo time; tonight at 1",
    "03-27 09:00": "tomorrow morning; demain à 9 heures; tomorrow at 9; at 9:00; demain 9h",
    "03-27 12:00": "tomorrow; demain à midi; at noon tomorrow; demain midi",
    "03-27 17:30": "tomorrow at 5:30 p.m.; 17:30 tomorrow",
    "03-27 22:00": "tomorrow 17:00 EDT; tomorrow 5pm ET; tomorrow 17:00 UTC-4",
    "03-28 03:30": "dimanche 2h30; sunday at 02:30",
    "03-28 09:00": "après-demain à 9h; the day after tomorrow at 9am",
    "03-29 09:00": "in 3 days at 9am; lundi prochain 9h; next monday morning; on mon at 9",
    "03-29 13:00": "in 3d; dans 3j",
    "03-30 15:00": "at 3pm every tuesday; tous les mardis à 15h; next week on tuesday at 3pm",
    "04-01 08:15": "2027-04-01T06:15:00Z; 2027-04-01T01:15-05:00; 2027-04-01 09:15+03:00; "
    "jeudi 1 à 8h15; le premier avril à 8h15; 2027-04-01T08:15; "
    "le 1er avril à 8h15; on the 1st at 8:15am",
    "04-02 12:00": "next week; la semaine prochaine; next friday; friday",
    "04-19 16:30": "on April 19 at 4:30pm; 19/04 16:30; Monday, April 19th, 2027 at 4.30pm",
    "05-26 12:00": "in 2 months; dans deux mois",
    "01-15 12:00": "jan 15; the 15th of January",
    "01-15 18:00": "15 janvier 18h; 2030-01-15 18:00",
}


def local(at):
    return f"{datetime.fromtimestamp(at, PARIS):%m-%d %H:%M}"


@pytest.mark.parametrize(
    ("words", "wanted"), [(each, at) for at, forms in FORMS.items() for each in forms.split("; ")]
)
def test_each_form_before_and_after_the_text(words, wanted):
    text = "to feed the 2 Owls"
    last = [] if words.endswith("from now") or words.startswith("the ") else [f"{text} {words}"]
    for line in [f"{words} {text}", f"{words}: {text}", *last]:
        when, rest = read(line, NOW, PARIS)
        assert (local(when.at), rest) == (wanted, text)


@pytest.mark.parametrize(
    ("line", "wanted", "text"),
    [
        ("45m tea", "03-26 12:45", "tea"),
        ("2h pizza", "03-26 14:00", "pizza"),
        ("2h30 pizza", "03-26 14:30", "pizza"),
        ("in 2h 3d printing", "03-26 14:00", "3d printing"),
        ("tomorrow to call mum at 5pm", "03-27 17:00", "to call mum"),
        ('in 1h "the meeting at 5pm"', "03-26 13:00", '"the meeting at 5pm"'),
        ("demain 9h mon rendez-vous", "03-27 09:00", "mon rendez-vous"),
        ("tomorrow to fix bug 42", "03-27 12:00", "to fix bug 42"),
        ("call sam at 5pm", "03-26 17:00", "call sam"),
        ("at 9am morning run", "03-27 09:00", "morning run"),
        ("in 1h send tomorrow's list", "03-26 13:00", "send tomorrow's list"),
    ],
)
def test_the_text_stays_whole(line, wanted, text):
    when, rest = read(line, NOW, PARIS)
    assert (local(when.at), rest) == (wanted, text)


REFUSED = {
    "could mean": "03/04 9:00 tea; next sunday tea; tomorrow at 5 tea; at 9 tea; 18h tea; "
    "monday at midnight tea; demain à 3 heures thé; le lundi à 9h thé",
    "no such time": "at 25:00 tea; 13pm tea; 2027-02-30 tea; tomorrow morning at 5pm tea; "
    "in 2h at 5pm tea",
    "is past": "today 08:00 tea; 2020-01-01 10:00 tea; 0001-01-01 tea; in 0m tea",
    "years away": "in 9999999w tea; 9999-12-31 23:59 tea",
    "two times": "in 10m the meeting at 5pm; tomorrow friday saturday tea; "
    "at 5pm pack for tomorrow",
    "part of the time": "in 5 tea; in -5m tea; at 9:5 tea; call at 5pm the vet; tea 10m; "
    "monday or tuesday tea; a cake for monday; tomorow2 at 5 30 tea; tmorrow at 9am tea; "
    "tomorrow 3pm-4pm tea; tomorrow between 3 and 4 tea; tomorrow 10:00-11:00 tea; "
    "twice a day tea; "
    "every day at 9am for a week tea; tomorrow at nine oh five tea; té mañana 18:00; "
    "at 9am the next day tea; à 9h un jour sur deux thé; mid february tea; jan 20 '28 tea; "
    "tomorrow when I wake up tea; demain entre midi et deux thé; on new year's eve tea; "
    "in a few days tea; tomorrow after lunch tea; tomorrow 9 tea; 2 days before monday tea",
    "time zone": "9:00 Europe/Pariss tea; at 5pm IST tea; at 5pm Tokyo tea",
    "keeps EDT": "tomorrow 17:00 EST tea",
    "does not match": "tuesday 19 april tea",
    "once a day": "every 2 hours tea",
}


@pytest.mark.parametrize(
    ("line", "reason"),
    [(each, why) for why, lines in REFUSED.items() for each in lines.split("; ")],
)
def test_what_is_half_understood_is_refused_with_the_reason(line, reason):
    with pytest.raises(Refusal, match=reason):
        read(line, NOW, PARIS)


@pytest.mark.parametrize(
    "text",
    ["sun cream", "mon chien", "in the shed", "buy the 3d printer", "book a 2h slot", "3 strikes"],
)
def test_other_words_are_no_time(text):
    assert read(text, NOW, PARIS) == (None, text)


@pytest.mark.parametrize(
    ("words", "times"),
    [
        ("every weekday at 9am", "03-29 09:00, 03-30 09:00, 03-31 09:00"),
        ("every mon and thu 18:00", "03-29 18:00, 04-01 18:00, 04-05 18:00"),
        ("tous les soirs à 20h", "03-26 20:00, 03-27 20:00, 03-28 20:00"),
        ("every other tuesday at noon", "03-30 12:00, 04-13 12:00, 04-27 12:00"),
        ("every 3 days at 8am starting monday", "03-29 08:00, 04-01 08:00, 04-04 08:00"),
        ("every month on the 31st at 9am", "03-31 09:00, 04-30 09:00, 05-31 09:00"),
        ("every week", "04-02 12:00, 04-09 12:00, 04-16 12:00"),
    ],
)
def test_repeats_as_they_are_stored(words, times):
    when, _ = read(f"{words} tea", NOW, PARIS)
    repeat, found = Repeat.from_columns(*when.repeat.columns()), [when.at]
    for _ in range(2):
        found.append(repeat.next_after(found[-1], PARIS))
    assert ", ".join(map(local, found)) == times


@pytest.mark.parametrize(
    ("words", "wanted"),
    [("8h", "03-26 20:00"), ("for half an hour", "03-26 12:30"), ("until 18:00", "03-26 18:00")],
)
def test_a_time_alone(words, wanted):
    assert local(read_alone(words, NOW, PARIS).at) == wanted


def phrase_for(due, today, random):
    """Word an instant, with the day and the hour in either order."""
    ahead, hour = (due.date() - today).days, due.hour % 12 or 12
    days = [f"{due:%Y-%m-%d}", f"on {due:%B} {due.day}", f"{due.day} {due:%b %Y}"]
    days += [f"in {ahead} days", f"dans {ahead} jours"]
    days += [f"{DAYS_FR[due.weekday()]} {due.day} {MOIS.split()[due.month - 1]}"]
    days += [DAYS_EN[due.weekday()], DAYS_FR[due.weekday()]] * 2 * (ahead < 7)
    days += {1: ["tomorrow", "demain"], 2: ["après-demain"]}.get(ahead, []) * 2
    days += [f"{due:%d/%m/%Y}", f"{due:%m/%d/%Y}"] * (due.day > 12)
    hours = [f"at {due:%H:%M}", f"à {due.hour}h{due:%M}", f"{hour}:{due:%M%p}"]
    hours += [f"at {hour}:{due:%M} {'ap'[due.hour // 12]}.m.", f"à {due.hour} heures {due:%M}"]
    return " ".join(random.sample([random.choice(days), random.choice(hours)], 2))


@pytest.mark.parametrize("name", ["Europe/Paris", "America/New_York", "Australia/Lord_Howe"])
def test_phrases_made_from_known_instants_give_them_back(name):
    random, zone = Random(name), ZoneInfo(name)
    changes = [(3, 12), (3, 26), (4, 2), (10, 1), (10, 29), (11, 5), (12, 29)]
    for _ in range(300):
        now = datetime(2027, *random.choice(changes), random.randrange(24), tzinfo=zone)
        minutes = random.randrange(1500, random.choice([4, 8, 300]) * 1440)
        due = (now.astimezone(UTC) + timedelta(minutes=minutes)).astimezone(zone).replace(fold=0)
        words = phrase_for(due, now.date(), random)
        words = random.choice([words, words.upper()])
        text = random.choice(["to call Zoé", "de sortir le chien", "buy 2 stamps"])
        line = random.choice([f"{words} {text}", f"{text} {words}"])
        when, rest = read(line, now.timestamp(), zone)
        assert (when.at, rest) == (due.timestamp(), text), line


def test_any_words_give_a_future_time_or_a_refusal():
    random = Random(7)
    words = "à 0 9 h m d : - / T + , ² ٣ İ ß in at on 12 31 59 pm 2027-03-28 fri UTC an every feb"
    words += " month next week the night midnight 9999 quarter to starting tomorrow"
    for _ in range(2000):
        parts = random.choices(words.split(), k=5)
        text = "".join(each + random.choice(["", " ", " "]) for each in parts).strip()
        try:
            when, rest = read(text, NOW, PARIS)
        except Refusal:
            continue
        assert (when.at > NOW and rest in text) if when else rest == text


@pytest.mark.parametrize("name", ["Europe/Paris", "America/Santiago", "Australia/Lord_Howe"])
@pytest.mark.parametrize("minute", [0, 135, 1410])
def test_a_daily_time_comes_once_on_each_day_of_a_year(name, minute):
    zone, at = ZoneInfo(name), datetime(2027, 1, 1, 12, tzinfo=UTC).timestamp()
    days = []
    for _ in range(365):
        at = Repeat(minute).next_after(at, zone)
        days.append(datetime.fromtimestamp(at, zone).toordinal())
    assert days == list(range(days[0], days[0] + 365))
