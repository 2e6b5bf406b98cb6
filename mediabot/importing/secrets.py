"""Keeps out of an imported log what the bot would not have logged: passwords and channel keys."""

import re
from collections.abc import Container

from mediabot.core.accounts import password_forms as forms
from mediabot.text import plain

MASK = "*"

_BOT_VERBS = frozenset({"login", "pass", "newpass", "ident", "identify", "register", "auth"})
_CLUES = forms.OPENING_WORDS | _BOT_VERBS
_KEY_SETTING = re.compile(r"(chanset\b.{0,80}?\skey\s+)\S+")
_MARKS = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"


def screen(text: str, account_names: Container[str]) -> str | None:
    """Return what may be kept of a line of talk, or None if it holds a password.

    The names of the accounts are in lower case.
    """
    if "chanset" in text:
        text = _KEY_SETTING.sub(rf"\1{MASK}", text)
    opening = text[:60].lstrip(_MARKS + " ").lower().split(None, 2)[:2]
    if _CLUES.isdisjoint(opening) and not text.startswith("/") and "/msg " not in text:
        return text  # Nearly every line ends here.
    line = plain(text)
    if embedded := forms.EMBEDDED.search(line, 1):
        line = line[embedded.start() :]
    return None if _holds_password(line, account_names) else text


def screen_modes(text: str) -> str:
    """Mask every parameter beside a key, since only the server knows which of them it is."""
    letters, *parameters = text.split(" ")
    return " ".join([letters, *(MASK for _ in parameters)]) if "k" in letters else text


def _holds_password(line: str, account_names: Container[str]) -> bool:
    words = line.lstrip(_MARKS + " ").split()
    if len(words) < 2:
        return False
    slashed, is_command = line[0] in "/\\", line[0] in _MARKS
    if is_command and words[0].lower() in _BOT_VERBS and len(words) <= 4:
        return True
    if is_command and forms.holds_key(words):
        return True
    # The first word may be the old bot's nick, which is not known, so try without it too.
    for verb, *rest in (words, words[1:]):
        if verb.lower() in _BOT_VERBS and len(rest) == 2 and rest[0].lower() in account_names:
            return True
    start = forms.after_recipient(words, slashed, lambda word: False)
    message = words[start:]
    return bool(message) and forms.holds_password(message, slashed=slashed, sent=start > 0)
