"""The running bot: its parts, its installed features, and its life from start to stop."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import partial
from types import MethodType
from typing import Any, Protocol, TypeVar

from mediabot.config.reader import ConfigError
from mediabot.config.schema import Config, Section
from mediabot.config.sections import connection, main
from mediabot.core import events, names
from mediabot.core.accounts.logins import Logins
from mediabot.core.bus import Bus, Flag, Subscription
from mediabot.core.commands.calls import Call
from mediabot.core.commands.dispatch import Dispatcher
from mediabot.core.commands.registry import Registry
from mediabot.core.directory import Directory
from mediabot.core.feature import Feature
from mediabot.core.network.deliveries import Deliveries
from mediabot.core.network.network import Network
from mediabot.core.personal import Dormant, Purging
from mediabot.core.recorder import Recorder
from mediabot.core.rooms import Chanset, Room
from mediabot.i18n import Text
from mediabot.runtime.limits import RateLimit, Recent
from mediabot.runtime.loop import Timer
from mediabot.runtime.ports import World
from mediabot.runtime.tasks import Flow, Future, Scope, any_done, sleep
from mediabot.store.database import Database

log = logging.getLogger(__name__)

T = TypeVar("T")

# Between looks at the database, for a change from the command line or a lost file. The longer
# pause applies when the bot hears of changes in its data folder.
LOOK_SECONDS, IDLE_LOOK_SECONDS = 2, 60
SETTLE_SECONDS = 0.2  # After such a change, for a program that makes several.
PAGED_ANSWERS_MAX = 200
_KEPT_WHILE_CONNECTED = (connection.NICK, connection.CHANNELS)


class Connection(Protocol):
    """Keeps one network connected."""

    async def quit(self, reason: str) -> None: ...

    def reconnect(self, reason: str) -> None: ...


class Bot:
    def __init__(
        self,
        world: World,
        config: Config,
        db: Database,
        load_config: Callable[[], Config],
        connect: Callable[[Network], Connection],
    ) -> None:
        self.world = world
        self.loop = world.loop
        self.config = config
        self.db = db
        self.running = False
        self.started_at = self.loop.clock.monotonic()
        self.networks: dict[str, Network] = {}
        self.features: dict[str, Feature] = {}
        # For each plugin that is off, the erasures that cannot run without its code. The value is
        # None if the plugin could not be read.
        self.inactive: dict[str, set[type] | None] = {}
        self.dormant: dict[str, Dormant] = {}  # For each plugin that has ever made tables.
        self.plugin_settings: dict[str, Sequence[Section]] = {}  # Of those that are loaded.
        self.chansets: dict[str, Chanset] = {}  # By name in lower case.
        self.hidden_chansets: set[Flag] = set()  # A plugin has taken their names.
        self.commands = Registry()
        self.commands_run: Counter[str] = Counter()  # By feature.
        self.bus = Bus()
        self.limits = RateLimit(self.loop.clock)
        self.pages: Recent[Hashable, tuple[Call, Sequence[Text | str], bool]]
        self.pages = Recent(PAGED_ANSWERS_MAX)
        self.directory = Directory(db, self._directory_changed)
        self.logins = Logins(self)
        self.dispatcher = Dispatcher(self)
        self.recorder = Recorder(self)
        self.scopes = {"core": Scope(self.loop, "core")}
        self.deliveries = Deliveries(self)
        self._load_config = load_config
        self._connect = connect
        self._connections: dict[str, Connection] = {}
        self._takes_from: names.TakesFrom = {}
        self._services: dict[Callable[[Bot], Any], Any] = {}
        self._stop: Future[str] = Future()
        self._look = Timer()
        self._watching: Future[None] = Future()
        self._watching.succeed(None)

    def now(self) -> float:
        return self.loop.clock.time()

    def rooms(self) -> Iterator[Room]:
        for network in self.networks.values():
            yield from network.rooms.values()

    def room(self, room_id: int) -> Room | None:
        return next((room for room in self.rooms() if room.id == room_id), None)

    def scope(self, feature_name: str) -> Scope:
        """Where a feature's tasks and timers belong, so that they end with it."""
        return self.scopes[feature_name]

    def service(self, make: Callable[["Bot"], T]) -> T:
        """Return this bot's one `make(bot)`, made on first use."""
        if make not in self._services:
            self._services[make] = make(self)
        made: T = self._services[make]  # A `cast` is a call, and listeners ask for every line.
        return made

    def drop_services(self, module_name: str) -> None:
        """Forget the services whose code a module or a package held, once it is unloaded."""
        self._services = {
            make: made
            for make, made in self._services.items()
            if not f"{make.__module__}.".startswith(f"{module_name}.")
        }

    def diagnose(self, topic: str, **fields: object) -> None:
        """Tell the operator what happened. Fields are metadata: never text, nicks or secrets."""
        words = " ".join(f"{name}={value}" for name, value in fields.items())
        logging.getLogger(f"mediabot.{topic}").info("%s", words)
        self.bus.emit(events.Diagnostic(topic, fields))

    def install(self, feature: Feature, over: Collection[str] = ()) -> None:
        """Add a feature, or replace its namesake. After a `ValueError`, nothing has changed.

        Its commands and chansets may take their names from the features in `over`.
        """
        features = {**self.features, feature.name: feature}.values()
        takes_from = {**self._takes_from, feature.name: over}
        names.check(features, takes_from)
        self._give_out_names(features, takes_from)
        self._start(feature)

    def install_built_in(self, features: Collection[Feature]) -> None:
        """Add the first features. A clash between them is a bug, and stops the start."""
        self._give_out_names(features, {})
        for feature in features:
            self._start(feature)

    def _start(self, feature: Feature) -> None:
        self._retire(feature.name)
        self.features[feature.name] = feature
        self.inactive.pop(feature.name, None)
        scope = self.scopes[feature.name] = Scope(self.loop, feature.name)
        for topic, listener, options in feature.listeners:
            callback = MethodType(listener, self)  # Quicker to call than a `partial`.
            if topic is events.Started and self.running:
                scope.later(0, partial(callback, events.Started()))
            else:
                self.bus.add(Subscription(topic, callback, scope, **options))
        for seconds, job in feature.jobs:
            scope.every(seconds, partial(job, self))

    def uninstall(self, name: str) -> None:
        if feature := self.features.get(name):
            self.note_inactive(feature)
        self._retire(name)
        self._give_out_names(self.features.values(), self._takes_from)

    def note_inactive(self, feature: Feature) -> None:
        heard, erasures = {each.topic for each in feature.listeners}, (events.Forgetting, Purging)
        self.inactive[feature.name] = {each for each in erasures if each in heard}

    async def run(self, *, hears_of_changes: bool = False) -> None:
        """Serve until `stop`, then leave the networks and finish writing."""
        try:
            self.db.remove_note_of_loss()
            await self.directory.refresh()
            self.running = True
            self._follow_network_settings()
            pause = IDLE_LOOK_SECONDS if hears_of_changes else LOOK_SECONDS
            self.scope("core").every(pause, self._look_at_database)
            self.bus.emit(events.Started())
            reason = await self._stop
            self.running = False
            await self.deliveries.finish()
            self.bus.emit(events.Stopping())
            for scope in self.scopes.values():
                scope.close()
            leaving = Scope(self.loop, "shutdown")
            for task in [leaving.spawn(each.quit(reason)) for each in self._connections.values()]:
                await any_done([task])
            await sleep(self.loop, 0)  # Cancelled tasks may still queue a last write.
            await self.recorder.flush()
        finally:
            await self.db.close(self.now())

    def stop(self, reason: str) -> None:
        self._stop.succeed(reason)

    def reload(self) -> None:
        """Read the configuration file again.

        After a `ConfigError` the running settings stay, except that a switch may go off.
        """
        try:
            sections = [each for own in self.plugin_settings.values() for each in own]
            loaded = self._load_config().extended(sections)
        except ConfigError as error:
            log.error("the settings were not reloaded:\n%s", error)
            self._apply(self.config.after_failed_reload(error.readable))
            raise
        for warning in loaded.warnings:
            log.warning("%s", warning)
        if loaded[main.DATA_DIR] != self.config[main.DATA_DIR]:
            log.warning("DATA_DIR changes at the next start")
        self._apply(loaded.with_values({main.DATA_DIR: self.config[main.DATA_DIR]}))
        log.info("the settings were reloaded")

    def use_settings(self, config: Config) -> None:
        self.config = config
        self._follow_network_settings()

    def look_at_database_soon(self) -> None:
        if not self._look.pending:
            self._look = self.scope("core").later(SETTLE_SECONDS, self._look_at_database)

    def _look_at_database(self) -> Flow[None]:
        # The watch is a separate task, since it may wait behind a long write. The refresh must not
        # wait, because it may take somebody's rights away.
        if self._watching.done:
            self._watching = self.scope("core").spawn(self.db.watch(self.now()))
        return self.directory.refresh()

    def _apply(self, config: Config) -> None:
        self.use_settings(config)
        self.bus.emit(events.Reloaded())

    def _follow_network_settings(self) -> None:
        wanted = self.config.each(connection.CONNECTION)
        for name in self.networks.keys() - wanted.keys():
            del self.networks[name]
            self.scope("core").spawn(self._connections.pop(name).quit("Leaving"))
        for name, config in wanted.items():
            if network := self.networks.get(name):
                before, network.config = network.config, config
                keys = set(connection.CONNECTION.settings.values()) - {*_KEPT_WHILE_CONNECTED}
                if any(before[key] != config[key] for key in keys):
                    self._connections[name].reconnect("Settings changed")
            else:
                network = self.networks[name] = Network(self, name, config)
                network.adopt(self.directory.snapshot)
                self._connections[name] = self._connect(network)

    def _directory_changed(self) -> None:
        self.bus.choose_hearers_again()
        for network in self.networks.values():
            network.adopt(self.directory.snapshot)
        self.logins.expire()
        self.bus.emit(events.DirectoryChanged())

    def _give_out_names(self, features: Collection[Feature], takes_from: names.TakesFrom) -> None:
        in_force = names.commands_in_force(features, takes_from).values()
        self.commands.replace(command for commands in in_force for command in commands)
        self._takes_from = takes_from
        self.chansets = names.chansets_in_force(features, takes_from)
        declared: set[Flag] = {each for feature in features for each in feature.chansets}
        self.hidden_chansets = declared.difference(self.chansets.values())
        self.bus.choose_hearers_again()

    def _retire(self, name: str) -> None:
        if self.features.pop(name, None):
            scope = self.scopes.pop(name)
            self.bus.remove_scope(scope)
            scope.close()
