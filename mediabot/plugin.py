"""The API of features and plugins. A built-in feature imports only this, `services` and itself.

`__all__` lists the names by subject, and each is explained where it is defined. The manual is
docs/plugins.md. What is large or seldom needed is a service instead:

    services.channel_ops      kicks, bans, modes, the topic and invitations
    services.plugins.store    a small key-value store
    services.ai.models        the AI providers, within their budget
    services.json_api         a web service that answers in JSON
    services.console          the parts of a console page
    services.markup           web pages and feeds, parsed in a child process
"""

from mediabot import __version__
from mediabot.config import kinds
from mediabot.config.kinds import is_loopback
from mediabot.config.schema import UNNAMED, Config, Section, Setting
from mediabot.config.sections.connection import CHANNEL_NAME, CHANNELS, CONNECTION, ENCODING
from mediabot.config.sections.main import (
    BOT_NICKS,
    BRIDGE_NICKS,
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
    LOGIN_OR_LEVEL,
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
    Horizon,
    before_you_came,
    has_open_history,
    horizon_of,
    require_whole_history,
    sees_whole_history,
)
from mediabot.core.network.deliveries import Private, Promise
from mediabot.core.network.framing import OTHER_BOTS_PREFIXES
from mediabot.core.network.network import Network
from mediabot.core.network.outgoing import Asker, Lane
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
from mediabot.store import audit, search, signatures
from mediabot.store import channels as channel_queries
from mediabot.store import log as log_queries
from mediabot.store import rules as rule_queries
from mediabot.store.accounts import Account, Level
from mediabot.store.channels import ServicesAccount
from mediabot.store.log import Kind as LineKind
from mediabot.store.log import Line as LogLine
from mediabot.store.migration import migrations_beside
from mediabot.store.people import Condition, Person
from mediabot.store.signatures import Signature
from mediabot.text import (
    DAY_SECONDS,
    ELLIPSIS,
    cut,
    day_of,
    fold_accents,
    lazy_pattern,
    nearest,
    one_line,
    pack,
    plain,
    shorten,
    starts_command,
    strip_formatting,
    utc_minute,
)

__all__ = [  # noqa: RUF022
    # Declaring a feature. `Feature` holds its commands, listeners and jobs, and `events` has what
    # a listener can hear. `Bot` is the running bot.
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
    # Commands. A handler gets a `Call`, and a value for each argument: a `Word` or one of its kin.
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
    # Rights and identity. `needs=` takes a `Needs`, such as `MASTER` or `channel_level(100)`.
    # A `Signature` is what was proven of somebody when a row was stored.
    "ADMINISTRATOR",
    "CHANNEL_EDITOR",
    "CHANNEL_MANAGER",
    "command_rules",
    "rule_queries",
    "CHANNEL_OWNER",
    "CHANNEL_READER",
    "LOGIN",
    "LOGIN_OR_LEVEL",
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
    # Channels and sending. A `Room` is a registered channel, and a `Visit` is one stay in it, from
    # which a listener speaks. A `Horizon` is how much of its past a person may see.
    "DID_YOU_MEAN",
    "LANG_FR",
    "LOG",
    "NO_COLORS",
    "OPEN_HISTORY",
    "OTHER_BOTS_PREFIXES",
    "Asker",
    "Chanset",
    "Done",
    "Guard",
    "Horizon",
    "Lane",
    "Network",
    "Private",
    "Promise",
    "Room",
    "Visit",
    "before_you_came",
    "channel_queries",
    "has_open_history",
    "horizon_of",
    "require_whole_history",
    "sees_whole_history",
    # The IRC protocol: its messages, and what the server has said of users, channels and itself.
    "DEFAULT_CASEMAPPING",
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
    # Settings. Declare a `Setting` of one of the `kinds` in a `Section`, and read it as
    # `bot.config[SETTING]`. The names in capitals are the core's own.
    "BOT_NICKS",
    "BRIDGE_NICKS",
    "CHANNELS",
    "CHANNEL_NAME",
    "COMMAND_CHAR",
    "CONNECTION",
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
    # Storage. Each `Table` says what `forgetme` does to a `Person`'s rows, and `purge` to a
    # channel's.
    "ChannelRows",
    "Condition",
    "Erased",
    "Kept",
    "Person",
    "Purging",
    "SearchIndex",
    "Table",
    "Unsigned",
    "audit",
    "migrations_beside",
    "search",
    # The channel log. Check `horizon_of` before showing anybody what was said.
    "LineKind",
    "LogLine",
    "log_queries",
    # Waiting, limits and the outside. `bot.world` has HTTP, processes, sockets and threads.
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
    # Errors. A `Refusal` is told to the caller, and `Unavailable` is a fault outside the bot.
    "Refusal",
    "Unavailable",
    # Wording. A `Text` or `Plural` is translated as it is sent; the functions work on strings.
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
    "languages",
    "lazy_pattern",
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
