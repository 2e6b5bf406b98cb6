"""How a feature, built in or a plugin, declares its commands, listeners, jobs and data.

A `Feature` is only a declaration. Whatever it must remember lives in `bot.service(SomeClass)`.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from mediabot.config.schema import Section
from mediabot.core.accounts.rights import ANYONE, Needs
from mediabot.core.bus import Stage, Topic
from mediabot.core.commands.arguments import Word
from mediabot.core.commands.registry import Command, Where
from mediabot.core.events import Received, Said
from mediabot.core.personal import Table
from mediabot.core.rooms import Chanset, Room
from mediabot.i18n import Text
from mediabot.runtime.tasks import Flow

if TYPE_CHECKING:
    from mediabot.core.bot import Bot

E = TypeVar("E")
Outcome = Flow[None] | None  # A handler may be plain or async.
Handler = TypeVar("Handler", bound=Callable[..., Outcome])
Listener = Callable[["Bot", E], Outcome]
Hearer = Callable[[Said], Outcome]
HearerMaker = Callable[["Bot", Room], Hearer | None]
Job = Callable[["Bot"], Outcome]


def folder_name(file: str) -> str:
    """Given a module's `__file__`, return its folder's name, which a copy does not share."""
    return os.path.basename(os.path.dirname(file))


class Listening(NamedTuple):
    topic: Topic
    listener: Listener[Any] | HearerMaker
    options: Mapping[str, Any] = {}  # The keywords of its `Subscription`.


class Feature:
    def __init__(
        self,
        name: str,
        summary: Text | str,
        *,
        chansets: Sequence[Chanset] = (),
        settings: Sequence[Section] = (),
        migrations: str = "",
        pages: Callable[[], Sequence[Any]] | None = None,
        replaces: str = "",
        plugins: Mapping[str, Callable[["Bot"], object]] | None = None,
    ) -> None:
        self.name = name
        self.summary = summary
        self.chansets = chansets
        self.settings = settings
        self.migrations = migrations  # The folder of its `NNN_name.sql` files, if it has tables.
        self.pages = pages  # Returns its console pages. It is called when the console is opened.
        self.replaces = replaces  # For a plugin: the built-in feature that is off while it runs.
        self.plugins = plugins or {}  # What `[plugins] ENABLED` can name; each makes a `Plugin`.
        self.commands: list[Command] = []
        self.listeners: list[Listening] = []
        self.jobs: list[tuple[float, Job]] = []
        self.tables: list[Table] = []

    def stores(self, *tables: Table) -> None:
        """Declare tables of the bot's database, so that `forgetme` and `purge` reach them."""
        self.tables += tables

    def command(
        self,
        name: str,
        help: Text | str,
        *,
        example: str = "",
        args: Sequence[Word] = (),
        aliases: Sequence[str] = (),
        needs: Needs = ANYONE,
        where: Where = Where.ANYWHERE,
        chanset: Chanset | None = None,
        cooldown: float = 0,
        never_skipped: bool = False,
        essential: bool = False,
        stores: bool = False,
    ) -> Callable[[Handler], Handler]:
        """Declare `handler(call, *values)`. The example is the name alone unless given."""

        def declare(handler: Handler) -> Handler:
            use = (args, aliases, needs, where, chanset)
            record = (*use, cooldown, never_skipped, essential, stores)
            self.commands.append(Command(name, handler, help, example or name, self.name, *record))
            return handler

        return declare

    def on(
        self,
        event: type[E],
        *,
        chanset: Chanset | None = None,
        stage: Stage = Stage.OBSERVE,
        once: bool = False,
        holding: str = "",
    ) -> Callable[[Listener[E]], Listener[E]]:
        """Declare `listener(bot, event)`. With a chanset, other channels never reach it.

        A listener of `Said` may ask for only the lines that are `holding` some text, such as "://".
        """
        if chanset is not None and not isinstance(chanset, Chanset):
            raise TypeError("chanset= takes a Chanset, not its name")
        if not isinstance(event, type):
            raise TypeError("a listener needs a class of event, such as events.Joined")
        if chanset and not hasattr(event, "room"):
            raise ValueError(f"chanset= needs an event with a room, and {event.__name__} has none")
        if holding and event is not Said:
            raise ValueError("holding= is only for events.Said")

        def declare(listener: Listener[E]) -> Listener[E]:
            options = {"chanset": chanset, "stage": stage, "once": once, "holding": holding}
            self.listeners.append(Listening(event, listener, options))
            return listener

        return declare

    def on_talk(
        self, *, chanset: Chanset | None = None, stage: Stage = Stage.OBSERVE
    ) -> Callable[[HearerMaker], HearerMaker]:
        """Declare `make(bot, room)`, which returns the room's `hear(said)`, or None.

        This saves a listener that keeps state for each channel from finding it for every line.
        `make` is called again after any change of flags, and whenever the bot joins a channel.
        """

        def declare(make: HearerMaker) -> HearerMaker:
            options = {"chanset": chanset, "stage": stage, "per_room": True}
            self.listeners.append(Listening(Said, make, options))
            return make

        return declare

    def on_verb(self, *verbs: str) -> Callable[[Listener[Received]], Listener[Received]]:
        """Declare a listener for raw messages, such as the numeric "251"."""

        def declare(listener: Listener[Received]) -> Listener[Received]:
            self.listeners += [Listening(verb, listener) for verb in verbs]
            return listener

        return declare

    def every(self, seconds: float) -> Callable[[Job], Job]:
        """Declare `job(bot)`, first run after one interval. Runs never overlap."""

        def declare(job: Job) -> Job:
            self.jobs.append((seconds, job))
            return job

        return declare
