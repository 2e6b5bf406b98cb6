"""Password hashes, one-time codes, and the limit on attempts.

Hashing takes about 0.1 s and 32 MiB: use a thread.
"""

import os
from collections.abc import Collection
from typing import NamedTuple

from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal
from mediabot.runtime.limits import RateLimit
from mediabot.runtime.loop import Clock

PASSWORD_MIN_CHARS = 8
PASSWORD_MAX_CHARS = 200
SCRYPT_COST = (1 << 15, 8, 1)  # n, r and p. Each hash records its own.
ATTEMPTS_MAX = 5  # Failed, from one address and against one account, in each window.
ATTEMPT_WINDOW_SECONDS = 60
HASHING_MAX = 8  # Checks waiting at once. More are refused.
HASHING_RESERVED = 4  # Further checks, for addresses that have logged in before.
NAME_MAX_CHARS = 64
WRONG = Text("Wrong name or password.")
TOO_MANY = Text("Too many attempts. Try again in a minute.")

Attempt = list[tuple[str, ...]]


class Origin(NamedTuple):
    """Where an attempt comes from."""

    service: str  # "irc", "partyline" or "console". Each counts its own failures.
    address: str  # `user@host` on IRC, else an IP address.
    network: str = ""
    nick: str = ""

    def __str__(self) -> str:
        return f"{self.nick}!{self.address}" if self.nick else self.address


class Attempts:
    """Limits password attempts. Each counts as it begins, so parallel guesses gain nothing.

    Strangers share one allowance for each account. An address that has logged in to the account
    before has an allowance of its own, so that strangers cannot lock the account's owner out.
    """

    def __init__(self, clock: Clock) -> None:
        self._failures = RateLimit(clock)
        self._under_way = 0

    def begin(self, name: str, origin: Origin, known: Collection[str] = ()) -> Attempt:
        """Count one attempt, or refuse it. The account has logged in from the `known` addresses."""
        service, host = origin.service, _host(origin.address)
        name = name.lower()[:NAME_MAX_CHARS]
        keys: Attempt = [("account", service, name), ("address", service, host)]
        most_under_way = HASHING_MAX
        if host in map(_host, known):
            # Others on a shared host must not use up the allowance of the exact `user@host`.
            keys = [("known", service, name, origin.address if origin.address in known else host)]
            most_under_way += HASHING_RESERVED
        limit = (ATTEMPTS_MAX, ATTEMPT_WINDOW_SECONDS)
        if self._under_way >= most_under_way or any(
            self._failures.wait(key, *limit) for key in keys
        ):
            raise Refusal(TOO_MANY)
        self._under_way += 1
        for key in keys:
            self._failures.take(key, *limit)
        return keys

    def end(self, attempt: Attempt, *, proven: bool) -> None:
        self._under_way -= 1
        for key in attempt if proven else ():
            self._failures.give_back(key)


def _host(address: str) -> str:
    return address.rpartition("@")[2]


def check_strength(password: str) -> None:
    if "\ufffd" in password:
        raise Refusal("Some characters of that password were lost. Check your client's encoding.")
    fits = PASSWORD_MIN_CHARS <= len(password) <= PASSWORD_MAX_CHARS
    if not fits or not password.isprintable() or " " in password:
        raise Refusal(
            "A password is {least} to {most} characters, no spaces.",
            least=PASSWORD_MIN_CHARS,
            most=PASSWORD_MAX_CHARS,
        )


def new_code() -> str:
    return os.urandom(8).hex()


def token_digest(token: str) -> str:
    """A random token is too long to guess, so a fast hash will do."""
    import hashlib

    return hashlib.sha256(token.encode()).hexdigest()


def hash_password(password: str) -> str:
    return _scrypt(password, os.urandom(16), *SCRYPT_COST)


def verify(password: str, stored: str) -> bool:
    """Check a password against its hash.

    An empty hash matches nothing but takes as long, so timing does not reveal who has an account.
    """
    if not stored:
        hash_password(password)
        return False
    if is_imported(stored):
        from mediabot.core.accounts import old_passwords

        return old_passwords.verify(password, stored)
    _, n, r, p, salt, _ = stored.split("$")
    return same(_scrypt(password, bytes.fromhex(salt), int(n), int(r), int(p)), stored)


def is_imported(stored: str) -> bool:
    """Tell whether a hash is still in another program's form."""
    return not stored.startswith("scrypt$")


def same(given: str, secret: str) -> bool:
    import hmac

    return hmac.compare_digest(given.encode(), secret.encode())


def _scrypt(password: str, salt: bytes, n: int, r: int, p: int) -> str:
    import hashlib  # It loads OpenSSL, which a bot without TLS otherwise never needs.

    key = hashlib.scrypt(password.encode(), salt=salt, n=n, r=r, p=p, maxmem=1 << 27, dklen=32)
    return f"scrypt${n}${r}${p}${salt.hex()}${key.hex()}"
