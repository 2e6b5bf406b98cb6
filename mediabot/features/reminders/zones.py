"""Time zones by name, and times as people read them. A time is always shown with its zone."""

import contextlib
import os
import re
import zoneinfo
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

from mediabot.plugin import Bot, Series, Text, fold_accents

DAYS_EN = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAYS_FR = ("lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi", "dimanche")

SHORT_DAYS = (
    Text("Mon"),
    Text("Tue"),
    Text("Wed"),
    Text("Thu"),
    Text("Fri"),
    Text("Sat"),
    Text("Sun"),
)

_OFFSET = re.compile(r"(?:UTC|GMT)(?:([+-])(0?[0-9]|1[0-4])(?::?([0-5][0-9]))?)?", re.IGNORECASE)
_REGION = re.compile(r"[A-Z][A-Za-z]+(?:/[A-Z][A-Za-z_-]{1,30}){1,2}")


def named(name: str) -> tzinfo | None:
    """Return the zone with this very name, or an offset such as UTC+5:30."""
    if offset := _OFFSET.fullmatch(name):
        sign, hours, minutes = offset.groups("")
        ahead = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
        return timezone(-ahead if sign == "-" else ahead) if ahead else UTC
    with contextlib.suppress(KeyError, ValueError, OSError):
        return zoneinfo.ZoneInfo(name)
    return None


def stored(name: str) -> tzinfo:
    """Return a stored name's zone, or UTC if the system no longer has it. Replies show which."""
    return named(name) or UTC


def spelt_out(name: str) -> tzinfo | None:
    """Return an offset, or a zone given with its region, without reading the catalogue."""
    known = (each for each in (name, name.title()) if _REGION.fullmatch(each))
    return named(name) if _OFFSET.fullmatch(name) else next(filter(None, map(named, known)), None)


def describe(at: float, zone: tzinfo) -> Text:
    local = datetime.fromtimestamp(at, zone)
    return Series([SHORT_DAYS[local.weekday()], f"{local:%Y-%m-%d %H:%M} {zone}"])


def describe_day(day: date) -> Text:
    return Series([SHORT_DAYS[day.weekday()], str(day)])


def simplify(name: str) -> str:
    return "_".join(fold_accents(name).replace("-", " ").split())


class Catalogue:
    """The system's zones. A thread lists them, once."""

    def __init__(self, bot: Bot) -> None:
        self._workers = bot.world.workers(1)
        self._names: dict[str, str] = {}

    async def names(self) -> dict[str, str]:
        """Return the zones by simplified name, and by city."""
        self._names = self._names or await self._workers.run(_read_names)
        return self._names

    async def find(self, name: str) -> tzinfo | None:
        if zone := spelt_out(name):
            return zone
        found = (await self.names()).get(simplify(name))
        return named(found) if found else None


def _read_names() -> dict[str, str]:
    """`available_timezones` would open every file. Only zones have capitalised names."""
    found = (
        os.path.join(folder, file).removeprefix(root).lstrip("/")
        for root in zoneinfo.TZPATH
        for folder, _, files in os.walk(root)
        for file in files
    )
    # In Etc/GMT+2 the sign is the reverse of what people mean.
    names = sorted((n for n in found if re.match(r"(?!Factory|.*GMT[+-])[A-Z]", n)), reverse=True)
    cities = {simplify(name.rpartition("/")[2]): name for name in names}
    return cities | {simplify(name): name for name in names}
