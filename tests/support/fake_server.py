"""The server's end of a fake connection. It answers as an obliging IRC server would."""

from mediabot.irc.message import Message

ISUPPORT = "CASEMAPPING=rfc1459 CHANTYPES=# CHANMODES=beI,k,l,imnpst PREFIX=(ov)@+ MODES=4 WHOX"


def source(nick):
    name = "".join(filter(str.isalnum, nick)).lower()
    return f"{nick}!{name}@{name}.example"


class FakeServer:
    def __init__(self, loop, *, caps="multi-prefix", isupport=ISUPPORT):
        self.caps = caps
        self.isupport = isupport
        self.members = {}  # What NAMES lists beside the bot, by channel: "ann", "@ben".
        self.bans = {}  # What a channel's ban list holds when the bot asks, by channel.
        self.gives_ops = True
        self.unanswered = set()  # Verbs that the test answers itself; "*" for all.
        self.received = []  # Every line from the bot, over all connections.
        self.stream = None
        self.nick = "*"
        self._loop = loop

    def accept(self, stream):
        self.stream = stream
        stream.on_write = self._read

    def send(self, *lines):
        encoded = (line if isinstance(line, bytes) else line.encode() for line in lines)
        self.stream.feed(b"".join(line + b"\r\n" for line in encoded))

    def welcome(self):
        return [
            f":irc.test 001 {self.nick} :Welcome",
            f":irc.test 005 {self.nick} {self.isupport} :are supported",
            f":irc.test 376 {self.nick} :End of MOTD",
        ]

    def _read(self, data):
        assert data.endswith(b"\r\n")
        assert len(data) <= 512
        assert not set(data[:-2]) & set(b"\r\n\0")
        line = data[:-2].decode(errors="replace")
        self.received.append(line)
        message, stream = Message(line), self.stream
        if not self.unanswered & {"*", message.verb} and (lines := self._answer(message, line)):
            self._loop.call_soon(lambda: stream is self.stream and self.send(*lines))

    def _answer(self, message, line):
        me = f":{self.nick}!bot@bot.example"
        match [message.verb, *message.params]:
            case ["CAP", "LS", *_]:
                self.nick = "*"
                return [f":irc.test CAP * LS :{self.caps}"]
            case ["CAP", "REQ", names]:
                return [f":irc.test CAP * ACK :{names}"]
            case ["CAP", "END"]:
                return self.welcome()
            case ["NICK", nick]:
                registered, self.nick = self.nick != "*", nick
                return [f"{me} NICK {nick}"] if registered else []
            case ["PING", token]:
                return [f":irc.test PONG irc.test :{token}"]
            case ["JOIN", names, *_]:
                return [line for name in names.split(",") for line in self._admit(me, name)]
            case ["WHO", name, *_]:
                return [f":irc.test 315 {self.nick} {name} :End of WHO"]
            case ["ISON", nicks]:
                return [f":irc.test 303 {self.nick} :{nicks}"]
            case ["QUIT", *_]:
                return ["ERROR :Closing link"]
            case ["MODE", name] if name[:1] == "#":
                return [f":irc.test 324 {self.nick} {name} +"]
            case ["MODE", name, "b"]:
                listed = (f":irc.test 367 {self.nick} {name} {m}" for m in self.bans.get(name, ()))
                return [*listed, f":irc.test 368 {self.nick} {name} :End of ban list"]
            case ["MODE", name, modes] if name[0] == "#" and modes[0] in "+-":
                return [f"{me} {line}"]
            case ["MODE", _, _, _, *_] | ["KICK" | "PART", *_] | ["TOPIC", _, _]:
                return [f"{me} {line}"]
        return []

    def _admit(self, me, name):
        names = ["@" * self.gives_ops + self.nick]
        for entry in self.members.get(name, ()):
            nick = entry.lstrip("@+")
            names.append(entry.removesuffix(nick) + source(nick))
        return [
            f"{me} JOIN {name}",
            *(f":irc.test 353 {self.nick} = {name} :{each}" for each in names),
            f":irc.test 366 {self.nick} {name} :End of NAMES",
        ]
