"""Reads the dates of feeds, HTTP headers and search results. `email.utils` is slow to load."""

import re
from datetime import UTC, datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_HOURS_WEST = {"edt": 4, "est": 5, "cdt": 5, "cst": 6, "mdt": 6, "mst": 7, "pdt": 7, "pst": 8}
_RFC_822 = r"(\d\d?) (\w{3})\w* (\d{4}|\d\d)\b(?: (\d\d?):(\d\d)(?::(\d\d))? ?(\S*))?"


def timestamp(text: str) -> float | None:
    """Read RFC 822 or ISO 8601. A missing or unknown zone is UTC."""
    text = " ".join(text[:100].split())
    try:
        found = re.search(_RFC_822, text.lower())
        moment = datetime.fromisoformat(_as_iso(*found.groups("00")) if found else text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def _as_iso(day: str, month: str, year: str, hour: str, minute: str, second: str, zone: str) -> str:
    if len(year) == 2:
        year = ("20" if year < "70" else "19") + year
    offset = zone if zone.startswith(("+", "-")) else f"-{_HOURS_WEST.get(zone, 0):02}"
    return f"{year}-{_MONTHS.index(month) + 1:02}-{day:0>2}T{hour:0>2}:{minute}:{second}{offset}"
