"""A pytest plugin: `--parallel` runs the test files in several processes.

pytest collects the tests once, and then forks. Each worker runs one whole file at a time and sends
its reports back, so the summary, the exit status and options such as `-x` are pytest's own.
Files that mostly wait for real programs have workers of their own. The other workers have a lower
priority, so that they use the CPU that is left and do not delay those programs.
"""

import contextlib
import multiprocessing
import os
import signal
import warnings
from collections import defaultdict, deque
from multiprocessing.connection import wait

import pytest
from _pytest.runner import runtestprotocol

WAITING = ("tests/live/", "tests/adapters/", "tests/project/test_packages.py")
# The longest files start first, so that none of them is left to run alone at the end.
LONGEST = ("tests/simulation/", "tests/fuzz/", "tests/project/", "tests/features/languages/")
LONGEST += tuple(
    f"tests/live/test_{name}.py"
    for name in ("console", "council", "deliveries", "moderation", "scripts", "selfcare")
)
WAITING_WORKERS_PER_CORE = 3
CORES_MAX = 8
COMPUTING_NICENESS = 5
STOP_SECONDS = 30  # For an interrupted worker to stop its servers.


def pytest_addoption(parser):
    parser.addoption("--parallel", action="store_true", help="run files in several processes")


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    options, files = session.config.option, defaultdict(list)
    for item in session.items:
        files[item.nodeid.partition("::")[0]].append(item)
    is_watched = options.usepdb or options.trace or options.capture == "no"
    if not options.parallel or len(files) < 2 or is_watched:
        return None
    if session.testsfailed or options.collectonly:
        return None  # pytest's own loop reports these, and runs nothing.

    waiting, computing = deque(), deque()
    for name in sorted(files, key=lambda name: not name.startswith(LONGEST)):
        (waiting if name.startswith(WAITING) else computing).append(name)
    cores = min(_cores(), CORES_MAX)
    queues = [(waiting, 0)] * min(cores * WAITING_WORKERS_PER_CORE, len(waiting))
    queues += [(computing, COMPUTING_NICENESS)] * min(cores, len(computing))
    session.config._tmp_path_factory.getbasetemp()  # Made now, so that the workers share it.
    workers = [Worker(session, files, *each) for each in queues]
    try:
        _supervise(session, workers)
    finally:
        for worker in workers:
            worker.stop()
    return True


def _cores():
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def _supervise(session, workers):
    while busy := {worker.pipe: worker for worker in workers if worker.file}:
        for pipe in wait(busy):
            busy[pipe].receive()
            if session.shouldfail:
                raise session.Failed(session.shouldfail)


class Worker:
    """The main process's side of one worker."""

    def __init__(self, session, files, queue, niceness):
        self.file = None
        self._session, self._files, self._queue = session, files, queue
        self._hook, self._niceness = session.config.hook, niceness
        self._start()

    def receive(self):
        try:
            reports, warned = self.pipe.recv()
        except (EOFError, OSError):
            self._report_death()
            self._start()
            return
        item = self._left.popleft()
        read, config = self._hook.pytest_report_from_serializable, self._session.config
        self._log(item, [read(config=config, data=report) for report in reports])
        for text, *place in warned:
            warning = warnings.WarningMessage(text, UserWarning, *place)
            where = {"when": "runtest", "nodeid": item.nodeid, "location": None}
            self._hook.pytest_warning_recorded.call_historic(
                kwargs={"warning_message": warning, **where}
            )
        if not self._left:
            self._give_a_file()

    def stop(self):
        if self.file and self._process.is_alive():
            os.kill(self._process.pid, signal.SIGINT)
        self._process.join(STOP_SECONDS)
        self._process.kill()

    def _start(self):
        context = multiprocessing.get_context("fork")
        self.pipe, far_end = context.Pipe()
        runner = Runner(self._session, far_end)
        self._process = context.Process(
            target=runner.serve, args=(self._files, self._niceness, self.pipe)
        )
        self._process.start()
        far_end.close()
        self._give_a_file()

    def _give_a_file(self):
        self.file = self._queue.popleft() if self._queue else None
        self._left = deque(self._files.get(self.file, ()))
        self.pipe.send(self.file)

    def _report_death(self):
        self._process.join()
        item, *others = self._left
        text = (
            f"The worker ended with status {self._process.exitcode} in this test."
            f" Tests of this file that were not run: {len(others)}."
        )
        self._log(item, [pytest.TestReport(item.nodeid, item.location, {}, "failed", text, "call")])

    def _log(self, item, reports):
        self._hook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        for report in reports:
            self._hook.pytest_runtest_logreport(report=report)
        self._hook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)


class Runner:
    """The worker's side. It is a plugin there, and keeps the reports from the terminal."""

    def __init__(self, session, pipe):
        self._session, self._config, self._pipe = session, session.config, pipe
        self._reports, self._warned = [], []

    def serve(self, files, niceness, main_end):
        main_end.close()
        os.nice(niceness)
        capture = self._config.pluginmanager.getplugin("capturemanager")
        capture.stop_global_capturing()  # Its files are shared with the main process.
        capture.start_global_capturing()
        capture.suspend_global_capture()
        self._config.pluginmanager.register(self)
        try:
            with contextlib.suppress(KeyboardInterrupt, EOFError, ConnectionError):
                while file := self._pipe.recv():
                    self._run(files[file])
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            self._session._setupstate.teardown_exact(None)

    def _run(self, items):
        for item, following in zip(items, [*items[1:], None], strict=True):
            self._warned.clear()
            self._config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            self._pipe.send((self._reports, self._warned))

    def pytest_runtest_protocol(self, item, nextitem):
        self._reports = [
            self._config.hook.pytest_report_to_serializable(config=self._config, report=report)
            for report in runtestprotocol(item, log=False, nextitem=nextitem)
        ]
        return True

    def pytest_warning_recorded(self, warning_message):
        found = warning_message
        text = f"{found.category.__name__}: {found.message}"
        self._warned.append((text, found.filename, found.lineno))
