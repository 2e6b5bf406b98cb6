"""Messages that wait for somebody, and people's time zones."""

from sqlite3 import Connection
from typing import Any, NamedTuple

from mediabot.plugin import Person, Refusal, Signature

# Limits on waiting reminders. Past any of the next five, a new reminder is refused.
PER_SENDER_MAX = 10  # From one nick, login or `user@host`.
PER_HOST_MAX = 40  # A client picks its own user name. Senders who are logged in are exempt.
PER_TARGET_MAX = 20  # In one channel, or in private.
PER_PLACE_MAX = 500
TOTAL_MAX = 5000
# Past this, the oldest zone is dropped. Zones set without a login are dropped first.
ZONES_MAX = 20_000


class Reminder(NamedTuple):
    """The migration explains each field."""

    id: int  # 0 until it is saved.
    network: str
    channel_id: int | None
    text: str
    urgent: bool
    on_time: bool
    created_at: float
    due_at: float
    is_delay: bool
    zone: str
    minute: int | None
    weekday: int | None
    sender: Signature
    target: Signature
    token: int = 0  # Drawn anew each time it is saved.
    sender_address: str = ""
    rule: str = ""

    @property
    def is_plain(self) -> bool:
        """Tell whether it was left with no time, and so is due whatever the clock says."""
        return self.is_delay and self.due_at == self.created_at

    def proves(self, party: Signature, network: str, client: Signature) -> bool:
        """Tell whether a client on a network has the login of the sender, or of the target."""
        return party.shares_proof(
            client if network == self.network else client._replace(services="")
        )


def _read(row: Any) -> Reminder:
    return Reminder._make((*row[:12], Signature(*row[12:16]), Signature(*row[16:20]), *row[20:]))


def waiting(db: Connection) -> list[Reminder]:
    return [_read(row) for row in db.execute("SELECT * FROM reminder ORDER BY id")]


def save(db: Connection, reminder: Reminder) -> Reminder:
    """Add one, or replace the one with its id."""
    if not db.execute("DELETE FROM reminder WHERE id = ?", (reminder.id,)).rowcount:
        _check_limits(db, reminder)
    return insert(db, reminder)


def insert(db: Connection, reminder: Reminder) -> Reminder:
    new = reminder._replace(token=db.execute("SELECT random()").fetchone()[0])
    values = (new.id or None, *new[1:12], *new.sender, *new.target, *new[14:])
    added = db.execute(f"INSERT INTO reminder VALUES ({','.join('?' * len(values))})", values)
    return new._replace(id=added.lastrowid or 0)


def _check_limits(db: Connection, new: Reminder) -> None:
    total, in_place, sent, from_host, addressed = db.execute(
        "SELECT count(*), total(channel_id IS ?2),"
        " total(network = ?1 AND (sender_key = ?3 OR sender_services = nullif(?4, '')"
        "     OR sender_address = nullif(?7, '')) OR sender_account = nullif(?5, 0)),"
        " total(network = ?1 AND ?7 != ''"
        "     AND substr(sender_address, instr(sender_address, '@')) = substr(?7, instr(?7, '@'))),"
        " total(network = ?1 AND channel_id IS ?2 AND target_key = ?6) FROM reminder",
        (new.network, new.channel_id, *new.sender[1:], new.target.nick_key, new.sender_address),
    ).fetchone()
    if sent >= PER_SENDER_MAX:
        raise Refusal("You have {most} waiting already: see `remind list`.", most=PER_SENDER_MAX)
    if from_host >= PER_HOST_MAX and not new.sender.is_proven:
        raise Refusal(
            "{most} from your host are waiting already. Log in to leave more.", most=PER_HOST_MAX
        )
    if addressed >= PER_TARGET_MAX:
        raise Refusal(
            "{nick} has {most} waiting already.", nick=new.target.nick, most=PER_TARGET_MAX
        )
    if in_place >= PER_PLACE_MAX or total >= TOTAL_MAX:
        raise Refusal("Too many reminders are waiting.")


def remove(db: Connection, ids: list[int]) -> None:
    db.execute("DELETE FROM reminder WHERE id IN (SELECT value FROM json_each(?))", (str(ids),))


def strike_off(db: Connection, reminder: Reminder) -> None:
    """Remove a delivered reminder, unless it has been snoozed since."""
    db.execute("DELETE FROM reminder WHERE id = ? AND token = ?", (reminder.id, reminder.token))


def postpone(db: Connection, reminder: Reminder, due_at: float) -> None:
    """Move a repeating reminder to its next time, unless it has been snoozed since."""
    query = "UPDATE reminder SET due_at = ?, is_delay = 0 WHERE id = ? AND token = ?"
    db.execute(query, (due_at, reminder.id, reminder.token))


def shift_delays(db: Connection, seconds: float) -> None:
    query = "UPDATE reminder SET created_at = created_at + ?1, due_at = due_at + ?1 WHERE is_delay"
    db.execute(query, (seconds,))


def involves(reminder: Reminder, person: Person) -> bool:
    parties = (reminder.sender, reminder.target)
    return any(party.is_of(person, reminder.network) for party in parties)


# Of network ?1, nick ?2, services account ?3 and account ?4.
_PROVEN = "(account_id = ?4 AND ?4 != 0 OR network = ?1 AND services = ?3 AND ?3 != '')"
_SAME_NICK = "network = ?1 AND nick_key = ?2"
_UNPROVEN = "services = '' AND account_id = 0"


def zone_of(db: Connection, network: str, party: Signature) -> str | None:
    """Return the zone set under the same login, or else the latest set under the same nick."""
    query = (
        f"SELECT name FROM zone WHERE {_PROVEN} OR {_SAME_NICK} ORDER BY {_PROVEN} DESC, id DESC"
    )
    row = db.execute(query, (network, *party[1:])).fetchone()
    return str(row[0]) if row else None


def set_zone(
    db: Connection, network: str, party: Signature, name: str | None, *, by_staff: bool = False
) -> None:
    """Set or clear a zone. A nick alone never replaces what was set under a login."""
    own_nick = _SAME_NICK if by_staff else f"{_SAME_NICK} AND {_UNPROVEN}"
    db.execute(f"DELETE FROM zone WHERE {_PROVEN} OR {own_nick}", (network, *party[1:]))
    if name:
        db.execute("INSERT INTO zone VALUES (NULL, ?, ?, ?, ?, ?)", (network, *party[1:], name))
    if db.execute("SELECT count(*) FROM zone").fetchone()[0] > ZONES_MAX:
        oldest = f"SELECT id FROM zone ORDER BY ({_UNPROVEN}) DESC, id LIMIT 1"
        db.execute(f"DELETE FROM zone WHERE id = ({oldest})")
