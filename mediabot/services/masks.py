"""Whom an entry of a ban list hits: a mask, an address range, or an extended ban.

Only the server can judge most extended bans, such as one on real names. `would_hit` sees through
those that name an account or a channel, or that wrap a mask.
"""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from mediabot.irc.isupport import ISupport
from mediabot.irc.message import complete_mask
from mediabot.irc.state import User

if TYPE_CHECKING:
    from ipaddress import IPv4Network, IPv6Network

PATTERNS_KEPT = 4096

_EXTENDED = re.compile(r"([~!]?)([A-Za-z][A-Za-z-]*)(?::(.*))?")
_IPV6_START = re.compile(r"[a-f]+(?::[0-9a-f*?]*){2,}(?:/\d+)?", re.IGNORECASE)
# UnrealIRCd 6 and InspIRCd 4 advertise letters, and also take these names for them.
_LETTERS = {
    "account": "aR",
    "channel": "cj",
    "realname": "r",
    "quiet": "q",
    "mute": "m",
    "join": "j",
    "nickchange": "n",
    "time": "t",
    "forward": "f",
    "text": "T",
    "country": "CG",
    "certfp": "S",
    "security-group": "G",
    "operclass": "O",
    "unauthed": "U",
    "server": "s",
}


class Extban(NamedTuple):
    name: str  # A letter, or a word such as `realname`.
    value: str | None
    negated: bool


def offered(isupport: ISupport) -> tuple[str, str]:
    """Return the mark with which this server's extended bans start, and their letters."""
    mark, _, letters = isupport.tokens.get("EXTBAN", "").partition(",")
    return mark, letters


def extban(isupport: ISupport, entry: str) -> Extban | None:
    """Read an extended ban, if it is of a kind that this server advertises."""
    mark, letters = offered(isupport)
    found = entry.startswith(mark) and _EXTENDED.fullmatch(entry, len(mark))
    if not found or _IPV6_START.fullmatch(entry) or (found[3] is None and mark != "$"):
        return None
    name = found[2]
    if set(letters).isdisjoint(name if len(name) == 1 else _LETTERS.get(name, "")):
        return None
    return Extban(name, found[3], bool(found[1]))


def account_prefix(isupport: ISupport) -> str:
    mark, letters = offered(isupport)
    usual = "a" if mark else "R"  # InspIRCd has no mark, and uses `R` for accounts.
    declared = min(isupport.tokens.get("ACCOUNTEXTBAN", "").split(","), key=len)
    name = declared or (usual if usual in letters else "")
    return f"{mark}{name}:" if name else ""


def matches(isupport: ISupport, mask: str, user: User) -> bool:
    """Judge a whole `nick!user@host` mask, whose host may be an address range."""
    names, _, host = mask.rpartition("@")
    addresses = address_range(host) if "/" in host else None
    if addresses and addresses == address_range(f"{user.host}/{addresses.prefixlen}"):
        mask = f"{names}@*"
    return isupport.matches(mask, user.source)


def would_hit(isupport: ISupport, entry: str, user: User, realname: str | None = None) -> bool:
    """Tell whether an entry is known to hit somebody."""
    return bool(verdict(isupport, entry, user, realname))


def verdict(isupport: ISupport, entry: str, user: User, realname: str | None = None) -> bool | None:
    """Tell whether an entry hits somebody, or return None if only the server can tell."""
    extended = extban(isupport, entry)
    if extended is None:
        return matches(isupport, complete_mask(entry), user)
    is_match = _judge(isupport, extended, user, realname)
    return None if is_match is None else is_match != extended.negated


def _judge(isupport: ISupport, ban: Extban, user: User, realname: str | None) -> bool | None:
    mark, value = offered(isupport)[0], "*" if ban.value is None else ban.value
    if ban.name == "account" or f"{mark}{ban.name}:" == account_prefix(isupport):
        if mark == "~" and value == "0":  # On UnrealIRCd, `0` means no account.
            return not user.account
        return bool(user.account) and isupport.matches(value, user.account)
    if ban.name in {"r", "realname"}:
        if realname is None:
            return None
        # To UnrealIRCd, an underscore in the ban also stands for a space.
        return isupport.matches(value, realname.replace(" ", "_") if mark == "~" else realname)
    if ban.name in {"channel", "c" if mark else "j"}:
        return any(isupport.matches(value, each.name) for each in user.channels) or None
    if ban.name in {"U", "unauthed"} and user.account:
        return False
    # A duration or a channel comes before the mask.
    if mark == "~" and ban.name in {"t", "time", "f", "forward"}:
        value = value.partition(":")[2]
    if extban(isupport, value):
        return verdict(isupport, value, user, realname)
    mask, *named = re.split("[#+]", value, maxsplit=1)  # A real name may follow the mask.
    if "@" not in mask:
        return None
    is_hit, pattern = would_hit(isupport, mask, user), "".join(named)
    if not pattern.strip("*"):
        return is_hit
    return None if realname is None else is_hit and isupport.matches(pattern, realname)


@lru_cache(PATTERNS_KEPT)
def address_range(host: str) -> "IPv4Network | IPv6Network | None":
    if not host.partition("/")[2].isdecimal():
        return None
    import ipaddress

    try:
        return ipaddress.ip_network(host, strict=False)
    except ValueError:  # A cloak, such as `user/1984`.
        return None
