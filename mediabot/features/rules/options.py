"""A channel's own prefix and time zone."""

import re

from mediabot.plugin import COMMAND_CHAR, Call, Refusal, Text, rule_queries, shorten
from mediabot.services.zone_names import ZoneNames, simplify

DEFAULT = "default"

# Other names, such as US/Central, end in no city.
_CITY = re.compile("UTC|(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/.+")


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
        value = None if name.lower() == DEFAULT else await _a_zone(call, name)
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


async def _a_zone(call: Call, name: str) -> str:
    """An abbreviation such as EST is refused, since it does not follow summer time."""
    found = await call.bot.service(ZoneNames).find(name) or ""
    is_in_full = "/" in found and simplify(found) == simplify(name) and not found.startswith("Etc/")
    if is_in_full or _CITY.fullmatch(found):
        return found
    raise Refusal(
        "I know no zone called {name}. Give a region and a city, such as Europe/Paris, or UTC.",
        name=shorten(name, 40),
    )
