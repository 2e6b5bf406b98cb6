"""The addresses that accounts have logged in from. They give no rights."""

from sqlite3 import Connection

from mediabot.text import DAY_SECONDS

ADDRESSES_PER_ACCOUNT = 8  # The one used longest ago goes first.
KEPT_DAYS = 180


def of_account(db: Connection, name: str) -> list[str]:
    query = "SELECT address FROM login_address JOIN account ON id = account_id WHERE name = ?"
    return [address for (address,) in db.execute(query, (name,))]


def remember(db: Connection, account_id: int, address: str, now: float) -> None:
    db.execute(
        "DELETE FROM login_address WHERE account_id = :id AND address NOT IN (SELECT address"
        " FROM login_address WHERE account_id = :id AND address != :new ORDER BY at DESC"
        " LIMIT :others)",
        {"id": account_id, "new": address, "others": ADDRESSES_PER_ACCOUNT - 1},
    )
    db.execute(
        "INSERT INTO login_address SELECT id, ?, ? FROM account WHERE id = ?",
        (address, int(now), account_id),
    )


def forget(db: Connection, account_id: int) -> None:
    db.execute("DELETE FROM login_address WHERE account_id = ?", (account_id,))


def expire(db: Connection, now: float) -> None:
    db.execute("DELETE FROM login_address WHERE at < ?", (now - KEPT_DAYS * DAY_SECONDS,))
