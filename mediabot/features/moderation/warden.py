"""Gives each stay in a channel its `Post`, and passes it the stored bans and the server's news.

Bans in memory change only after the database has. Until the warden is first needed, it does
not exist and hears nothing.
"""

from collections.abc import Callable, Sequence
from sqlite3 import Connection
from typing import Any, TypeVar

from mediabot.core import events
from mediabot.core.bot import Bot
from mediabot.core.bus import Subscription, Topic
from mediabot.core.calls import Call
from mediabot.core.network import Network
from mediabot.core.rooms import Room
from mediabot.features.moderation import feature, targets
from mediabot.features.moderation.post import Post
from mediabot.i18n import Text
from mediabot.irc.state import User
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.tasks import sleep
from mediabot.store import bans
from mediabot.store.bans import Ban
from mediabot.text import plain, shorten

T = TypeVar("T")

RELOAD_SECONDS = 30  # Between attempts to read the bans, while the database fails.
ANSWER_SECONDS = 30  # For so long, a refusal by the server is told to whoever last asked.

_ENDS_OF_LISTS = {"368": "b", "729": "q"}
_REFUSALS = ("401", "441", "467", "477", "478", "482", "484", "485", "525", "696", "972", "974")


def wake(bot: Bot) -> None:
    bot.service(Warden)


class Warden:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._scope = bot.scope(feature.name)
        self._bans: dict[int, Sequence[Ban]] = {}  # By room id, as are the next two.
        self._posts: dict[int, Post] = {}
        self._askers: dict[int, tuple[Call, str, float]] = {}
        self._settings: dict[int, tuple[str, dict[int, str]]] = {}
        listeners: dict[Topic, Callable[[Any], None]] = {
            events.Joined: self._joined,
            events.Kicked: self._left,
            events.Parted: self._left,
            events.Surveyed: self._synced,
            events.ModesChanged: self._modes_changed,
            events.LoggedIn: lambda event: self._identified(event.network, event.user),
            events.DirectoryChanged: lambda _: self._follow_settings(),
            "ACCOUNT": self._account_changed,
            **dict.fromkeys(_ENDS_OF_LISTS, self._list_came),
            **dict.fromkeys(_REFUSALS, self._refused),
        }
        for topic, listener in listeners.items():
            bot.bus.add(Subscription(topic, listener, self._scope))
        self._scope.spawn(self._load())

    def post(self, room: Room) -> Post | None:
        """Return the post for the bot's present stay, if it is in the channel."""
        post, channel = self._posts.get(room.id), room.channel
        if channel is None:
            return None
        if post is None or post.channel is not channel:
            post = self._posts[room.id] = Post(room, channel, self._drop)
            post.bans = self._bans.get(room.id, ())
        return post

    def answer_to(self, call: Call, nick: str = "") -> None:
        """Tell this caller if the server refuses what is about to be sent."""
        self._askers[call.room.id] = call, nick, self._bot.loop.clock.monotonic()

    async def change(self, room: Room, query: Callable[[Connection], T]) -> T:
        """Change a channel's bans, and return once that is durable and in force."""
        self.post(room)  # Before the ban, which must not pass for one from an earlier stay.
        result, self._bans[room.id] = await self._bot.db.write(
            lambda db: (query(db), bans.of_channel(db, room.id))
        )
        if post := self.post(room):
            post.bans = self._bans[room.id]
            post.lift_ended()
        return result

    async def _load(self) -> None:
        while True:
            try:
                self._bans = {**await self._bot.db.read(bans.by_channel), **self._bans}
                break
            except Unavailable as error:
                self._bot.diagnose("moderation", action="load_bans", reason=error.reason)
                await sleep(self._bot.loop, RELOAD_SECONDS)
        for room in self._bot.rooms():
            if room.id in self._bans and (post := self.post(room)):
                post.bans = self._bans[room.id]
                post.review()
        self._follow_settings()

    def _drop(self, room: Room, ended: Sequence[Ban]) -> None:
        ids, now = [ban.id for ban in ended], self._bot.now()
        self._scope.spawn(self.change(room, lambda db: bans.drop_ended(db, ids, now)))

    def _follow_settings(self) -> None:
        before, self._settings = self._settings, {}
        for room in self._bot.rooms():
            modes, automodes = room.registration.modes, room.registration.automodes
            self._settings[room.id] = modes, automodes
            old_modes, old_automodes = before.get(room.id, ("", {}))
            if modes != old_modes and (post := self.post(room)):
                post.keep_modes()
            if automodes != old_automodes and (post := self.post(room)):
                post.give_automodes(post.channel.members)
        for purged in before.keys() - self._settings.keys():
            for table in (self._bans, self._posts, self._askers):
                table.pop(purged, None)

    def _joined(self, event: events.Joined) -> None:
        if post := self.post(event.room):
            if event.user is event.room.network.state.me:
                post.synced = False
            elif not (post.bans and post.enforce(event.user, post.bans)):
                post.welcome(event.user)

    def _left(self, event: events.Kicked | events.Parted) -> None:
        if post := self.post(event.room):
            post.orders.left(event.user)

    def _synced(self, event: events.Surveyed) -> None:
        if (post := self.post(event.room)) and not post.synced:
            post.synced = True
            post.review()

    def _modes_changed(self, event: events.ModesChanged) -> None:
        if post := self.post(event.room):
            post.modes_changed(event.changes)

    def _account_changed(self, event: events.Received) -> None:
        user = event.network.state.sender(event.message.source)
        if user.account:
            self._identified(event.network, user)

    def _identified(self, network: Network, user: User) -> None:
        for post in filter(None, map(self.post, network.rooms_of(user.channels))):
            by_account = [ban for ban in post.bans if ban.target.startswith(targets.ACCOUNT)]
            if not post.enforce(user, by_account):
                post.welcome(user)

    def _list_came(self, event: events.Received) -> None:
        room = event.network.room("".join(event.message.params[1:2]))
        if room and (post := self.post(room)):
            post.list_came(_ENDS_OF_LISTS[event.message.verb])

    def _refused(self, event: events.Received) -> None:
        network, params = event.network, event.message.params
        named, now = set(map(network.fold, params[1:-1])), self._bot.loop.clock.monotonic()
        if any(map(network.room, named)):
            self._bot.diagnose("moderation", action="refused", numeric=event.message.verb)
        for room_id, (call, nick, at) in list(self._askers.items()):
            if now > at + ANSWER_SECONDS:
                del self._askers[room_id]
            elif call.network is network and named & {call.room.key, network.fold(nick)}:
                del self._askers[room_id]
                why = shorten(plain(params[-1]), 200)
                call.notice(Text(f"The server refused: {why}", f"Le serveur a refusé : {why}"))
