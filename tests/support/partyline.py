"""Clients of the partyline: one on a fake stream, one on a real socket."""

import re
import socket

from mediabot.testing.harness import PASSWORD


class FakeOperator:
    def __init__(self, harness, peer="127.0.0.1"):
        self._harness = harness
        self.stream = harness.sockets.listeners[-1].accept(peer)

    def read(self):
        written, self.stream.written = self.stream.written, b""
        return written.decode(errors="replace")

    def type(self, *lines):
        """Send lines at a human pace, and return what is answered."""
        self.read()
        for line in lines:
            self.stream.feed(f"{line}\r\n".encode())
            self._harness.advance(0.6)
        return self.read()

    def login(self, name):
        assert "Welcome" in self.type(name, PASSWORD)
        return self


class Operator:
    def __init__(self, port, context=None):
        self.socket = socket.create_connection(("127.0.0.1", port), 30)
        if context:
            self.socket = context.wrap_socket(self.socket, server_hostname="localhost")
        self._unread = b""

    def send(self, *lines):
        self.socket.sendall("".join(f"{line}\n" for line in lines).encode())

    def expect(self, pattern):
        """Return all the text up to the end of a match."""
        while not (found := re.search(pattern.encode(), self._unread)):
            data = self.socket.recv(65536)
            assert data, f"closed before {pattern!r}, after {self._unread[-500:]!r}"
            self._unread += data
        text, self._unread = self._unread[: found.end()], self._unread[found.end() :]
        return text.decode(errors="replace")

    def login(self, name):
        self.send(f"login {name} {PASSWORD}")
        self.expect("Welcome.*\n")
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()
