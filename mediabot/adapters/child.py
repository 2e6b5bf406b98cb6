"""Runs one child process to its end, blocking, within its limits of time and output.

The child leads its own process group. That group is killed before the child is reaped,
so its number cannot have passed to a stranger.
"""

import contextlib
import os
import selectors
import signal
import subprocess
import threading
import time
from typing import IO, cast

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Finished, Program

# How soon an exit is noticed while a grandchild holds the pipes, and once they are closed.
PIPES_OPEN_POLL_SECONDS = 0.05
PIPES_CLOSED_POLL_SECONDS = 0.0002
DISCARD_PAUSE_SECONDS = 0.005  # A flood on stderr must not keep this thread or the child busy.
GRACE_SECONDS = 0.2  # After a timeout, between TERM and KILL.


class Child:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._lock = threading.Lock()
        self._killed = False
        self._group = 0
        self._unsent = memoryview(program.stdin)
        self._output = {"stdout": bytearray(), "stderr": bytearray()}

    def run(self) -> Finished:
        with self._start() as process, selectors.DefaultSelector() as selector:
            try:
                for name in ("stdin", "stdout", "stderr"):
                    pipe = getattr(process, name)
                    os.set_blocking(pipe.fileno(), False)
                    events = selectors.EVENT_WRITE if name == "stdin" else selectors.EVENT_READ
                    selector.register(pipe, events, name)
                fault = self._attend(process.pid, selector, self._program.seconds)
                if fault == "timeout":
                    self._signal(signal.SIGTERM)
                    self._attend(process.pid, selector, GRACE_SECONDS)
            finally:
                self.kill()
        most = self._program.max_output
        stdout, stderr = (bytes(output[:most]) for output in self._output.values())
        return Finished(process.returncode, stdout, stderr, fault)

    def kill(self) -> None:
        """From any thread: end the child and everything in its group."""
        self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> None:
        with self._lock, contextlib.suppress(ProcessLookupError, PermissionError):
            group = self._group
            if number == signal.SIGKILL:
                self._group, self._killed = 0, True
            if group:
                os.killpg(group, number)

    def _start(self) -> "subprocess.Popen[bytes]":
        program, pipe = self._program, subprocess.PIPE
        with self._lock:
            if self._killed:
                raise Unavailable("cannot_start", "cancelled")
            try:
                process = subprocess.Popen(
                    program.argv,
                    stdin=pipe,
                    stdout=pipe,
                    stderr=pipe,
                    bufsize=0,
                    cwd=program.folder,
                    env=program.environment,
                    start_new_session=True,
                )
            except OSError as error:
                detail = f"cannot start {program.argv[0]}: {error.strerror}"
                raise Unavailable("cannot_start", detail) from error
            self._group = process.pid
        return process

    def _attend(self, pid: int, selector: selectors.BaseSelector, seconds: float) -> str:
        """Move data until the child has exited and its output is read. Return any fault."""
        deadline = time.monotonic() + seconds
        closed_poll = PIPES_CLOSED_POLL_SECONDS
        while (left := deadline - time.monotonic()) > 0:
            exited = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
            if exited:  # What it left behind must not go on writing.
                self.kill()
            elif not selector.get_map():
                time.sleep(min(left, closed_poll))
                closed_poll = min(2 * closed_poll, PIPES_OPEN_POLL_SECONDS)
                continue
            ready = selector.select(0 if exited else min(left, PIPES_OPEN_POLL_SECONDS))
            if exited and not ready:
                return ""
            for key, _ in ready:
                if not self._move(key.fd, key.data):
                    selector.unregister(key.fileobj)
                    cast(IO[bytes], key.fileobj).close()
            if len(self._output["stdout"]) > self._program.max_output:
                return "stdout_too_large"
            if len(self._output["stderr"]) > self._program.max_output:
                del self._output["stderr"][self._program.max_output :]
                time.sleep(DISCARD_PAUSE_SECONDS)
        return "timeout"

    def _move(self, descriptor: int, name: str) -> bool:
        """Move one piece through a pipe, and tell whether more may follow."""
        if name != "stdin":
            data = os.read(descriptor, 1 << 16)
            self._output[name] += data
            return bool(data)
        try:
            self._unsent = self._unsent[os.write(descriptor, self._unsent) :]
        except BrokenPipeError:
            return False
        return bool(self._unsent)
