"""Spark: one line to restart a conversation after a long silence.

A channel's checks start when a person speaks, and stop when nobody is left to talk to. A person's
line cancels a spark in progress. Each unanswered spark lengthens the next pause.
"""

from functools import partial

from mediabot.plugin import BOT_NICKS, Bot, Recent, Room, Timer, events
from mediabot.services.ai import has_provider

from . import SPARK, feature, policy, request
from .consult import consult
from .emission import Ticket, Voice
from .observer import Observer, Watch, is_listed
from .sender import DELIVERED
from .settings import SPARK_PROBE, SPARK_SEND_ARMED

ANSWER_SECONDS = 600  # A person who speaks this soon after a spark has answered it.
ENGAGED_PAUSE_SECONDS = 3600
MISS_PAUSES_SECONDS = (2700, 5400, 14400, 28800)
SUPERSEDED_PAUSE_SECONDS = 1800
ERROR_PAUSE_SECONDS = 900
CALLBACK_MIN_PEOPLE = 2
CHANNELS_MAX = 2000  # Past this, the oldest channel's pause is forgotten.

VOICE = Voice("spark", SPARK, SPARK_SEND_ARMED, send_seconds=ERROR_PAUSE_SECONDS)

_NOT_FOR_LONG = {"flood_suppression", "event_active", "wit_pending", "cooldown", "not_quiet"}


class Lane:
    """One channel's spark state. It survives a part or a reconnection, so the pause does too."""

    def __init__(self) -> None:
        self.probe = Timer()
        self.sparking = False
        self.misses = 0
        self.paused_until = 0.0
        self.logged_skip = ""
        self.answer_by = 0.0  # A person's line until then answers the last spark.

    def settle(self, outcome: str, now: float) -> None:
        """Set the pause after a spark.

        A delivered spark counts as a miss until somebody answers it. A rehearsal does not count.
        """
        if outcome in {DELIVERED, "kill_switch"}:
            pause = MISS_PAUSES_SECONDS[min(self.misses, len(MISS_PAUSES_SECONDS) - 1)]
            self.misses += outcome == DELIVERED
        elif outcome in {"superseded", "model_no_reply"}:
            pause = SUPERSEDED_PAUSE_SECONDS
        else:
            pause = ERROR_PAUSE_SECONDS
        self.paused_until = now + pause
        self.answer_by = now + ANSWER_SECONDS if outcome == DELIVERED else 0.0

    def take_answer(self, now: float) -> None:
        self.misses, self.answer_by, self.paused_until = 0, 0.0, now + ENGAGED_PAUSE_SECONDS


class Spark:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._now = bot.loop.clock.monotonic
        self._observer = bot.service(Observer)
        self._lanes: Recent[int, Lane] = Recent(CHANNELS_MAX)

    def hear(self, said: events.Said, watch: Watch) -> None:
        if said.from_bot:
            return
        room = watch.room
        lane = self._lanes.get(room.id) or self._lanes.setdefault(room.id, Lane())
        if room.network.heard_at <= lane.answer_by and not said.is_command:
            lane.take_answer(room.network.heard_at)
            VOICE.log(room, "outcome", "pause", "engaged", seconds=ENGAGED_PAUSE_SECONDS)
        if lane.probe.callback is None:
            self._probe_later(room, lane)

    def hear_notice(self, notice: events.Noticed) -> None:
        room, user = notice.room, notice.user
        if room.channel in user.channels and not is_listed(room, user, BOT_NICKS):
            self._observer.watch(room).break_silence(self._now())

    def _probe_later(self, room: Room, lane: Lane) -> None:
        probe = partial(self._probe, room, lane)
        lane.probe = self._bot.scope(feature.name).later(self._bot.config[SPARK_PROBE], probe)

    async def _probe(self, room: Room, lane: Lane) -> None:
        if not room.has(SPARK):
            return
        watch = self._observer.watch(room)
        reason = policy.spark_veto(watch, lane.sparking, self._now() < lane.paused_until)
        if reason is None and not has_provider(self._bot):
            reason = "no_provider"
        if reason is None or reason in _NOT_FOR_LONG:
            self._probe_later(room, lane)
        if reason and reason != lane.logged_skip:
            VOICE.log(room, "policy", "skip", reason)
        lane.logged_skip = reason or ""
        if reason is None:
            await self._spark(watch, lane)

    async def _spark(self, watch: Watch, lane: Lane) -> None:
        asked = self._request(watch)
        ticket = Ticket(VOICE, watch.room, policy.Moment(watch, lines=1, reason="superseded"))
        ticket.log("policy", "consider", "eligible", kind=asked.document["kind"])
        lane.sparking, outcome = True, "error"
        try:
            outcome = await consult(ticket, watch, asked)
        finally:
            lane.sparking = False
            lane.settle(outcome, self._now())
        pause = round(lane.paused_until - self._now())
        VOICE.log(watch.room, "outcome", "pause", outcome, seconds=pause, unanswered=lane.misses)

    def _request(self, watch: Watch) -> request.Request:
        """Ask for a callback to recent talk, or else, as when the bot spoke last, an aside."""
        since = self._now() - watch.silence - policy.AUDIENCE_SECONDS
        remarks = [each for each in watch.remarks if each.at >= since]
        people = {each.speaker for each in remarks if each.speaker}
        if len(people) >= CALLBACK_MIN_PEOPLE and remarks[-1].speaker:
            return request.for_callback(remarks, watch.room.language)
        return request.for_aside(self._bot.world.random.choice(request.THEMES), watch.room.language)
