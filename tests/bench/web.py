"""`mediabot web` as its own process, serving a 90-day hub."""

import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mediabot.services.statistics import samples
from mediabot.web.dashboard import RANGES
from tests.bench.timing import cpu_ms, report, resident_kib
from tests.support.outside import free_port
from tests.support.site import HUB, Visitor, WebProcess, invented_history, sample

ROUNDS = 20
CLIENTS = 50
GZIP = {"Accept_Encoding": "gzip"}
FIRST_LOAD = ["/lab", "/lab/columns"] + [
    f"/network-stats-assets/{name}"
    for name in (
        *("base.css", "dashboard.css", "icon.svg"),
        *("dashboard.js", "chart.js", "page.js", "tables.js", "ticks.js"),
    )
]


def measure(web, name, ask, before=lambda: None):
    walls, cpu = [], 0
    for _ in range(ROUNDS):
        before()
        used, began = cpu_ms(web.process), time.perf_counter()
        reply = ask()
        walls.append((time.perf_counter() - began) * 1000)
        cpu += cpu_ms(web.process) - used
        assert reply.status == 200, reply.text
    report(name, walls, f"server CPU {cpu / ROUNDS:5.1f} ms, {len(reply.body) / 1000:.1f} KB")


def dashboard(web, visitor, now):
    times = iter(range(now - 500, now))

    def new_sample():
        visitor.publish([sample(next(times), 2000)])

    print(f"{visitor.json('/lab/data?range=90d')['samples']} samples of 12 counters")
    for path in [
        *(f"columns?range={name}" for name in RANGES),
        "data?range=90d",
        "data.csv?range=90d",
    ]:
        measure(
            web,
            f"{path}, after a new sample",
            lambda p=path: visitor.get(f"/lab/{p}", **GZIP),
            new_sample,
        )
    measure(web, "data?range=90d, again", lambda: visitor.get("/lab/data?range=90d", **GZIP))
    measure(web, "ingest of one sample", lambda: visitor.publish([sample(next(times))]))


def crowd(visitor):
    paths = [
        *FIRST_LOAD,
        *(f"/lab/columns?range={name}" for name in RANGES),
    ]

    def browse(_):
        return [visitor.get(path, **GZIP).status for path in paths * 4]

    began = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        statuses = Counter(status for each in pool.map(browse, range(CLIENTS)) for status in each)
    rate = statuses.total() / (time.perf_counter() - began)
    print(f"{CLIENTS} clients at once: statuses {dict(statuses)}, {rate:.0f} requests a second")


def main():
    visitor, now = Visitor(free_port()), int(time.time())
    with tempfile.TemporaryDirectory() as folder:
        conf = Path(folder, "mediabot.conf")
        conf.write_text(f"{HUB}[web]\nPORT={visitor.port}\n")
        history = list(invented_history(now - 600, 90))
        samples.SampleFile(f"{folder}/var/hub.db").run(samples.add, "lab", history, now)
        with WebProcess(conf) as web:
            for name, headers in {"with gzip": GZIP, "without": {}}.items():
                size = sum(len(visitor.get(path, **headers).body) for path in FIRST_LOAD)
                print(f"first page load {name}: {size / 1000:.1f} KB")
            dashboard(web, visitor, now)
            crowd(visitor)
            print("resident memory:", resident_kib(web.process) // 1024, "MiB")


if __name__ == "__main__":
    main()
