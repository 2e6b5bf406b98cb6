"""The stored links."""

from sqlite3 import Connection

from mediabot.plugin import ChannelRows, Noun, Refusal, Table

LINKS_MAX = 4  # For one channel.

LINKS = Table(
    "relay_link",
    holds="Which channels are linked. No relayed line is kept.",
    kept="Until either channel's owner ends the link.",
    person=None,
    channel=ChannelRows("? IN (first_id, second_id)"),
    noun=Noun("relay link", "relay links"),
)


def links(db: Connection) -> list[tuple[int, int]]:
    return db.execute("SELECT first_id, second_id FROM relay_link").fetchall()


def link(db: Connection, *ends: int) -> None:
    db.execute("INSERT OR IGNORE INTO relay_link VALUES (?, ?)", sorted(ends))
    query = "SELECT count(*) FROM relay_link WHERE ? IN (first_id, second_id)"
    if any(db.execute(query, (end,)).fetchone()[0] > LINKS_MAX for end in ends):
        raise Refusal("A channel may have at most {most} links.", most=LINKS_MAX)


def unlink(db: Connection, *ends: int) -> None:
    db.execute("DELETE FROM relay_link WHERE (first_id, second_id) = (?, ?)", sorted(ends))
