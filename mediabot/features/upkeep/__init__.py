"""The daily backup, the metrics and a watch on the clock. Their code loads when it is needed."""

import logging
from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import (
    DATA_DIR,
    Bot,
    Feature,
    LazyModule,
    Text,
    Unavailable,
    day_of,
    events,
    span,
    utc_minute,
)
from mediabot.services.core_storage import backups

from .settings import KEEP_DAILY, METRICS_PORT, SECTIONS

if TYPE_CHECKING:
    from . import endpoint
    from .endpoint import MetricsEndpoint
else:
    endpoint = LazyModule(".endpoint", __package__)


log = logging.getLogger("mediabot.upkeep")

BACKUP_CHECK_SECONDS = 900  # How soon after the start, or midnight UTC, the backup is taken.
BACKUP_RETRY_SECONDS = 4 * 3600
CLOCK_CHECK_SECONDS = 60
CLOCK_JUMP_SECONDS = 300  # Less is an ordinary correction.

feature = Feature("upkeep", Text("backups and metrics"), settings=SECTIONS)


class Upkeep:
    def __init__(self, bot: Bot) -> None:
        self.copier = bot.world.workers(1)
        self.backed_up_on = -1  # In days since 1970.
        self.retry_at = 0.0
        self.clock_offset = bot.now() - bot.loop.clock.monotonic()
        self.endpoint: MetricsEndpoint | None = None


@feature.every(BACKUP_CHECK_SECONDS)
async def back_up(bot: Bot) -> None:
    upkeep, keep, now = bot.service(Upkeep), bot.config[KEEP_DAILY], bot.now()
    clock = bot.loop.clock
    if not keep or upkeep.backed_up_on == day_of(now) or clock.monotonic() < upkeep.retry_at:
        return
    try:
        path = await upkeep.copier.run(partial(backups.take_daily, bot.config[DATA_DIR], now, keep))
    except Unavailable as error:
        upkeep.retry_at = clock.monotonic() + BACKUP_RETRY_SECONDS
        log.error("the daily backup failed, and the older ones stay: %s", error)
        bot.diagnose("backup", outcome=error.reason)
    else:
        upkeep.backed_up_on = day_of(now)
        if path:
            bot.diagnose("backup", outcome="ok", path=path)


@feature.every(CLOCK_CHECK_SECONDS)
def watch_the_clock(bot: Bot) -> None:
    upkeep, offset = bot.service(Upkeep), bot.now() - bot.loop.clock.monotonic()
    jump, upkeep.clock_offset = offset - upkeep.clock_offset, offset
    if abs(jump) > CLOCK_JUMP_SECONDS:
        way, length = "forward" if jump > 0 else "back", str(span(abs(jump)))
        log.warning("the clock has jumped %s by %s, to %s", way, length, utc_minute(bot.now()))


def follow_metrics_settings(bot: Bot, _: object) -> None:
    upkeep = bot.service(Upkeep)
    if bot.config[METRICS_PORT] and not upkeep.endpoint:
        upkeep.endpoint = endpoint.MetricsEndpoint(bot, bot.scope(feature.name))
    if upkeep.endpoint:
        upkeep.endpoint.follow_settings()


for _event in (events.Started, events.Reloaded, events.Stopping):
    feature.on(_event)(follow_metrics_settings)
