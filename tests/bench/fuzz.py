"""Fuzzes each parser within a cap on time and memory, and prints the slowest inputs (Linux).

An input's time is the CPU time of its longest turn of the loop, less the work of threads.
"""

import argparse
import gc
import importlib
import logging
import pkgutil
import resource
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import mediabot
from mediabot.core.accounts import passwords
from mediabot.runtime import loop
from mediabot.testing.fakes import FakeWorkers
from mediabot.testing.harness import Harness
from tests.fuzz.targets import NAMES, Fuzzer

CASE_MAX_SECONDS = 2
MEMORY_MAX_BYTES = 512 << 20


class Stopwatch(logging.Handler):
    def __init__(self):
        super().__init__()
        self.longest = self._elsewhere = 0
        self.faults = []

    def emit(self, record):
        if record.exc_info:
            self.faults.append(self.format(record))

    def timed(self, work):
        def run(*arguments):
            started = time.thread_time() - self._elsewhere
            try:
                return work(*arguments)
            finally:
                self.longest = max(self.longest, time.thread_time() - self._elsewhere - started)

        return run

    def untimed(self, work):
        def run(*arguments):
            started = time.thread_time()
            try:
                return work(*arguments)
            finally:
                self._elsewhere += time.thread_time() - started

        return run

    def attach(self):
        run = FakeWorkers.run
        FakeWorkers.run = lambda pool, work: run(pool, self.untimed(work))
        loop.run_isolated = self.timed(loop.run_isolated)
        logging.getLogger().addHandler(self)

    def harness(self, *arguments, **options):
        made = Harness(*arguments, **options)
        made.server.send = self.timed(made.server.send)
        made.http._hold = self.untimed(made.http._hold)
        made.processes._hold = self.untimed(made.processes._hold)
        return made


def fuzz(name, fuzzer, count, watch):
    """Return each case's time and input, and each fault's input by the end of its traceback."""
    times, faults = [], {}
    for case in fuzzer.cases(name, count):
        gc.collect(0)
        watch.longest, given = 0, None
        signal.setitimer(signal.ITIMER_VIRTUAL, CASE_MAX_SECONDS)
        try:
            given = case() if fuzzer.harness else watch.timed(case)()
        except Exception:
            watch.faults.append(traceback.format_exc())
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        times.append((watch.longest, ascii(given)[:110]))
        while watch.faults:
            lines = watch.faults.pop().splitlines()
            frames = [line for line in lines if line.startswith(" ")]
            error = " ".join(line for line in lines[-2:] if line not in frames)
            faults.setdefault("\n".join(frames[-6:]), f"{error:.400} for {given!a:.300}")
    return sorted(times), faults


def too_slow(*_):
    raise TimeoutError(f"over {CASE_MAX_SECONDS} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES, help=", ".join(NAMES))
    parser.add_argument("--cases", type=int, default=10_000, help="for each target")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    passwords.SCRYPT_COST = (4, 1, 1)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_MAX_BYTES, MEMORY_MAX_BYTES))
    signal.signal(signal.SIGVTALRM, too_slow)
    for module in pkgutil.walk_packages(mediabot.__path__, "mediabot."):
        if module.name != "mediabot.__main__":
            importlib.import_module(module.name)  # So that no case is charged for it.
    gc.freeze()
    watch, failed = Stopwatch(), False
    watch.attach()
    for name in options.names:
        with tempfile.TemporaryDirectory() as folder:
            fuzzer = Fuzzer(Path(folder), options.seed, watch.harness)
            times, faults = fuzz(name, fuzzer, options.cases, watch)
        print(f"{name}: {len(faults)} faults; median {times[len(times) // 2][0] * 1000:.2f} ms")
        for seconds, given in times[:-9:-1]:
            print(f"{seconds * 1000:9.1f} ms  {given}")
        for where, given in faults.items():
            print(f"{where}\n{given}")
        failed |= bool(faults)
    sys.exit(failed)


if __name__ == "__main__":
    main()
