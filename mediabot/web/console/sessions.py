"""Logins to the console. They live in memory, so a restart ends them all.

A session proves only who logged in, and with which password. It holds no rights.
"""

import secrets
import threading
from typing import NamedTuple

from mediabot.core.accounts import passwords
from mediabot.core.accounts.passwords import Origin, token_digest
from mediabot.runtime.limits import Recent
from mediabot.runtime.loop import Clock
from mediabot.store.accounts import Account

SESSION_SECONDS = 12 * 3600
SESSIONS_MAX = 1000  # The oldest ends.
SESSIONS_PER_ACCOUNT = 10  # Likewise, so that one account cannot log the others out.


class Session(NamedTuple):
    account_id: int
    password: str  # The hash that was proven. The session ends when the account's differs.
    form_token: str
    since: float


def new_token() -> str:
    return secrets.token_urlsafe(32)


class Sessions:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._by_digest: Recent[str, Session] = Recent(SESSIONS_MAX)
        self._attempts = passwords.Attempts(clock)
        # Who has logged in here, by password hash and address. This process cannot store that.
        self._known: Recent[tuple[str, str], None] = Recent(SESSIONS_MAX)
        self._hasher = threading.Lock()  # Each hash takes 32 MiB.

    def find(self, token: str) -> Session | None:
        session = self._by_digest.get(token_digest(token))
        fresh = session and self._clock.monotonic() - session.since < SESSION_SECONDS
        return session if fresh else None

    def end(self, token: str) -> None:
        with self._lock:
            self._by_digest.pop(token_digest(token), None)

    def log_in(
        self, account: Account | None, name: str, password: str, client: str, known: list[str]
    ) -> str | None:
        """Return a new session's token, or None if it is wrong. Too many attempts are refused."""
        with self._lock:
            if account and (account.password, client) in self._known:
                known = [client]
            attempt, proven = self._attempts.begin(name, Origin("console", client), known), False
        try:
            with self._hasher:
                proven = passwords.verify(password, account.password if account else "")
        finally:
            with self._lock:
                self._attempts.end(attempt, proven=proven)
        with self._lock:
            return self._begin(account, client) if account and proven else None

    def _begin(self, account: Account, client: str) -> str:
        self._known[account.password, client] = None
        own = [key for key, each in self._by_digest.items() if each.account_id == account.id]
        if len(own) >= SESSIONS_PER_ACCOUNT:
            del self._by_digest[own[0]]
        token, now = new_token(), self._clock.monotonic()
        self._by_digest[token_digest(token)] = Session(
            account.id, account.password, new_token(), now
        )
        return token
