"""Keeps each sample in the history and in `OUTPUT_FILE`. The disk is only touched in a thread."""

import contextlib
import json
import os
from functools import partial

from mediabot.plugin import DATA_DIR, LUSERS_REFRESH, UNNAMED, Bot, Config, Network, plain
from mediabot.services.core_storage import replace_file
from mediabot.services.statistics import samples, settings
from mediabot.services.statistics.samples import NETWORK_MAX_CHARS, Sample, SampleFile

from .collector import FEATURE
from .publisher import Publisher


class Archive:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._file = SampleFile(os.path.join(bot.config[DATA_DIR], samples.HISTORY_NAME))
        self._disk = bot.world.workers(1)
        self._publishers: dict[str, Publisher] = {}

    async def keep(self, network: Network, config: Config) -> None:
        now = network.counted_at
        interval = config[LUSERS_REFRESH] or int(LUSERS_REFRESH.default)
        sample = Sample(int(now), _label(network, config), interval, network.counts)
        queued = bool(config[settings.PUBLISH_URL])
        add = partial(self._file.run, samples.add, network.name, [sample], now, queued=queued)
        # Two separate jobs, so that a fault in one does not stop the other.
        stored = self._disk.run(add)
        written = self._disk.run(partial(_write_snapshot, _output_file(network, config), sample))
        await stored
        self.publish()
        await written

    def publish(self) -> None:
        """Send what waits, for every network that has a hub."""
        for name, config in settings.observed_networks(self._bot.config).items():
            if config[settings.PUBLISH_URL]:
                if name not in self._publishers:
                    scope = self._bot.scope(FEATURE)
                    self._publishers[name] = Publisher(
                        self._bot, scope, name, self._file, self._disk
                    )
                self._publishers[name].wake()


def _label(network: Network, config: Config) -> str:
    announced = network.state.isupport.tokens.get("NETWORK", "")
    label = plain(config[settings.NETWORK_LABEL] or announced)
    return (label or ("IRC" if network.name == UNNAMED else network.name))[:NETWORK_MAX_CHARS]


def _output_file(network: Network, config: Config) -> str:
    middle = "" if network.name == settings.first_network(config) else f".{network.name}"
    default = os.path.join(config[DATA_DIR], f"network-stats{middle}.json")
    return config[settings.OUTPUT_FILE] or default


def _write_snapshot(path: str, sample: Sample) -> None:
    with contextlib.suppress(OSError):  # The write then names the fault.
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    replace_file(path, json.dumps(sample.snapshot()) + "\n")
