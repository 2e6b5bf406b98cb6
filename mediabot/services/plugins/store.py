"""A plugin's small values, kept in the bot's database. A value is anything that JSON can hold.

    await Store(bot, feature.name, room=call.room).put("motto", "Hoot.")
    city = await Store(bot, feature.name).of_caller(call).get("city")

`purge` erases a channel's values and `forgetme` a person's, whether or not the plugin is running.
"""

from collections.abc import Callable
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any

from mediabot.core.accounts.signing import callers_signature
from mediabot.core.bot import Bot
from mediabot.core.commands.calls import Call
from mediabot.core.network.network import Network
from mediabot.core.rooms import Room
from mediabot.i18n import Noun
from mediabot.runtime.errors import Refusal
from mediabot.runtime.imports import LazyModule
from mediabot.store.signatures import Signature

if TYPE_CHECKING:
    import json
else:
    json = LazyModule("json")

KEYS_MAX = 10_000  # For one plugin, over all channels and people. A new key is then refused.
KEY_MAX_BYTES = 200
VALUE_MAX_BYTES = 4096  # As JSON.
RECORD = Noun("plugin record", "plugin records")

_PLACE = "(plugin, channel_id, account_id, network, services, nick_key) = (?, ?, ?, ?, ?, ?)"


class Store:
    """The keys of one plugin: for the whole bot, or for one channel."""

    def __init__(self, bot: Bot, plugin: str, *, room: Room | None = None) -> None:
        self._bot, self._plugin, self._room = bot, plugin, room
        self._channel_id = room.id if room else 0
        self._person = (0, "", "", "")

    def of(self, network: Network, who: Signature) -> "Store":
        """Return one person's keys, filed under their account, else services account, else nick."""
        own = Store(self._bot, self._plugin, room=self._room)
        if who.account_id:
            own._person = (who.account_id, "", "", "")
        else:
            own._person = (0, network.name, who.services, "" if who.services else who.nick_key)
        return own

    def of_caller(self, call: Call) -> "Store":
        return self.of(call.network, callers_signature(call))

    async def get(self, key: str, default: Any = None) -> Any:
        return await self._bot.db.read(self._get, key, default)

    async def items(self) -> dict[str, Any]:
        query = f"SELECT key, json FROM plugin_value WHERE {_PLACE} ORDER BY key"
        return await self._bot.db.scan(
            lambda db: {key: json.loads(text) for key, text in db.execute(query, self._place)}
        )

    async def put(self, key: str, value: object) -> None:
        """Keep a value. One that is over a limit is a `Refusal`, and changes nothing."""
        await self._bot.db.write(self._put, key, _as_json(value))

    async def update(self, key: str, change: Callable[[Any], Any], default: Any = None) -> Any:
        """Keep and return `change(value)` in one step. It runs in the database's thread."""

        def query(db: Connection) -> Any:
            value = change(self._get(db, key, default))
            self._put(db, key, _as_json(value))
            return value

        return await self._bot.db.write(query)

    async def delete(self, key: str) -> bool:
        """Tell whether there was such a key."""
        return bool(await self._delete(f"{_PLACE} AND key = ?", *self._place, key))

    async def clear(self) -> int:
        """Delete this channel's or person's keys, and return how many.

        A store that has neither deletes all of the plugin's keys.
        """
        if any(self._place[1:]):
            return await self._delete(_PLACE, *self._place)
        return await self._delete("plugin = ?", self._plugin)

    @property
    def _place(self) -> tuple[object, ...]:
        return (self._plugin, self._channel_id, *self._person)

    async def _delete(self, where: str, *values: object) -> int:
        query = f"DELETE FROM plugin_value WHERE {where}"
        return await self._bot.db.write(lambda db: db.execute(query, values).rowcount)

    def _get(self, db: Connection, key: str, default: Any) -> Any:
        query = f"SELECT json FROM plugin_value WHERE {_PLACE} AND key = ?"
        row = db.execute(query, (*self._place, key)).fetchone()
        return json.loads(row[0]) if row else default

    def _put(self, db: Connection, key: str, text: str) -> None:
        if len(key.encode()) > KEY_MAX_BYTES or len(text.encode()) > VALUE_MAX_BYTES:
            raise Refusal("That is too long for {name} to keep.", name=self._plugin)
        registered = db.execute("SELECT 1 FROM channel WHERE id = ?", (self._channel_id,))
        if self._channel_id and not registered.fetchone():
            return  # It was purged meanwhile.
        row = (*self._place, key, text)
        db.execute("INSERT OR REPLACE INTO plugin_value VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        count = db.execute("SELECT count(*) FROM plugin_value WHERE plugin = ?", (self._plugin,))
        if count.fetchone()[0] > KEYS_MAX:
            raise Refusal("The store of {name} is full.", name=self._plugin)


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
