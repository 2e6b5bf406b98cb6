"""The API of features and plugins. A built-in feature imports only this, `services` and itself."""

from typing import TYPE_CHECKING

from mediabot import __version__
from mediabot.config import kinds
from mediabot.config.kinds import is_loopback
from mediabot.config.schema import UNNAMED, Config, Section, Setting
from mediabot.config.sections.connection import CHANNEL_NAME, CHANNELS, ENCODING
from mediabot.config.sections.main import (
    BOT_NICKS,
    COMMAND_CHAR,
    DATA_DIR,
    LANG,
    LOG_DAYS,
    LOG_LEVEL,
    LUSERS_REFRESH,
    MAIN,
    TIME_ZONE,
)
from mediabot.core import events
from mediabot.core.accounts import passwords
from mediabot.core.accounts.logins import LOGIN_SECONDS, VISITOR_SECONDS
from mediabot.core.accounts.passwords import Origin
from mediabot.core.accounts.ranks import (
    TRUST_OPS,
    has_ops,
    holders_of,
    is_operator,
    rank_of,
    trusted_level,
)
from mediabot.core.accounts.rights import (
    ADMINISTRATOR,
    CHANNEL_EDITOR,
    CHANNEL_MANAGER,
    CHANNEL_OWNER,
    CHANNEL_READER,
    LOGIN,
    MASTER,
    OWNER,
    Needs,
    channel_level,
    channel_rank,
    moderator_level,
    outranks,
)
from mediabot.core.accounts.signing import callers_signature, signature_of
from mediabot.core.bot import Bot
from mediabot.core.bus import Stage, Subscription, Topic
from mediabot.core.commands import rules as command_rules
from mediabot.core.commands.arguments import (
    URL_SECRET,
    Choice,
    Integer,
    Nick,
    Phrase,
    Rest,
    Secret,
    UsageError,
    Word,
    a_holder,
    a_room,
    an_account,
    bare_nick,
    first_word,
)
from mediabot.core.commands.calls import PAGED_LINES_MAX, Call, IrcCall
from mediabot.core.commands.dispatch import BUG, group_usage
from mediabot.core.commands.manual import describe, describe_access
from mediabot.core.commands.registry import Command, Registry, Where
from mediabot.core.feature import Feature, Outcome, folder_name
from mediabot.core.network.arrivals import (
    OPEN_HISTORY,
    Arrivals,
    Horizon,
    before_you_came,
    horizon_of,
    require_whole_history,
    sees_whole_history,
)
from mediabot.core.network.deliveries import Private, Promise
from mediabot.core.network.framing import OTHER_BOTS_PREFIXES
from mediabot.core.network.network import Network
from mediabot.core.personal import (
    ChannelRows,
    Erased,
    Kept,
    Purging,
    SearchIndex,
    Table,
    Unsigned,
)
from mediabot.core.rooms import (
    DID_YOU_MEAN,
    LANG_FR,
    LOG,
    NO_COLORS,
    Chanset,
    Done,
    Guard,
    Room,
    Visit,
)
from mediabot.i18n import (
    ENGLISH,
    FRENCH,
    Language,
    Noun,
    Plural,
    Series,
    Text,
    english_name,
    format_number,
    languages,
    own_name,
    render,
    span,
    yes_no,
)
from mediabot.irc.isupport import DEFAULT_CASEMAPPING, ISupport, ModeChange
from mediabot.irc.lusers import BURST_MAX_SECONDS, COUNTER_NAMES, NUMERICS, Burst
from mediabot.irc.message import Message, complete_mask, split_source
from mediabot.irc.modes import (
    format_modes,
    needed_change,
    read_kept_modes,
    read_modes,
    rewritten_forms,
)
from mediabot.irc.state import Channel, User
from mediabot.runtime.errors import Refusal, Unavailable
from mediabot.runtime.imports import LazyModule, import_in_turns
from mediabot.runtime.limits import RateLimit, Recent, Window, back_off
from mediabot.runtime.loop import Clock, Loop, Timer
from mediabot.runtime.ports import Finished, Program, Request, Response, Stream, Workers, World
from mediabot.runtime.tasks import Cancelled, Flow, Future, Scope, Task, any_done, sleep, within
from mediabot.services.durations import parse_duration, split_duration
from mediabot.store import accounts as account_queries
from mediabot.store import activity as activity_queries
from mediabot.store import addresses, audit, bulk, erasure, expiry, indexes, search, signatures
from mediabot.store import channels as channel_queries
from mediabot.store import languages as language_queries
from mediabot.store import log as log_queries
from mediabot.store import rules as rule_queries
from mediabot.store.accounts import Account, Level
from mediabot.store.activity import Ranking
from mediabot.store.channels import ServicesAccount
from mediabot.store.files import replace_file
from mediabot.store.log import Kind as LineKind
from mediabot.store.log import Line as LogLine
from mediabot.store.log import erase_some_of_channel
from mediabot.store.migration import migrations_beside
from mediabot.store.people import Condition, Person
from mediabot.store.signatures import Signature
from mediabot.text import (
    DAY_SECONDS,
    ELLIPSIS,
    cut,
    day_of,
    fold_accents,
    nearest,
    one_line,
    pack,
    plain,
    shorten,
    starts_command,
    strip_formatting,
    utc_minute,
)

if TYPE_CHECKING:
    from mediabot.store import backups
else:
    backups = LazyModule("mediabot.store.backups")

__all__ = [  # noqa: RUF022
    # Declaring a feature
    "Bot",
    "Feature",
    "LazyModule",
    "Outcome",
    "Stage",
    "Subscription",
    "Topic",
    "__version__",
    "events",
    "folder_name",
    "import_in_turns",
    # Commands and their arguments
    "BUG",
    "PAGED_LINES_MAX",
    "URL_SECRET",
    "Call",
    "Choice",
    "Command",
    "Integer",
    "IrcCall",
    "Nick",
    "Phrase",
    "Registry",
    "Rest",
    "Secret",
    "UsageError",
    "Where",
    "Window",
    "Word",
    "a_holder",
    "a_room",
    "an_account",
    "bare_nick",
    "describe",
    "describe_access",
    "first_word",
    "group_usage",
    # Accounts, rights and identity
    "ADMINISTRATOR",
    "CHANNEL_EDITOR",
    "CHANNEL_MANAGER",
    "command_rules",
    "rule_queries",
    "CHANNEL_OWNER",
    "CHANNEL_READER",
    "LOGIN",
    "LOGIN_SECONDS",
    "MASTER",
    "OWNER",
    "TRUST_OPS",
    "VISITOR_SECONDS",
    "Account",
    "Level",
    "Needs",
    "Origin",
    "ServicesAccount",
    "Signature",
    "account_queries",
    "callers_signature",
    "channel_level",
    "channel_rank",
    "has_ops",
    "holders_of",
    "is_operator",
    "moderator_level",
    "outranks",
    "passwords",
    "rank_of",
    "signature_of",
    "signatures",
    "trusted_level",
    # Channels, networks and sending
    "DID_YOU_MEAN",
    "LANG_FR",
    "LOG",
    "NO_COLORS",
    "OPEN_HISTORY",
    "OTHER_BOTS_PREFIXES",
    "Arrivals",
    "Chanset",
    "Done",
    "Guard",
    "Horizon",
    "Network",
    "Private",
    "Promise",
    "Room",
    "Visit",
    "before_you_came",
    "channel_queries",
    "horizon_of",
    "require_whole_history",
    "sees_whole_history",
    # The IRC protocol
    "BURST_MAX_SECONDS",
    "COUNTER_NAMES",
    "DEFAULT_CASEMAPPING",
    "NUMERICS",
    "Burst",
    "Channel",
    "ISupport",
    "Message",
    "ModeChange",
    "User",
    "complete_mask",
    "format_modes",
    "needed_change",
    "read_kept_modes",
    "read_modes",
    "rewritten_forms",
    "split_source",
    # Settings
    "BOT_NICKS",
    "CHANNELS",
    "CHANNEL_NAME",
    "COMMAND_CHAR",
    "DATA_DIR",
    "ENCODING",
    "LANG",
    "LOG_DAYS",
    "LOG_LEVEL",
    "LUSERS_REFRESH",
    "MAIN",
    "TIME_ZONE",
    "UNNAMED",
    "Config",
    "Section",
    "Setting",
    "is_loopback",
    "kinds",
    # Storage and personal data
    "ChannelRows",
    "Condition",
    "Erased",
    "Kept",
    "Person",
    "Purging",
    "SearchIndex",
    "Table",
    "Unsigned",
    "addresses",
    "audit",
    "backups",
    "bulk",
    "indexes",
    "migrations_beside",
    "replace_file",
    "search",
    # The channel log
    "LineKind",
    "LogLine",
    "Ranking",
    "activity_queries",
    "erase_some_of_channel",
    "erasure",
    "expiry",
    "log_queries",
    # Tasks, limits and the outside world
    "Cancelled",
    "Clock",
    "Finished",
    "Flow",
    "Future",
    "Loop",
    "Program",
    "RateLimit",
    "Recent",
    "Request",
    "Response",
    "Scope",
    "Stream",
    "Task",
    "Timer",
    "Workers",
    "World",
    "any_done",
    "back_off",
    "sleep",
    "within",
    # Errors
    "Refusal",
    "Unavailable",
    # Wording and text
    "DAY_SECONDS",
    "ELLIPSIS",
    "ENGLISH",
    "FRENCH",
    "Language",
    "Noun",
    "Plural",
    "Series",
    "Text",
    "cut",
    "day_of",
    "english_name",
    "fold_accents",
    "format_number",
    "language_queries",
    "languages",
    "nearest",
    "one_line",
    "own_name",
    "pack",
    "parse_duration",
    "plain",
    "render",
    "shorten",
    "span",
    "split_duration",
    "starts_command",
    "strip_formatting",
    "utc_minute",
    "yes_no",
]
