"""Messages: written in English where they are used, and worded for each reader at the last moment.

Only a message's own wording, or its translation, is ever a template. Its values stay text.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from mediabot.i18n.codes import ENGLISH as ENGLISH
from mediabot.i18n.codes import FRENCH as FRENCH
from mediabot.i18n.codes import languages as languages

if TYPE_CHECKING:
    from mediabot.i18n.catalogues import Conventions

Language = str  # A code, such as "fr": the name of its catalogues.

_NO_VALUES: dict[str, object] = {}  # Shared by the hundreds of messages that have none.


class Text:
    """A message, such as `Text("{nick} is not here.", nick=nick)`. `str` gives its English.

    A value may be another message. With no values, braces are ordinary characters. `context`
    tells apart two meanings of the same English. A plugin may give its French as a second
    argument, in place of a catalogue.
    """

    __slots__ = ("_context", "_english", "_french", "_values")

    def __init__(
        self, english: str, french: str | None = None, /, context: str = "", **values: object
    ) -> None:
        self._english = english
        self._french = french
        self._context = context
        self._values = values or _NO_VALUES

    def __str__(self) -> str:
        return self._english.format_map(self._values) if self._values else self._english

    def __repr__(self) -> str:
        return f"<Text {str(self)!r}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Text) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def translate(self, language: Language) -> str:
        from mediabot.i18n import catalogues

        if self._french is not None:
            return self._fill(self._french if language == FRENCH else None, language)
        key = catalogues.key_of(self._english, self._context)
        return self._fill(catalogues.load(language).find(key, self._values.get("count")), language)

    def in_every_language(self, home: str) -> list[str]:
        """Return all its wordings, without loading any catalogue but those of this folder."""
        from mediabot.i18n import catalogues

        key, count = catalogues.key_of(self._english, self._context), self._values.get("count")
        return [
            self._fill(catalogues.load(code, home).find(key, count), code) for code in languages()
        ]

    def _template(self) -> str:
        return self._english

    def _fill(self, translation: str | None, language: Language) -> str:
        """Use the English if the translation is missing, or has faulty placeholders."""
        if not self._values:
            return self._english if translation is None else translation
        values = {
            name: value.translate(language) if isinstance(value, Text) else value
            for name, value in self._values.items()
        }
        try:
            return (translation or self._template()).format_map(values)
        except (LookupError, ValueError, AttributeError, TypeError):
            return self._template().format_map(values)


class Plural(Text):
    """A message whose form follows a number: `Plural("{count} day", "{count} days", count=3)`."""

    __slots__ = ("_singular",)

    def __init__(
        self, singular: str, plural: str, /, *, count: int, context: str = "", **values: object
    ) -> None:
        super().__init__(plural, context=context, count=count, **values)
        self._singular = singular

    def __str__(self) -> str:
        return self._template().format_map(self._values)

    def _template(self) -> str:
        return self._singular if self._values["count"] == 1 else self._english


class Noun(Text):
    """A thing that is counted later: `Noun("quote", "quotes")`. Alone, it reads as its plural."""

    __slots__ = ("_singular",)

    def __init__(self, singular: str, plural: str, /, context: str = "") -> None:
        super().__init__(plural, context=context)
        self._singular = singular

    def counted(self, count: int) -> Text:
        things = _Inflected(self._singular, self._english, count=count, context=self._context)
        return Text("{count} {things}", count=count, things=things)


class _Inflected(Plural):
    """A noun's form for a number. It declares no message: the `Noun` has done that."""

    __slots__ = ()


class Series(Text):
    """Several messages, or plain strings, with a separator between them."""

    __slots__ = ("_parts", "_separator")

    def __init__(self, parts: Iterable[Text | str], separator: str = " ") -> None:
        self._parts = tuple(parts)
        self._separator = separator

    def __str__(self) -> str:
        return self._separator.join(map(str, self._parts))

    def translate(self, language: Language) -> str:
        return self._separator.join(render(part, language) for part in self._parts)


def render(message: Text | str, language: Language) -> str:
    """Word a message. A plain string is somebody's own text, and is not translated."""
    if language == ENGLISH or isinstance(message, str):
        return str(message)
    return message.translate(language)


def _conventions_of(language: Language) -> "Conventions":
    from mediabot.i18n import catalogues

    return catalogues.conventions_of(language)


def english_name(language: Language) -> str:
    """Name a language as an AI prompt does: "French"."""
    return _conventions_of(language).name


def own_name(language: Language) -> str:
    """Name a language as its speakers do: "français"."""
    return _conventions_of(language).own_name


def format_number(number: float, language: Language, *, grouped: bool = True) -> str:
    """Write a number with the language's decimal mark, and its mark between thousands."""
    conventions = _conventions_of(language)
    whole, point, fraction = format(number, "," if grouped else "").partition(".")
    return whole.replace(",", conventions.thousands) + (point and conventions.decimal) + fraction


def yes_no(value: bool) -> Text:
    return Text("yes") if value else Text("no")


def span(seconds: float) -> Text:
    """Word a length of time by its two largest units: `3 d 4 h`."""
    minutes, seconds = divmod(max(0, int(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days and hours:
        return Text("{days} d {hours} h", days=days, hours=hours)
    if days:
        return Text("{days} d", days=days)
    if hours and minutes:
        return Text("{hours} h {minutes} min", hours=hours, minutes=minutes)
    if hours:
        return Text("{hours} h", hours=hours)
    if minutes and seconds:
        return Text("{minutes} min {seconds} s", minutes=minutes, seconds=seconds)
    if minutes:
        return Text("{minutes} min", minutes=minutes)
    return Text("{seconds} s", seconds=seconds)
