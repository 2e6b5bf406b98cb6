"""Offers a channel's lines to the talkers that are on there: to Hailo, then Wit, then Spark."""

import math
from typing import TYPE_CHECKING

from mediabot.plugin import Bot, LazyModule, Room, events

from . import HAILO, SPARK, WIT
from .observer import Observer

if TYPE_CHECKING:
    from . import hailo, spark, wit
else:
    hailo = LazyModule(".hailo", __package__)
    spark = LazyModule(".spark", __package__)
    wit = LazyModule(".wit", __package__)

# In a flood, the talkers would turn down every line for the same reason. So they are offered only
# one in this time, and those that Hailo would learn or answer.
FLOOD_REST_SECONDS = 1


class Hearing:
    def __init__(self, bot: Bot, room: Room) -> None:
        self._network = room.network
        self._watch = bot.service(Observer).watch(room)
        self._hailo = bot.service(hailo.Hailo) if room.has(HAILO) else None
        self._talkers = [self._hailo.hear] if self._hailo else []
        if room.has(WIT):
            self._talkers.append(bot.service(wit.Wit).hear)
        if room.has(SPARK):
            self._talkers.append(bot.service(spark.Spark).hear)
        self._rest_until = -math.inf

    def hear(self, said: events.Said) -> None:
        watch, now = self._watch, self._network.heard_at
        watch.see(said, now)
        if watch.line_was_in_flood and now < self._rest_until and not said.addressed:
            if self._hailo and self._network.state.me.nick.lower() in said.text.lower():
                self._hailo.hear(said, watch)
            return
        for talker in self._talkers:
            talker(said, watch)
        if watch.line_was_in_flood and not (said.from_bot or said.is_command):
            learns_at = self._hailo.learning.full_until if self._hailo else math.inf
            self._rest_until = min(now + FLOOD_REST_SECONDS, learns_at)
