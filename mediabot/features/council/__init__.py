"""The AI council's commands and listeners. The other modules load once a channel has +MetaAI."""

import os
from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import (
    ADMINISTRATOR,
    CHANNEL_MANAGER,
    DATA_DIR,
    Bot,
    Call,
    Feature,
    Integer,
    IrcCall,
    LazyModule,
    Outcome,
    Plural,
    Refusal,
    Rest,
    Series,
    Stage,
    Text,
    Timer,
    Where,
    day_of,
    events,
    import_in_turns,
    migrations_beside,
    pack,
)
from mediabot.services.ai import META_AI, load_providers
from mediabot.services.ai.settings import DAILY_LIMIT, providers_in
from mediabot.services.documents import INDEXES

from .personal import TABLES
from .settings import DOCUMENTS, MEMORY_TTL, SECTIONS

if TYPE_CHECKING:
    from mediabot.services.ai import spending

    from . import conversation, exchanges, library, memory, pages
else:
    conversation = LazyModule(".conversation", __package__)
    exchanges = LazyModule(".exchanges", __package__)
    library = LazyModule(".library", __package__)
    memory = LazyModule(".memory", __package__)
    pages = LazyModule(".pages", __package__)
    spending = LazyModule("mediabot.services.ai.spending")


SWEEP_SECONDS = 300
REINDEX_SECONDS = 60  # How soon a change in a folder of documents is followed.
LOAD_DELAY_SECONDS = 0.5
HINT_SECONDS = 86400  # Between two hints that the flag is off, in one channel.
_HEAVY_MODULES = (  # Each after those that it imports.
    "routing dates search engines knowledge layout memory figures library inquiry"
    " council conversation"
)

feature = Feature(
    "council",
    Text("in a +MetaAI channel, address me with any question, `your sources?` or `/forget`"),
    chansets=[META_AI],
    settings=SECTIONS,
    pages=lambda: pages.PAGES,
    migrations=migrations_beside(__file__),
)
feature.stores(*TABLES)


class _Sweeper:
    """Erases expired exchanges. Its timer runs only while some exchanges are stored."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._timer = Timer()

    @property
    def has_work(self) -> bool:
        return self._timer.pending

    def schedule(self) -> None:
        if not self._timer.pending:
            self._timer = self._bot.scope(feature.name).later(SWEEP_SECONDS, self._sweep)

    async def _sweep(self) -> None:
        bot = self._bot
        self.schedule()  # First, so that a failure is tried again.
        if not await bot.db.write(exchanges.expire, bot.now(), bot.config[MEMORY_TTL]):
            self._timer.cancel()


async def _load(bot: Bot) -> None:
    ours = (f"{__name__}.{name}" for name in _HEAVY_MODULES.split())
    await import_in_turns(bot.loop, "urllib.parse")
    await load_providers(bot)
    await import_in_turns(bot.loop, *ours)


async def _forget(bot: Bot, said: events.Said) -> None:
    await _load(bot)
    await _conversations(bot).forget(said)


def _conversations(bot: Bot) -> "conversation.Conversations":
    return bot.service(conversation.Conversations)


@feature.on(events.Started)
async def sweep_what_is_left(bot: Bot, _: events.Started) -> None:
    if await bot.db.has_rows("ai_question") or await bot.db.has_rows("ai_exchange"):
        bot.service(_Sweeper).schedule()


@feature.every(REINDEX_SECONDS)
def follow_documents(bot: Bot) -> Outcome:
    async def refresh() -> None:
        await _load(bot)
        await bot.service(library.Library).refresh()

    # An index may be left over from a folder that is no longer configured.
    is_indexed = os.path.isdir(os.path.join(bot.config[DATA_DIR], INDEXES))
    return refresh() if is_indexed or bot.config.each(DOCUMENTS) else None


feature.on(events.Started)(lambda bot, _: follow_documents(bot))
feature.on(events.Reloaded)(lambda bot, _: follow_documents(bot))


def load_ahead(bot: Bot, _: object) -> None:
    """Loading the council takes a moment, which its first asker should not have to wait."""

    async def load() -> None:
        if providers_in(bot.config) and any(room.has(META_AI) for room in bot.rooms()):
            await _load(bot)

    bot.scope(feature.name).later(LOAD_DELAY_SECONDS, load)


feature.on(events.DirectoryChanged)(load_ahead)
feature.on(events.Reloaded)(load_ahead)


# It has no chanset, since `/forget` must still work once the flag is off.
@feature.on(events.Said, stage=Stage.ANSWER)
def addressed(bot: Bot, said: events.Said) -> Outcome:
    if not said.addressed or said.claimed or said.from_bot:
        return None
    if said.addressed.lower().rstrip(" .!") in {"/forget", "/oublie"}:
        said.claimed = True
        return _forget(bot, said)
    if not said.room.has(META_AI):
        if said.addressed.endswith("?"):  # Later, since Hailo or Wit may yet take it.
            bot.scope(feature.name).later(0, lambda: _explain_silence(bot, said))
        return None
    said.claimed = True
    bot.service(_Sweeper).schedule()
    return _conversations(bot).hear(said)


def _explain_silence(bot: Bot, said: events.Said) -> None:
    """Say that +MetaAI is off, but only to somebody who can turn it on."""
    call = IrcCall(said.room.network, said.user, said.room)
    if said.claimed or not call.has(CHANNEL_MANAGER):
        return
    if bot.limits.take(("no council", said.room), 1, HINT_SECONDS):
        call.needs, command = CHANNEL_MANAGER, f"{call.prefix}chanset +{META_AI.name}"
        call.notice(
            Text(
                "To have questions answered here, set up an AI provider and give: {command}",
                command=command,
            )
        )


@feature.on(events.Renamed)
def follow_speaker(bot: Bot, event: events.Renamed) -> Outcome:
    async def rename() -> None:
        speaker = memory.speaker_of(event.network, event.user)
        await bot.db.write(exchanges.rename, event.network.fold(event.old_nick), speaker)

    may_be_remembered = bot.service(_Sweeper).has_work
    return rename() if may_be_remembered and any(r.has(META_AI) for r in event.rooms) else None


@feature.command(
    "ai",
    Text("Ask the AI council, as when you address me with a question."),
    example="ai syntax of seen",
    args=[Rest("question")],
    aliases=["tellme"],
    where=Where.HERE,
    chanset=META_AI,
)
async def ask(call: Call, question: str) -> None:
    if call.user is None or call.origin is None or call.is_relayed:
        raise Refusal("Ask that in the channel itself, from IRC.")
    call.bot.service(_Sweeper).schedule()
    await _conversations(call.bot).ask(call.origin, call.user, question)


@feature.command(
    "aiusage",
    Text("Show the AI requests, calls and tokens spent today, or over some days."),
    example="aiusage 7",
    args=[Integer("days", 1, 400, optional=True)],
    needs=ADMINISTRATOR,
)
async def usage(call: Call, days: int | None) -> None:
    today, days = day_of(call.bot.now()), days or 1
    used = sum((await call.db.read(spending.requests_on, today)).values())
    limit = call.bot.config[DAILY_LIMIT] or "∞"
    items = [Text("Requests today: {used}/{limit}", used=used, limit=limit)]
    budget = spending.budget_in(call.bot.config)
    money = partial(spending.money, config=call.bot.config, language=call.private_language)
    if budget.money or budget.prices:
        cost = await call.db.read(spending.cost_since, today, budget)
        most = money(budget.money) if budget.money else "∞"
        items.append(Text("Spent today: {cost} of {budget}", cost=money(cost), budget=most))
    for name, calls, failures, read, written in await call.db.read(
        spending.totals, today - days + 1
    ):
        spent: Text = Plural(
            "{name}, {days} d: {count} call ({failures} failed)",
            "{name}, {days} d: {count} calls ({failures} failed)",
            name=name,
            days=days,
            count=calls,
            failures=failures,
        )
        tokens = Text("tokens {read} in, {written} out", read=read, written=written)
        parts = [spent, tokens] if read else [spent]
        if price := budget.prices.get(name):
            parts.append(
                Text(
                    "{cost} at {read} in and {written} out per million",
                    cost=money(price.of(read, written)),
                    read=money(price.read),
                    written=money(price.written),
                )
            )
        items.append(Series(parts, ", "))
    call.page(pack(map(call.render_private, items), " | "), private=True)
