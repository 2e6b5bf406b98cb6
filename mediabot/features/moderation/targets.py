"""What a ban is aimed at, whom that hits, and how each server spells it.

A target is a whole `nick!user@host` mask, `$a:` and a services account, or another extended ban,
which only the server enforces. It goes to the server as it was typed, since servers fold `~`
differently, and is folded for matching.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from mediabot.plugin import ISupport, Network, Refusal, User, complete_mask, shorten, split_source
from mediabot.services import masks
from mediabot.services.masks import PATTERNS_KEPT, account_prefix, address_range

from .queries import Kind

ACCOUNT = "$a:"
TARGET_MAX_BYTES = 110  # Servers cut a longer one, and could not then be asked to lift it.
# A mask needs this many fixed characters in its host, or `FIXED_NAME_CHARS` before the `@`.
FIXED_HOST_CHARS = 4
FIXED_NAME_CHARS = 2
WIDEST_RANGES = {4: 8, 6: 16}  # Prefix lengths, by IP version.

# No part may hold what a server reads as an extended ban, a forward or a second mask.
_MASK = re.compile(r"[^!@$#,:~&%]+![^!@$#,:]+@[^!@$#,]+")
_ACCOUNT_NAME = re.compile(r"[^!@$#,:*?]+")
_UNKNOWN_EXTBAN = re.compile(r"~[^!@]*:[^!@]*|[^!@:]*:[^!@:]*(?<!\*)|[g-zG-Z]:[^!@]*")  # No host.
# Web clients, bridges and shared bouncers put many people behind one host.
_GATEWAY = re.compile(
    r"(?:gateway|nat)/(?!.*/(?:ip\.|x-))|(?:.*\.)?(?:irccloud\.com|kiwiirc\.com|mibbit\.com|matrix\.org)$",
    re.IGNORECASE,
)


def named_account(isupport: ISupport, word: str) -> str | None:
    """Read `$a:name`, or this server's own spelling of that."""
    for prefix in filter(None, (ACCOUNT, account_prefix(isupport))):
        if word.startswith(prefix):
            return word.removeprefix(prefix)
    return None


def is_nick(word: str) -> bool:
    return not set(word) & set("!@*?.:$/")


def read(isupport: ISupport, word: str) -> str:
    """Return the target that a typed mask or account stands for."""
    account = named_account(isupport, word)
    if is_extended(isupport, word):
        return _read_extended(isupport, word)
    target = re.sub(r"\*+", "*", complete_mask(word)) if account is None else ACCOUNT + account
    well_formed = _MASK.fullmatch(target) if account is None else _ACCOUNT_NAME.fullmatch(account)
    if account is None and _UNKNOWN_EXTBAN.fullmatch(word):
        well_formed = None
    if not well_formed or not target.isprintable() or len(target.encode()) > TARGET_MAX_BYTES:
        raise _unreadable(isupport)
    return target


def is_extended(isupport: ISupport, target: str) -> bool:
    """Tell whether it is an extended ban other than one on a single account."""
    account = named_account(isupport, target)
    is_one_account = account is not None and account != "0" and _ACCOUNT_NAME.fullmatch(account)
    return not is_one_account and masks.extban(isupport, target) is not None


def _read_extended(isupport: ISupport, word: str) -> str:
    if (
        "," in word
        or word[-1] == ":"
        or not word.isprintable()
        or len(word.encode()) > TARGET_MAX_BYTES
    ):
        raise _unreadable(isupport)
    innermost = word.rpartition(":")[2]
    is_pattern = not set(innermost).isdisjoint("*?")
    if is_pattern and sum(each not in "*?!@#+." for each in innermost) < FIXED_NAME_CHARS:
        raise too_wide(word)
    return word


def too_wide(target: str) -> Refusal:
    return Refusal("{target} would hit everyone, or nearly.", target=target)


def _unreadable(isupport: ISupport) -> Refusal:
    mark, letters = masks.offered(isupport)
    if not letters:
        return Refusal("Give a nick, a mask such as *!*@host.example, or $a:account.")
    return Refusal(
        "Give a nick, a mask such as *!*@host.example, $a:account, or an extended ban of this "
        "server's: {kinds}",
        kinds=shorten(" ".join(f"{mark}{letter}:" for letter in letters), 200),
    )


def default_mask(network: Network, user: User) -> str:
    """Return the whole host, since a user name is usually free to choose.

    The user name is kept if the server has verified it, or if other people share the host.
    """
    if _has_verified_ident(network, user) or _shares_host(network, user):
        return mask_of(network.state.isupport, user.source)
    return f"*!*@{user.host}"


def _has_verified_ident(network: Network, user: User) -> bool:
    # A server that does not ask for idents marks nobody with `~`. InspIRCd asks only with a module.
    asks = network.state.isupport.family.name not in {"inspircd", "unrealircd"}
    marked = (each for each in network.state.users.values() if "!~" in each.source)
    return user.ident[:1] != "~" and (asks or any(marked))


def _shares_host(network: Network, user: User) -> bool:
    ending, own = f"@{user.host}".lower(), user.ident.lstrip("~").lower()
    neighbours = (x for x in network.state.users.values() if x.source.lower().endswith(ending))
    others = (each for each in neighbours if each.ident.lstrip("~").lower() != own)
    return bool(_GATEWAY.match(user.host)) or any(others)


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
    if addresses := address_range(host):
        return addresses.prefixlen < WIDEST_RANGES[addresses.version]
    return not set(host).isdisjoint("*?") and _count_fixed(host) < FIXED_HOST_CHARS


def hits(isupport: ISupport, target: str, user: User) -> bool:
    if target.startswith(ACCOUNT):
        return ACCOUNT + isupport.fold(user.account) == isupport.fold(target)
    return masks.matches(isupport, target, user)


def is_wider(isupport: ISupport, mask: str, other: str) -> bool:
    """Tell whether a mask hits everyone whom another one hits, and is not the same."""
    (names, _, host), (other_names, _, other_host) = mask.rpartition("@"), other.rpartition("@")
    if isupport.fold(mask) == isupport.fold(other):
        return False
    if (addresses := address_range(host)) and (inner := address_range(other_host)):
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
    """Return text that must be in a user's `identity` for a target to match them.

    Looking for this text is a quick test before the full match.
    """
    if target.startswith(ACCOUNT):
        return target.removeprefix(ACCOUNT)
    if address_range(target.rpartition("@")[2]):
        return ""
    # Brackets, `\` and `~` fold differently between servers, so they split the text too.
    return max(re.split(r"[*?~\[\]\\]", target), key=len)


def list_letters(isupport: ISupport) -> str:
    """Return the letters of this server's lists of bans and quiets."""
    return "bq" if "q" in isupport.list_modes and "q" not in isupport.status_letters else "b"


def spell(isupport: ISupport, kind: Kind, target: str) -> tuple[str, str]:
    """Return the list's letter and its entry, or refuse what this server cannot do."""
    entry = target
    if target.startswith(ACCOUNT) and not is_extended(isupport, target):
        if not (prefix := account_prefix(isupport)):
            raise Refusal("This server cannot ban by account. Give a nick or a mask.")
        entry = prefix + target.removeprefix(ACCOUNT)
    if kind == "ban":
        return "b", entry
    if "q" in list_letters(isupport):
        return "q", entry
    mark, letters = masks.offered(isupport)
    if (letter := "q" if mark == "~" else "m") in letters:
        return "b", f"{mark}{letter}:{entry}"
    raise Refusal("This server has no quiet. A ban without a kick also silences on most servers.")


def _count_fixed(part: str) -> int:
    return sum(letter not in "*?.:~^" for letter in part)
