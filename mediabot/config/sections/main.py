"""`[main]`, `[antiflood]` and `[fetch]`."""

from mediabot.config.kinds import PATH, WORDS, Kind, choice, integer, list_of, matching
from mediabot.config.schema import Section, Setting
from mediabot.i18n import ENGLISH, languages

_INTERVAL = integer(0, 10_000)
_HOST_AND_PORT = matching(r"(\[[0-9a-f:]+\]|[a-z0-9._-]+):\d{1,5}", "host:port in lower case")


def _time_zone(name: str) -> str:
    if name != "UTC":
        import zoneinfo

        try:
            zoneinfo.ZoneInfo(name)
        except (KeyError, OSError) as error:
            raise ValueError from error
    return name


MAIN = Section("main", "Settings of the whole bot.")
DATA_DIR = Setting(
    MAIN,
    "DATA_DIR",
    PATH,
    "var",
    "The private folder of the database. A change needs a restart.",
    packaged="/var/lib/mediabot/NAME",
)
COMMAND_CHAR = Setting(
    MAIN,
    "MAIN_PROG_CMD_CHAR",
    matching(r"[^\w\s/]", "one punctuation mark other than /"),
    "!",
    "What starts a command in a channel.",
)
LANG = Setting(
    MAIN,
    "LANG",
    choice(*languages()),
    ENGLISH,
    "The language of replies, where no channel or person has chosen another.",
)
BOT_NICKS = Setting(
    MAIN, "BOT_NICKS", WORDS, "", "Other bots. Their lines are logged and never answered."
)
BRIDGE_NICKS = Setting(
    MAIN,
    "BRIDGE_NICKS",
    WORDS,
    "",
    "Bots that relay another chat as `<name> text`. A command in such a line is answered in the "
    "channel, as a guest's.",
)
LOG_DAYS = Setting(
    MAIN,
    "LOG_DAYS",
    integer(1, 36500, or_zero=True),
    "90",
    "How many days the channel log is kept. 0 keeps it for good.",
)
TIME_ZONE = Setting(
    MAIN,
    "TIME_ZONE",
    Kind("a zone as the tz database spells it, such as Europe/Paris", _time_zone),
    "UTC",
    "For custom commands, and for `date` and reminders unless people set their own.",
)
LUSERS_REFRESH = Setting(
    MAIN,
    "LUSERS_REFRESH",
    integer(60, 3600, or_zero=True),
    "300",
    "Seconds between the LUSERS polls of [network_stats]. 0 stops polling.",
)
LOG_LEVEL = Setting(
    MAIN,
    "LOG_LEVEL",
    choice("debug", "info", "warning"),
    "info",
    "How much the bot tells its operator. No level shows conversation or secrets.",
)

ANTIFLOOD = Section("antiflood", "How fast the bot speaks, and how fast it may be spoken to.")
SEND_INTERVAL_MS = Setting(
    ANTIFLOOD,
    "SEND_INTERVAL_MS",
    Kind(_INTERVAL.expects, lambda text: _INTERVAL.read(text, "") if text else None),
    "",
    "Unset, the bot sends as fast as its kind of server allows. Otherwise this is a line's base "
    "cost, and every 100 bytes add half of it; a line leaves once the debt, itself included, is "
    "at most five base costs. 0 turns pacing off.",
)
NICKFLOOD_MAX_COMMANDS = Setting(
    ANTIFLOOD,
    "NICKFLOOD_MAX_COMMANDS",
    integer(0, 1000),
    "5",
    "Commands taken from one person in a window. More get one warning. 0 is no limit.",
)
NICKFLOOD_WINDOW = Setting(
    ANTIFLOOD, "NICKFLOOD_WINDOW", integer(1, 3600), "5", "That window, in seconds."
)
CHANFLOOD_MAX_COMMANDS = Setting(
    ANTIFLOOD,
    "CHANFLOOD_MAX_COMMANDS",
    integer(0, 1000),
    "8",
    "Commands taken in one channel in a window; its staff are not counted. 0 is no limit.",
)
CHANFLOOD_WINDOW = Setting(
    ANTIFLOOD, "CHANFLOOD_WINDOW", integer(1, 3600), "10", "That window, in seconds."
)

FETCH = Section("fetch", "URLs that users supply reach public addresses only.")
ALLOW_HOSTS = Setting(
    FETCH, "ALLOW_HOSTS", list_of(_HOST_AND_PORT), "", "Exceptions, such as an intranet's feed."
)


SECTIONS = [MAIN, ANTIFLOOD, FETCH]
