"""The clocks, probes and reports that the benchmarks share."""

import resource
import statistics
import subprocess
import time
from pathlib import Path

from tests.bench.peers.traffic import source, wire
from tests.support.live import ENVIRONMENT, MEDIABOT


def timed(work, *arguments, clock=time.perf_counter):
    """Return the milliseconds that a call takes."""
    began = clock()
    work(*arguments)
    return (clock() - began) * 1000


def report(what, times_ms, more=""):
    times = sorted(times_ms)
    print(
        f"{what:46} n={len(times):<5} median {statistics.median(times):7.2f} ms"
        f"  p99 {times[len(times) * 99 // 100]:7.2f}  worst {times[-1]:7.2f}  {more}".rstrip()
    )


def cpu_ms(process):
    """Of all its threads, living or not."""
    return time.clock_gettime(~process.pid << 3 | 2) * 1000  # As clock_getcpuclockid(3) builds it.


def resident_kib(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0])


def say(server, nick, text, to="#lab"):
    """Say something through a loopback `Server`, and return the time at which it was said."""
    server.send(wire([f"{source(nick)} PRIVMSG {to} :{text}"]))
    return time.perf_counter()


def ask(server, text, to="#lab"):
    """Return the milliseconds until the bot's answer to ann arrives."""
    server.said.clear()
    began = say(server, "ann", text, to)
    assert server.wait(lambda: server.said, 60), text
    return (server.said[0][0] - began) * 1000


def subcommand(conf, *words, stdin="", meanwhile=None):
    """Time a subcommand as a process, and return what it printed."""
    began, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    command, pipe = [*MEDIABOT, *map(str, words), "--conf", conf], subprocess.PIPE
    with subprocess.Popen(command, env=ENVIRONMENT, stdin=pipe, stdout=pipe, text=True) as process:
        while meanwhile and process.poll() is None:
            meanwhile()
        output = process.communicate(stdin)[0]
    seconds, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    name = " ".join(Path(word).name for word in words)
    print(f"{name[:46]:46} {seconds:6.2f} s, CPU {cpu:6.2f} s, status {process.returncode}")
    return output.strip()
