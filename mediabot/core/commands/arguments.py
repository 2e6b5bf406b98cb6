"""Typed arguments. The same declaration parses a command's words and writes its usage line.

A converter raises `ValueError` for a word that is not its kind: an optional argument then
passes the word on, and a required one shows the usage. `Refusal` says exactly what is wrong.
"""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

from mediabot.config.sections.connection import ENCODING
from mediabot.runtime.errors import Refusal
from mediabot.store.accounts import Account
from mediabot.store.channels import SERVICES_MARK, ServicesAccount
from mediabot.text import lazy_pattern, plain, shorten

if TYPE_CHECKING:
    from mediabot.core.commands.calls import Call
    from mediabot.core.rooms import Room

# A private feed's token may be anywhere in its address but the host.
URL_SECRET = lazy_pattern(r"(?:://|\.\w+(?=[/?]))(?:([^\s/]*)@)?[^\s/?#]*[/?#]?(\S*)")
UNDECODED = "\ufffd"  # Stands for bytes that were not in the connection's encoding.
NICK_MAX_BYTES = 64

# A nick as clients complete it (`zoe:`) or show it (`@zoe`, `<+zoe>`).
_MARKED_NICK = lazy_pattern(r"[<(]?[~&@%+]*([^!@.:,;$<>()]+)[>)]?[:,;.]?")
_SERVICES_NAME = lazy_pattern(r"[^!@$#,:*?]{1,64}")


class UsageError(Exception):
    """The words do not fit the declaration."""


class Word:
    """One word. Left out, an optional argument is None.

    `secret` is for an argument that may hold a key or a token. It is looked for in all the text
    after the command's name, since that may not parse, and what its groups match is never kept.
    """

    audited = True
    audit_pattern = ""
    screened = True  # By the filters of the channel that the command is about.
    takes_undecoded = False  # Bytes in another encoding are refused, or they would be stored wrong.
    secret: re.Pattern[str] | None = None
    given: str | None = None  # Its text, when that comes from a form's field and not from a line.

    def __init__(
        self,
        name: str,
        convert: "Callable[[Call, str], Any] | None" = None,
        *,
        optional: bool = False,
    ) -> None:
        self.name = name
        self.optional = optional
        self._convert = convert

    @property
    def usage(self) -> str:
        return f"[{self.name}]" if self.optional else f"<{self.name}>"

    def hiding(self, secret: re.Pattern[str]) -> Self:
        self.secret = secret
        return self

    def audited_after(self, earlier: str) -> Self:
        """Audit this argument too when the words before it match, as a setting's name may."""
        self.audit_pattern = earlier
        return self

    def is_audited(self, earlier: Sequence[str]) -> bool:
        pattern = self.audit_pattern
        return self.audited or bool(pattern and re.fullmatch(pattern, " ".join(earlier).lower()))

    def holding(self, text: str) -> Self:
        """Return a copy that must parse exactly this text. It is optional only for empty text."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), given=text, optional=self.optional and not text)
        return twin

    def split(self, text: str) -> tuple[str, str]:
        return first_word(text)

    def whole(self, text: str) -> str:
        """Return the text as this one argument. Raise `UsageError` if words are left over."""
        word, rest = self.split(text)
        if rest:
            raise UsageError
        return word

    def convert(self, call: "Call", word: str) -> Any:
        return self._convert(call, word) if self._convert else word


class Nick(Word):
    """A nick, without the marks that clients put around one. Any other word is left as it is."""

    def __init__(self, name: str = "nick", *, optional: bool = False) -> None:
        super().__init__(name, optional=optional)

    def convert(self, call: "Call", word: str) -> str:
        return bare_nick(word)


class Secret(Word):
    """A word that must never be logged. Typed in a channel, its whole line is dropped."""

    audited = False
    takes_undecoded = True  # A password that was set from such a client must go on working.


class Rest(Word):
    """All the remaining text, which stays out of the audit trail."""

    audited = False

    def __init__(self, name: str, *, max_bytes: int = 0, optional: bool = False) -> None:
        super().__init__(name, optional=optional)
        self._max_bytes = max_bytes

    def split(self, text: str) -> tuple[str, str]:
        return text, ""

    def convert(self, call: "Call", word: str) -> str:
        if self._max_bytes and (size := len(word.encode())) > self._max_bytes:
            raise Refusal(
                "That is too long: {size} bytes, and the limit is {most}.",
                size=size,
                most=self._max_bytes,
            )
        return word


class Phrase(Rest):
    """Remaining text that the handler takes apart itself. Its name is its whole usage."""

    @property
    def usage(self) -> str:
        return self.name


class Integer(Word):
    def __init__(self, name: str, least: int, most: int, *, optional: bool = False) -> None:
        super().__init__(name, optional=optional)
        self._least = least
        self._most = most

    def convert(self, call: "Call", word: str) -> int:
        if not self._least <= int(word) <= self._most:
            raise Refusal(
                "{usage} goes from {least} to {most}.",
                usage=self.usage,
                least=self._least,
                most=self._most,
            )
        return int(word)


class Choice(Word):
    """One of some words, in any letter case. The value is the declared spelling."""

    def __init__(self, *words: str, optional: bool = False) -> None:
        super().__init__("|".join(words), optional=optional)
        self._words = words

    def convert(self, call: "Call", word: str) -> str:
        return self._words[[each.lower() for each in self._words].index(word.lower())]


def first_word(text: str) -> tuple[str, str]:
    words = text.split(None, 1)
    return (words[0], words[1].strip()) if len(words) > 1 else ("".join(words), "")


def bare_nick(word: str) -> str:
    word = plain(word)
    marked = _MARKED_NICK.fullmatch(word)
    return shorten(marked[1], NICK_MAX_BYTES) if marked else word


def parse(call: "Call", arguments: Sequence[Word], text: str) -> tuple[list[Any], list[str]]:
    """Return the values, and the words that the audit trail may keep."""
    values: list[Any] = []
    audited: list[str] = []
    for argument in arguments:
        given = argument.given
        word, rest = argument.split(text) if given is None else (argument.whole(given), "")
        if UNDECODED in word and not argument.takes_undecoded:
            raise wrong_encoding(call)
        try:
            if not plain(word):  # Formatting alone is no word.
                raise ValueError
            values.append(argument.convert(call, word))
        except ValueError:
            if not argument.optional:
                raise UsageError from None
            values.append(None)
        else:
            text = rest
            audited += [word] if argument.is_audited(audited) else []
    if text:
        raise UsageError
    return values, audited


def wrong_encoding(call: "Call") -> Refusal:
    expected = call.network.config[ENCODING].upper() if call.user else "UTF-8"
    return Refusal(
        "I could not read some of those characters: your client's encoding is not {expected}. Set "
        "it to {expected}, and send that again.",
        expected=expected,
    )


def an_account(call: "Call", name: str) -> Account:
    named = call.bot.directory.account_named
    if account := named(name) or named(bare_nick(name)):
        return account
    name = shorten(name, 40)
    raise Refusal("There is no account called {name}.", name=name)


def a_holder(call: "Call", word: str) -> Account | ServicesAccount:
    """Whoever can hold a level on a channel: an account, or `$a:` and a services account."""
    if not word.lower().startswith(SERVICES_MARK):
        return an_account(call, word)
    name = word[len(SERVICES_MARK) :]
    if not (_SERVICES_NAME.fullmatch(name) and name.isprintable()):
        raise Refusal("Name one services account, with no wildcard: $a:name")
    return ServicesAccount(call.network.fold(name))


def a_room(call: "Call", name: str) -> "Room":
    """A channel that the caller may know about. A secret one looks like an unknown one."""
    if not call.network.state.isupport.is_channel(name):
        raise ValueError
    room = call.network.room(name)
    if room and call.may_read(room):
        return room
    name = shorten(name, 60)
    raise Refusal(
        "{channel} is not a channel of mine that you are in or have rights on.", channel=name
    )
