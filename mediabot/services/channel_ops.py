"""Kicks, bans, modes, the topic and invitations: the one way to send them.

    channel_ops(room).ban("*!*@spam.example")
    refusal = (await channel_ops(room).kick(user, "Adverts").answer).refusal

Requests share lines as far as the server allows, and what people ask for goes ahead of what is
`automatic`. A guard is asked as the line leaves. Nothing outlives the bot's stay in the channel.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from mediabot.config.sections.connection import REALNAME
from mediabot.core import bus, events
from mediabot.core.rooms import Guard, Room, Visit
from mediabot.i18n import Text
from mediabot.irc.isupport import ModeChange
from mediabot.irc.modes import needed_change
from mediabot.irc.state import Channel, User
from mediabot.runtime.tasks import Scope
from mediabot.services import masks
from mediabot.services.channel_answers import Unanswered
from mediabot.services.channel_queue import ChannelQueue, Invite, Kick, Plan, Request, Topic
from mediabot.text import plain, shorten

if TYPE_CHECKING:
    from mediabot.core.bot import Bot
    from mediabot.core.commands.calls import Call

TOPIC_MAX_BYTES = 400  # What fits in a line, where the server would take more.
REFUSAL_MAX_CHARS = 200

_REFUSALS = (
    *("401", "441", "443", "467", "472", "477", "478", "481", "482", "484", "485", "499"),
    *("525", "696", "697", "698", "735", "742", "743", "972", "974"),
)


def _no_veto() -> None:
    return None


class ChannelOps:
    def __init__(self, room: Room, scope: Scope) -> None:
        self._room = room
        self.unanswered = Unanswered(room.network.state.isupport, scope)
        queue = partial(
            ChannelQueue, Visit(room), scope, self.unanswered.absorb, self.unanswered.add
        )
        self._ordered, self._automatic = queue(automatic=False), queue(automatic=True)

    @property
    def topic_max_bytes(self) -> int:
        offered = self._room.network.state.isupport.number("TOPICLEN", TOPIC_MAX_BYTES)
        return min(offered, TOPIC_MAX_BYTES)

    @property
    def waiting(self) -> list[Request]:
        return [*self._ordered.waiting.values(), *self._automatic.waiting.values()]

    def mode(
        self, change: ModeChange, *, guard: Guard = _no_veto, automatic: bool = False
    ) -> Request:
        def plan() -> ModeChange | str:
            is_ban = change.adding and change.letter == "b"
            if is_ban and hits_the_bot(self._room, change.argument):
                return "it would hit the bot"
            return guard() or change

        return self._add(object(), plan, automatic)

    def ban(self, mask: str, *, guard: Guard = _no_veto, automatic: bool = False) -> Request:
        return self.mode(ModeChange(True, "b", mask), guard=guard, automatic=automatic)

    def unban(self, mask: str, *, guard: Guard = _no_veto, automatic: bool = False) -> Request:
        return self.mode(ModeChange(False, "b", mask), guard=guard, automatic=automatic)

    def update_mode(
        self, key: Hashable, needed: Callable[[], ModeChange | None], *, automatic: bool = False
    ) -> Request:
        """Queue a mode change, which `needed` works out when its turn comes.

        At most one request waits for each `key`.
        """
        return self._add(("mode", key), lambda: needed() or "not_needed", automatic)

    def ensure(self, setting: ModeChange, *, automatic: bool = False) -> Request:
        """Set a mode such as `+m` or `+l 50`, unless the channel has it by its turn."""

        def needed() -> ModeChange | None:
            return needed_change(self._room.channel, setting) if self._room.channel else None

        return self.update_mode(setting.letter, needed, automatic=automatic)

    def key(self, key: str, *, automatic: bool = False) -> list[Request]:
        """Change the key, or remove it. Some servers refuse a new one until the old one is off."""
        old = self._room.channel.modes.get("k", "") if self._room.channel else ""
        changes = [ModeChange(False, "k", old), ModeChange(True, "k", key)] if key != old else []
        return [self.mode(each, automatic=automatic) for each in changes if each.argument]

    def kick(
        self, user: User, reason: str, *, guard: Guard = _no_veto, automatic: bool = False
    ) -> Request:
        """Kick this client, under whatever nick it has by then."""

        def plan() -> Kick | str:
            is_member = self._room.channel in user.channels
            return guard() or (Kick(user, user.nick, reason) if is_member else "not_a_member")

        return self._add(user, plan, automatic)

    def topic(self, text: str, *, guard: Guard = _no_veto, automatic: bool = False) -> Request:
        """Set the topic. One that the server would cut is not sent."""
        most = self.topic_max_bytes
        wanted = Topic(text) if len(text.encode()) <= most else f"it is over {most} bytes"
        return self._add(object(), lambda: guard() or wanted, automatic)

    def invite(self, nick: str, *, guard: Guard = _no_veto, automatic: bool = False) -> Request:
        return self._add(object(), lambda: guard() or Invite(nick), automatic)

    def _add(self, key: Hashable, plan: Plan, automatic: bool) -> Request:
        """Queue a request, replacing any with the same key.

        An automatic request never replaces one that a person ordered.
        """
        ordered = self._ordered.waiting.get(key)
        if ordered and automatic:
            return ordered
        if request := ordered or (automatic and self._automatic.waiting.get(key)):
            request.plan = plan
            return request
        request = self._automatic.waiting.pop(key, None) or Request(plan)
        request.plan = plan
        (self._automatic if automatic else self._ordered).add(key, request)
        return request


def channel_ops(room: Room) -> ChannelOps:
    """Return the operations for a channel. While the bot is not in the channel, they all fail."""
    return room.network.bot.service(_Stays).ops(room)


def hits_the_bot(room: Room, entry: str) -> bool:
    state = room.network.state
    return masks.would_hit(state.isupport, entry, state.me, room.network.config[REALNAME])


def report_refusals(requests: Iterable[Request], tell: Callable[[Text], None]) -> None:
    """Pass on, once each, the reasons for which the server refuses any of these."""
    told = {""}

    def answered(request: Request) -> None:
        if (why := request.answer.result().refusal) not in told:
            told.add(why)
            tell(Text("The server refused: {cause}", cause=why))

    for request in requests:
        request.answer.when_done(partial(answered, request))


def report_outcome(call: "Call", requests: Sequence[Request], *, is_stored: bool = False) -> None:
    """Tell a caller of the server's refusals, and audit the command as refused if all fail.

    An order that `is_stored`, such as a ban, counts as carried out whatever the server says.
    """

    def answered() -> None:
        answers = (request.answer for request in requests)
        if all(answer.done and answer.result().refusal for answer in answers):
            call.bot.dispatcher.amend(call, "refused")

    report_refusals(requests, call.notice)
    for request in requests:
        call.expect(request.answer)
        if not is_stored:
            request.answer.when_done(answered)


class _Stays:
    """Holds one `ChannelOps` for each joined channel, and passes it the server's answers."""

    def __init__(self, bot: "Bot") -> None:
        self._bot = bot
        self._scope = Scope(bot.loop, "channel operations")
        self._ops: WeakKeyDictionary[Channel, ChannelOps] = WeakKeyDictionary()
        listeners: dict[bus.Topic, Callable[[Any], None]] = {
            events.ModesChanged: self._modes_changed,
            events.Kicked: self._left,
            events.Parted: self._left,
            events.TopicChanged: lambda event: self._accept(event.room, Topic(event.topic)),
            "341": self._invited,
            **dict.fromkeys(_REFUSALS, self._refused),
        }
        for topic, listener in listeners.items():
            bot.bus.add(bus.Subscription(topic, listener, self._scope))

    def ops(self, room: Room) -> ChannelOps:
        ops = self._existing(room) or ChannelOps(room, self._scope)
        if room.channel:
            self._ops[room.channel] = ops
        return ops

    def _existing(self, room: Room | None) -> ChannelOps | None:
        return self._ops.get(room.channel) if room and room.channel else None

    def _accept(self, room: Room | None, operation: Kick | Topic | Invite) -> None:
        if ops := self._existing(room):
            ops.unanswered.accept(operation)

    def _modes_changed(self, event: events.ModesChanged) -> None:
        if ops := self._existing(event.room):
            ops.unanswered.modes_shown(event.changes, by_me=event.by is event.room.network.state.me)

    def _left(self, event: events.Kicked | events.Parted) -> None:
        self._accept(event.room, Kick(event.user, event.user.nick, event.reason))

    def _invited(self, event: events.Received) -> None:
        if len(params := event.message.params) > 2:
            self._accept(event.network.room(params[2]), Invite(params[1]))

    def _refused(self, event: events.Received) -> None:
        network, params = event.network, event.message.params
        named = set(map(network.fold, filter(None, params[1:-1])))
        rooms = [network.rooms[key] for key in named & network.rooms.keys()]
        if rooms:
            self._bot.diagnose("moderation", action="refused", numeric=event.message.verb)
        why = shorten(plain("".join(params[-1:])), REFUSAL_MAX_CHARS)
        for ops in filter(None, map(self._existing, rooms or network.rooms.values())):
            ops.unanswered.refuse(named, why, names_channel=bool(rooms))
