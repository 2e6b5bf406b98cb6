"""Writing channel modes, and reading those that a channel is to keep."""

from collections.abc import Iterable

from mediabot.irc.isupport import ISupport, ModeChange
from mediabot.runtime.errors import Refusal

KEPT_MODES_MAX_CHARS = 64


def format_modes(changes: Iterable[ModeChange]) -> list[str]:
    """Return MODE's parameters after the channel, such as `["+ov-m", "ann", "ben"]`."""
    letters, arguments, sign = "", [], ""
    for adding, letter, argument in changes:
        if sign != "-+"[adding]:
            sign = "-+"[adding]
            letters += sign
        letters += letter
        arguments += [argument] if argument else []
    return [letters, *arguments]


def read_kept_modes(isupport: ISupport, text: str) -> str:
    """Check what somebody typed, such as `+ntl-i 50`, and return it in its plain form."""
    words = text.split()
    if words[0][0] not in "+-" or len(text) > KEPT_MODES_MAX_CHARS or not text.isascii():
        raise _malformed()
    # `+nt -i` is as natural as `+nt-i`.
    letters = "".join(word for word in words if word[0] in "+-")
    arguments = [word for word in words if word[0] not in "+-"]
    changes = isupport.parse_modes([letters, *arguments])
    for adding, letter, argument in changes:
        if letter == "k":
            raise Refusal("Set the key with: chanset key <key>", "Pour la clé : chanset key <clé>")
        if letter not in isupport.setting_modes:
            known = "".join(sorted(set(isupport.setting_modes) - {"k"}))
            raise Refusal(
                f"I cannot keep the mode {letter}. This server has: {known}",
                f"Je ne peux pas maintenir le mode {letter}. Ce serveur a : {known}",
            )
        if isupport.takes_argument(letter, adding) and not _fits(letter, argument):
            raise _malformed()
    kept = format_modes(changes)
    if (
        not changes
        or kept[1:] != arguments
        or len({each.letter for each in changes}) < len(changes)
    ):
        raise _malformed()
    return " ".join(kept)


def _fits(letter: str, argument: str) -> bool:
    if letter == "l":
        return argument.isdigit() and argument[0] != "0" and len(argument) < 6
    return argument[:1] not in {"", ":"} and argument.isprintable()


def _malformed() -> Refusal:
    return Refusal(
        "Give each mode once, with its value if it takes one: +nt, or +ntl-i 50, or none.",
        "Donnez chaque mode une fois, avec sa valeur s'il en a une : +nt, +ntl-i 50 ou none.",
    )
