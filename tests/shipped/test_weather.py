from urllib.parse import parse_qsl, urlsplit

import pytest

from mediabot.testing.fakes import response
from tests.support.outside import ROOT

SETTINGS = """[plugins.weather]
FORECAST_URL=http://127.0.0.1:1/v1/forecast
GEOCODING_URL=http://127.0.0.1:1/v1/search
"""
FIELDS = ("name", "admin1", "country", "country_code", "latitude", "longitude")
PLACES = [
    dict(zip(FIELDS, place, strict=True))
    for place in (
        ("Paris", "Île-de-France", "France", "FR", 48.85341, 2.3488),
        ("Paris", "Texas", "United States", "US", 33.66094, -95.55551),
        ("Santa Fe", "Santa Fe", "Argentina", "AR", -31.64881, -60.70868),
    )
]
CURRENT = {
    "temperature_2m": -0.3,
    "apparent_temperature": -4.2,
    "relative_humidity_2m": 81,
    "wind_speed_10m": 16.1,
    "precipitation": 0.4,
    "weather_code": 73,
}
WEATHER = (
    "snow, 0 °C (31 °F), feels like -4 °C (24 °F), humidity 81%, wind 16 km/h (10 mph), "
    "precipitation 0.4 mm (Open-Meteo.com)"
)


def query_of(request):
    return dict(parse_qsl(urlsplit(request.url).query))


def open_meteo(request):
    query = query_of(request)
    if "current" in query:
        return response(request, {"current": {x: CURRENT[x] for x in query["current"].split(",")}})
    name, _, region = query["name"].lower().partition(", ")
    found = [
        place
        for place in PLACES
        if place["name"].lower() == name
        and region in {"", place["admin1"].lower(), place["country"].lower()}
        and query.get("countryCode") in {None, place["country_code"]}
    ]
    return response(request, {"results": found[:1]} if found else {"generationtime_ms": 0.5})


@pytest.fixture
def bot(make_bot):
    bot = make_bot(SETTINGS, plugin=ROOT / "plugins/weather")
    bot.http.answer = open_meteo
    return bot


@pytest.mark.parametrize(
    ("typed", "place"),
    [
        ("paris", "Paris, Île-de-France, France"),
        ("Paris France", "Paris, Île-de-France, France"),
        ("Paris US", "Paris, Texas, United States"),
        ("paris,us", "Paris, Texas, United States"),
        ("paris usa", "Paris, Texas, United States"),
        ("Paris, Texas", "Paris, Texas, United States"),
        ("SANTA FE", "Santa Fe, Argentina"),
        ("48.8534, -2.3", "48.85, -2.3"),
    ],
)
def test_a_place_is_read_as_people_type_it(bot, typed, place):
    assert bot.tell("ann", f"!weather {typed}") == [f"{place}: {WEATHER}"]


def test_a_wrong_place_is_refused_and_stays_text(bot):
    assert bot.tell("ann", "!meteo x&count=9#") == ["I know no place called x&count=9#."]
    assert query_of(bot.http.all[0].request) == {
        "name": "x&count=9#",
        "count": "1",
        "language": "en",
    }
    assert bot.tell("ann", "!meteo 91,0")[0].startswith("A latitude goes")


def test_the_answer_is_in_the_channels_language(bot):
    bot.chanset("+LangFR")
    (line,) = bot.tell("ann", "!météo paris")
    assert "France : neige, 0 °C" in line
    assert "précipitations 0,4 mm" in line


def test_a_place_is_remembered_until_it_is_forgotten(bot):
    bot.login("ben")
    for forget in ("weather forget", "forgetme confirm"):
        assert bot.whisper("ben", "weather set paris us")[0].startswith(
            "Your place is now Paris, T"
        )
        bot.restart().login("ben")
        assert bot.tell("ben", "!weather")[0].startswith("Paris, Texas")
        assert bot.tell("ann", "!weather")[0].startswith("Name a place")
        bot.whisper("ben", forget)
        assert bot.query("SELECT * FROM plugin_value") == []


def test_the_next_holder_of_a_nick_is_not_told_its_place(bot):
    bot.whisper("ann", "weather set paris")
    assert bot.tell("ann", "!weather")[0].startswith("Paris")
    other = ":ann!other@elsewhere.example"
    bot.hear(
        ":ann!ann@ann.example QUIT :bye", f"{other} JOIN #lab", f"{other} PRIVMSG #lab :!weather"
    )
    assert bot.said()[0].startswith("Name a place")


def test_an_answer_is_reused_and_outlasts_a_short_failure(bot):
    assert bot.tell("ann", "!weather paris") == bot.tell("ben", "!weather PARIS")
    assert len(bot.http.all) == 2
    bot.http.answer = lambda request: response(request, {"error": True, "reason": "Limit"}, 429)
    bot.advance(600)
    assert "as of 10 min ago" in bot.tell("ann", "!weather paris")[0]
    bot.advance(600)
    assert bot.tell("ann", "!weather paris") == ["That failed: http 429."]


@pytest.mark.parametrize(
    "body", ["<html>", [], {"current": {}}, {"current": CURRENT | {"temperature_2m": "hot"}}]
)
def test_an_answer_of_another_shape_is_the_services_fault(bot, body):
    bot.http.answer = lambda request: response(request, body)
    assert bot.tell("ann", "!weather 1,1") == ["That failed: unexpected answer."]
