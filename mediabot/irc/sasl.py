"""SASL mechanisms. Each is a generator that yields our answers and is sent the challenges.

`ValueError` means that the server is not to be trusted.
"""

import base64
import hashlib
import hmac
import secrets
import unicodedata
from collections.abc import Generator

CHUNK_CHARS = 400
CHALLENGE_MAX_CHARS = 8192
ITERATIONS = range(4096, 1_000_001)  # Fewer is weak; more would stall the bot.

Steps = Generator[bytes, bytes, None]


def plain(user: str, password: str) -> Steps:
    yield f"{user}\0{user}\0{password}".encode()


def external() -> Steps:
    yield b""


def scram_sha_256(user: str, password: str, nonce: str) -> Steps:
    """RFC 7677, without channel binding."""
    name = user.replace("=", "=3D").replace(",", "=2C")
    first = f"n={name},r={nonce}"
    challenge = (yield f"n,,{first}".encode()).decode()
    fields = {field[:1]: field[2:] for field in challenge.split(",")}
    iterations = int(fields.get("i", "0"))
    if not fields.get("r", "").startswith(nonce) or iterations not in ITERATIONS:
        raise ValueError("the server's SCRAM challenge is unacceptable")
    secret = unicodedata.normalize("NFKC", password).encode()
    salted = hashlib.pbkdf2_hmac(
        "sha256", secret, base64.b64decode(fields.get("s", "")), iterations
    )
    final = f"c=biws,r={fields['r']}"
    transcript = f"{first},{challenge},{final}".encode()
    client_key = hmac.digest(salted, b"Client Key", "sha256")
    signature = hmac.digest(hashlib.sha256(client_key).digest(), transcript, "sha256")
    proof = bytes(left ^ right for left, right in zip(client_key, signature, strict=True))
    verdict = yield final.encode() + b",p=" + base64.b64encode(proof)
    expected = hmac.digest(hmac.digest(salted, b"Server Key", "sha256"), transcript, "sha256")
    if not hmac.compare_digest(verdict.split(b",")[0], b"v=" + base64.b64encode(expected)):
        raise ValueError("the server does not know the password")
    yield b""


class Authentication:
    """Carries a mechanism over AUTHENTICATE lines."""

    def __init__(self, mechanism: str, user: str, password: str) -> None:
        if mechanism == "SCRAM-SHA-256":
            self._steps, self._left = scram_sha_256(user, password, secrets.token_urlsafe(24)), 3
        else:
            self._steps = plain(user, password) if mechanism == "PLAIN" else external()
            self._left = 1
        self._started = False
        self._challenge = ""

    @property
    def complete(self) -> bool:
        """Until this is true, a server's claim of success proves nothing."""
        return self._left == 0

    def answer(self, chunk: str) -> list[str]:
        """Take one chunk from the server, and return the chunks to send."""
        self._challenge += "" if chunk == "+" else chunk
        if self.complete or len(self._challenge) > CHALLENGE_MAX_CHARS:
            raise ValueError("the server's challenge is unexpected")
        if len(chunk) == CHUNK_CHARS:
            return []
        challenge, self._challenge = base64.b64decode(self._challenge), ""
        reply = self._steps.send(challenge) if self._started else next(self._steps)
        self._started, self._left = True, self._left - 1
        text = base64.b64encode(reply).decode()
        # A last chunk that is full, or none at all, is followed by "+".
        starts = range(0, len(text) + 1, CHUNK_CHARS)
        return [text[start : start + CHUNK_CHARS] or "+" for start in starts]
