"""Just enough of an IRC server for one client on loopback. It runs only inside `wait`."""

import contextlib
import select
import socket
import ssl
import time
from collections.abc import Callable

from tests.bench.peers import BenchError
from tests.bench.peers.traffic import identity, source, wire

HOST = "127.0.0.1"
NAME = "irc.bench.invalid"
_CAPS = ("message-tags", "multi-prefix")
_ISUPPORT = (
    "CASEMAPPING=rfc1459 CHANTYPES=# CHANMODES=beI,k,l,imnpst PREFIX=(ov)@+ MODES=4 "
    "NICKLEN=30 CHANLIMIT=#:100 NETWORK=Bench WHOX"
)
_LIST_ENDS = {"b": "368", "e": "349", "I": "347"}
_NAMES_PER_LINE = 30


class Server:
    """Registers a bot, answers its queries and records what it says."""

    def __init__(self, members: dict[str, list[str]]) -> None:
        self.members = members
        self.held: set[str] = set()  # JOINs to these are answered only by `admit`.
        self.requested: set[str] = set()
        self.said: list[tuple[float, str]] = []  # Arrival time and text.
        self.context: ssl.SSLContext | None = None
        self.queries = 0
        self.who_rows = 0
        self._nick = "*"
        self._has_user = self._negotiating = self._registered = False
        self._inbox = b""
        self._outbox = bytearray()
        self._listener = socket.create_server((HOST, 0))
        self._client: socket.socket | None = None
        self.port: int = self._listener.getsockname()[1]

    def close(self) -> None:
        """Close both sockets."""
        self._listener.close()
        if self._client:
            self._client.close()

    def send(self, data: bytes) -> None:
        """Queue bytes for the bot."""
        self._outbox += data

    def wait(self, done: Callable[[], object], seconds: float) -> bool:
        """Serve until `done()` is true or the time is up, and say which."""
        deadline = time.perf_counter() + seconds
        while not done():
            left = deadline - time.perf_counter()
            if left <= 0:
                return False
            try:
                with contextlib.suppress(ssl.SSLWantReadError, ssl.SSLWantWriteError):
                    self._serve(min(left, 0.05))
            except (ConnectionError, ssl.SSLError) as error:
                raise BenchError("disconnected") from error
        return True

    def pause(self, seconds: float) -> None:
        """Serve for a fixed time."""
        self.wait(lambda: False, seconds)

    def admit(self, channel: str) -> None:
        """Confirm the bot's JOIN."""
        self.send(wire([f"{source(self._nick)} JOIN {channel}"]))
        self._names(channel)

    def _serve(self, timeout: float) -> None:
        client = self._client
        if client is None:
            if select.select([self._listener], [], [], timeout)[0]:
                self._client = self._listener.accept()[0]
                if self.context:
                    self._client = self.context.wrap_socket(self._client, server_side=True)
                self._client.setblocking(False)
                self._client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return
        writers = [client] if self._outbox else []
        readable, writable, _ = select.select([client], writers, [], timeout)
        if writable:
            del self._outbox[: client.send(self._outbox[: 1 << 16])]
        if readable:
            data = client.recv(1 << 16)
            arrived = time.perf_counter()
            if not data:
                raise ConnectionResetError
            # A delayed ACK would stall any bot that leaves Nagle's algorithm on.
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            *lines, self._inbox = (self._inbox + data).split(b"\n")
            for line in lines:
                self._handle(line.decode(errors="replace").rstrip("\r"), arrived)

    def _handle(self, line: str, arrived: float) -> None:
        if line.startswith("@"):
            line = line.partition(" ")[2]
        head, colon, trailing = line.partition(" :")
        words = head.split() + ([trailing] if colon else [])
        if len(words) < 2:
            return
        command, target, rest = words[0].upper(), words[1], words[2:]
        self.queries += command in {"JOIN", "MODE", "NAMES", "TOPIC", "WHO", "WHOIS"}
        match command:
            case "PRIVMSG" | "NOTICE":
                self.said.append((arrived, " ".join(rest)))
            case "PING":
                self.send(wire([f":{NAME} PONG {NAME} :{target}"]))
            case "CAP" | "NICK" | "USER":
                self._register(command, target, rest)
            case "JOIN":
                for channel in target.split(","):
                    if channel not in self.held | self.requested:
                        self.admit(channel)
                    self.requested.add(channel)
            case "NAMES":
                self._names(target)
            case "WHO":
                self._who(target, rest[0] if rest else "")
            case "MODE":
                self._mode(target, rest)
            case "TOPIC":
                self._reply("331", f"{target} :No topic is set")
            case "WHOIS":
                self._reply("311", f"{target} {' '.join(identity(target))} * :{target}")
                self._reply("318", f"{target} :End of WHOIS")

    def _reply(self, command: str, *texts: str) -> None:
        self.send(wire([f":{NAME} {command} {self._nick} {text}" for text in texts]))

    def _register(self, command: str, argument: str, rest: list[str]) -> None:
        if command == "NICK":
            self._nick = argument
        elif command == "USER":
            self._has_user = True
        else:
            self._negotiating = argument != "END"
            if argument == "LS":
                self._reply("CAP", f"LS :{' '.join(_CAPS)}")
            elif argument == "REQ":
                wanted = " ".join(rest)
                verdict = "ACK" if set(wanted.split()) <= set(_CAPS) else "NAK"
                self._reply("CAP", f"{verdict} :{wanted}")
        if self._registered or self._negotiating or not self._has_user or self._nick == "*":
            return
        self._registered = True
        self._reply("001", f":Welcome {source(self._nick)[1:]}")
        self._reply("002", f":Your host is {NAME}")
        self._reply("003", ":This server was created today")
        self._reply("004", f"{NAME} bench iow beIiklmnopstv")
        self._reply("005", f"{_ISUPPORT} :are supported by this server")
        self._reply("251", ":There are some users on 1 server")
        self._reply("375", ":- Message of the day -")
        self._reply("376", ":End of MOTD")

    def _names(self, channel: str) -> None:
        names = [*self.members.get(channel, []), self._nick]
        names[0] = f"@{names[0]}"
        for start in range(0, len(names), _NAMES_PER_LINE):
            self._reply("353", f"= {channel} :{' '.join(names[start : start + _NAMES_PER_LINE])}")
        self._reply("366", f"{channel} :End of NAMES")

    def _who(self, target: str, options: str) -> None:
        is_channel = target in self.members
        nicks = [*self.members[target], self._nick] if is_channel else [target]
        channel = target if is_channel else "*"
        wanted, _, token = options.partition("%")[2].partition(",")
        # A WHOX reply has its fields in this order, whatever order they were asked in.
        layout = " ".join(f"{{{key}}}" for key in "tcuihsnfdlaor" if key in wanted)
        layout = (layout or "{c} {u} {h} {s} {n} {f} :{d} {n}").replace("{r}", ":{n}")
        same = {"t": token or "0", "c": channel, "i": HOST, "s": NAME} | dict.fromkeys("dlao", "0")
        rows = []
        for rank, nick in enumerate(nicks):
            user, host = identity(nick)
            flags = "H@" if is_channel and rank == 0 else "H"
            rows.append(layout.format(u=user, h=host, n=nick, f=flags, **same))
        self.who_rows += len(rows)
        self._reply("354" if wanted else "352", *rows)
        self._reply("315", f"{target} :End of WHO")

    def _mode(self, target: str, rest: list[str]) -> None:
        if not target.startswith("#"):
            self._reply("221", "+i")
        elif not rest:
            self._reply("324", f"{target} +nt")
            self._reply("329", f"{target} 1700000000")
        elif len(rest) == 1:
            for letter in rest[0]:
                if letter in _LIST_ENDS:
                    self._reply(_LIST_ENDS[letter], f"{target} :End of list")
