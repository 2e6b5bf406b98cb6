"""The names of the system's time zones, found by a name or a city as people type it."""

import os
import re
import zoneinfo

from mediabot.core.bot import Bot
from mediabot.text import fold_accents


def simplify(name: str) -> str:
    return "_".join(fold_accents(name).replace("-", " ").split())


class ZoneNames:
    """A thread lists the zones, once."""

    def __init__(self, bot: Bot) -> None:
        self._workers = bot.world.workers(1)
        self._names: dict[str, str] = {}

    async def all(self) -> dict[str, str]:
        """Return the zones by simplified name, and by city."""
        self._names = self._names or await self._workers.run(_read_names)
        return self._names

    async def find(self, name: str) -> str | None:
        return (await self.all()).get(simplify(name))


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
    placed = (name for name in names if "/" in name and not name.startswith("Etc/"))
    cities = {simplify(name.rpartition("/")[2]): name for name in placed}
    return {simplify(name): name for name in names} | cities  # Singapore is Asia/Singapore.
