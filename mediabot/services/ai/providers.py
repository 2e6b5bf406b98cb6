"""One AI provider, with its retry, its fallback model and its rest after failures.

A step makes at most two calls, inside one deadline, and leaves exactly one `Record`.
"""

import contextlib
from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import urlencode

from mediabot.config.schema import Config
from mediabot.runtime.limits import back_off
from mediabot.runtime.loop import Clock
from mediabot.runtime.ports import Request, World
from mediabot.runtime.tasks import Cancelled, sleep
from mediabot.services.ai import wire
from mediabot.services.ai.settings import FAST_SECONDS, PROVIDER_SETTINGS, SLOW_SECONDS, TIMEOUT
from mediabot.services.ai.vendors import VENDORS, Prompt, Reply
from mediabot.services.ai.wire import Failure

T = TypeVar("T")

RETRY_PAUSE_SECONDS = 0.5
CALL_MIN_SECONDS = 0.5  # With less time left, there is no second call.
FIRST_CALL_SHARE = 0.6  # Share of the time that the first call gets if there is a fallback model.
FAILURES_BEFORE_REST = 3
REST_SECONDS = {"quota": 900, "access": 300}
FIRST_REST_SECONDS = 30  # For a provider that keeps failing. Each further failure doubles it.
REST_MAX_SECONDS = 900
MODEL_PAGES_MAX = 20


class Health:
    """Stops calls for a while to a service that has no credit, refuses the key or keeps failing."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._failures = 0
        self._until = 0.0
        self._cause = ""

    @property
    def resting(self) -> str:
        """The reason why the service gets no calls at present, or ""."""
        return self._cause if self._clock.monotonic() < self._until else ""

    def succeeded(self) -> None:
        self._failures, self._until = 0, 0.0

    def failed(self, failure: Failure) -> None:
        # One user's question can cause these, so they do not count against the service.
        if failure.reason in {"unusable", "request"}:
            return
        self._failures += 1
        pause = max(REST_SECONDS.get(failure.reason, 0), failure.delay)
        if (extra := self._failures - FAILURES_BEFORE_REST) >= 0:
            pause = max(pause, back_off(extra, FIRST_REST_SECONDS, REST_MAX_SECONDS))
        self._until = self._clock.monotonic() + min(pause, REST_MAX_SECONDS)
        self._cause = failure.reason


class Record:
    """The outcome of one provider's step. It never holds a question or an answer."""

    def __init__(self, provider: str, step: str, model: str) -> None:
        self.provider = provider
        self.step = step
        self.outcome = "usable"  # Or a failure's reason, `late` or `cancelled`.
        self.status = 0
        self.code = ""
        self.retries = 0
        self.model = model
        self.model_fallback = False
        self.input_tokens = 0
        self.output_tokens = 0
        self.ms = 0

    @contextlib.contextmanager
    def kept(
        self,
        clock: Clock,
        health: Health,
        report: Callable[["Record"], None],
        is_late: Callable[[], bool] = bool,
    ) -> Iterator[None]:
        """Time a step, and report this record whether the step succeeds, fails or is cancelled."""
        started = clock.monotonic()
        try:
            yield
            health.succeeded()
        except Failure as failure:
            self.outcome, self.code = failure.reason, failure.code
            self.status = failure.status or self.status
            health.failed(failure)
            raise
        except Cancelled:
            self.outcome = "late" if is_late() else "cancelled"
            raise
        finally:
            self.ms = round((clock.monotonic() - started) * 1000)
            report(self)


class Contribution(NamedTuple, Generic[T]):
    value: T
    record: Record


def as_text(reply: Reply) -> str:
    return reply.text


class Provider:
    def __init__(
        self, name: str, config: Config, world: World, report: Callable[[Record], None]
    ) -> None:
        """For `local.NAME`, `config` is the view of that section."""
        settings = PROVIDER_SETTINGS[name.partition(".")[0]]
        self.name = name
        self.model = config[settings.model]
        self.fallback_model = config[settings.fallback_model]
        self.is_slow = config[settings.slow]
        self.seconds = config[TIMEOUT] or (SLOW_SECONDS if self.is_slow else FAST_SECONDS)
        self.health = Health(world.loop.clock)
        self._effort = config[settings.effort]
        self._base_url = config[settings.base_url]
        self._vendor = VENDORS[settings.name]
        self._headers = self._vendor.headers(config[settings.key])
        self._world = world
        self._report = report

    async def ask(
        self,
        step: str,
        prompt: Prompt,
        seconds: float,
        read: Callable[[Reply], T],
        is_late: Callable[[], bool] = bool,
    ) -> Contribution[T]:
        """Return the reply as parsed by `read`.

        A failed call raises `Failure`, and so may `read`.
        """
        record = Record(self.name, step, self.model)
        with record.kept(self._world.loop.clock, self.health, self._report, is_late):
            value = await self._try_twice(prompt, seconds, read, record)
        return Contribution(value, record)

    async def list_models(self, seconds: float) -> list[str]:
        """Return the models offered to this account, which need not all work."""
        names: list[str] = []
        first = url = self._base_url + self._vendor.models_path
        for _ in range(MODEL_PAGES_MAX):
            request = Request(url, self._headers, seconds=seconds, max_bytes=8 << 20)
            body = await wire.exchange(self._world, request, self._vendor.failure)
            page, query = self._vendor.models(body)
            names += filter(None, page)
            if not query:
                break
            url = first + ("&" if "?" in first else "?") + urlencode(query)
        return names

    async def _try_twice(
        self, prompt: Prompt, seconds: float, read: Callable[[Reply], T], record: Record
    ) -> T:
        loop = self._world.loop
        deadline = loop.clock.monotonic() + seconds
        try:
            share = FIRST_CALL_SHARE if self.fallback_model else 1
            return read(await self._call(prompt, self.model, seconds * share, record))
        except Failure as failure:
            pause = self._pause_after(failure)
            if pause is None or loop.clock.monotonic() + pause + CALL_MIN_SECONDS > deadline:
                raise
        await sleep(loop, pause)
        record.retries, record.model_fallback = 1, bool(self.fallback_model)
        left = deadline - loop.clock.monotonic()
        return read(await self._call(prompt, self.fallback_model or self.model, left, record))

    def _pause_after(self, failure: Failure) -> float | None:
        """Return how long to wait before a second call, or None if it could not help."""
        if self.fallback_model and (failure.retry or failure.reason in {"model", "unusable"}):
            return 0.0  # The fallback model has rate limits of its own, so do not wait.
        if not failure.retry:
            return None
        return failure.delay or RETRY_PAUSE_SECONDS * self._world.random.uniform(0.75, 1)

    async def _call(self, prompt: Prompt, model: str, seconds: float, record: Record) -> Reply:
        record.model, record.status = model, 0
        path, body = self._vendor.request(
            prompt, model, self._effort if model == self.model else ""
        )
        request = wire.post(self._base_url + path, self._headers, body, seconds)
        reply = self._vendor.reply(await wire.exchange(self._world, request, self._vendor.failure))
        record.model, record.status = reply.model or model, 200
        record.input_tokens += reply.input_tokens
        record.output_tokens += reply.output_tokens
        if reply.fault or not reply.text.strip():
            raise Failure("unusable", reply.fault or "empty")
        return reply
