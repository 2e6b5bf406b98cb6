"""Custom commands, aliases and categories. A `channel_id` of None stands for the whole bot."""

from sqlite3 import Connection
from typing import Any, NamedTuple

from mediabot.plugin import Refusal, search, shorten

COMMANDS_MAX = 5000  # For the whole bot. Past any of these three limits, more are refused.
CHANNEL_COMMANDS_MAX = 500  # For one channel, with its aliases.
CATEGORIES_MAX = 50
GENERAL = "General"  # The category that always exists.


class CustomCommand(NamedTuple):
    name: str
    is_action: bool
    category: str
    template: str
    owner_id: int | None  # None once the account is deleted.
    created_at: int
    held: bool = False
    hits: int = 0
    channel_id: int | None = None
    is_alias: bool = False  # Then the template is the command that it stands for.

    @property
    def key(self) -> str:
        return search.fold(self.name)


_COLUMNS = ", ".join(CustomCommand._fields)
_ONE = "key = ? AND channel_id IS ?"
_USABLE = "(channel_id IS NULL OR channel_id = ?)"


def _select(db: Connection, condition: str, *values: Any) -> list[CustomCommand]:
    rows = db.execute(f"SELECT {_COLUMNS} FROM custom_command WHERE {condition}", values)
    return [CustomCommand(*row) for row in rows]


def get(db: Connection, name: str, channel_id: int | None = None) -> CustomCommand | None:
    return next(iter(_select(db, _ONE, search.fold(name), channel_id)), None)


def everything(db: Connection) -> list[CustomCommand]:
    return _select(db, "TRUE")


def aliases(db: Connection, channel_id: int) -> list[CustomCommand]:
    return _select(db, "is_alias AND channel_id = ? ORDER BY key", channel_id)


def page(
    db: Connection, limit: int, skip: int = 0, words: str = "", channel_id: int | None = None
) -> list[CustomCommand]:
    """Return in order the commands of a place whose name and text hold all these words."""
    condition, values = search.has_all(words)
    chosen = f"{_USABLE} AND {condition} ORDER BY key LIMIT ? OFFSET ?"
    return _select(db, chosen, channel_id, *values, limit, skip)


def own_in_force(
    db: Connection, channel_id: int, words: str, limit: int, skip: int
) -> list[CustomCommand]:
    condition, values = search.has_all(words)
    chosen = f"channel_id = ? AND NOT held AND {condition} ORDER BY key LIMIT ? OFFSET ?"
    return _select(db, chosen, channel_id, *values, limit, skip)


def put(db: Connection, command: CustomCommand) -> CustomCommand:
    command = command._replace(category=_category(db, command.category))
    db.execute(
        f"REPLACE INTO custom_command (key, folded, {_COLUMNS}) VALUES (?,?,?,?,?,?,?,?,?,?,?,?)",
        (command.key, search.fold(f"{command.name} {command.template}"), *command),
    )
    query = "SELECT count(*) FROM custom_command WHERE channel_id IS ?"
    most = CHANNEL_COMMANDS_MAX if command.channel_id else COMMANDS_MAX
    if db.execute(query, (command.channel_id,)).fetchone()[0] > most:
        raise Refusal("I have my limit of {most} custom commands.", most=most)
    return command


def remove(db: Connection, key: str, channel_id: int | None = None) -> None:
    db.execute(f"DELETE FROM custom_command WHERE {_ONE}", (key, channel_id))


def count_hit(db: Connection, command: CustomCommand) -> None:
    query = f"UPDATE custom_command SET hits = hits + 1 WHERE {_ONE}"
    db.execute(query, (command.key, command.channel_id))


def categories(db: Connection, channel_id: int | None = None) -> list[tuple[str, int]]:
    """Return each category with its number of commands."""
    query = f"SELECT category, count(*) FROM custom_command WHERE {_USABLE} GROUP BY category"
    counts = dict(db.execute(query, (channel_id,)))
    names = db.execute("SELECT name FROM command_category ORDER BY name")
    return [(name, counts.get(name, 0)) for (name,) in names]


def names_in(db: Connection, category: str, channel_id: int | None = None) -> list[str]:
    chosen = f"category = ? AND {_USABLE} ORDER BY key"
    return [each.name for each in _select(db, chosen, _category(db, category), channel_id)]


def add_category(db: Connection, name: str) -> None:
    known = [search.fold(each) for each, _ in categories(db)]
    if search.fold(name) in known:
        raise Refusal("The category {name} already exists.", name=name)
    if len(known) >= CATEGORIES_MAX:
        raise Refusal("I have my limit of {most} categories.", most=CATEGORIES_MAX)
    db.execute("INSERT INTO command_category VALUES (?)", (name,))


def _category(db: Connection, word: str) -> str:
    """Return a category's own spelling."""
    names: list[str] = [name for (name,) in db.execute("SELECT name FROM command_category")]
    for name in names:
        if search.fold(name) == search.fold(word):
            return name
    word, known = shorten(word, 40), shorten(", ".join(names), 250)
    raise Refusal("There is no category {word}. I have: {known}.", word=word, known=known)
