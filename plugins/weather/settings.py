"""The settings of weather."""

from mediabot.plugin import Section, Setting, kinds

WEATHER = Section("plugins.weather", "The weather, from Open-Meteo.")
FORECAST_URL = Setting(
    WEATHER,
    "FORECAST_URL",
    kinds.SERVICE_URL,
    "https://api.open-meteo.com/v1/forecast",
    "Gives the weather at a latitude and a longitude.",
)
GEOCODING_URL = Setting(
    WEATHER,
    "GEOCODING_URL",
    kinds.SERVICE_URL,
    "https://geocoding-api.open-meteo.com/v1/search",
    "Finds a place by its name.",
)
