"""Asks Open-Meteo where a place is and what its weather is, and remembers the answers."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from mediabot.plugin import Bot, Language, Recent, Refusal, Unavailable, plain, shorten
from mediabot.services.json_api import expecting_format, get_json

from .settings import FORECAST_URL, GEOCODING_URL

FRESH_SECONDS = 180
STALE_SECONDS = 900  # While the service fails, an answer up to this old is still given.
CACHED_MAX = 200  # In each of the two caches: places and conditions.
REQUESTS_AN_HOUR = 400  # The free service allows 10,000 a day.
NAME_MAX_BYTES = 100

_COORDINATES = re.compile(r"([+-]?\d{1,3}(?:\.\d+)?)(?:\s*,\s*|\s+)([+-]?\d{1,3}(?:\.\d+)?)", re.A)
_COUNTRY_CODES = {"UK": "GB", "USA": "US"}
_VARIABLES = (  # In the order of the fields of `Conditions`.
    "temperature_2m",
    "apparent_temperature",
    "relative_humidity_2m",
    "wind_speed_10m",
    "precipitation",
    "weather_code",
)


class Place(NamedTuple):
    name: str
    latitude: float
    longitude: float


class Conditions(NamedTuple):
    """The service's default units: °C, %, km/h and mm. What it lacks for a place is None."""

    fetched_at: float
    temperature: float | None
    felt: float | None
    humidity: float | None
    wind: float | None
    precipitation: float | None
    code: float | None


class OpenMeteo:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._places: Recent[tuple[str, Language], Place] = Recent(CACHED_MAX)
        self._conditions: Recent[tuple[float, float], Conditions] = Recent(CACHED_MAX)

    async def find(self, text: str, language: Language) -> Place:
        text = plain(text)
        if given := _COORDINATES.fullmatch(text):
            latitude, longitude = round(float(given[1]), 2), round(float(given[2]), 2)
            if abs(latitude) > 90 or abs(longitude) > 180:
                raise Refusal("A latitude goes from -90 to 90, and a longitude from -180 to 180.")
            return Place(f"{latitude:g}, {longitude:g}", latitude, longitude)
        key = text.casefold(), language
        if known := self._places.get(key):
            return known
        for search in _searches(text):
            query = {**search, "count": 1, "language": language}
            answer = await self._ask(self._bot.config[GEOCODING_URL], query)
            with expecting_format():
                if results := answer.get("results"):  # With no match, the key is absent.
                    place = self._places[key] = _place(results[0])
                    return place
        raise Refusal("I know no place called {name}.", name=text)

    async def conditions(self, place: Place) -> Conditions:
        key, now = (place.latitude, place.longitude), self._bot.now()
        known = self._conditions.get(key)
        if known and now - known.fetched_at < FRESH_SECONDS:
            return known
        query = {"latitude": key[0], "longitude": key[1], "current": ",".join(_VARIABLES)}
        try:
            answer = await self._ask(self._bot.config[FORECAST_URL], query)
            with expecting_format():
                values = [answer["current"][name] for name in _VARIABLES]
                found = Conditions(now, *(None if x is None else _number(x) for x in values))
                if found.temperature is None:
                    raise ValueError
        except Unavailable:
            if known and now - known.fetched_at < STALE_SECONDS:
                return known
            raise
        self._conditions[key] = found
        return found

    async def _ask(self, url: str, query: dict[str, Any]) -> Any:
        if not self._bot.limits.take(("weather requests",), REQUESTS_AN_HOUR, 3600):
            raise Unavailable("busy", "the hour's requests to Open-Meteo are used up")
        return await get_json(self._bot, url, query)


def _searches(text: str) -> Iterator[dict[str, str]]:
    """Yield the readings of `Paris FR`, `Austin, TX` or `Santa Fe`, the likeliest first."""
    name, _, region = (part.strip() for part in text.rpartition("," if "," in text else " "))
    code = _COUNTRY_CODES.get(region.upper(), region.upper())
    is_code = bool(name and re.fullmatch("[A-Z]{2}", code))
    is_marked = bool(name) and ("," in text or (is_code and region.isupper()))
    if not is_marked:
        yield {"name": text}
    if is_code:
        yield {"name": name, "countryCode": code}
    if name:
        yield {"name": f"{name}, {region}"}
    if is_marked and "," not in text:
        yield {"name": text}


def _place(result: dict[str, Any]) -> Place:
    names = (result["name"], result.get("admin1"), result.get("country"))
    name = plain(", ".join(dict.fromkeys(filter(None, names))))
    position = (round(_number(result[key]), 2) for key in ("latitude", "longitude"))
    return Place(shorten(name, NAME_MAX_BYTES), *position)


def _number(value: float) -> float:
    if not abs(value) < 10_000:  # Also NaN, which Python reads from JSON.
        raise ValueError
    return value
