"""Remembers which messages the server has taken, until the database records their delivery.

A receipt is a key and a time, never a text or a name. Receipts are kept in a small file beside
the database, written by a thread of their own, so a locked database does not hold them up.
The file exists only while there are some. It is read once, before the loop starts.
"""

import contextlib
import itertools
import logging
import os
from collections import deque
from collections.abc import Callable
from functools import partial
from sqlite3 import Connection
from typing import NamedTuple

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.limits import Recent
from mediabot.runtime.ports import Workers
from mediabot.runtime.tasks import Future, Scope, any_done
from mediabot.store.database import Database
from mediabot.store.files import replace_file
from mediabot.text import DAY_SECONDS

log = logging.getLogger(__name__)

FILE_NAME = "delivered.json"
RECEIPTS_MAX = 10_000  # Past it the oldest is forgotten, and its message may come again.
KEPT_DAYS = 30  # An older one is dropped at the start: its message was cancelled or restored away.
RETRY_SECONDS = 10

_LINE = ", line "


class _Change(NamedTuple):
    query: Callable[[Connection], object]
    key: str
    ended: Future[None]


class Delivered:
    def __init__(self, db: Database, thread: Workers, scope: Scope) -> None:
        self._db = db
        self._scope = scope
        self._path = os.path.join(os.path.dirname(db.path), FILE_NAME)
        self._thread = thread
        self._times: Recent[str, float] = Recent(RECEIPTS_MAX)
        oldest = scope.loop.clock.time() - KEPT_DAYS * DAY_SECONDS
        self._times.update({key: at for key, at in _read(self._path).items() if at > oldest})
        self._changes: deque[_Change] = deque()
        self._saving: Future[None] | None = None
        self._is_saved = True
        self._has_warned = False

    def time_of(self, key: str) -> float | None:
        return self._times.get(key)

    def lines_taken(self, key: str) -> int:
        return next(n for n in itertools.count() if f"{key}{_LINE}{n}" not in self._times)

    def add_line(self, key: str, at: float, *, is_last: bool) -> None:
        """Record a line as taken. The receipt for the last line stands for the whole message."""
        self._times[key if is_last else f"{key}{_LINE}{self.lines_taken(key)}"] = at
        self._save()

    def redeem(self, key: str, query: Callable[[Connection], object]) -> Future[None]:
        """Store a change, however long that takes, and then drop the receipts that stood for it."""
        change = _Change(query, key, Future())
        # The receipt stays, so the message is not sent again.
        if len(self._changes) >= RECEIPTS_MAX:
            change.ended.succeed(None)
            return change.ended
        self._changes.append(change)
        if len(self._changes) == 1:
            self._store_next()
        return change.ended

    async def flush(self, deadline: Future[None]) -> None:
        """Wait for the database until a deadline, and then for the file."""
        if self._changes:
            await any_done([self._changes[-1].ended, deadline])
        if not self._is_saved:
            self._save()
        while self._saving:
            await any_done([self._saving])

    def _store_next(self) -> None:
        if not self._is_saved:
            self._save()
        written = self._db.write(self._changes[0].query)
        written.when_done(lambda: self._stored(written.error))

    def _stored(self, error: BaseException | None) -> None:
        if isinstance(error, Unavailable):
            if not self._has_warned:
                log.warning("cannot strike off a delivered message, and will retry: %s", error)
            self._has_warned = True
            self._scope.later(RETRY_SECONDS, self._store_next)
            return
        change, self._has_warned = self._changes.popleft(), False
        if error:
            log.error("bug in striking off a delivered message", exc_info=error)
        else:
            for key in [each for each in self._times if each.partition(_LINE)[0] == change.key]:
                del self._times[key]
            self._save()
        if self._changes and not self._scope.closed:
            self._store_next()
        change.ended.succeed(None)

    def _save(self) -> None:
        self._is_saved = False
        if self._saving:
            return
        self._is_saved = True
        saving = self._saving = self._thread.run(partial(_write, self._path, dict(self._times)))

        def go_on() -> None:
            self._saving = None
            if saving.error:
                log.warning("a restart now could repeat a message: %s", saving.error)
            if not self._is_saved:
                self._save()
            elif saving.error:
                self._is_saved = False

        saving.when_done(go_on)


def _read(path: str) -> dict[str, float]:
    try:
        with open(path, encoding="utf-8") as file:
            import json

            return {key: float(at) for key, at in dict(json.load(file)).items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError) as error:
        log.warning("cannot read %s, so a delivered message may come again: %s", path, error)
        return {}


def _write(path: str, times: dict[str, float]) -> None:
    if times:
        import json

        replace_file(path, json.dumps(times))
    else:
        with contextlib.suppress(FileNotFoundError):
            os.remove(path)
