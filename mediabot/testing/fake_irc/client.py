"""A bare client of the fake server, to check the fake itself."""

from typing import Any

from mediabot.testing.fake_server import FakeServer
from mediabot.testing.fakes import FakeLoop, FakeStream


class FakeClient:
    """It is `me`, an operator in #lab with ann and ben."""

    def __init__(self, dialect: str, **options: Any) -> None:
        self.loop = FakeLoop()
        self.server = FakeServer(self.loop, dialect=dialect, **options)
        self.server.members = {"#lab": ["ann", "ben"]}
        self._heard: list[str] = []
        self.stream = FakeStream()
        self.stream.start(lambda data: self._heard.extend(data.decode().splitlines()), str)
        self.server.accept(self.stream)
        self.send("CAP LS", "NICK me", "CAP END", "JOIN #lab", seconds=15)

    def send(self, *lines: str, seconds: float = 0) -> list[str]:
        """Return what the server answers within so many seconds."""
        self._heard.clear()
        for line in lines:
            self.stream.write(f"{line}\r\n".encode())
        self.loop.advance(seconds)
        return list(self._heard)
