"""The bot as a real process, and people as real IRC clients."""

import contextlib
import os
import queue
import re
import signal
import socket
import subprocess
import sys
import threading
import time

from mediabot import app, built_in
from mediabot.core.accounts import passwords
from mediabot.store import accounts, snapshot
from mediabot.store.accounts import Level
from mediabot.store.schema import open_database, transaction
from mediabot.testing.harness import PASSWORD, settings_text
from tests.support.outside import ROOT, wait_until

# No vendor's key may reach a bot under test from the developer's shell.
ENVIRONMENT = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT), "LANG": "C.UTF-8"}
MEDIABOT = [sys.executable, "-m", "mediabot"]


def mediabot(*arguments, stdin="", cwd=None, env=None, timeout=60):
    """Run a subcommand to its end."""
    return subprocess.run(
        [*MEDIABOT, *map(str, arguments)],
        input=stdin,
        cwd=cwd,
        env={**ENVIRONMENT, **(env or {})},
        capture_output=True,
        text=True,
        timeout=timeout,
    )


class BotProcess:
    """`mediabot run` for #lab on a port of this machine, without TLS or pacing unless set."""

    def __init__(self, folder, port, settings=""):
        self.conf = folder / "mediabot.conf"
        self.data = folder / "data"
        self.process = None
        self._log = folder / "output"
        self._base = settings_text(
            f"[connection]\nCONN_SERVER=127.0.0.1\nCONN_PORT={port}\nCONN_TLS=0\nCONN_CHANNELS=#lab"
        )
        self.configure(settings)

    def configure(self, settings):
        self.conf.write_text(settings_text(settings, self._base))

    def add_user(self, name, level="Owner"):
        """Add an account in this process, where a test's password hash costs almost nothing."""
        path = app.database_path(built_in.load_config(str(self.conf), {}, secrets="none"))
        hashed = passwords.hash_password(PASSWORD)
        with contextlib.closing(open_database(path, built_in.schema())) as db, transaction(db):
            accounts.add(db, name, Level.named(level), int(time.time()), hashed)
            snapshot.mark_changed(db)

    def start(self, *arguments):
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                [*MEDIABOT, "run", "--conf", self.conf, *arguments],
                env=ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        return self

    @property
    def output(self):
        return self._log.read_text() if self._log.exists() else ""

    def wait_for_output(self, pattern, seconds=30):
        return wait_until(lambda: re.search(pattern, self.output), pattern, seconds)

    def reload(self, settings):
        reloads = self.output.count(" reloaded")
        self.configure(settings)
        self.process.send_signal(signal.SIGHUP)
        wait_until(lambda: self.output.count(" reloaded") > reloads, "the reload")

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(20)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.process.kill()
            self.process.wait()
        print(self.output)
        assert "Traceback" not in self.output


class Client:
    """A person. Lines are read in the background, so PINGs are always answered."""

    def __init__(self, port, nick, channel="#lab", context=None):
        self.nick = nick
        self.heard = []
        self._lines = queue.SimpleQueue()
        self._socket = socket.create_connection(("127.0.0.1", port))
        if context:
            self._socket = context.wrap_socket(self._socket, server_hostname="localhost")
        self.send(f"NICK {nick}", f"USER {nick} 0 * :{nick}")
        threading.Thread(target=self._read, daemon=True).start()
        self.expect(r" (376|422) ")
        if channel:
            self.send(f"JOIN {channel}")
            self.expect(" 366 ")

    def send(self, *lines, encoding="utf-8"):
        self._socket.sendall("".join(f"{line}\r\n" for line in lines).encode(encoding))

    def expect(self, pattern, seconds=30):
        """Read up to the first line that matches, and return the match."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                line = self._lines.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                raise TimeoutError(f"no line like {pattern!r} after {self.heard[-8:]}") from None
            if found := re.search(pattern, line):
                return found

    def ask(self, text, to="#lab", seconds=30):
        """Say something, and return the text of the bot's next message."""
        self.send(f"PRIVMSG {to} :{text}")
        return self.expect(r"^:mediabot\S* (?:PRIVMSG|NOTICE) \S+ :?(.*)", seconds)[1]

    def login(self, name=None):
        assert "logged in" in self.ask(f"login {name or self.nick} {PASSWORD}", "mediabot")

    def close(self):
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _read(self):
        with contextlib.suppress(OSError), self._socket.makefile("rb") as lines:
            for raw in lines:
                line = raw.decode(errors="replace").rstrip("\r\n")
                if line.startswith("PING"):
                    self.send("PONG" + line[4:])
                self.heard.append(line)
                self._lines.put(line)
