"""A channel's own prefix and time zone."""

import re
import zoneinfo

from mediabot.plugin import COMMAND_CHAR, Call, Refusal, Text, fold_accents, rule_queries, shorten

DEFAULT = "default"

# Other names, such as US/Central, end in no city.
_CITY = re.compile(r"(?:africa|america|asia|atlantic|australia|europe|indian|pacific)/(\w+)")


async def set_prefix(call: Call, mark: str | None) -> None:
    room = call.room
    if mark:
        value = None if mark.lower() == DEFAULT else _a_prefix(mark)
        await call.change(rule_queries.set_option, room.id, rule_queries.PREFIX, value)
    call.notice(
        Text(
            "Commands in {channel} start with {prefix} or with my nick, as in {prefix}help",
            channel=room.name,
            prefix=room.prefix,
        )
    )


async def set_time_zone(call: Call, name: str | None) -> None:
    room = call.room
    if name:
        value = None if name.lower() == DEFAULT else _a_zone(name)
        await call.change(rule_queries.set_option, room.id, rule_queries.TIME_ZONE, value)
    call.notice(
        Text("The time zone of {channel} is {zone}.", channel=room.name, zone=room.time_zone)
    )


def _a_prefix(mark: str) -> str:
    try:
        if not mark.isprintable() or mark == "#":  # That one would be taken for a channel's name.
            raise ValueError
        return COMMAND_CHAR.kind.read(mark, "")
    except ValueError:
        raise Refusal("A prefix is one punctuation mark, other than / and #.") from None


def _a_zone(name: str) -> str:
    """An abbreviation such as EST is refused, since it does not follow summer time."""
    regions = (zone for zone in zoneinfo.available_timezones() if "/" in zone)
    known = {zone.lower(): zone for zone in ("UTC", *regions) if not zone.startswith("Etc/")}
    known = {city[1]: known[key] for key in sorted(known) if (city := _CITY.fullmatch(key))} | known
    if found := known.get(fold_accents(name)):
        return found
    raise Refusal(
        "I know no zone called {name}. Give a region and a city, such as Europe/Paris, or UTC.",
        name=shorten(name, 40),
    )
