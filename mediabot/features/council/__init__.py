"""The AI council's entrances. The rest is in `ai/`, loaded once a channel has the flag."""

import sys
from typing import TYPE_CHECKING

from mediabot.ai import META_AI
from mediabot.config.sections.council import DAILY_LIMIT, MEMORY_TTL
from mediabot.core import events
from mediabot.core.arguments import Integer
from mediabot.core.bot import Bot
from mediabot.core.calls import Call, IrcCall
from mediabot.core.feature import Feature, Outcome
from mediabot.core.rights import ADMINISTRATOR, CHANNEL_MANAGER
from mediabot.features.council.personal import TABLES
from mediabot.i18n import Text
from mediabot.runtime.discovery import import_in_turns
from mediabot.runtime.loop import Timer
from mediabot.text import day_of, pack

if TYPE_CHECKING:
    from mediabot.ai.desk import Desk

ORDER = 10
SWEEP_SECONDS = 300
LOAD_DELAY_SECONDS = 0.5
HINT_SECONDS = 86400  # Between two hints that the flag is off, in one channel.
_HEAVY_MODULES = (  # Each after those that it imports.
    "routing vendors models dates search knowledge layout memory figures council desk"
)

feature = Feature(
    "council",
    Text(
        "in a +MetaAI channel, address me with any question, `your sources?` or `/forget`",
        "sur un salon +MetaAI, adressez-moi une question, `tes sources ?` ou `/oublie`",
    ),
    chansets=[META_AI],
)
feature.stores(*TABLES)


class _Sweeper:
    """Erases expired memory. It runs only while there is some."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._timer = Timer()

    def schedule(self) -> None:
        if not self._timer.pending:
            self._timer = self._bot.scope(feature.name).later(SWEEP_SECONDS, self._sweep)

    async def _sweep(self) -> None:
        from mediabot.store import exchanges

        bot = self._bot
        self.schedule()  # First, so that a failure is tried again.
        if not await bot.db.write(exchanges.expire, bot.now(), bot.config[MEMORY_TTL]):
            self._timer.cancel()


async def _load(bot: Bot) -> None:
    ours = (f"mediabot.ai.{name}" for name in _HEAVY_MODULES.split())
    await import_in_turns(bot.loop, "json", "urllib.parse", "calendar", "email.utils", *ours)


async def _forget(bot: Bot, said: events.Said) -> None:
    await _load(bot)
    await _desk(bot).forget(said)


def _desk(bot: Bot) -> "Desk":
    from mediabot.ai.desk import Desk

    return bot.service(Desk)


@feature.on(events.Started)
def sweep_what_is_left(bot: Bot, _: events.Started) -> None:
    bot.service(_Sweeper).schedule()


@feature.on(events.DirectoryChanged)
def load_ahead(bot: Bot, _: events.DirectoryChanged) -> None:
    """Loading the council takes a moment, which its first asker should not have to wait."""

    async def load() -> None:
        if any(room.has(META_AI) for room in bot.rooms()):
            await _load(bot)

    bot.scope(feature.name).later(LOAD_DELAY_SECONDS, load)


# It has no chanset, since `/forget` must still work once the flag is off.
@feature.on(events.Said, order=ORDER)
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
    return _desk(bot).hear(said)


def _explain_silence(bot: Bot, said: events.Said) -> None:
    """Only to somebody who can set the flag."""
    call = IrcCall(said.room.network, said.user, said.room)
    if said.claimed or not call.has(CHANNEL_MANAGER):
        return
    if bot.limits.take(("no council", said.room), 1, HINT_SECONDS):
        call.needs, command = CHANNEL_MANAGER, f"{call.prefix}chanset +{META_AI.name}"
        call.notice(
            Text(
                f"To have questions answered here, set up an AI provider and give: {command}",
                f"Pour que je réponde aux questions ici, configurez un fournisseur d'IA, puis : "
                f"{command}",
            )
        )


@feature.on(events.Renamed)
def follow_speaker(bot: Bot, event: events.Renamed) -> Outcome:
    async def rename() -> None:
        from mediabot.ai.memory import speaker_of
        from mediabot.store import exchanges

        speaker = speaker_of(event.network, event.user)
        await bot.db.write(exchanges.rename, event.network.fold(event.old_nick), speaker)

    return rename() if any(room.has(META_AI) for room in event.rooms) else None


@feature.on(events.Forgetting)
def forget_person(bot: Bot, event: events.Forgetting) -> None:
    if "mediabot.ai.desk" in sys.modules:  # Else nothing was asked, and loading it is slow.
        _desk(bot).withdraw_all_of(event.person)


@feature.command(
    "aiusage",
    Text(
        "Show the AI requests, calls and tokens spent today, or over some days.",
        "Afficher les requêtes, appels et jetons d'IA dépensés aujourd'hui, ou sur quelques jours.",
    ),
    example="aiusage 7",
    args=[Integer("days", 1, 400, optional=True)],
    needs=ADMINISTRATOR,
)
async def usage(call: Call, days: int | None) -> None:
    from mediabot.store import spending

    today, days = day_of(call.bot.now()), days or 1
    used = sum((await call.db.read(spending.requests_on, today)).values())
    limit = call.bot.config[DAILY_LIMIT] or "∞"
    items = [Text(f"Requests today: {used}/{limit}", f"Requêtes du jour : {used}/{limit}")]
    for name, calls, failures, read, written in await call.db.read(
        spending.totals, today - days + 1
    ):
        items.append(
            Text(
                f"{name}, {days} d: {calls} calls ({failures} failed)"
                + f", tokens {read} in, {written} out" * bool(read),
                f"{name}, {days} j : {calls} appels ({failures} en échec)"
                + f", jetons {read} lus, {written} écrits" * bool(read),
            )
        )
    call.page(pack(map(call.render, items), " | "), private=True)
