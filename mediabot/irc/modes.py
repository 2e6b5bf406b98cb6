"""Writing channel modes, reading those that a channel is to keep, and how servers rewrite masks."""

import functools
import itertools
import re
from collections.abc import Iterable

from mediabot.irc.isupport import ISupport, ModeChange
from mediabot.irc.state import Channel
from mediabot.runtime.errors import Refusal

KEPT_MODES_MAX_CHARS = 64
FORMS_KEPT = 4096

_ENTRY = re.compile(r"((?:[~$]?[a-z-]+:)*)(?:([^!]*)!([^@]*)@(.*)|(.*))", re.IGNORECASE)
# UnrealIRCd 6 and InspIRCd 4 can list an extended ban by its name, whichever was sent.
_EXTBAN_NAMES = {"~q:": "~quiet:", "~a:": "~account:", "m:": "mute:", "R:": "account:"}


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


def needed_change(channel: Channel, wanted: ModeChange) -> ModeChange | None:
    """Return a change of setting, such as `+l 50`, unless the channel is already so."""
    is_so = channel.modes.get(wanted.letter) == (wanted.argument if wanted.adding else None)
    return None if is_so else wanted


def rewritten_forms(isupport: ISupport, entry: str) -> list[str]:
    """Return, folded, the other ways in which servers are known to list an entry."""
    nick_length = isupport.number("MAXNICKLEN", isupport.number("NICKLEN", 30))
    lengths = nick_length, isupport.number("USERLEN", 10), isupport.number("HOSTLEN", 63)
    return [isupport.fold(form) for form in _rewritten_forms(entry, lengths)]


@functools.lru_cache(FORMS_KEPT)
def _rewritten_forms(entry: str, lengths: tuple[int, int, int]) -> tuple[str, ...]:
    match = _ENTRY.fullmatch(entry)
    if match is None:
        return ()
    prefix, *parts, other = match.groups()
    masks = [other]
    if other is None:
        # A part that is too long loses its end, or on ircu its beginning.
        cuts = (
            dict.fromkeys([part, part[:most], f"*{part[1 - most :]}"] if part[most:] else [part])
            for part, most in zip(parts, lengths, strict=True)
        )
        masks = ["{}!{}@{}".format(*each) for each in itertools.product(*cuts)]
    forms = (
        start + mask
        for start in (prefix, _EXTBAN_NAMES.get(prefix))
        if start is not None
        for mask in masks
    )
    return tuple(form for form in forms if form != entry)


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
            raise Refusal("Set the key with: chanset key <key>")
        if letter not in isupport.setting_modes:
            known = "".join(sorted(set(isupport.setting_modes) - {"k"}))
            raise Refusal(
                "I cannot keep the mode {letter}. This server has: {known}",
                letter=letter,
                known=known,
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
        "Give each mode once, with its value if it takes one: +nt, or +ntl-i 50, or none."
    )
