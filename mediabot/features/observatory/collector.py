"""Asks each network for LUSERS, and turns each burst of replies into at most one sample."""

import contextlib
from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import (
    LUSERS_REFRESH,
    Bot,
    Future,
    Message,
    Network,
    Timer,
    Unavailable,
    any_done,
    within,
)
from mediabot.services.statistics.lusers import BURST_MAX_SECONDS, Burst
from mediabot.services.statistics.settings import observed_networks

if TYPE_CHECKING:
    from .archive import Archive

FEATURE = "observatory"
QUIET_SECONDS = 2  # No numeric ends a burst, so silence does.
RETRY_SECONDS = 15  # One retry after "try again" (263). If that fails, wait for the next poll.


class _Watch:
    """What is under way on one connection."""

    def __init__(self) -> None:
        self.burst: Burst | None = None
        self.keeps_burst = False
        self.may_retry = False
        self.interval = 0
        self.quiet, self.poll = Timer(), Timer()
        self.next_sample: Future[bool] = Future()

    def tell_waiters(self, sampled: bool) -> None:
        waited, self.next_sample = self.next_sample, Future()
        waited.succeed(sampled)


class Collector:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._scope = bot.scope(FEATURE)
        self._watches: dict[Network, _Watch] = {}

    def follow_settings(self) -> None:
        observed = observed_networks(self._bot.config)
        for name, network in self._bot.networks.items():
            watch = self._watch(network)
            interval = self._bot.config[LUSERS_REFRESH] if name in observed and network.ready else 0
            if interval != watch.interval:
                watch.interval = interval
                watch.poll.cancel()
                self._poll(network, watch)
        if observed:
            self._archive().publish()

    def hear(self, network: Network, message: Message) -> None:
        watch, now = self._watch(network), self._bot.loop.clock.monotonic()
        if watch.burst is None or not watch.burst.takes(message.verb):
            self._finish(network, watch)
            # Until we are let in, some servers count us as an unknown connection.
            watch.burst, watch.keeps_burst = Burst(now), network.ready
        watch.burst.add(message.verb, message.params[1:], now)
        if watch.burst.complete:
            watch.quiet.cancel()
            watch.quiet = self._scope.later(QUIET_SECONDS, partial(self._finish, network, watch))

    def try_again(self, network: Network) -> None:
        watch = self._watch(network)
        watch.tell_waiters(False)
        if watch.may_retry:
            watch.may_retry = False
            self._scope.later(RETRY_SECONDS, partial(self._ask, network, watch))

    def disconnected(self, network: Network) -> None:
        if watch := self._watches.pop(network, None):
            watch.quiet.cancel()
            watch.poll.cancel()
            watch.tell_waiters(False)

    async def count(self, network: Network) -> bool:
        """Ask now, and tell whether `network.counts` has been renewed."""
        watch = self._watch(network)
        self._ask(network, watch)
        sampled = watch.next_sample
        with contextlib.suppress(Unavailable):
            await within(self._bot.loop, BURST_MAX_SECONDS, any_done([sampled]))
        return sampled.done and sampled.result()

    def _watch(self, network: Network) -> _Watch:
        return self._watches.setdefault(network, _Watch())

    def _poll(self, network: Network, watch: _Watch) -> None:
        if watch.interval:
            watch.poll = self._scope.later(watch.interval, partial(self._poll, network, watch))
            watch.may_retry = True
            self._ask(network, watch)

    def _ask(self, network: Network, watch: _Watch) -> None:
        if network.ready and self._watches.get(network) is watch:
            if watch.burst and not watch.burst.complete:
                watch.burst = None
            network.outbox.query("LUSERS")

    def _finish(self, network: Network, watch: _Watch) -> None:
        watch.quiet.cancel()
        burst, watch.burst = watch.burst, None
        if burst and (counts := burst.counts()):
            network.counts, network.counted_at = counts, self._bot.now()
            watch.tell_waiters(True)
            settings = observed_networks(self._bot.config).get(network.name)
            if settings and watch.keeps_burst:
                self._scope.spawn(self._archive().keep(network, settings))

    def _archive(self) -> "Archive":
        from .archive import Archive

        return self._bot.service(Archive)
