"""What a server says about itself in 005, and the reading of names and modes that follows."""

import fnmatch
import functools
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from mediabot.irc.families import UNKNOWN

TOKENS_MAX = 256  # Further ones are ignored.
ARGUMENTS_MAX = 12  # Modes or nicks in one line, where the server sets no limit.
USUAL_LIST_SIZE = 100  # Of a ban list, where the server does not say.
DEFAULT_CASEMAPPING = "rfc1459"

_UPPER = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_LOWER = _UPPER.lower()
_STRICT = bytes.maketrans(_UPPER + b"[]\\", _LOWER + b"{}|")
_CASE_TABLES = {
    "ascii": bytes.maketrans(_UPPER, _LOWER),
    "rfc1459": bytes.maketrans(_UPPER + b"[]\\~", _LOWER + b"{}|^"),
    "strict-rfc1459": _STRICT,
    "rfc1459-strict": _STRICT,
}
_PUNCTUATION = b"!\"#$%&'()*+,./:;<=>?@~"  # All that no nick holds.


def folder(casemapping: str) -> Callable[[str], str]:
    """Return the one function that makes names comparable on a network."""
    table = _CASE_TABLES.get(casemapping)
    if table is None:  # The Unicode mappings: rfc7613, rfc8265.
        return str.lower
    return lambda name: name.encode().translate(table).decode()


@functools.lru_cache(maxsize=len(_CASE_TABLES))
def _words_table(casemapping: str) -> bytes:
    """Return the table that folds ASCII and turns punctuation into spaces, in one pass."""
    spaces = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
    return spaces.translate(_CASE_TABLES.get(casemapping))


@functools.lru_cache(maxsize=4096)
def _mask_pattern(mask: str) -> re.Pattern[str]:
    # fnmatch's patterns never backtrack exponentially. `[` is a plain letter on IRC.
    return re.compile(fnmatch.translate(mask.replace("[", "[[]")))


@functools.lru_cache(maxsize=TOKENS_MAX)
def _positive(value: str, default: int) -> int:
    return int(value) if re.fullmatch(r"[1-9][0-9]{0,5}", value) else default


class ModeChange(NamedTuple):
    adding: bool
    letter: str
    argument: str = ""


class ISupport:
    def __init__(self, casemapping: str = DEFAULT_CASEMAPPING) -> None:
        self.tokens: dict[str, str] = {}
        self.family = UNKNOWN  # From 002 or 004.
        self._assumed_casemapping = casemapping
        self.update([])

    def update(self, tokens: Iterable[str]) -> None:
        for token in tokens:
            name, _, value = token.partition("=")
            if name.startswith("-"):
                self.tokens.pop(name[1:], None)
            elif name in self.tokens or len(self.tokens) < TOKENS_MAX:
                self.tokens[name] = value.replace("\\x20", " ")
        self.casemapping = self.tokens.get("CASEMAPPING", "").lower() or self._assumed_casemapping
        self.fold = folder(self.casemapping)
        self._is_unicode = self.casemapping not in _CASE_TABLES
        self._words_table = _words_table(self.casemapping)
        self.channel_types = tuple(self.tokens.get("CHANTYPES", "#&"))
        letters, _, symbols = self.tokens.get("PREFIX", "(ov)@+")[1:].partition(")")
        self.status_letters = letters[: len(symbols)]  # Highest first.
        self.status_symbols = symbols[: len(letters)]
        self.symbols_to_letters = str.maketrans(self.status_symbols, self.status_letters)
        kinds = (self.tokens.get("CHANMODES", "beI,k,l,imnpst") + ",,,").split(",")
        self.list_modes, self._always_argument, self._argument_when_set = kinds[:3]
        self.setting_modes = "".join(kinds[1:4])

    def number(self, name: str, default: int) -> int:
        return _positive(self.tokens.get(name, ""), default)

    @property
    def modes_per_line(self) -> int:
        """How many changes with an argument one MODE may carry."""
        return ARGUMENTS_MAX if self.tokens.get("MODES") == "" else self.number("MODES", 3)

    @property
    def kicks_per_line(self) -> int:
        most = self._limits("TARGMAX").get("KICK")
        if most is None:
            return self.family.kick_targets
        return ARGUMENTS_MAX if most == "" else _positive(most, 1)

    def list_limit(self, letter: str) -> tuple[str, int]:
        """Return the lists that share a limit with this one, itself included, and the limit."""
        for letters, most in self._limits("MAXLIST").items():
            if letter in letters:
                return letters, _positive(most, USUAL_LIST_SIZE)
        return letter, self.number("MAXBANS", USUAL_LIST_SIZE)

    def _limits(self, name: str) -> dict[str, str]:
        """Read a token such as `TARGMAX=KICK:4,JOIN:`."""
        return dict(each.partition(":")[::2] for each in self.tokens.get(name, "").split(","))

    def is_channel(self, name: str) -> bool:
        return name.startswith(self.channel_types)

    def words_in(self, text: str) -> list[str]:
        """Return a line's words, folded and without punctuation, to look up as nicks."""
        spaced = text.encode().translate(self._words_table).decode()
        return (spaced.lower() if self._is_unicode else spaced).split()

    def matches(self, mask: str, source: str) -> bool:
        """Match `nick!user@host` against a mask with `*` and `?`."""
        return _mask_pattern(self.fold(mask)).match(self.fold(source)) is not None

    def takes_argument(self, letter: str, adding: bool) -> bool:
        always = self.status_letters + self.list_modes + self._always_argument
        return letter in always or (adding and letter in self._argument_when_set)

    def parse_modes(self, params: Sequence[str]) -> list[ModeChange]:
        """Read a channel's mode string and the parameters after it."""
        arguments = iter(params[1:])
        changes, adding = [], True
        for letter in params[0]:
            if letter in "+-":
                adding = letter == "+"
            elif letter.isascii():
                argument = next(arguments, "") if self.takes_argument(letter, adding) else ""
                changes.append(ModeChange(adding, letter, argument))
        return changes
