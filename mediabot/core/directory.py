"""Accounts, rights and channels, read from memory.

Memory changes only after the database has, and always to a whole snapshot of it.
"""

from collections.abc import Callable
from sqlite3 import Connection
from typing import Concatenate, ParamSpec, TypeVar

from mediabot.runtime.tasks import any_done
from mediabot.store import snapshot
from mediabot.store.accounts import Account
from mediabot.store.database import Database
from mediabot.store.snapshot import Snapshot
from mediabot.text import fold_accents

T = TypeVar("T")
P = ParamSpec("P")


class Directory:
    def __init__(self, db: Database, on_change: Callable[[], None]) -> None:
        self._db = db
        self._on_change = on_change
        self.snapshot = Snapshot(-1, [], {}, [], {}, {}, {}, {}, {}, {}, {})
        self.accounts: dict[int, Account] = {}
        self._by_name: dict[str, Account] = {}

    def account_named(self, name: str) -> Account | None:
        return self._by_name.get(fold_accents(name))  # An imported `Zoé` is now `Zoe`.

    async def change(
        self, query: Callable[Concatenate[Connection, P], T], *a: P.args, **k: P.kwargs
    ) -> T:
        """Write, and return once the change is both durable and in force."""

        def write(db: Connection) -> tuple[T, Snapshot]:
            result = query(db, *a, **k)
            snapshot.mark_changed(db)
            return result, snapshot.take(db)

        written = self._db.write(write)
        # Even if the caller is cancelled, memory must follow the database.
        written.when_done(lambda: None if written.error else self._adopt(written.result()[1]))
        await any_done([written])
        return written.result()[0]

    async def refresh(self) -> None:
        """Take in what another process has changed."""
        if changed := await self._db.read(snapshot.take_if_changed, self.snapshot.revision):
            self._adopt(changed)

    def _adopt(self, newer: Snapshot) -> None:
        if newer.revision > self.snapshot.revision:
            self.snapshot = newer
            self.accounts = {account.id: account for account in newer.accounts}
            self._by_name = {account.name.lower(): account for account in newer.accounts}
            self._on_change()
