"""The configured providers and their budget, shared by every feature that uses a model.

A request is counted in the database before any call is made, and counts even if it then fails.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from mediabot.config.schema import Config
from mediabot.core.bot import Bot
from mediabot.core.rooms import Guard
from mediabot.runtime.errors import Unavailable
from mediabot.services.ai import settings, spending
from mediabot.services.ai.providers import CALL_MIN_SECONDS, Contribution, Provider, Record, as_text
from mediabot.services.ai.vendors import Prompt, Reply
from mediabot.services.ai.wire import Failure
from mediabot.text import day_of

log = logging.getLogger(__name__)

T = TypeVar("T")

UNPROMPTED = ("wit", "spark")  # These purposes share a quarter of the daily budget.
THINKING_TOKENS = 2048  # A model counts its hidden thinking against a reply's limit.
TURN_SHARE = 0.6  # A provider gets this share of the time left, unless it is the last to be tried.


class Completion(NamedTuple):
    text: str
    provider: str
    model: str
    provider_fallback: bool
    model_fallback: bool


class Models:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._config: Config | None = None
        self._providers: list[Provider] = []

    @property
    def providers(self) -> Sequence[Provider]:
        """The providers in use, in configured order.

        A reload makes them anew, so none is resting.
        """
        if self._config is not self._bot.config:
            self._config = config = self._bot.config
            asked = settings.providers_asked(config) if config[settings.ENABLED] else {}
            self._providers = [
                Provider(name, view, self._bot.world, self.report)
                for name, (keys, view) in asked.items()
                if _has_its_key(keys, view)
            ]
        return self._providers

    @property
    def configured(self) -> bool:
        return bool(self.providers)

    @property
    def quorum(self) -> int:
        return self._bot.config[settings.MIN_PROVIDERS] or min(2, len(self.providers))

    def by_preference(self, providers: Sequence[Provider]) -> list[Provider]:
        preferred = self._bot.config[settings.SYNTHESIZER]
        return sorted(providers, key=lambda provider: provider.name != preferred)

    async def complete(
        self,
        purpose: str,
        instructions: str,
        document: Mapping[str, object],
        *,
        max_tokens: int,
        seconds: float,
        temperature: float | None = None,
        guard: Guard = lambda: None,
    ) -> Completion:
        """Ask one provider, and the others in turn if it fails, all within `seconds`.

        The budget counts the request under `purpose`, such as the feature's name. `guard` is called
        before each provider is sent the document, and may return a reason to stop. `Unavailable`
        gives that reason, `no_provider`, `budget`, or the reason of the last failure.
        """
        providers = self.by_preference(self.providers)
        if not providers:
            raise Unavailable("no_provider", "no AI provider is configured")
        if all(provider.health.resting for provider in providers):
            raise Failure(providers[0].health.resting, "resting")
        await self.spend(purpose)
        # Somebody who asked will wait for a slow provider. An unprompted remark cannot be late.
        if purpose not in UNPROMPTED:
            seconds = max([seconds, *(each.seconds for each in providers if each.is_slow)])

        def prompt(provider: Provider) -> Prompt:
            if reason := guard() if self.configured else "no_provider":
                raise Unavailable(reason)
            tokens = max_tokens + THINKING_TOKENS
            return Prompt(instructions, document, tokens, temperature=temperature)

        text, record = await self.in_turn(providers, purpose, prompt, seconds, as_text)
        stood_in = record.provider != providers[0].name
        return Completion(text, record.provider, record.model, stood_in, record.model_fallback)

    async def spend(self, purpose: str) -> None:
        day, budget = day_of(self._bot.now()), spending.budget_in(self._bot.config)
        if not await self._bot.db.write(spending.admit, day, purpose, budget, UNPROMPTED):
            keys = "[meta_ai] DAILY_LIMIT and DAILY_BUDGET"
            raise Unavailable("budget", f"today's AI budget is spent; see {keys}")

    async def in_turn(
        self,
        providers: Sequence[Provider],
        step: str,
        prompt: Callable[[Provider], Prompt],
        seconds: float,
        read: Callable[[Reply], T],
    ) -> Contribution[T]:
        """Return the first usable reply within `seconds`, or raise the last failure."""
        clock, last = self._bot.loop.clock, Failure("service", "resting")
        deadline = clock.monotonic() + seconds
        awake = [provider for provider in providers if not provider.health.resting]
        for provider in awake:
            left = deadline - clock.monotonic()
            if left < CALL_MIN_SECONDS and provider is not awake[0]:
                break
            turn = left if provider is awake[-1] else left * TURN_SHARE
            try:
                turn = min(turn, provider.seconds)
                return await provider.ask(step, prompt(provider), turn, read)
            except Failure as failure:
                last = failure
        raise last

    def report(self, record: Record) -> None:
        self._bot.diagnose("provider", **vars(record))
        failures = record.retries + (record.outcome != "usable")
        spent = spending.Spent(
            day_of(self._bot.now()),
            record.provider,
            record.model,
            1 + record.retries,
            failures,
            record.input_tokens,
            record.output_tokens,
        )
        written = self._bot.db.write(spending.add, spent)

        def warn() -> None:
            if written.error:
                log.warning("a call was not counted: %s", written.error)

        written.when_done(warn)


def _has_its_key(keys: settings.ProviderSettings, config: Config) -> bool:
    if lacks_key := keys.lacks_key(config):
        log.warning("[%s] is not used: set its API_KEY, or %s", keys.name, keys.key.environment)
    return not lacks_key
