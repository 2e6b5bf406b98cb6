"""What an import did, table by table. It names rows by a label, and never shows a secret."""

import textwrap
from collections import defaultdict

from mediabot.text import plain, shorten

WIDTH = 96
LABELS_MAX = 40  # For one reason. Further rows are only counted.
REASONS_MAX = 40  # For one table. Further ones are counted together.


class _Rows:
    def __init__(self) -> None:
        self.count = 0
        self.labels: list[str] = []


class Tally:
    """Counts the rows of one table or file: added (perhaps with changes), known, or left out."""

    def __init__(self) -> None:
        self.added = 0
        self.known = 0  # It was here already, or an earlier import brought it.
        self.changes: dict[str, _Rows] = defaultdict(_Rows)
        self.left: dict[str, _Rows] = defaultdict(_Rows)

    def change(self, how: str, label: str = "", count: int = 1) -> None:
        _record(self.changes, how, label, count)

    def leave(self, why: str, label: str = "", count: int = 1) -> None:
        _record(self.left, why, label, count)

    def lines(self, name: str) -> list[str]:
        left = sum(rows.count for rows in self.left.values())
        counts = {"came over": self.added, "already here": self.known, "left": left}
        summary = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        lines = [f"{plain(name)}: {summary}"] if summary else []
        if len(self.left) == 1 and not (self.added or self.known or self.changes):
            ((reason, rows),) = self.left.items()
            if not rows.labels:
                return [f"{lines[0]} ({reason})"]
        for verb, reasons in (("changed", self.changes), ("left", self.left)):
            for reason, rows in reasons.items():
                more = ", ..." if len(rows.labels) == LABELS_MAX < rows.count else ""
                which = f" ({', '.join(rows.labels)}{more})" if rows.labels else ""
                lines.append(wrap(f"{verb} {rows.count:,}: {reason}{which}"))
        return lines


class Report:
    def __init__(self) -> None:
        self.tables: dict[str, Tally] = defaultdict(Tally)
        self.notes: list[str] = []  # What the owner should know or do, in whole sentences.

    @property
    def added(self) -> int:
        return sum(tally.added for tally in self.tables.values())

    def __str__(self) -> str:
        # Tables from which nothing was imported are listed last.
        ranked = sorted((not (t.added or t.known), name) for name, t in self.tables.items())
        lines = [line for _, name in ranked for line in self.tables[name].lines(name)]
        if self.notes:
            lines += ["", "Please note:", *(wrap(f"- {note}") for note in self.notes)]
        return "\n".join(lines)


def wrap(item: str) -> str:
    """Indent an item of a list. It may hold users' text, so it loses any control code."""
    return textwrap.fill(
        plain(item), WIDTH, initial_indent="  ", subsequent_indent="      ", break_on_hyphens=False
    )


def _record(reasons: dict[str, _Rows], reason: str, label: str, count: int) -> None:
    if not count:
        return
    rows = reasons[reason if reason in reasons or len(reasons) < REASONS_MAX else "other reasons"]
    rows.count += count
    if label and len(rows.labels) < LABELS_MAX and (label := shorten(label, 90)) not in rows.labels:
        rows.labels.append(label)
