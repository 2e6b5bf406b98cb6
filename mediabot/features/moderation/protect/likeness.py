"""Tells whether two lines are near-identical, through case, accents, colours and random padding.

A line is reduced to the hashes of its runs of letters, so no text is kept.
"""

import re
from array import array
from collections.abc import Collection
from typing import NamedTuple

from mediabot.plugin import fold_accents, strip_formatting

TEXT_MAX_CHARS = 300  # The rest of a line is not compared.
RUN_LETTERS = 5
SHARED_PART = 0.5  # Of the runs of the shorter line.
SHARED_RUNS = 30  # So many in common are enough, whatever else the lines hold.

_RUN_BITS = (1 << 30) - 1  # Python handles integers of this size most cheaply.
# An address with or without its scheme, or a channel. The group is the site.
_LINK = re.compile(r"(?<![\w.-])((?:[\w-]+\.)+[a-z]{2,}\b|#[a-z]\w+)(?:[/?:]\S*)?")
_NOT_LETTERS = re.compile(r"https?://|[\W\d_]+")


class Fingerprint(NamedTuple):
    letters: int  # How many, outside links.
    runs: Collection[int]  # A set, until it is `packed`.
    links: frozenset[int] = frozenset()
    sites: frozenset[int] = frozenset()

    def packed(self) -> "Fingerprint":
        """Return an equal one to keep, in a twentieth of the memory."""
        return self._replace(runs=array("I", self.runs))

    def reads_like(self, other: "Fingerprint") -> bool:
        shared = len(frozenset(self.runs).intersection(other.runs))
        # Most pairs of lines end here.
        if shared < SHARED_PART**2 * len(self.runs) and shared < SHARED_RUNS:
            return False
        shorter, longer = sorted((len(self.runs), len(other.runs)))
        # A word or two is part of many lines, and a copy of none of them.
        enough = max(SHARED_PART * shorter, SHARED_PART**2 * longer, 1)
        return shared >= min(enough, SHARED_RUNS)


def fingerprint(text: str) -> Fingerprint:
    text = fold_accents(strip_formatting(text)[:TEXT_MAX_CHARS])
    links = list(_LINK.finditer(text)) if "." in text or "#" in text else []
    letters = _NOT_LETTERS.sub("", _LINK.sub("", text) if links else text)
    starts = range(max(len(letters) - RUN_LETTERS + 1, bool(letters)))
    runs = frozenset([hash(letters[at : at + RUN_LETTERS]) & _RUN_BITS for at in starts])
    if not links:
        return Fingerprint(len(letters), runs)
    return Fingerprint(
        len(letters),
        runs,
        frozenset([hash(link[0]) for link in links]),
        frozenset([hash(link[1]) for link in links]),
    )
