"""The languages that people and channels have chosen. An empty code removes the choice."""

from sqlite3 import Connection

from mediabot.i18n import FRENCH, Language, languages
from mediabot.store import channels

FRENCH_FLAG = "LangFR"


def of_accounts(db: Connection) -> dict[int, Language]:
    return _available(db, "SELECT account_id, language FROM account_language")


def of_channels(db: Connection) -> dict[int, Language]:
    return _available(db, "SELECT channel_id, language FROM channel_language")


def set_for_account(db: Connection, account_id: int, language: Language) -> None:
    db.execute("DELETE FROM account_language WHERE account_id = ?", (account_id,))
    if language:
        db.execute("INSERT INTO account_language VALUES (?, ?)", (account_id, language))


def set_for_channel(db: Connection, channel_id: int, language: Language) -> None:
    """French is kept as its flag, so that the flag and this choice never disagree."""
    channels.set_flags(db, channel_id, {FRENCH_FLAG: language == FRENCH})
    db.execute("DELETE FROM channel_language WHERE channel_id = ?", (channel_id,))
    if language and language != FRENCH:
        db.execute("INSERT INTO channel_language VALUES (?, ?)", (channel_id, language))


def _available(db: Connection, query: str) -> dict[int, Language]:
    """A choice has no effect while its catalogues are not installed."""
    return {owner: language for owner, language in db.execute(query) if language in languages()}
