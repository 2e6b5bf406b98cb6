"""Custom commands and their categories. They belong to the whole bot, not to a channel."""

from sqlite3 import Connection
from typing import Any, NamedTuple

from mediabot.plugin import Refusal, search, shorten

COMMANDS_MAX = 5000  # More are refused, as are more categories.
CATEGORIES_MAX = 50


class CustomCommand(NamedTuple):
    name: str
    is_action: bool
    category: str
    template: str
    owner_id: int | None  # None once the account is deleted.
    created_at: int
    held: bool = False
    hits: int = 0

    @property
    def key(self) -> str:
        return search.fold(self.name)


_COLUMNS = ", ".join(CustomCommand._fields)


def _select(db: Connection, condition: str, *values: Any) -> list[CustomCommand]:
    rows = db.execute(f"SELECT {_COLUMNS} FROM custom_command WHERE {condition}", values)
    return [CustomCommand(*row) for row in rows]


def get(db: Connection, name: str) -> CustomCommand | None:
    return next(iter(_select(db, "key = ?", search.fold(name))), None)


def everything(db: Connection) -> dict[str, CustomCommand]:
    return {command.key: command for command in _select(db, "TRUE")}


def page(db: Connection, limit: int, skip: int = 0, words: str = "") -> list[CustomCommand]:
    """Return in order the commands whose name and text hold all these words."""
    condition, values = search.has_all(words)
    return _select(db, f"{condition} ORDER BY key LIMIT ? OFFSET ?", *values, limit, skip)


def put(db: Connection, command: CustomCommand) -> CustomCommand:
    command = command._replace(category=_category(db, command.category))
    db.execute(
        f"REPLACE INTO custom_command (key, folded, {_COLUMNS}) VALUES (?,?,?,?,?,?,?,?,?,?)",
        (command.key, search.fold(f"{command.name} {command.template}"), *command),
    )
    if db.execute("SELECT count(*) FROM custom_command").fetchone()[0] > COMMANDS_MAX:
        raise Refusal("I have my limit of {most} custom commands.", most=COMMANDS_MAX)
    return command


def remove(db: Connection, key: str) -> None:
    db.execute("DELETE FROM custom_command WHERE key = ?", (key,))


def count_hit(db: Connection, key: str) -> None:
    db.execute("UPDATE custom_command SET hits = hits + 1 WHERE key = ?", (key,))


def categories(db: Connection) -> list[tuple[str, int]]:
    """Return each category with its number of commands."""
    counts = dict(db.execute("SELECT category, count(*) FROM custom_command GROUP BY category"))
    names = db.execute("SELECT name FROM command_category ORDER BY name")
    return [(name, counts.get(name, 0)) for (name,) in names]


def names_in(db: Connection, category: str) -> list[str]:
    query = "SELECT name FROM custom_command WHERE category = ? ORDER BY key"
    return [name for (name,) in db.execute(query, (_category(db, category),))]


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
