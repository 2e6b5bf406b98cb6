"""Logins to the console. They live in memory, so a restart ends them all.

A session proves only who logged in, and with which password. It holds no rights.
"""

import secrets
import threading
from typing import NamedTuple

from mediabot.core import passwords
from mediabot.core.logins import ATTEMPT_WINDOW_SECONDS, ATTEMPTS_MAX, HASHING_MAX
from mediabot.runtime.limits import RateLimit, Recent
from mediabot.runtime.loop import Clock
from mediabot.store.accounts import Account
from mediabot.web.ingest import token_digest

SESSION_SECONDS = 12 * 3600
SESSIONS_MAX = 1000  # The oldest ends.
SESSIONS_PER_ACCOUNT = 10  # Likewise, so that one account cannot log the others out.
NAME_MAX_CHARS = 64


class Session(NamedTuple):
    account_id: int
    password: str  # The hash that was proven. The session ends when the account's differs.
    form_token: str
    since: float


class Throttled(Exception):
    """There have been too many attempts, and this one was not looked at."""


def new_token() -> str:
    return secrets.token_urlsafe(32)


class Sessions:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._by_digest: Recent[str, Session] = Recent(SESSIONS_MAX)
        self._attempts = RateLimit(clock)
        self._waiting = threading.BoundedSemaphore(HASHING_MAX)
        self._hasher = threading.Lock()  # Each hash takes 32 MiB.

    def find(self, token: str) -> Session | None:
        session = self._by_digest.get(token_digest(token))
        fresh = session and self._clock.monotonic() - session.since < SESSION_SECONDS
        return session if fresh else None

    def end(self, token: str) -> None:
        with self._lock:
            self._by_digest.pop(token_digest(token), None)

    def log_in(self, account: Account | None, name: str, password: str, client: str) -> str | None:
        """Return a new session's token, or None if the name or the password is wrong."""
        keys = [("account", name.lower()[:NAME_MAX_CHARS]), ("address", client)]
        limit = (ATTEMPTS_MAX, ATTEMPT_WINDOW_SECONDS)
        with self._lock:  # An attempt counts before its outcome is known: a burst gains nothing.
            too_soon = any(self._attempts.wait(key, *limit) for key in keys)
            if too_soon or not self._waiting.acquire(blocking=False):
                raise Throttled
            for key in keys:
                self._attempts.take(key, *limit)
        try:
            with self._hasher:
                proven = passwords.verify(password, account.password if account else "")
        finally:
            self._waiting.release()
        if not (account and proven):
            return None
        with self._lock:
            for key in keys:
                self._attempts.give_back(key)
            return self._begin(account)

    def _begin(self, account: Account) -> str:
        own = [key for key, each in self._by_digest.items() if each.account_id == account.id]
        if len(own) >= SESSIONS_PER_ACCOUNT:
            del self._by_digest[own[0]]
        token, now = new_token(), self._clock.monotonic()
        self._by_digest[token_digest(token)] = Session(
            account.id, account.password, new_token(), now
        )
        return token
