"""Measures every container that the bot can reach, and every table."""

import gc
import types
from collections import Counter, deque

from mediabot.features.custom import automatic_queries as automatic
from mediabot.features.factoids import queries as factoids
from mediabot.features.filters import queries as filters
from mediabot.features.karma import queries as karma
from mediabot.features.moderation.protect import journal, roster
from mediabot.features.quotes import queries as quotes
from mediabot.features.reminders import queries as reminders
from mediabot.features.rss import feed_queue
from mediabot.features.rss import queries as feeds
from mediabot.features.scripts import documents
from mediabot.features.staff import queries as staff
from mediabot.features.talkers import admin, observer
from mediabot.runtime.limits import Recent
from mediabot.services.plugins import store
from mediabot.store import audit
from tests.simulation.town import CHANNELS

LOG_DAYS = 2
BRAIN_LINES = 100
SLACK = 50  # How far anything else may grow past its size after the first day.
# What may fill up, by the start of its name. `None`: it expires, after more than a run's length.
BOUNDS = {
    **dict.fromkeys(["seen", "talk_day", "talk_total", "ai_request", "ai_spending"]),
    **dict.fromkeys(
        ["reminder", "Recipients.", "Schedule.", "Deliveries.", "_Queue."], 4 * reminders.TOTAL_MAX
    ),
    "talk_hour": None,
    "log": None,  # Its age is checked instead.
    "factoid_version": factoids.CHANNEL_VERSIONS_MAX * len(CHANNELS),
    "script_document": documents.DOCUMENTS_MAX,
    "filter": (filters.WORDS_MAX + 3) * len(CHANNELS),
    "selfcare": len(CHANNELS),
    "responder": automatic.RESPONDERS_MAX * len(CHANNELS),
    "announcement": automatic.ANNOUNCEMENTS_MAX * len(CHANNELS),
    "entry_message": len(CHANNELS),
    "zone": reminders.ZONES_MAX,
    "hailo_ignored": admin.IGNORED_MAX,
    "audit": audit.RECORDS_MAX,
    "quote": quotes.QUOTES_MAX,
    "plugin_value": store.KEYS_MAX,
    "karma": karma.SCORES_MAX,
    "feed_seen": feeds.MARKS_PER_FEED_MAX * 2 * len(CHANNELS),
    "feed_slot": feed_queue.DAILY_MAX * len(CHANNELS),
    "hailo_line": BRAIN_LINES * len(CHANNELS),
    "hailo_word": BRAIN_LINES * len(CHANNELS) * 25,
    "ZoneNames._names": None,  # The system's time zones.
    "talk_today": 1000,
    "alert": 2 * staff.ALERTS_MAX * len(CHANNELS),
    "person_record": 3 * staff.RECORDS_MAX * len(CHANNELS),
    "Roster._history": 3 * roster.HISTORY_MAX,
    "Roster._members": roster.TRACKED_MAX,
    "Journal.deeds": journal.DEEDS_MAX,
    "Registry.other_names": None,  # Fixed, but loaded at the first unknown command.
    "Watch._times": observer.TIMES_MAX,
}

_CONTAINERS = (dict, list, set, deque, tuple)


def _is_the_bots(module):
    return module.startswith("mediabot.") and not module.startswith("mediabot.testing")


def containers(bot):
    """Return the items held under each `Class.attribute`. A `Recent` bounds itself."""
    sizes, seen, waiting = Counter(), set(), [("Bot", bot)]
    while waiting:
        name, thing = waiting.pop()
        module = type(thing).__module__
        if id(thing) in seen or isinstance(thing, type | types.ModuleType | str | bytes | int):
            continue
        seen.add(id(thing))
        if isinstance(thing, _CONTAINERS):
            if not isinstance(thing, Recent | tuple):
                sizes[name] = max(sizes[name], len(thing))
            waiting += [(name.removesuffix("[]") + "[]", each) for each in gc.get_referents(thing)]
        elif isinstance(thing, types.FunctionType):
            waiting += [(thing.__qualname__, cell) for cell in thing.__closure__ or ()]
        elif _is_the_bots(module) or type(thing).__name__ == "FakeLoop":
            names = [*getattr(thing, "__dict__", ()), *getattr(thing, "__slots__", ())]
            waiting += [(f"{type(thing).__name__}.{n}", getattr(thing, n, None)) for n in names]
        elif module in {"builtins", "functools"}:
            waiting += [(name, each) for each in gc.get_referents(thing)]
    # The loop sweeps out cancelled timers only once enough have gathered.
    sizes["FakeLoop._timers"] = sum(entry[-1].pending for entry in bot.loop._timers)
    return sizes


def tables(db):
    names = db.execute("SELECT name FROM pragma_table_list WHERE type = 'table'").fetchall()
    return {name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in names}


def is_bounded(name, size, first_size):
    bound = next((BOUNDS[start] for start in BOUNDS if name.startswith(start)), first_size + SLACK)
    return bound is None or size <= bound
