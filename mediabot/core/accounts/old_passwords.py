"""Checks the passwords that an import has brought, until a login stores each with scrypt alone.

A bcrypt hash is kept as it came, and is checked by the system's libcrypt: in Python, one check
would take half a minute. A SHA-1 digest is too quick to guess at, so it is wrapped in scrypt.
"""

import hashlib
import re

from mediabot.core.accounts import passwords
from mediabot.runtime.errors import Unavailable

WRAPPED_SHA1 = "sha1+"
BCRYPT_BYTES = 72  # The rest of a password does not count.
CRYPT_DATA_BYTES = 1 << 18  # More than `struct crypt_data` takes in any library.

# A cost over 15 would hold up every login for many seconds.
_BCRYPT = re.compile(r"\$2[aby]\$(?:0[4-9]|1[0-5])\$[./A-Za-z0-9]{53}")


def is_bcrypt(stored: str) -> bool:
    return bool(_BCRYPT.fullmatch(stored))


def wrap_sha1(digest: str) -> str:
    """Take the hex SHA-1 of a password's binary SHA-1, as MySQL's `PASSWORD()` makes it."""
    return WRAPPED_SHA1 + passwords.hash_password(digest.lower())


def verify(password: str, stored: str) -> bool:
    if stored.startswith(WRAPPED_SHA1):
        digest = hashlib.sha1(hashlib.sha1(password.encode()).digest()).hexdigest()
        return passwords.verify(digest, stored.removeprefix(WRAPPED_SHA1))
    if not is_bcrypt(stored) or "\0" in password:  # C would stop reading at a NUL.
        return False
    return passwords.same(bcrypt(password, stored), stored)


def works() -> bool:
    """Tell whether this system can check bcrypt hashes."""
    try:
        return bool(bcrypt("", "$2b$04$" + "." * 22))
    except Unavailable:
        return False


def bcrypt(password: str, setting: str) -> str:
    """Hash with the cost and the salt that open `setting`. Other threads run meanwhile."""
    missing = Unavailable("no_libcrypt", "an old password cannot be checked without libcrypt1")
    try:
        import ctypes

        crypt = ctypes.CDLL("libcrypt.so.1").crypt_r
    except (ImportError, OSError, AttributeError) as error:
        raise missing from error
    crypt.restype = ctypes.c_char_p
    data = ctypes.create_string_buffer(CRYPT_DATA_BYTES)
    hashed: bytes | None = crypt(password.encode()[:BCRYPT_BYTES], setting.encode(), data)
    if not hashed or not hashed.startswith(b"$2"):
        raise missing
    return hashed.decode()
