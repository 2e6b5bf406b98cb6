"""Words the weather of a place, in metric and in imperial units."""

from mediabot.plugin import Language, Series, Text, format_number, span

from .open_meteo import FRESH_SECONDS, Conditions, Place

KILOMETRES_IN_A_MILE = 1.609344

_SKIES = {  # By WMO weather code.
    (0,): Text("clear sky"),
    (1,): Text("mostly clear"),
    (2,): Text("partly cloudy"),
    (3,): Text("overcast"),
    (45, 48): Text("fog"),
    (51, 53, 55): Text("drizzle"),
    (56, 57): Text("freezing drizzle"),
    (61,): Text("light rain"),
    (63,): Text("rain"),
    (65,): Text("heavy rain"),
    (66, 67): Text("freezing rain"),
    (71, 77): Text("light snow"),
    (73,): Text("snow"),
    (75,): Text("heavy snow"),
    (80, 81): Text("showers"),
    (82,): Text("heavy showers"),
    (85, 86): Text("snow showers"),
    (95,): Text("thunderstorm"),
    (96, 99): Text("thunderstorm with hail"),
}


def describe(place: Place, found: Conditions, now: float, language: Language) -> Text:
    parts: list[Text | str] = [sky for codes, sky in _SKIES.items() if found.code in codes]
    if found.temperature is not None:
        parts.append(_degrees(found.temperature))
    if found.felt is not None:
        parts.append(Text("feels like {degrees}", degrees=_degrees(found.felt)))
    if found.humidity is not None:
        parts.append(Text("humidity {percent}%", percent=round(found.humidity)))
    if found.wind is not None:
        miles = round(found.wind / KILOMETRES_IN_A_MILE)
        parts.append(Text("wind {speed} km/h ({miles} mph)", speed=round(found.wind), miles=miles))
    if found.precipitation:
        depth = format_number(found.precipitation, language)
        parts.append(Text("precipitation {depth} mm", depth=depth))
    if (age := now - found.fetched_at) >= FRESH_SECONDS:
        parts.append(Text("as of {time} ago", time=span(age)))
    # The service's licence asks that it be named.
    return Text(
        "{place}: {weather} (Open-Meteo.com)", place=place.name, weather=Series(parts, ", ")
    )


def _degrees(celsius: float) -> str:
    return f"{round(celsius)} °C ({round(celsius * 1.8 + 32)} °F)"
