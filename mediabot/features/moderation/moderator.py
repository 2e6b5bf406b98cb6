"""Holds moderation's state for each joined channel, and passes it the server's events.

The `Moderator` is made when it is first needed, and hears nothing before then.
"""

from collections.abc import Callable, Iterable
from typing import Any

from mediabot.plugin import (
    Bot,
    Channel,
    Network,
    Room,
    Stage,
    Subscription,
    Topic,
    Unavailable,
    User,
    events,
    sleep,
)
from mediabot.services.channel_ops import channel_ops
from mediabot.services.channel_queue import Request

from . import feature, hand_lifts, queries, targets
from .automodes import Automodes
from .ban_list import too_many_bans
from .ban_records import BanRecords
from .enforcer import Enforcer
from .queries import Ban
from .ranks import has_ops
from .voices import Voices, flags_of

RELOAD_SECONDS = 30  # Between attempts to read the bans, while the database fails.

_ENDS_OF_LISTS = {"368": "b", "729": "q", "349": "e", "347": "I"}


def start(bot: Bot) -> None:
    bot.service(Moderator)


class Stay:
    """From the bot's joining a channel to its leaving."""

    def __init__(self, room: Room, channel: Channel) -> None:
        self._room = room
        self.channel = channel
        self.synced = True  # The members and their hosts are known.
        self.surveyed = True  # So are the modes and the services accounts.
        self.enforcer = Enforcer(room, channel)
        self.ban_list = self.enforcer.ban_list
        self.automodes = Automodes(room, channel)
        self.voices = Voices(room, channel)

    def follow_lock(self, letters: set[str]) -> None:
        """Stop correcting these modes, which a lock holds."""
        self.automodes.suspended = letters
        self.voices.lock_changed()

    def give_statuses(self) -> None:
        self.automodes.give(self.channel.members)
        if any(flags_of(self._room)):  # Voice waits for the lists, so that it undoes no quiet.
            for letter in targets.list_letters(self._room.network.state.isupport):
                self.ban_list.fetch(letter).when_done(self._give_voices)

    def welcome(self, user: User) -> None:
        self.automodes.welcome(user)
        if has_ops(self._room) and any(flags_of(self._room)) and self._knows_lists():
            self.voices.give([user])

    def _knows_lists(self) -> bool:
        letters = targets.list_letters(self._room.network.state.isupport)
        return all(self.ban_list.fetch(letter).done for letter in letters)

    def _give_voices(self) -> None:
        if self._knows_lists():
            self.voices.give(self.channel.members)

    def review(self) -> None:
        """Catch up with everything."""
        if self.synced:
            self.enforcer.review()
        if self.surveyed:
            self.automodes.keep_modes()
            self.give_statuses()


class Moderator:
    def __init__(self, bot: Bot) -> None:
        self.records = bot.service(BanRecords)
        self._bot = bot
        self._stays: dict[int, Stay] = {}  # By room id, as is the next.
        self._settings: dict[int, tuple[str, object]] = {}
        listeners: dict[Topic, Callable[[Any], None]] = {
            events.Joined: self._joined,
            events.Synced: self._synced,
            events.Surveyed: self._surveyed,
            events.LoggedIn: lambda event: self._identified(event.network, event.user),
            events.DirectoryChanged: lambda _: self._follow_settings(),
            events.Stopping: lambda _: self.records.save_before_stopping(),
            "ACCOUNT": self._account_changed,
            **dict.fromkeys(_ENDS_OF_LISTS, self._list_came),
        }
        scope, modes = bot.scope(feature.name), events.ModesChanged
        for topic, listener in listeners.items():
            bot.bus.add(Subscription(topic, listener, scope))
        # One listener runs before `channel_ops` and one after it, because `channel_ops` forgets a
        # request as soon as it hears the server's echo.
        bot.bus.add(Subscription(modes, self._find_displaced, scope, stage=Stage.PROTECT))
        bot.bus.add(Subscription(modes, self._modes_changed, scope, stage=Stage.LAST))
        scope.spawn(self._load())

    def stay(self, room: Room) -> Stay | None:
        """Return the bot's present stay, if it is in the channel."""
        stay, channel = self._stays.get(room.id), room.channel
        if channel is None:
            return None
        if stay is None or stay.channel is not channel:
            stay = self._stays[room.id] = Stay(room, channel)
        return stay

    def ban(
        self, room: Room, ban: Ban, kicked: Iterable[User] = (), *, automatic: bool = False
    ) -> tuple[Ban, list[Request]]:
        """Record a ban, replacing any with the same target. Then set it, and kick these members.

        Nothing here waits for the database. The records must have been loaded.
        """
        stay = self.stay(room)
        if former := self.records.find(ban):
            ban = ban._replace(id=former.id, displaced=former.displaced)
            if stay is None or stay.ban_list.is_set(former):
                ban = ban._replace(entry=former.entry)
        elif stay:
            stay.ban_list.make_room(ban)
        elif len(self.records.of_room(room.id)) >= queries.BANS_MAX:
            raise too_many_bans()
        ban = self.records.add(ban)
        if stay is None:
            return ban, []
        request = stay.ban_list.added(ban, automatic=automatic)
        return ban, [request, *(stay.enforcer.kick(u, ban, automatic=automatic) for u in kicked)]

    async def _load(self) -> None:
        while True:
            try:
                await self.records.load()
                break
            except Unavailable as error:
                self._bot.diagnose("moderation", action="load_bans", reason=error.reason)
                await sleep(self._bot.loop, RELOAD_SECONDS)
        for room in self._bot.rooms():
            if self.records.of_room(room.id) and (stay := self.stay(room)):
                stay.review()
        self._follow_settings()

    def _follow_settings(self) -> None:
        before, self._settings = self._settings, {}
        for room in self._bot.rooms():
            modes, automodes = (
                room.registration.modes,
                (room.registration.automodes, flags_of(room)),
            )
            self._settings[room.id] = modes, automodes
            old_modes, old_automodes = before.get(room.id, ("", ({}, (False, False))))
            if modes != old_modes and (stay := self.stay(room)) and stay.surveyed:
                stay.automodes.try_all_again()
            if automodes != old_automodes and (stay := self.stay(room)):
                stay.give_statuses()
        for purged in before.keys() - self._settings.keys():
            self._stays.pop(purged, None)
            self.records.forget_room(purged)

    def _joined(self, event: events.Joined) -> None:
        if stay := self.stay(event.room):
            held = self.records.of_room(event.room.id)
            stay.voices.joined(event.user)
            if event.user is event.room.network.state.me:
                stay.synced = stay.surveyed = False
            elif not (held and stay.enforcer.turns_away(event.user, held.values())):
                stay.welcome(event.user)

    def _synced(self, event: events.Synced) -> None:
        if (stay := self.stay(event.room)) and not stay.synced:
            stay.synced = True
            stay.review()

    def _surveyed(self, event: events.Surveyed) -> None:
        if (stay := self.stay(event.room)) and not stay.surveyed:
            stay.synced = stay.surveyed = True
            stay.review()

    def _find_displaced(self, event: events.ModesChanged) -> None:
        """ircu removes, in our name, the entries that a new ban covers."""
        state = event.room.network.state
        if event.by is state.me and (stay := self.stay(event.room)):
            asked_for = channel_ops(event.room).unanswered.holds
            entries = (each for each in event.changes if each.letter in state.isupport.list_modes)
            stay.ban_list.note_displaced(e for e in entries if not e.adding and not asked_for(e))

    def _modes_changed(self, event: events.ModesChanged) -> None:
        state, stay = event.room.network.state, self.stay(event.room)
        if stay is None or not stay.synced:
            return
        if entries := [each for each in event.changes if each.letter in state.isupport.list_modes]:
            hand_lifts.judge(event, stay.ban_list)
            stay.ban_list.entries_changed(entries)
        stay.voices.modes_changed(event.changes)
        if any(
            adding and letter in state.isupport.status_letters and state.user(nick) is state.me
            for adding, letter, nick in event.changes
        ):
            stay.review()
        elif stay.surveyed and any(c.letter in state.isupport.setting_modes for c in event.changes):
            stay.automodes.modes_changed(event)

    def _account_changed(self, event: events.Received) -> None:
        user = event.network.state.sender(event.message.source)
        if user.account:
            self._identified(event.network, user)

    def _identified(self, network: Network, user: User) -> None:
        for room in network.rooms_of(user.channels):
            held = self.records.of_room(room.id).values()
            by_account = [ban for ban in held if ban.target.startswith(targets.ACCOUNT)]
            if (stay := self.stay(room)) and not stay.enforcer.turns_away(user, by_account):
                stay.welcome(user)

    def _list_came(self, event: events.Received) -> None:
        room = event.network.room("".join(event.message.params[1:2]))
        if room and (stay := self.stay(room)):
            stay.ban_list.list_came(_ENDS_OF_LISTS[event.message.verb])
