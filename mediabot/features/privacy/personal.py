"""The tables of the core: the log, accounts, channels and the audit trail."""

from mediabot.plugin import ChannelRows, Erased, Kept, Noun, SearchIndex, Table
from mediabot.services.core_storage import erase_some_of_channel

from . import log

_ERASED = Erased(by=log.erase)
_AFTERWARDS = ChannelRows(afterwards=erase_some_of_channel)
_OF_THE_ACCOUNT = Kept("It goes with the account, by `deluser`.")
_COUNT = Noun("daily count", "daily counts")

TABLES = (
    Table(
        "log",
        "The channel log: text, `nick!user@host` and any login. It is on by default.",
        "`LOG_DAYS`, 90 by default, and for good if that is 0. Nothing is logged with `-Log`.",
        person=_ERASED,
        channel=_AFTERWARDS,
        noun=Noun("log line", "log lines"),
        search_index=SearchIndex("log_index", "words", "SELECT id, words FROM log_document"),
    ),
    Table(
        "seen",
        "Each nick's last act in each channel, with its `user@host`.",
        "Five years, even with `-Log`. Its text is kept as long as the log.",
        person=_ERASED,
        channel=_AFTERWARDS,
        noun=Noun("seen record", "seen records"),
    ),
    Table(
        "talk_today",
        "How many lines each nick has said today.",
        "Until the day is over.",
        person=_ERASED,
        channel=_AFTERWARDS,
        noun=_COUNT,
    ),
    Table(
        "talk_day",
        "How many lines each nick said on each earlier day.",
        "Five years.",
        person=_ERASED,
        channel=_AFTERWARDS,
        noun=_COUNT,
    ),
    Table(
        "talk_total",
        "The sums of those days.",
        "Until the nick has been silent for five years.",
        person=_ERASED,
        channel=_AFTERWARDS,
    ),
    Table(
        "talk_hour",
        "How many lines were said in each channel in each hour. It names nobody.",
        "Five years.",
        person=None,
        channel=_AFTERWARDS,
    ),
    Table(
        "account",
        "Accounts: name, level and a scrypt hash of the password.",
        "Until `deluser`.",
        person=_OF_THE_ACCOUNT,
        channel=None,
        noun=Noun("account", "accounts"),
    ),
    Table(
        "services_link",
        "The services accounts that log in to an account.",
        "Until unlinked, or `deluser`.",
        person=_OF_THE_ACCOUNT,
        channel=None,
    ),
    Table(
        "login_address",
        "The addresses from which each account has given its password.",
        "The last 8, for 180 days.",
        person=Erased(lambda person: ("account_id = ?", [person.account_id])),
        channel=None,
        noun=Noun("login address", "login addresses"),
    ),
    Table(
        "channel",
        "Registered channels, each with its description and its key in clear.",
        "Until `purge`.",
        person=None,
        channel=ChannelRows("id = ?", secret=("join_key",)),
    ),
    Table("chanset", "Each channel's flags.", "Until changed.", person=None, channel=ChannelRows()),
    Table(
        "access",
        "Each account's level on a channel.",
        "Until changed, or `deluser`.",
        person=_OF_THE_ACCOUNT,
        channel=ChannelRows(),
        noun=Noun("access level", "access levels"),
    ),
    Table(
        "ignored",
        "The masks that the bot ignores.",
        "Until lifted.",
        person=Kept("Nobody may lift a measure against themselves."),
        channel=ChannelRows(),
    ),
    Table(
        "audit",
        "The audit trail: account, action, plain arguments, and the address of each login.",
        "The newest 100,000 records.",
        person=Kept("It is the record of what staff did."),
        channel=None,
        noun=Noun("audit record", "audit records"),
    ),
    Table(
        "imported",
        "A short hash for each imported row, and for each imported day of a channel's log.",
        "For good, so that a second import cannot bring back what was erased.",
        person=None,
        channel=None,
    ),
    Table(
        "migration",
        "The last migration of each feature's tables.",
        "For good.",
        person=None,
        channel=None,
    ),
    Table("network", "How each network compares names.", "For good.", person=None, channel=None),
    Table(
        "sts",
        "The servers that have asked for TLS only.",
        "As long as each asked.",
        person=None,
        channel=None,
    ),
    Table(
        "revision",
        "A count of the changes to accounts and channels.",
        "For good.",
        person=None,
        channel=None,
    ),
    Table(
        "believed_time",
        "The time by which the log expires.",
        "For good.",
        person=None,
        channel=None,
    ),
    Table(
        "stale_index",
        "Which search indexes still hold the words of deleted rows.",
        "Until the index is cleaned.",
        person=None,
        channel=None,
    ),
    Table(
        "purged",
        "The numbers of channels whose purge is under way.",
        "Until it is finished.",
        person=None,
        channel=None,
    ),
)
