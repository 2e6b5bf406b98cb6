"""Logins to the console. They live in the bot's memory, so its restart ends them all.

A session proves only who logged in, and with which password. It holds no rights.
"""

import secrets

from mediabot.core.accounts.passwords import token_digest
from mediabot.core.bot import Bot
from mediabot.runtime.limits import Recent
from mediabot.services.console.view import Outcome
from mediabot.store.accounts import Account, if_still_proven

SESSION_SECONDS = 12 * 3600
SESSIONS_MAX = 1000  # Past this, the oldest session ends.
SESSIONS_PER_ACCOUNT = 10  # Past this, the account's oldest ends, so it cannot log others out.


class Session:
    def __init__(self, proven: Account, form_token: str, since: float) -> None:
        # The account as it was at login. A change of password ends the session.
        self.proven = proven
        self.form_token = form_token
        self.since = since
        self.outcome: Outcome | None = None  # The last form's result, until a page has shown it.


class Sessions:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._by_digest: Recent[str, Session] = Recent(SESSIONS_MAX)

    def find(self, token: str) -> Session | None:
        session = self._by_digest.get(token_digest(token))
        if session is None or self._bot.loop.clock.monotonic() - session.since >= SESSION_SECONDS:
            return None
        account = self._bot.directory.accounts.get(session.proven.id)
        return session if if_still_proven(account, session.proven.password) else None

    def end(self, token: str) -> None:
        self._by_digest.pop(token_digest(token), None)

    def begin(self, account: Account, replaced: str) -> str:
        """Start a session in place of `replaced`, and return its token.

        If both are the same account's, the form token is kept, so forms in other tabs still work.
        """
        form_token, earlier = secrets.token_urlsafe(32), self.find(replaced)
        if earlier and earlier.proven.id == account.id:
            form_token = earlier.form_token
        self.end(replaced)
        own = [key for key, each in self._by_digest.items() if each.proven.id == account.id]
        if len(own) >= SESSIONS_PER_ACCOUNT:
            del self._by_digest[own[0]]
        token, now = secrets.token_urlsafe(32), self._bot.loop.clock.monotonic()
        self._by_digest[token_digest(token)] = Session(account, form_token, now)
        return token
