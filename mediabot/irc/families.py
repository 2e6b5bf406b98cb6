"""What each kind of server allows a client but does not say in 005."""

import re
from collections.abc import Mapping
from typing import NamedTuple


class Pace(NamedTuple):
    """Each line adds its cost to a debt, which shrinks by one second every second."""

    line_seconds: float
    burst_seconds: float  # The most debt allowed, the next line's cost included.
    step_seconds: float = 0  # Added for each whole `step_bytes` of the line.
    step_bytes: int = 1

    def cost(self, size: int) -> float:
        return self.line_seconds + size // self.step_bytes * self.step_seconds


def cautious_pace(line_seconds: float = 2) -> Pace:
    """At 2 s a line, this is a little under ircu's limit, the strictest that we know."""
    return Pace(line_seconds, 5 * line_seconds, line_seconds / 200)


class Family(NamedTuple):
    name: str
    pace: Pace = cautious_pace()
    kick_targets: int = 1  # Nicks in one KICK, unless TARGMAX says.
    surcharges: Mapping[str, float] = {}  # Seconds added to the cost of some verbs.
    fence_lines: int = 15  # The most that may wait unread. Solanum disconnects at 20.
    new_target_seconds: float = 60  # Between new targets, once the first few are used up.
    # How many targets are free at first, on servers where channels count as targets too.
    shared_targets: int = 0
    replies_are_free: bool = True  # Answering somebody who wrote first uses no new target.
    drops_silently: bool = False  # It may discard a message with no refusal.


UNKNOWN = Family("unknown")

# By a pattern over the server's version. Forks with limits of their own, such as plexus and
# oftc-hybrid, name their parent later in the version, and so stay unknown.
_FAMILIES = {
    "inspircd": Family("inspircd", Pace(1, 8), 12, {"JOIN": 1, "TOPIC": 1, "INVITE": 3, "PART": 4}),
    "ngircd": Family(
        "ngircd", Pace(1 / 3, 1), 12, dict.fromkeys(["MODE", "WHO", "TOPIC", "INVITE"], 0.7)
    ),
    "(ircd-)?hybrid-(?!.*oftc)": Family("hybrid", Pace(1, 5), fence_lines=30),
    "solanum": Family("solanum", Pace(0.55, 2.75), shared_targets=10),
    "ergo": Family("ergo", Pace(0.55, 2.75), 12),
    "unrealircd": Family(
        "unrealircd", Pace(1, 8, 1, 90), 4, new_target_seconds=15, replies_are_free=False
    ),
    r"u2\.10": Family("ircu", new_target_seconds=128, drops_silently=True),
}


def family_of(version: str) -> Family:
    """Recognise a server by the version that it gives in 002 or 004."""
    found = (family for start, family in _FAMILIES.items() if re.match(start, version.lower()))
    return next(found, UNKNOWN)
