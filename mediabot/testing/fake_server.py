"""The server's end of a fake connection.

The plain one is obliging, but wants ops where every server does. With a `dialect` it also refuses,
rewrites and lags as that family does. It follows the lines that a test sends through it, so
`:ann!a@h MODE #lab -o+m mediabot` really mutes the bot.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from mediabot.irc.isupport import ISupport
from mediabot.irc.message import Message, split_source
from mediabot.testing.fake_irc.channels import LIST_REPLIES, Channels
from mediabot.testing.fake_irc.dialects import DIALECTS, ISUPPORT, PLAIN
from mediabot.testing.fake_irc.flood import FloodRule, InputQueue
from mediabot.testing.fake_irc.messages import Delivery, Messages
from mediabot.testing.fake_irc.targets import TargetLimit
from mediabot.testing.fakes import FakeLoop, FakeStream

__all__ = ["DIALECTS", "ISUPPORT", "FakeServer", "source"]

# Parsing every line of talk would slow the benchmarks that run on this fake.
_WORTH_FOLLOWING = re.compile(
    r"(@\S+ )?:\S+ (JOIN|PART|KICK|QUIT|NICK|MODE|001|005|353|(PRIVMSG|NOTICE) [^#]\S*)( |$)"
)


def source(nick: str) -> str:
    name = "".join(filter(str.isalnum, nick)).lower()
    return f"{nick}!{name}@{name}.example"


class _Answer(str):
    """One of the fake's own lines, which it has acted on already."""


class FakeServer:
    def __init__(
        self,
        loop: FakeLoop,
        *,
        dialect: str | None = None,
        caps: str | None = None,
        isupport: str | None = None,
        floods: bool = True,
    ) -> None:
        self.dialect = DIALECTS[dialect] if dialect else PLAIN
        self.caps = self.dialect.caps if caps is None else caps
        self.isupport = self.dialect.isupport if isupport is None else isupport
        self.members: dict[
            str, list[str]
        ] = {}  # What NAMES lists beside the bot, by channel: "ann", "@ben".
        self.lists: defaultdict[str, dict[str, list[str]]] = defaultdict(
            dict
        )  # The masks on each list, by letter and then by channel.
        self.bans = self.lists["b"]
        self.services = {"NickServ", "ChanServ"}  # WHOIS shows any other nick as a person.
        self.gives_ops = True
        self.muted: set[str] = (
            set()
        )  # Channels that refuse the bot's messages, whatever their modes.
        self.unanswered: set[str] = set()  # Verbs that the test answers itself; "*" for all.
        self.received: list[str] = []  # Every line from the bot, over all connections.
        self.delivered: list[Delivery] = []  # The messages that reached somebody.
        self.refused: list[Delivery] = []  # Those that the server read and did not pass on.
        self.excess_floods = 0
        self.stream: FakeStream | None = None
        self.nick = "*"
        self.rules = ISupport()
        self.channels = Channels(self)
        self.enabled_caps: set[str] = set()
        self.input: InputQueue | None = None
        self.target_limit: TargetLimit | None = None
        self._loop = loop
        self._messages = Messages(self, loop.clock)
        self._flood_rule = self.dialect.flood if floods else None
        self._is_dead = False

    @property
    def source(self) -> str:
        return f"{self.nick}!bot@bot.example"

    def accept(self, stream: FakeStream) -> None:
        self.stream = stream
        stream.on_write = self._read
        self.rules = ISupport()
        self.rules.update(self.isupport.split())
        self.channels.forget_bot()
        self.enabled_caps, self.input, self._is_dead = set(), None, False
        self.target_limit = self.dialect.targets(self._loop.clock) if self.dialect.targets else None

    def die_silently(self) -> None:
        """Carry nothing more either way on this connection, and leave it open."""
        self._is_dead = True

    def heard(self, target: str | None = None) -> list[str]:
        """Return the texts that really reached a channel or nick, or anybody."""
        return [each.text for each in self.delivered if target in {None, each.target}]

    def send(self, *lines: str | bytes) -> None:
        for line in lines:
            if type(line) is str and _WORTH_FOLLOWING.match(line):
                self._follow(Message(line))
        if self.stream and not self._is_dead:
            encoded = (line if isinstance(line, bytes) else line.encode() for line in lines)
            self.stream.feed(b"".join(line + b"\r\n" for line in encoded))

    def reply(self, numeric: int, rest: str) -> str:
        return f":irc.test {numeric:03} {self.nick} {rest}"

    def welcome(self) -> list[str]:
        version, tokens = self.dialect.version, self.isupport.split()
        named = [
            self.reply(2, f":Your host is irc.test, running version {version}"),
            self.reply(4, f"irc.test {version} {self.dialect.modes}"),
        ]
        rows = (" ".join(tokens[at : at + 13]) for at in range(0, len(tokens), 13))
        return [
            self.reply(1, ":Welcome"),
            *(named if version else ()),
            *(self.reply(5, f"{row} :are supported") for row in rows),
            self.reply(376, ":End of MOTD"),
        ]

    def _follow(self, message: Message) -> None:
        nick = split_source(message.source)[0]
        match [message.verb, *message.params]:
            case ["001", given, *_]:
                self.nick = given
            case ["NICK", given] if nick == self.nick:
                self.nick = given
            case ["005", _, *tokens, _]:
                self.rules.update(tokens)
            case ["PRIVMSG" | "NOTICE", *_]:
                self.channels.gone.discard(self.rules.fold(nick))
                if self.target_limit:
                    self.target_limit.heard_from(self.rules.fold(nick))
            case _:
                self.channels.observe(message)

    def _read(self, data: bytes) -> None:
        assert data.endswith(b"\r\n")
        assert len(data) <= 512
        assert not set(data[:-2]) & set(b"\r\n\0")
        line = data[:-2].decode(errors="replace")
        self.received.append(line)
        if self.input:
            self.input.add(line)
        else:
            self._handle(line, self.stream)

    def _handle(self, line: str, stream: FakeStream | None) -> None:
        message = Message(line)
        if self._is_dead or stream is not self.stream or self.unanswered & {"*", message.verb}:
            return
        if answers := self._answer(message, line):
            lines = [_Answer(each) if isinstance(each, str) else each for each in answers]
            self._loop.call_soon(lambda: self.send(*lines) if stream is self.stream else None)

    def _limit_input(self, rule: FloodRule, stream: FakeStream) -> None:
        def disconnect() -> None:
            if stream is self.stream and not self._is_dead:
                self.excess_floods += 1
                self.send("ERROR :Closing Link: bot.example (Excess Flood)")
                self.die_silently()
                stream.drop()

        self.input = InputQueue(self._loop, rule, lambda x: self._handle(x, stream), disconnect)

    def _answer(self, message: Message, line: str) -> list[str]:
        me = f":{self.source}"
        match [message.verb, *message.params]:
            case ["CAP", "LS", *_]:
                self.nick = "*"
                return [f":irc.test CAP * LS :{self.caps}"]
            case ["CAP", "REQ", names]:
                self.enabled_caps.update(names.split())
                return [f":irc.test CAP * ACK :{names}"]
            case ["CAP", "END"]:
                if self._flood_rule and self.stream:
                    self._limit_input(self._flood_rule, self.stream)
                return self.welcome()
            case ["NICK", nick]:
                registered, self.nick = self.nick != "*", nick
                return [f"{me} NICK {nick}"] if registered else []
            case ["PING", token]:
                return [f":irc.test PONG irc.test :{token}"]
            case ["JOIN", names, *_]:
                return [line for name in names.split(",") for line in self._admit(me, name)]
            case ["PART", name, *_]:
                self.channels.leave(name, self.nick)
                return [f"{me} {line}"]
            case ["WHO", name, *_]:
                return [self.reply(315, f"{name} :End of WHO")]
            case ["WHOIS", nick]:
                return self._whois(nick)
            case ["ISON", nicks]:
                return [self.reply(303, f":{nicks}")]
            case ["QUIT", *_]:
                return ["ERROR :Closing link"]
            case ["PRIVMSG" | "NOTICE" as verb, target, text]:
                return self._messages.relay(verb, target, text)
            case ["CPRIVMSG" | "CNOTICE" as verb, nick, name, text]:
                return self._messages.whisper(verb, nick, name, text)
            case ["MODE", name, *words] if self.rules.is_channel(name):
                return self._answer_mode(name, words)
            case ["KICK", name, nicks, *reason]:
                return self.channels.kick(name, nicks, reason[0] if reason else self.nick)
            case ["TOPIC", name, text]:
                return self.channels.topic(name, text)
        return []

    def _whois(self, nick: str) -> list[str]:
        _, user, host = split_source(source(nick))
        server = "services.test" if nick in self.services else "irc.test"
        return [
            self.reply(311, f"{nick} {user} {host} * :{nick}"),
            self.reply(312, f"{nick} {server} :A server"),
            self.reply(318, f"{nick} :End of WHOIS"),
        ]

    def _answer_mode(self, name: str, words: Sequence[str]) -> list[str]:
        if not words:
            flags = "".join(sorted(self.channels[name].flags))
            return [self.reply(324, f"{name} +{flags}")]
        letter = words[0].lstrip("+")
        if len(words) == 1 and letter in LIST_REPLIES and letter in self.rules.list_modes:
            return self.channels.show_list(name, letter)
        return self.channels.mode(name, words)

    def _admit(self, me: str, name: str) -> list[str]:
        names = ["@" * self.gives_ops + self.nick]
        for entry in self.members.get(name, ()):
            nick = entry.lstrip("@+")
            names.append(entry.removesuffix(nick) + source(nick))
        for entry in names:
            self.channels.enter(name, entry)
        lines = [
            f"{me} JOIN {name}",
            *(self.reply(353, f"= {name} :{each}") for each in names),
            self.reply(366, f"{name} :End of NAMES"),
        ]
        # ircu lets the client in all the same, and charges it when it first speaks there.
        limit = self.target_limit
        if limit and limit.counts_joins and (refusal := limit.refusal(self.rules.fold(name))):
            lines.insert(0, self.reply(refusal[0], f"{name} :{refusal[1]}"))
        return lines
