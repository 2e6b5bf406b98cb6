"""What a ban is aimed at, whom that hits, and how each server spells it.

A target is a whole `nick!user@host` mask, or `$a:` and a services account. It goes to the
server as it was typed, since servers fold `~` differently, and is folded for matching.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from mediabot.plugin import ISupport, Refusal, User, complete_mask, split_source

from .queries import Kind

if TYPE_CHECKING:
    from ipaddress import IPv4Network, IPv6Network

ACCOUNT = "$a:"
TARGET_MAX_BYTES = 110  # Servers cut a longer one, and could not then be asked to lift it.
FIXED_HOST_CHARS = 4  # A mask must pin so much of the host, or so much of the nick and user.
FIXED_NAME_CHARS = 2
WIDEST_RANGES = {4: 8, 6: 16}  # Prefix lengths, by IP version.
PATTERNS_KEPT = 4096

# No part may hold what a server reads as an extended ban, a forward or a second mask.
_MASK = re.compile(r"[^!@$#,:~&%]+![^!@$#,:]+@[^!@$#,]+")
_ACCOUNT_NAME = re.compile(r"[^!@$#,:*?]+")


def named_account(isupport: ISupport, word: str) -> str | None:
    """Read `$a:name`, or this server's own spelling of that."""
    for prefix in filter(None, (ACCOUNT, _account_prefix(isupport))):
        if word.startswith(prefix):
            return word.removeprefix(prefix)
    return None


def is_nick(word: str) -> bool:
    return not set(word) & set("!@*?.:$/")


def read(isupport: ISupport, word: str) -> str:
    """Return the target that a typed mask or account stands for."""
    account = named_account(isupport, word)
    target = re.sub(r"\*+", "*", complete_mask(word)) if account is None else ACCOUNT + account
    well_formed = _MASK.fullmatch(target) if account is None else _ACCOUNT_NAME.fullmatch(account)
    if not well_formed or not target.isprintable() or len(target.encode()) > TARGET_MAX_BYTES:
        raise Refusal("Give a nick, a mask such as *!*@host.example, or $a:account.")
    return target


def mask_of(isupport: ISupport, source: str) -> str:
    """Return the mask for one client: any nick, its user name with or without `~`, its host."""
    _, ident, host = split_source(source)
    room_after_star = max(1, isupport.number("USERLEN", 10) - 1)
    return f"*!*{ident.lstrip('~')[-room_after_star:]}@{host}"


def is_too_wide(target: str) -> bool:
    if target.startswith(ACCOUNT):
        return False
    nick, ident, host = split_source(target)
    if _count_fixed(nick + ident) >= FIXED_NAME_CHARS:
        return False
    if addresses := _address_range(host):
        return addresses.prefixlen < WIDEST_RANGES[addresses.version]
    return not set(host).isdisjoint("*?") and _count_fixed(host) < FIXED_HOST_CHARS


def hits(isupport: ISupport, target: str, user: User) -> bool:
    if target.startswith(ACCOUNT):
        return ACCOUNT + isupport.fold(user.account) == isupport.fold(target)
    if "/" in target and (addresses := _address_range(target.rpartition("@")[2])):
        own = _address_range(f"{user.host}/{addresses.prefixlen}")
        if own == addresses:
            target = target.rpartition("@")[0] + "@*"
    return isupport.matches(target, user.source)


def is_wider(isupport: ISupport, mask: str, other: str) -> bool:
    """Tell whether a mask hits everyone whom another one hits, and is not the same."""
    (names, _, host), (other_names, _, other_host) = mask.rpartition("@"), other.rpartition("@")
    if isupport.fold(mask) == isupport.fold(other):
        return False
    if (addresses := _address_range(host)) and (inner := _address_range(other_host)):
        if inner.prefixlen < addresses.prefixlen:
            return False
        other = f"{other_names}@{inner.network_address}"
    return bool(names) and hits(isupport, mask, User("", "", other))


def hit_among(isupport: ISupport, target: str, users: Iterable[User]) -> list[User]:
    target = isupport.fold(target)
    hint = clue(target)
    suspects = (user for user in users if hint in identity(isupport, user))
    return [user for user in suspects if hits(isupport, target, user)]


def identity(isupport: ISupport, user: User) -> str:
    return isupport.fold(f"{user.source} {user.account}")


@lru_cache(PATTERNS_KEPT)
def clue(target: str) -> str:
    """Return some text that is in the `identity` of all whom a target hits: a quick first test."""
    if target.startswith(ACCOUNT):
        return target.removeprefix(ACCOUNT)
    if _address_range(target.rpartition("@")[2]):
        return ""
    return max(target.replace("?", "*").split("*"), key=len)


def spell(isupport: ISupport, kind: Kind, target: str) -> tuple[str, str]:
    """Return the list's letter and its entry, or refuse what this server cannot do."""
    entry = target
    if target.startswith(ACCOUNT):
        if not (prefix := _account_prefix(isupport)):
            raise Refusal("This server cannot ban by account. Give a nick or a mask.")
        entry = prefix + target.removeprefix(ACCOUNT)
    if kind == "ban":
        return "b", entry
    if "q" in isupport.list_modes and "q" not in isupport.status_letters:
        return "q", entry
    mark, _, letters = isupport.tokens.get("EXTBAN", "").partition(",")
    if (letter := "q" if mark == "~" else "m") in letters:
        return "b", f"{mark}{letter}:{entry}"
    raise Refusal("This server has no quiet. A ban without a kick also silences on most servers.")


def _account_prefix(isupport: ISupport) -> str:
    mark, _, letters = isupport.tokens.get("EXTBAN", "").partition(",")
    # InspIRCd has no mark, and its `a` is something else.
    usual = "a" if mark else "R"
    declared = min(isupport.tokens.get("ACCOUNTEXTBAN", "").split(","), key=len)
    name = declared or (usual if usual in letters else "")
    return f"{mark}{name}:" if name else ""


def _count_fixed(part: str) -> int:
    return sum(letter not in "*?.:~^" for letter in part)


@lru_cache(PATTERNS_KEPT)
def _address_range(host: str) -> "IPv4Network | IPv6Network | None":
    if not host.partition("/")[2].isdecimal():
        return None
    import ipaddress

    try:
        return ipaddress.ip_network(host, strict=False)
    except ValueError:  # A cloak, such as `user/1984`.
        return None
