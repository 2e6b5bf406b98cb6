"""Writes dumps of a small invented database of the Perl Mediabot, in the form of `mariadb-dump`."""

import itertools
import random
import time

HEADER = """/*M!999999\\- enable the sandbox mode */
-- MariaDB dump 10.19
--
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;

"""
FOOTER = """/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;
/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;

-- Dump completed
"""
ROWS_PER_INSERT = 5000
WHEN = "2026-12-20 12:00:00"
# A column is text, unless it is marked: # a number, @ a DATETIME, ^ a TIMESTAMP.
_TYPES = {"#": "bigint(20) unsigned", "@": "datetime", "^": "timestamp"}
_LOG = "#id_channel_log #id_channel @ts event_type nick userhost publictext"
SCHEMA = {
    "CHANNEL": "#id_channel name ^creation_date description key chanmode #auto_join",
    "CHANNEL_BAN": "#id_channel_ban #id_channel mask #ban_level reason #created_by created_by_nick "
    "@created_at @expires_at #active",
    "CHANNEL_LOG": _LOG,
    "CHANNEL_LOG_ARCHIVE": _LOG,
    "CHANNEL_SET": "#id_channel #id_chanset_list",
    "CHANSET_LIST": "#id_chanset_list chanset",
    "FACTOID": "#id_factoid #id_channel keyword value #created_by created_by_nick @created_at",
    "HAILO_CHANNEL": "#id_channel #ratio",
    "IGNORES": "#id_channel hostmask",
    "KARMA": "#id_channel nick #score",
    "NETWORK": "#id_network network_name",
    "PUBLIC_COMMANDS": "command #id_user #id_public_commands_category ^creation_date action",
    "QUOTES": "#id_quotes #id_channel #id_user ^ts quotetext",
    "REMINDERS": "#id_reminder #id_channel from_nick to_nick message @created_at #delivered",
    "BADWORDS": "#id_channel badword",
    "RESPONDERS": "#id_responders #id_channel #hits #chance responder answer",
    "SERVERS": "#id_network server_hostname",
    "TIMERS": "name #duration command",
    "TRIVIA_SCORES": "#id_channel nick #score @last_correct",
    "USER": "#id_user @creation_date nickname password #id_user_level",
    "USER_CHANNEL": "#id_user #id_channel #level",
    "USER_LEVEL": "#id_user_level #level",
    "USER_SEEN": "nick channel userhost event_type last_msg new_nick @seen_at",
    "YOMOMMA": "yomomma",
}
BASE = {
    "CHANNEL": [(1, "#lab", WHEN, "#lab", None, None, 1), (2, "#other", WHEN, "", None, None, 1)],
    "USER": [(1, WHEN, "ann", "old-secret", 1)],
    "USER_CHANNEL": [(1, 1, 500)],
    "USER_LEVEL": [(1, 0), (2, 1), (3, 2), (4, 3)],
    "YOMOMMA": [],
}
ONE_OF_EACH = BASE | {
    "CHANNEL": [(1, "#lab", WHEN, "a lab", "sesame", "+nt", 1)],
    "CHANNEL_BAN": [(1, 1, "*!*@x.test", 75, "ads", 1, "ann", WHEN, "2030-01-01 00:00:00", 1)],
    "CHANNEL_LOG": [(1, 1, WHEN, "public", "ben", "ben!b@old.test", "good evening")],
    "CHANNEL_SET": [(1, 1)],
    "CHANSET_LIST": [(1, "NoColors")],
    "FACTOID": [(1, 1, "owl", "a bird", 1, "ann", WHEN)],
    "HAILO_CHANNEL": [(1, 90)],
    "IGNORES": [(1, "*!*@noise.test")],
    "KARMA": [(1, "ben", 3)],
    "PUBLIC_COMMANDS": [("tea", 1, 1, WHEN, "PRIVMSG %c tea for %n")],
    "QUOTES": [(1, 1, 1, WHEN, "it works")],
    "REMINDERS": [(1, 1, "ann", "ben", "[at:1900000000] tea", WHEN, 0)],
    "RESPONDERS": [(1, 1, 0, 50, "good night", "sleep well %n")],
    "TIMERS": [("tea", 3600, "PRIVMSG #lab :tea time")],
    "TRIVIA_SCORES": [(1, "ben", 2, WHEN)],
    "USER_SEEN": [("ben", "#lab", "b@old.test", "message", "hi", None, WHEN)],
    "YOMOMMA": [("no",)],
}
OLD_SETTINGS = """
[mysql]
MAIN_PROG_DBPASS=not-real-database
[main]
MAIN_PROG_DEBUG=2
MAIN_PROG_CMD_CHAR=#
CHANNEL_LOG_RETENTION_DAYS=0
MAIN_PROG_MAXLEN=400
YT_SEARCH_RESULTS=plenty
[connection]
CONN_NICK = owl
CONN_IRCNAME="An owl ; no more"
CONN_SERVER_NETWORK=owlnet
CONN_NETWORK_TYPE=2
[libera]
LIBERA_NICKSERV_PASSWORD=not-real-nickserv
[undernet]
UNET_CSERVICE_USERNAME=owl
UNET_CSERVICE_PASSWORD=not-real-x
[metrics]
METRICS_ENABLED=0
METRICS_PORT=9108
[openai]
API_KEY=not-real-key
API_URL=http://127.0.0.1:1/v1/chat/completions
[plugins.ScriptDryRun]
ROUTES=hello=examples/hello_perl.pl, roll=examples/roll.py
CONFIG_hello=a=1
"""
_ESCAPES = str.maketrans(
    {"\0": r"\0", "\n": r"\n", "\r": r"\r", "\x1a": r"\Z", "\\": r"\\", "'": r"\'", '"': r"\""}
)


def literal(value):
    if isinstance(value, str):
        return f"'{value.translate(_ESCAPES)}'"
    return "NULL" if value is None else str(value)


def table(name, rows, columns=None):
    """Yield the statements of one table."""
    lines = (
        f"  `{each.lstrip('#@^')}` {_TYPES.get(each[0], 'varchar(255)')} DEFAULT NULL,\n"
        for each in (columns or SCHEMA[name]).split()
    )
    yield f"DROP TABLE IF EXISTS `{name}`;\nCREATE TABLE `{name}` (\n{''.join(lines)}"
    yield f"  KEY `key` (`a`,`b`)\n) ENGINE=InnoDB COMMENT='a; (b';\nLOCK TABLES `{name}` WRITE;\n"
    rows = iter(rows)
    while batch := list(itertools.islice(rows, ROWS_PER_INSERT)):
        values = ",\n".join(f"({','.join(map(literal, row))})" for row in batch)
        yield f"INSERT INTO `{name}` VALUES\n{values};\n"
    yield "UNLOCK TABLES;\n"


def pieces(**tables):
    yield HEADER
    for name, rows in sorted((BASE | tables).items()):
        yield from table(name, rows)
    yield FOOTER


def dump(**tables):
    """Return a dump of these tables, beside those of `BASE`."""
    return "".join(pieces(**tables))


def said(number, nick, text, at=WHEN, channel=1, event="public"):
    return (number, channel, at, event, nick, f"{nick}!{nick}@old.test", text)


def doubled(text):
    return text.encode().decode("latin-1")


def long_log(count, seed=1):
    """Yield ten years of rows from 3,000 nicks. Talk has 60,000 words, a few of them common."""
    chance = random.Random(seed)
    words = ["".join(chance.choices("etaoinsrhldcumfp", k=3 + n % 6)) for n in range(60_000)]
    words[20:23] = [doubled("été"), "déjà", "it's"]
    nicks = [f"Nick{n}" + "[m]" * (n % 20 == 7) for n in range(3000)]
    events = ["public"] * 14 + ["action", "join", "join", "part", "quit", "mode"]

    def one_of(choices):
        return choices[int(len(choices) ** chance.random()) - 1]

    for number in range(count):
        at = time.gmtime(1_480_000_000 + number * 315_360_000 // count)
        event = chance.choice(events)
        text = " ".join(one_of(words) for _ in range(chance.randrange(2, 16)))
        text = {"join": "", "mode": "+v somebody"}.get(event, text)
        channel = None if event == "quit" else chance.randrange(1, 3)
        yield said(number + 1, one_of(nicks), text, time.strftime("%F %T", at), channel, event)
