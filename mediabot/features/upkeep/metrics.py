"""The bot's figures in Prometheus's text format.

A label is a network's section name, a feature's name or a short code: never a nick, a channel
or anything that somebody has said.
"""

import re
import resource
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from mediabot.plugin import Bot, __version__, events
from mediabot.services.core_storage import backups

SERIES_MAX = 200  # Of one counter. Further labels are all counted as "other".
OTHER = "other"

Labels = tuple[tuple[str, str], ...]
Samples = Iterable[tuple[Labels, float]]

_COUNTERS = {
    "provider_requests_total": "Requests to AI providers, by outcome.",
    "provider_tokens_total": "Tokens that AI providers have reported.",
    "script_runs_total": "Script runs, by outcome.",
    "backups_total": "Daily backups, by outcome.",
}


class Metrics:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._counters: dict[str, Counter[Labels]] = {name: Counter() for name in _COUNTERS}

    def record(self, event: events.Diagnostic) -> None:
        fields = event.fields
        if event.topic == "provider":
            provider = fields.get("provider")
            self._add("provider_requests_total", provider=provider, outcome=fields.get("outcome"))
            for direction in ("input", "output"):
                if isinstance(tokens := fields.get(f"{direction}_tokens"), int) and tokens > 0:
                    self._add("provider_tokens_total", tokens, provider=provider, kind=direction)
        elif event.topic == "script" and "outcome" in fields:
            self._add("script_runs_total", outcome=fields["outcome"])
        elif event.topic == "backup":
            self._add("backups_total", outcome=fields["outcome"])

    def troubles(self) -> list[str]:
        """Say what keeps the bot from being healthy."""
        networks = self._bot.networks.items()
        found = [f"network {name} is not connected" for name, each in networks if not each.ready]
        found += [
            f"network {name} has a backlog" for name, each in networks if each.outbox.is_behind
        ]
        if self._bot.db.fault:
            found.append(self._bot.db.fault)
        elif self._bot.recorder.failing:
            found.append("the database cannot be written")
        return found

    def page(self) -> str:
        lines = []
        for name, meaning, samples in self._families():
            kind = "counter" if name.endswith("_total") else "gauge"
            lines += [f"# HELP mediabot_{name} {meaning}", f"# TYPE mediabot_{name} {kind}"]
            for labels, value in sorted(samples):
                pairs = ",".join(f'{label}="{text}"' for label, text in labels)
                lines.append(f"mediabot_{name}{f'{{{pairs}}}' if pairs else ''} {round(value, 6)}")
        return "\n".join([*lines, ""])

    def _add(self, name: str, amount: int = 1, **fields: object) -> None:
        counter = self._counters[name]
        labels = tuple((label, _code(value)) for label, value in fields.items())
        if labels not in counter and len(counter) >= SERIES_MAX:
            labels = tuple((label, OTHER) for label in fields)
        counter[labels] += amount

    def _families(self) -> Iterator[tuple[str, str, Samples]]:
        bot, usage = self._bot, resource.getrusage(resource.RUSAGE_SELF)
        yield "info", "The running version.", _by("version", {__version__: 1})
        yield "healthy", "1 when /health answers 200.", [((), int(not self.troubles()))]
        running = bot.loop.clock.monotonic() - bot.started_at
        yield "uptime_seconds", "Time since the start.", [((), running)]
        yield "cpu_seconds_total", "CPU time used.", [((), usage.ru_utime + usage.ru_stime)]
        yield "peak_memory_bytes", "The most memory used.", [((), usage.ru_maxrss << 10)]
        yield (
            "database_bytes",
            "The main one, with its journal.",
            [((), backups.size_of(bot.db.path))],
        )
        yield from self._network_families()
        yield "commands_total", "Commands run, by feature.", _by("feature", bot.commands_run)
        for name, meaning in _COUNTERS.items():
            yield name, meaning, self._counters[name].items()

    def _network_families(self) -> Iterator[tuple[str, str, Samples]]:
        networks = self._bot.networks.values()
        up = [each for each in networks if each.ready]
        for name, meaning, values in (
            ("link_up", "1 while connected.", {each.name: int(each.ready) for each in networks}),
            ("lag_seconds", "The server's last round trip.", {each.name: each.lag for each in up}),
            ("outbox_depth", "Lines waiting.", {each.name: each.outbox.depth for each in networks}),
            (
                "outbox_wait_seconds",
                "How long the oldest line has waited.",
                {each.name: each.outbox.lanes.longest_wait() for each in networks},
            ),
            ("channels", "Channels joined.", {each.name: len(each.state.channels) for each in up}),
            (
                "lusers_timestamp_seconds",
                "When LUSERS was last read.",
                {each.name: each.counted_at for each in up if each.counts},
            ),
        ):
            yield name, meaning, _by("network", values)
        dropped = [
            ((("network", each.name), ("reason", reason)), count)
            for each in networks
            for reason, count in each.outbox.dropped.items()
        ]
        yield "outbox_dropped_total", "Messages that were stale, refused or had no room.", dropped
        counts = [
            ((("network", each.name), ("counter", name)), value)
            for each in up
            for name, value in each.counts.items()
        ]
        yield "lusers", "The network's own counts. One that it does not give is absent.", counts


def _by(label: str, values: Mapping[str, float]) -> Samples:
    return [(((label, re.sub(r"[^\w.:-]", "_", key)),), value) for key, value in values.items()]


def _code(value: object) -> str:
    return str(value) if re.fullmatch(r"[a-z][a-z0-9_]{0,39}", str(value)) else OTHER
