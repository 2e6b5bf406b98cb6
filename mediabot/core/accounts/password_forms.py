"""Tells a password that was meant for a server or its services from talk about passwords.

A line that opens with a slash was meant for the client, so its form is enough. Without one it may
be a sentence, such as "login is broken", so its words must look like credentials too.
"""

import re
from collections.abc import Callable, Sequence

from mediabot.text import lazy_pattern, nearest

ARGUMENTS_MAX = 4  # More make a sentence.

# A client's commands that take a recipient, and their usual mistypings.
_SENDING = frozenset({"msg", "mgs", "smg", "msgg", "m", "query", "privmsg", "notice", "squery"})
_RAW = frozenset({"quote", "raw"})
_SERVICES = frozenset({"ns", "cs", "os", "nickserv", "chanserv", "operserv", "authserv"})
_LOGINS = frozenset({"identify", "id", "ident", "login", "auth", "oper"})
_VERBS = _LOGINS | {"register", "ghost", "regain", "recover", "release", "drop", "group", "link"}
_VERBS |= {"pass", "password", "passwd", "newpass", "setpass", "verify", "confirm"}
_CONNECTING = frozenset({"server", "connect"})
_SENTENCE_WORD = lazy_pattern(
    "(?:a|again|an|and|are|as|at|broken|by|down|failed|fails|first|for|help|here|in|is|it|me|my|no"
    "|not|now|of|on|or|please|still|that|the|this|to|via|was|with|work|worked|works|you|your"
    "|yourself|ça|de|du|en|est|la|le|les|marche|ne|pas|pour|sur|un|une)[.,!?]*",
    re.IGNORECASE,
)
_PLACEHOLDER = lazy_pattern(
    r"<.*>\W*|\[.*\]|[*.…]+|(?:your|my|new)?[_-]?pass(?:word)?\W*|motdepasse"
)
_PLAIN_WORD = lazy_pattern(r"\W*(?:[^\W\d_]+(?:[-'’][^\W\d_]+)*|[\d.]{1,5})\W*")

# One of these is among the first two words of any form that has no slash.
OPENING_WORDS = _SENDING | _RAW | _SERVICES | _VERBS | {"nickserv:", "nickserv,"}
# A client's command further on in a line: "lol/msg NickServ identify hunter2".
EMBEDDED = lazy_pattern(r"/(?:msg|ns|nickserv|oper|quote|MSG|NS|NickServ) ")


def looks_like_a_password(word: str) -> bool:
    """Tell whether a word is too odd for talk, by its digits, signs or capitals."""
    if len(word) < 5 or "://" in word or _PLACEHOLDER.fullmatch(word.lower()):
        return False
    return not _PLAIN_WORD.fullmatch(word) or word[1:] not in {word[1:].lower(), word[1:].upper()}


def reads_as_a_sentence(words: Sequence[str]) -> bool:
    return len(words) > ARGUMENTS_MAX or any(map(_SENTENCE_WORD.fullmatch, words))


def after_recipient(words: Sequence[str], slashed: bool, is_bot: Callable[[str], bool]) -> int:
    """Return where the message starts in a line that names who it is for, or else 0."""
    first = words[0].lower().rstrip(":,")
    if first in _SERVICES or is_bot(first):
        return 1
    if first in _RAW and words[1:]:
        return 1 + after_recipient(words[1:], slashed, is_bot)
    if len(words) < 3 or first in _VERBS or first == "me":
        return 0
    to = words[1].lower().rstrip(":,")
    is_service = to.endswith("serv") or to.partition("@")[0] in {"x", "q"} or is_bot(to)
    return 2 if slashed or (first in _SENDING and is_service) else 0


def holds_password(words: Sequence[str], *, slashed: bool, sent: bool) -> bool:
    """Judge a message, such as `identify hunter2`. It is `sent` if a recipient came before it."""
    verb, arguments = words[0].lower(), words[1:]
    if verb == "set" and sent:  # `set password X`, or `set #channel password X`.
        named = (at for at, word in enumerate(arguments[:2]) if word.lower().startswith("pass"))
        arguments = arguments[next(named, len(arguments)) + 1 :]
    elif verb not in _VERBS and not (sent and slashed and nearest(verb, _VERBS)):
        return False
    if not arguments or _PLACEHOLDER.fullmatch(arguments[-1].lower()):
        return False
    if not (slashed or sent):
        is_short = len(arguments) <= 2 and not reads_as_a_sentence(arguments)
        return is_short and verb in _LOGINS - {"id"} and looks_like_a_password(arguments[-1])
    is_odd = any(map(looks_like_a_password, arguments[:ARGUMENTS_MAX]))
    if slashed:
        return is_odd or len(arguments) <= 2 or not reads_as_a_sentence(arguments)
    # `ns id swordfish` is a login, but `os release notes` is talk.
    return (is_odd or verb in {*_LOGINS, "set"}) and not reads_as_a_sentence(arguments)


def holds_key(words: Sequence[str]) -> bool:
    """Judge a client's command that may carry a channel's key or a server's password."""
    verb, arguments = words[0].lower(), words[1:]
    if verb in {"join", "j"}:
        return len(arguments) == 2 and arguments[0][0] in "#&" and not _is_no_key(arguments[1])
    if verb == "mode" or "mlock" in map(str.lower, arguments):
        return any(re.fullmatch(r"\S*\+[a-zA-Z]*k\S*", word) for word in arguments[:-1])
    positional = [word for word in arguments if word[0] != "-"]
    return verb in _CONNECTING and len(positional) >= 3


def _is_no_key(word: str) -> bool:
    return word[0] in "#&" or reads_as_a_sentence([word])
