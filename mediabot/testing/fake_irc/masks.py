"""What each server makes of a mask that it is asked to put on a list."""

import re
from collections.abc import Callable

from mediabot.irc.message import complete_mask, split_source

_UNREAL_NAMES = {"a": "account", "c": "channel", "j": "join", "n": "nickchange", "q": "quiet"}
_UNREAL_NAMES |= {"r": "realname", "t": "time"}


def completed(mask: str) -> str:
    """InspIRCd, ngircd and Ergo fill in the missing parts, and cut nothing."""
    if re.fullmatch(r"[A-Z]:.+", mask):
        return mask
    if prefix := re.match(r"m:|~\w+:", mask):
        return prefix[0] + complete_mask(mask[prefix.end() :])
    return complete_mask(mask)


def _keep_end(text: str, length: int) -> str:
    return text if len(text) <= length else "*" + text[1 - length :]


def cut_at_the_end(nick_length: int) -> Callable[[str], str]:
    """Solanum and hybrid keep the start of a part that is too long."""

    def rewrite(mask: str) -> str:
        if mask.startswith("$"):
            return mask
        nick, user, host = split_source(complete_mask(mask))
        return f"{nick[:nick_length]}!{user[:10]}@{host[:63]}"

    return rewrite


def ircu(mask: str) -> str:
    nick, user, host = split_source(complete_mask(mask))
    return f"{nick[:15]}!{_keep_end(user, 10)}@{_keep_end(host, 63)}"


def unreal(mask: str) -> str:
    if extended := re.fullmatch(r"~(\w+):(.+)", mask):
        name, rest = _UNREAL_NAMES.get(extended[1], extended[1]), extended[2]
        return f"~{name}:{unreal(rest) if name in {'quiet', 'join', 'nickchange'} else rest}"
    nick, user, host = split_source(complete_mask(mask))
    return f"{_keep_end(nick, 30)}!{_keep_end(user, 10)}@{_keep_end(host, 63)}"
