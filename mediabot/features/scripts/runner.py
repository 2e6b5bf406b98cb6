"""Runs one script and reads its plan. Whatever the script does, the result is one `Run`.

A script inherits no variable that could hold a secret of the bot's. What it says of itself is
kept short, on one line, and without the credentials of its route.
"""

import os
import re
import signal
from collections.abc import Mapping

from mediabot.plugin import ELLIPSIS, Finished, Program, Unavailable, World, plain

from . import paths, protocol
from .actions import Action, Invalid, Scene

SCRIPT_SECONDS = 3
OUTPUT_MAX_BYTES = 65536
ERRORS_MAX = 20  # Later ones are left out.
ERROR_MAX_CHARS = 240
STDERR_LINES_MAX = 5  # The last ones, where an interpreter names the fault.
INHERITED = ("PATH", "HOME", "TZ", "TMPDIR", "PERL5LIB", "PYTHONPATH", "TCLLIBPATH")

_CREDENTIAL_KEY = re.compile(r"key|token|secret|pass|pwd|auth|cred|cookie", re.IGNORECASE)


def is_credential(key: str, value: str) -> bool:
    return bool(_CREDENTIAL_KEY.search(key)) or "://" in value


class Run:
    """One run. `outcome` is `ok` or a short code; only then is there a `plan`."""

    def __init__(self, script: str, event: str, data: protocol.Data) -> None:
        self.script = script
        self.event = event
        self.data = data
        self.outcome = "ok"
        self.fault = ""  # The bot's own words, never the script's, so it is safe to log.
        self.status: int | None = None
        self.milliseconds = 0.0
        self.plan: list[Action] = []
        self.applied: list[Action] = []
        self.errors: list[str] = []
        self.stderr: list[str] = []

    def fail(self, outcome: str, fault: str) -> None:
        self.outcome, self.fault = outcome, fault[:ERROR_MAX_CHARS]
        self.add_error(fault)

    def add_error(self, text: str) -> None:
        if len(self.errors) < ERRORS_MAX:
            self.errors.append(self.excerpt(text))

    def excerpt(self, text: str) -> str:
        line = plain(self.masked(text))
        return line if len(line) <= ERROR_MAX_CHARS else line[: ERROR_MAX_CHARS - 1] + ELLIPSIS

    def masked(self, text: str) -> str:
        config = self.data.get("config")
        for key, value in config.items() if isinstance(config, Mapping) else ():
            if value and is_credential(key, value):
                text = text.replace(value, "***")
        return text


async def execute(world: World, folder: str, run: Run, scene: Scene) -> None:
    """Fill in a run."""
    began = world.loop.clock.monotonic()
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
    try:
        program = Program(
            paths.argv_of(folder, run.script),
            protocol.encode_request(run.event, run.data),
            {**environment, "LANG": "C.UTF-8"},
            SCRIPT_SECONDS,
            OUTPUT_MAX_BYTES,
        )
        _judge(run, await world.processes.run(program), scene)
    except Unavailable as error:
        run.fail(error.reason, str(error))
    except Invalid as error:
        run.fail("invalid", str(error))
    except protocol.ScriptFailed as failure:
        run.fail("failed", str(failure))
        for text in failure.errors:
            run.add_error(text)
    run.milliseconds = (world.loop.clock.monotonic() - began) * 1000


def _judge(run: Run, finished: Finished, scene: Scene) -> None:
    run.status = status = finished.status
    lines = finished.stderr.decode(errors="replace").strip().splitlines()
    run.stderr = [run.excerpt(line) for line in lines[-STDERR_LINES_MAX:]]
    if finished.fault == "timeout":
        run.fail("timeout", f"the script was stopped after {SCRIPT_SECONDS} s")
    elif finished.fault:
        run.fail("too_large", f"the script printed over {OUTPUT_MAX_BYTES} bytes")
    elif status < 0:
        run.fail("signal", f"the script died on signal {-status} ({signal.strsignal(-status)})")
    elif status:
        run.fail("exit", f"the script exited with status {status}")
    else:
        run.plan = protocol.read_response(finished.stdout, scene)
