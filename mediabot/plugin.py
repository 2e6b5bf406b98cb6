"""The names that a Python plugin needs. They are the ones that built-in features use."""

from mediabot.core import events
from mediabot.core.arguments import Choice, Integer, Rest, Secret, Word
from mediabot.core.bot import Bot
from mediabot.core.calls import Call
from mediabot.core.commands import Where
from mediabot.core.deliveries import Private, Promise
from mediabot.core.feature import Feature
from mediabot.core.personal import Purging
from mediabot.core.rights import ADMINISTRATOR, LOGIN, MASTER, OWNER, channel_level
from mediabot.core.rooms import Chanset, Visit
from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal, Unavailable
from mediabot.runtime.ports import Request
from mediabot.runtime.tasks import sleep

__all__ = [
    "ADMINISTRATOR",
    "LOGIN",
    "MASTER",
    "OWNER",
    "Bot",
    "Call",
    "Chanset",
    "Choice",
    "Feature",
    "Integer",
    "Private",
    "Promise",
    "Purging",
    "Refusal",
    "Request",
    "Rest",
    "Secret",
    "Text",
    "Unavailable",
    "Visit",
    "Where",
    "Word",
    "channel_level",
    "events",
    "sleep",
]
