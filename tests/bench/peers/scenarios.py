"""The measurements. Each scenario starts its own bot in a fresh directory."""

import contextlib
import random
import tempfile
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tests.bench.peers import BenchError, traffic
from tests.bench.peers.bots import Bot
from tests.bench.peers.driver import COMMAND_PREFIX, Driver, launch
from tests.bench.peers.server import Server
from tests.bench.peers.traffic import LOBBY, PROBER, source, wire

_BIG_CHANNEL = "#big"
_LOG_PROOF = "logproof"
_STARTS = 5  # One start is too short to average out the machine's other load.
_STEADY_PHASES = 4
_COMMAND = COMMAND_PREFIX.encode() + b"!echo TOKEN"
# The pieces of a case go out as separate TCP segments.
_ODD_INPUT = {
    "invalid UTF-8": [_COMMAND + b" \xff\xfe\x81\xc3\x28\r\n"],
    "Latin-1": [_COMMAND + " café crème\r\n".encode("latin-1")],
    "8 KB tagged line": [b"@+example.invalid/pad=" + b"x" * 8100 + b" " + _COMMAND + b"\r\n"],
    "empty line": [b"\r\n"],
    "prefix only": [source(PROBER).encode() + b"\r\n"],
    "bare LF": [_COMMAND + b"\n"],
    "split line": [_COMMAND[:20], _COMMAND[20:] + b" caf\xc3", b"\xa9\r", b"\n"],
}


@dataclass(frozen=True)
class Sizes:
    """How much to measure. The fields are also the command-line flags."""

    seed: int = field(default=1, metadata={"help": "seed of the traffic"})
    lines: int = field(default=200_000, metadata={"help": "most lines to ingest"})
    seconds: float = field(default=3.0, metadata={"help": "length of each timed phase"})
    idle: float = field(default=180.0, metadata={"help": "seconds of silence for the idle CPU"})
    rate: int = field(default=50, metadata={"help": "lines/s of the steady and busy tests"})
    users: int = field(default=10_000, metadata={"help": "size of the big channel"})
    timeout: float = field(default=30.0, metadata={"help": "longest wait for a bot, in seconds"})


@dataclass
class Results:
    """Everything observed about one bot, over all runs."""

    version: str
    samples: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    checks: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    errors: list[str] = field(default_factory=list)

    def add(self, **values: float) -> None:
        """Record one sample of each metric."""
        for metric, value in values.items():
            self.samples[metric].append(value)


def _home() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="mediabot-bench-")


@contextlib.contextmanager
def _running(bot: Bot, server: Server, sizes: Sizes) -> Iterator[Driver]:
    with _home() as home, launch(bot, server, Path(home), sizes.timeout) as driver:
        yield driver


def _round_trips(driver: Driver, sizes: Sizes, rate: int) -> list[float]:
    """Time `!echo` in milliseconds, one at a time, while chatter arrives at a fixed rate."""
    rng = random.Random(sizes.seed)
    server = driver.server
    start = time.perf_counter()
    lines = traffic.small_talk(sizes.seed, int(rate * sizes.seconds))
    schedule = deque((start + number / rate, line) for number, line in enumerate(lines))
    times = []
    while time.perf_counter() < start + sizes.seconds:
        server.pause(rng.uniform(0.001, 0.005))
        # Chatter that has come due goes just ahead of the command: the worst case for it.
        while schedule and schedule[0][0] <= time.perf_counter():
            server.send(wire([schedule.popleft()[1]]))
        sent = time.perf_counter()
        times.append((driver.echo() - sent) * 1000)
    return times


def responsiveness(bot: Bot, sizes: Sizes, results: Results) -> None:
    """Measure the time to be ready, idle memory, and command latency."""
    with _running(bot, Server(traffic.roster(sizes.seed)), sizes) as driver:
        tree = driver.tree
        ready = driver.catch_up()
        driver.server.pause(0.8)  # Keep writes put off from startup out of the idle figures.
        cpu = driver.settle()
        results.add(ready_ms=(ready - tree.started) * 1000, ready_cpu_ms=cpu * 1000)
        driver.server.pause(sizes.seconds)
        results.add(idle_rss_mib=tree.rss_mib())
        results.samples["echo_idle_ms"] += _round_trips(driver, sizes, 0)
        results.samples["echo_busy_ms"] += _round_trips(driver, sizes, sizes.rate)


def starts(bot: Bot, sizes: Sizes, results: Results) -> None:
    """Measure the time from a first start to the last JOIN."""
    for _ in range(_STARTS):
        with _running(bot, Server(traffic.roster(sizes.seed)), sizes) as driver:
            results.add(startup_ms=(time.perf_counter() - driver.tree.started) * 1000)


def idle(bot: Bot, sizes: Sizes, results: Results) -> None:
    """Measure the CPU of a silent network, for long enough to include each bot's slow timers."""
    with _running(bot, Server(traffic.roster(sizes.seed)), sizes) as driver:
        driver.catch_up()
        driver.server.pause(sizes.seconds)
        cpu = driver.settle()
        driver.server.pause(sizes.idle)
        results.add(idle_cpu_ms_per_s=(driver.tree.cpu_seconds() - cpu) / sizes.idle * 1000)


def steady(bot: Bot, sizes: Sizes, results: Results) -> None:
    """Measure the CPU of lines that arrive one at a time, as on a busy network."""
    lines = traffic.chatter(sizes.seed, int(sizes.rate * sizes.seconds * _STEADY_PHASES))
    with _running(bot, Server(traffic.roster(sizes.seed)), sizes) as driver:
        driver.catch_up()
        cpu = driver.settle()
        for line in lines:
            driver.server.send(line)
            driver.server.pause(1 / sizes.rate)
        driver.server.pause(1)  # Writes that the bot put off still count as CPU.
        results.add(steady_cpu_us_per_line=(driver.settle() - cpu) / len(lines) * 1e6)


def _feed(driver: Driver, lines: list[bytes], seconds: float) -> tuple[int, float]:
    """Send growing batches until lines or time run out. Return the lines sent and time taken."""
    position = sent = 0
    elapsed = 0.0
    size = 50
    while size >= 50 and position < len(lines):
        batch = lines[position : position + size]
        position += len(batch)
        nick = driver.token()
        visit = [
            f"{source(nick)} JOIN {LOBBY}",
            f"{source(nick)} PRIVMSG {LOBBY} :{_LOG_PROOF}",
            f"{source(nick)} PRIVMSG {LOBBY} :these are my last words",
            f"{source(nick)} PART {LOBBY} :bye",
        ]
        driver.server.send(b"".join(batch) + wire(visit))
        start = time.perf_counter()
        elapsed += driver.seen(nick) - start
        sent += len(batch) + len(visit) + 1
        size = min(size * 8, int((seconds - elapsed) * sent / elapsed))
    return sent, elapsed


def ingest(bot: Bot, sizes: Sizes, results: Results) -> None:
    """Measure how fast, and for how much CPU, chatter is logged and tracked."""
    lines = traffic.chatter(sizes.seed, sizes.lines)
    with _home() as home:
        with launch(bot, Server(traffic.roster(sizes.seed)), Path(home), sizes.timeout) as driver:
            driver.catch_up()
            cpu = driver.settle()
            sent, elapsed = _feed(driver, lines, sizes.seconds)
            driver.server.pause(1)  # Writes that the bot put off still count as CPU.
            results.add(
                ingest_cpu_us_per_line=(driver.settle() - cpu) / sent * 1e6,
                ingest_lines_per_s=sent / elapsed,
                ingest_lines=sent,
                ingest_rss_mib=driver.tree.rss_mib(),
            )
        files = (path for path in Path(home).rglob("*") if path.is_file())
        logged = any(_LOG_PROOF.encode() in path.read_bytes() for path in files)
        results.checks["log found on disk"].append("yes" if logged else "NO")


def big_channel(bot: Bot, sizes: Sizes, results: Results) -> None:
    """Measure joining a huge channel, then losing and regaining half of it in a netsplit."""
    nicks = traffic.make_nicks(sizes.users, first=traffic.POPULATION)
    split = random.Random(sizes.seed).sample(nicks, len(nicks) // 2)
    netsplit = wire(
        [f"{source(nick)} QUIT :hub.bench.invalid leaf.bench.invalid" for nick in split]
        + [f"{source(nick)} JOIN {_BIG_CHANNEL}" for nick in split]
    )
    server = Server({LOBBY: [PROBER], _BIG_CHANNEL: [PROBER, *nicks]})
    server.held.add(_BIG_CHANNEL)
    steps: dict[str, Callable[[], None]] = {
        "big_join": lambda: server.admit(_BIG_CHANNEL),
        "netsplit": lambda: server.send(netsplit),
    }
    with _running(bot, server, sizes) as driver:
        driver.catch_up()
        cpu = driver.settle()
        for name, step in steps.items():
            server.who_rows = 0
            start = time.perf_counter()
            step()
            results.samples[f"{name}_ms"].append((driver.catch_up() - start) * 1000)
            before, cpu = cpu, driver.settle()
            results.samples[f"{name}_cpu_ms"].append((cpu - before) * 1000)
            results.samples[f"{name}_rss_mib"].append(driver.tree.rss_mib())
            results.samples[f"{name}_who_rows"].append(server.who_rows)


def _try_input(driver: Driver, pieces: list[bytes]) -> str:
    """Send one odd input and say how it went. Raise if the bot no longer answers after it."""
    token = driver.token()
    driver.server.said.clear()
    for piece in pieces:
        driver.server.send(piece.replace(b"TOKEN", token.encode()))
        driver.server.pause(0.03)
    expects_answer = b"TOKEN" in b"".join(pieces)
    lost = expects_answer and driver.answer(token, 1) is None
    driver.ask("echo", driver.token(), 3)
    return "line lost" if lost else "ok"


def odd_input(bot: Bot, sizes: Sizes, results: Results) -> None:
    """Check that the bot outlives odd but ordinary input, restarting it whenever it does not."""
    cases = deque(_ODD_INPUT.items())
    while cases:
        with _running(bot, Server({LOBBY: [PROBER]}), sizes) as driver:
            driver.catch_up()
            while cases:
                name, pieces = cases.popleft()
                try:
                    results.checks[name].append(_try_input(driver, pieces))
                except BenchError as error:
                    results.checks[name].append("FAILED")
                    results.errors.append(f"{name}: {error}")
                    break


def warm_up(bot: Bot, sizes: Sizes) -> None:
    """Start the bot once, unmeasured, so that its files are in the page cache."""
    with _running(bot, Server({LOBBY: [PROBER]}), sizes) as driver:
        driver.echo()


SCENARIOS = {
    run.__name__: run
    for run in (starts, responsiveness, idle, steady, ingest, big_channel, odd_input)
}
