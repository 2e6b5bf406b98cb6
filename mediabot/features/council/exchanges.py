"""Each channel's memory of the council's answers, and who has asked how much today.

A speaker is a folded nick at one address, or a proven account: a nick alone owns nothing.
"""

import json
from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

from mediabot.plugin import DAY_SECONDS, day_of
from mediabot.services.ai import spending

RATE_SECONDS = 60


class Citation(NamedTuple):
    url: str
    title: str
    passage: str


class Speaker(NamedTuple):
    nick: str
    nick_key: str
    address: str  # A digest.
    services_key: str = ""
    account_id: int = 0

    def is_same(self, other: "Speaker") -> bool:
        if self.account_id and other.account_id:
            return self.account_id == other.account_id
        if self.services_key and other.services_key:
            return self.services_key == other.services_key
        return (self.nick_key, self.address) == (other.nick_key, other.address)


class Exchange(NamedTuple):
    speaker: Speaker
    question: str
    answer: str
    subject: str
    citations: Sequence[Citation]


class Limits(NamedTuple):
    """0 is no limit."""

    user: int
    channel: int
    budget: spending.Budget
    channel_rate: int
    global_rate: int


_SPEAKER = "nick, nick_key, address, services_key, account_id"


def add(db: Connection, channel_id: int, at: float, exchange: Exchange, kept: int) -> None:
    speaker, question, answer, subject, citations = exchange
    db.execute(
        "INSERT INTO ai_exchange VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (channel_id, int(at), *speaker, question, answer, subject, json.dumps(citations)),
    )
    db.execute(
        "DELETE FROM ai_exchange WHERE channel_id = ?1 AND id NOT IN"
        " (SELECT id FROM ai_exchange WHERE channel_id = ?1 ORDER BY id DESC LIMIT ?2)",
        (channel_id, kept),
    )


def recent(db: Connection, channel_id: int, since: float, most: int) -> list[Exchange]:
    """Return a channel's exchanges, the oldest first."""
    rows = db.execute(
        f"SELECT question, answer, subject, citations, {_SPEAKER} FROM ai_exchange"
        " WHERE channel_id = ? AND at >= ? ORDER BY id DESC LIMIT ?",
        (channel_id, int(since), most),
    ).fetchall()
    return [
        Exchange(Speaker(*who), asked, said, subject, [Citation(*c) for c in json.loads(cited)])
        for asked, said, subject, cited, *who in reversed(rows)
    ]


def rename(db: Connection, old_key: str, speaker: Speaker) -> None:
    db.execute(
        "UPDATE ai_exchange SET nick = ?, nick_key = ? WHERE nick_key = ? AND address = ?",
        (speaker.nick, speaker.nick_key, old_key, speaker.address),
    )


def forget(db: Connection, channel_id: int, speaker: Speaker) -> int:
    rows = db.execute(f"SELECT id, {_SPEAKER} FROM ai_exchange WHERE channel_id = ?", (channel_id,))
    return _erase(db, [number for number, *who in rows if speaker.is_same(Speaker(*who))])


def _erase(db: Connection, numbers: Sequence[int]) -> int:
    db.executemany("DELETE FROM ai_exchange WHERE id = ?", [(number,) for number in numbers])
    return len(numbers)


def expire(db: Connection, now: float, seconds: float) -> bool:
    """Erase what is too old, and tell whether anything is left."""
    db.execute("DELETE FROM ai_exchange WHERE at < ?", (int(now - seconds),))
    db.execute("DELETE FROM ai_question WHERE at < ?", (now - DAY_SECONDS,))
    left = "SELECT EXISTS (SELECT 1 FROM ai_exchange) OR EXISTS (SELECT 1 FROM ai_question)"
    return bool(db.execute(left).fetchone()[0])


def admit(
    db: Connection, now: float, channel_id: int, address: str, proof: str, limits: Limits
) -> str:
    """Count one question, or return the limit that stops it: user, channel, rate or budget."""
    day = day_of(now)
    by_user, here, here_lately, lately = db.execute(
        "SELECT total(at >= :day AND (address = :address OR proof = :proof)),"
        " total(at >= :day AND channel_id = :here), total(at > :minute AND channel_id = :here),"
        " total(at > :minute) FROM ai_question WHERE at <= :now",
        {
            "day": day * DAY_SECONDS,
            "minute": now - RATE_SECONDS,
            "now": now,
            "here": channel_id,
            "address": address,
            "proof": proof,
        },
    ).fetchone()
    for name, used, most in (
        ("user", by_user, limits.user),
        ("channel", here, limits.channel),
        ("rate", here_lately, limits.channel_rate),
        ("rate", lately, limits.global_rate),
    ):
        if 0 < most <= used:
            return name
    if not spending.admit(db, day, "council", limits.budget):
        return "budget"
    db.execute("INSERT INTO ai_question VALUES (?, ?, ?, ?)", (now, channel_id, address, proof))
    return ""
