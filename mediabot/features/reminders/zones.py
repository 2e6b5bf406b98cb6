"""Time zones by name, and times as people read them. A time is always shown with its zone."""

import contextlib
import re
import zoneinfo
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo

from mediabot.plugin import Bot, Series, Text
from mediabot.services.zone_names import ZoneNames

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
    """Return an offset, or a zone given with its region, without listing the zones."""
    known = (each for each in (name, name.title()) if _REGION.fullmatch(each))
    return named(name) if _OFFSET.fullmatch(name) else next(filter(None, map(named, known)), None)


def describe(at: float, zone: tzinfo) -> Text:
    local = datetime.fromtimestamp(at, zone)
    return Series([SHORT_DAYS[local.weekday()], f"{local:%Y-%m-%d %H:%M} {zone}"])


def describe_day(day: date) -> Text:
    return Series([SHORT_DAYS[day.weekday()], str(day)])


async def find(bot: Bot, name: str) -> tzinfo | None:
    if zone := spelt_out(name):
        return zone
    found = await bot.service(ZoneNames).find(name)
    return named(found) if found else None
