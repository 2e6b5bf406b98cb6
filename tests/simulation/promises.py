"""Has the bot promise things in a channel of its own, and checks what really arrives there.

No random command reaches that channel or its two people, so nothing there is ever cancelled, and
all that was promised must come. It shares the link, the outbox and the disk with the others.
"""

import contextlib
import itertools
import re
import sqlite3
from collections import defaultdict
from dataclasses import dataclass

from mediabot.features.rss import queries as feeds
from tests.simulation.town import Person
from tests.support.feeds import rss

CHANNEL = "#post"
READER_NICKS = ["quin_away", "quin"]
FEED = "https://news.test/promised"
FEED_ITEMS_MAX = 10
ITEMS_PER_SCENE_MAX = 2  # So that newer items never push out one that waits.
DEADLINE_SECONDS = 6 * 3600
# One poll in four fails by chance. After so many in a row, the bot rightly waits for hours.
FAILURES_FOR_A_LONG_PAUSE = 5
FAILURES_MAX = 15  # So many in a row are no longer chance.

_ORDERS = ["!tell {} {}", "!remind {} in 20s {}", "!remind {} in 3m {}"]
_FOR_A_READER = re.compile(r"(quin\w*): .*: (parcel\d+)$")
_FROM_THE_FEED = re.compile(r"\x01ACTION - news .* (story\d+) ")
# The stored row is the promise, since the bot's answer to the order may itself be refused.
_WATCH_REMINDERS = """
    CREATE TABLE promised (name TEXT);
    CREATE TRIGGER promise AFTER INSERT ON reminder WHEN new.text GLOB 'parcel*' BEGIN
        INSERT INTO promised VALUES (new.text);
    END;
"""


@dataclass
class Arrival:
    link: object
    is_confirmed: bool = False  # The bot has been sent an echo or a PONG since.


class Promises:
    def __init__(self, simulation):
        self.sender, self.reader = Person("pat"), Person("quin", has_services=True)
        self._simulation = simulation
        self._town, self._dice = simulation.server, simulation.dice
        self._require = simulation.judge.require
        self._numbers = itertools.count(1)
        self._waiting = {}  # When each was promised.
        self._arrivals = defaultdict(list)
        self._unconfirmed = []
        self._stories, self._stories_in_scene = [], 0
        self._bans = set()  # That the server held after the last scene.
        for person in (self.sender, self.reader):
            self._town.bystanders.add(person)
            self._town.arrive(person, [CHANNEL])

    def begin(self):
        with self._database() as db:
            db.executescript(_WATCH_REMINDERS)
            channel_id = self._simulation.room(CHANNEL).id
            feed_id = feeds.add(db, channel_id, "Promised", FEED, 5, FEED_ITEMS_MAX)
            feeds.update(db, feed_id, primed=1)
        self._simulation.restart()

    def feed(self):
        return rss(*reversed(self._stories[-FEED_ITEMS_MAX:]))

    def make_one(self):
        number, kind = next(self._numbers), self._dice.choice(["here", "here", "private", "feed"])
        if kind == "here":
            order = self._dice.choice(_ORDERS).format(self.reader.nick, f"parcel{number}")
            self._town.say(self.sender, CHANNEL, order)
        elif kind == "private":
            self._town.say(self.sender, self._town.nick, f"tell quin parcel{number}")
        elif self._stories_in_scene < ITEMS_PER_SCENE_MAX:
            self._stories_in_scene += 1
            self._stories.append(f"story{number}")
            self._waiting[f"story{number}"] = self._simulation.clock.elapsed

    def stir(self):
        """The reader comes, goes, speaks or changes nick, or others keep the bot talking."""
        town, reader = self._town, self.reader
        match self._dice.choice(["speak", "speak", "join", "part", "rename", "ask"]):
            case "speak":
                town.say(reader, CHANNEL, "hello")
            case "join":
                town.join(reader, CHANNEL)
            case "part":
                town.join(reader, "#lab")
                town.part(reader, CHANNEL)
            case "rename":
                town.rename(reader, self._dice.choice(READER_NICKS))
            case "ask":
                town.say(self.sender, CHANNEL, "!echo noise")

    def order_a_ban(self, operator):
        """Most servers cut or respell these masks."""
        number = next(self._numbers)
        mask = self._dice.choice([f"*!{number}averylongusername@far.example", f"~q:x{number}!*@*"])
        self._town.say(operator, self._town.nick, f"ban {CHANNEL} {mask} 2m")

    def call_for_them(self):
        """The reader shows up under both nicks, since a restart forgets who changed to which."""
        town, reader = self._town, self.reader
        town.show(CHANNEL, f":op!op@op.example MODE {CHANNEL} +o {town.nick}")
        town.join(reader, CHANNEL)
        self._simulation.log_in(reader)
        for nick in READER_NICKS:
            town.rename(reader, nick)
            for _ in range(3):
                town.say(reader, CHANNEL, "anything for me?")
                self._simulation.advance(10)

    def sent(self, target, text):
        if found := _FOR_A_READER.match(text):
            reader = self.reader
            is_there = CHANNEL in reader.channels if target == CHANNEL else target == reader.nick
            self._require(is_there and found[1] == reader.nick, "its reader is there", text)

    def arrived(self, text):
        """Tell whether this was something promised."""
        found = _FOR_A_READER.match(text) or _FROM_THE_FEED.match(text)
        if found:
            name, link = found.groups()[-1], self._town.stream
            for earlier in self._arrivals[name]:
                was_in_flight = earlier.link is not link and not earlier.is_confirmed
                self._require(was_in_flight, "it comes again only after dying in flight", name)
            self._arrivals[name].append(arrival := Arrival(link))
            self._unconfirmed.append(arrival)
        return bool(found)

    def confirmed(self):
        while self._unconfirmed:
            arrival = self._unconfirmed.pop()
            arrival.is_confirmed = arrival.link is self._town.stream

    def take_stock(self):
        now = self._simulation.clock.elapsed
        with self._database() as db:
            names = db.execute("DELETE FROM promised RETURNING name").fetchall()
            (failures,) = db.execute("SELECT failures FROM feed WHERE url = ?", [FEED]).fetchone()
        self._require(failures < FAILURES_MAX, "the feed recovers", failures)
        if is_paused := failures >= FAILURES_FOR_A_LONG_PAUSE:
            self._waiting |= {name: now for name in self._waiting if name.startswith("story")}
        self._waiting |= {name: now for (name,) in names}
        for name, since in list(self._waiting.items()):
            if name in self._arrivals or now > since + DEADLINE_SECONDS:
                kind = "an item" if name.startswith("story") else "a message"
                self._require(name in self._arrivals, f"{kind} that was promised arrives", name)
                del self._waiting[name]
        bans = set(self._town.channels.entries(CHANNEL, "b"))
        self._require(not bans & self._bans, "a timed ban is lifted", bans & self._bans)
        self._bans, self._stories_in_scene = bans, ITEMS_PER_SCENE_MAX * is_paused

    @contextlib.contextmanager
    def _database(self):
        with contextlib.closing(sqlite3.connect(self._simulation.bot.db.path)) as db, db:
            yield db
