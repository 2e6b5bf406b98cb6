"""Writing channel modes, reading those that a channel is to keep, and how servers rewrite masks."""

import functools
import itertools
import re
from collections.abc import Iterable

from mediabot.irc.isupport import ISupport, ModeChange
from mediabot.irc.state import Channel, State
from mediabot.runtime.errors import Refusal
from mediabot.text import lazy_pattern

KEPT_MODES_MAX_CHARS = 64
FORMS_KEPT = 4096

_ENTRY = lazy_pattern(r"((?:[~$]?[a-z-]+:)*)(?:([^!]*)!([^@]*)@(.*)|(.*))", re.IGNORECASE)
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
    if wanted.letter == "k" and not wanted.adding and not is_so:
        # Servers require an argument with `-k`.
        return wanted._replace(argument=channel.modes["k"] or "*")
    return None if is_so else wanted


def reversals(state: State, channel: Channel, changes: Iterable[ModeChange]) -> list[ModeChange]:
    """Return the changes that would undo these. Call this before they are applied.

    Servers also relay changes that have no effect, such as `+o` on an operator. Those are skipped.
    """
    isupport, undo = state.isupport, []
    for change in changes:
        adding, letter, argument = change
        if letter in isupport.status_letters:
            member = state.user(argument)
            is_idle = member is None or (letter in channel.members.get(member, "")) == adding
        elif letter in isupport.list_modes:  # The bot may not have seen all of a list.
            is_idle = adding and isupport.fold(argument) in channel.lists.get(letter, ())
        else:
            is_idle = needed_change(channel, change) is None
            if letter in channel.modes and not is_idle:
                undo.append(ModeChange(True, letter, channel.modes[letter]))
                continue
            argument = argument if isupport.takes_argument(letter, False) else ""
        if not is_idle:
            undo.append(ModeChange(not adding, letter, argument))
    return undo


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


def read_modes(isupport: ISupport, text: str) -> list[ModeChange]:
    """Check the settings that somebody typed, such as `+ntl-i 50`. `-k` needs no key."""
    words = text.split()
    if words[0][0] not in "+-" or len(text) > KEPT_MODES_MAX_CHARS or not text.isascii():
        raise _malformed()
    # `+nt -i` is as natural as `+nt-i`.
    letters = "".join(word for word in words if word[0] in "+-")
    arguments = [word for word in words if word[0] not in "+-"]
    changes = isupport.parse_modes([letters, *arguments])
    wanted = sum(isupport.takes_argument(each.letter, each.adding) for each in changes)
    # Put a bare `-k` last, so that it cannot take the next mode's value.
    if 0 < len(arguments) < wanted:
        bare = (each._replace(argument="") for each in changes)
        (letters,) = format_modes(sorted(bare, key=lambda each: each[:2] == (False, "k")))
        changes = isupport.parse_modes([letters, *arguments])
    for adding, letter, argument in changes:
        if letter in isupport.status_letters + isupport.list_modes:
            raise Refusal(
                "The mode {letter} is about people. For those, use op, voice, ban or quiet.",
                letter=letter,
            )
        if letter not in isupport.setting_modes:
            raise Refusal(
                "There is no mode {letter} here. This server has: {known}",
                letter=letter,
                known="".join(sorted(isupport.setting_modes)),
            )
        needs_value = isupport.takes_argument(letter, adding) and (adding or letter != "k")
        if needs_value and not _fits(letter, argument):
            raise _malformed()
    if (
        not changes
        or format_modes(changes)[1:] != arguments
        or len({each.letter for each in changes}) < len(changes)
    ):
        raise _malformed()
    return changes


def read_kept_modes(isupport: ISupport, text: str) -> str:
    """Check the modes that a channel is to keep, and return them in their plain form."""
    changes = read_modes(isupport, text)
    if any(each.letter == "k" and (each.adding or each.argument) for each in changes):
        raise Refusal("Set the key with: chanset key <key>")
    return " ".join(format_modes(changes))


def _fits(letter: str, argument: str) -> bool:
    if letter == "l":
        return argument.isdigit() and argument[0] != "0" and len(argument) < 6
    return argument[:1] not in {"", ":"} and argument.isprintable()


def _malformed() -> Refusal:
    return Refusal("Give each mode once, with its value if it takes one: +nt, or +ntl-i 50.")
