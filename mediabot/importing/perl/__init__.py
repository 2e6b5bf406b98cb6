"""Imports the database of the Perl Mediabot, from its dump."""

import io
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from mediabot.config.sections.main import TIME_ZONE
from mediabot.importing.perl import (
    accounts,
    automatic,
    bad_words,
    channels,
    commands,
    community,
    log,
    reminders,
    trivia,
)
from mediabot.importing.perl.tables import Tables
from mediabot.importing.run import Import
from mediabot.runtime.errors import Unavailable

ORIGIN = "perl"

_NOTHING_LIKE_IT = "this bot has nothing like it"
_WHY_LEFT = {
    "ACTIONS_LOG": "the old audit trail holds channel keys",
    "BOT_ALIAS": "the old bot never used its aliases",
    "CHANNEL_FLOOD": "this bot paces itself to suit the server",
    "CHANNEL_PURGED": "these channels were purged",
    "KARMA_LOG": "this bot keeps scores, and not who voted",
    "NETWORK": "servers are in the configuration, which --old-conf writes",
    "SERVERS": "servers are in the configuration, which --old-conf writes",
    "TIMEZONE": "this bot knows every zone",
    "USER_HOSTMASK": "a mask alone gives no rights here",
}


def bring_over(run: Import, dumps: Sequence[io.BufferedReader], zone: ZoneInfo) -> None:
    """`zone` is the database server's, in which it wrote its DATETIME columns."""
    _require_same_zone(run, zone)
    tables = Tables(run, zone)
    tables.read(dumps)
    parts = accounts, channels, community, reminders, commands, automatic, bad_words, trivia, log
    for part in parts:
        part.bring_over(run, tables)
    for name, count in tables.unread.items():
        run.report.tables[name].leave(_WHY_LEFT.get(name, _NOTHING_LIKE_IT), count=count)
    if (own_zone := run.request.config[TIME_ZONE]) != zone.key:
        run.report.notes.append(
            f"TIME_ZONE is {own_zone}. For %time% and %date% to answer as they did, set "
            f"TIME_ZONE={zone.key} under [main]."
        )


def _require_same_zone(run: Import, zone: ZoneInfo) -> None:
    """Under another zone every line of the log would look new."""
    if run.recall("a zone") is not None and run.recall(("zone", zone.key)) is None:
        advice = "give the same one, or first restore the backup that was taken before it"
        raise Unavailable("import", f"an earlier import had another --zone: {advice}")
    run.remember("a zone")
    run.remember(("zone", zone.key))
