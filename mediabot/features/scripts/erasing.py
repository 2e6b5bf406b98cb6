"""What `forgetme` and `purge` do about stored documents.

Only a script knows what its document means, so the bot never edits one. It asks the sidecars that
listen for it to forget a person, then names each document that still mentions them.
"""

import json
import re
from collections.abc import Collection
from sqlite3 import Connection

from mediabot.plugin import Bot, Person, Purging, Refusal, Text, split_source
from mediabot.services.plugins.manager import Plugins

from .sidecars import Sidecar

_NAME_LETTER = r"[\w\[\]^{}|`#-]"


def _nicks_of(db: Connection, person: Person) -> list[str]:
    """Scripts know people by nick alone. Return each nick that this person was the last to use."""
    theirs, values = person.rows()
    rows = db.execute(f"SELECT source FROM seen WHERE {theirs}", values)
    used = {split_source(source)[0] for (source,) in rows}
    return sorted(used | {nick for _, nick in person.nicks})


def _mentioning(db: Connection, names: Collection[str]) -> str:
    """List the scripts whose document has one of these names as a whole word."""
    spellings = (json.dumps(name, ensure_ascii=False)[1:-1] for name in names)
    any_name = "|".join(map(re.escape, spellings))
    pattern = re.compile(f"(?<!{_NAME_LETTER})(?:{any_name})(?!{_NAME_LETTER})", re.IGNORECASE)
    rows = db.execute("SELECT name, document FROM script_document WHERE document IS NOT NULL")
    return ", ".join(sorted(script for script, document in rows if pattern.search(document)))


def _still_held(scripts: str) -> Text:
    return Text(
        "The stored data of these scripts still has the name: {scripts}. An Owner can delete it "
        "with `plugins cleardata`.",
        scripts=scripts,
    )


async def forget(bot: Bot, person: Person) -> None:
    if nicks := await bot.db.scan(_nicks_of, person):
        for plugin in list(bot.service(Plugins).loaded.values()):
            if isinstance(plugin, Sidecar):
                await plugin.forget_nicks(nicks)
        if scripts := await bot.db.scan(_mentioning, nicks):
            raise Refusal(_still_held(scripts))


async def note_channel(bot: Bot, event: Purging) -> None:
    if scripts := await bot.db.scan(_mentioning, [event.room.name]):
        event.notes.append(_still_held(scripts))
