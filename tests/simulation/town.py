"""An IRC network that knows who really holds each nick, and who is where.

Its record changes as the bot is told. Nobody changes nick out of the bot's sight, since no bot
could follow that. It mutes, refuses, rewrites and lags as the family of servers in use does.
"""

from mediabot.irc.message import Message
from mediabot.testing.fake_server import DIALECTS, FakeServer

CHANNELS = ["#lab", "#other", "#locked", "#attic"]
CAPS = {"multi-prefix", "extended-join", "account-notify"}
OPEN_CHANNEL = "#other"  # It has no +n.


class Person:
    def __init__(self, name, *, has_services=False):
        self.name = self.nick = name
        self.services = name if has_services else "*"
        self.channels = set()
        self.gave_password = False  # On this connection, and on the bot's.

    @property
    def source(self):
        return f"{self.nick}!{self.name}@{self.name}.example"


class Town(FakeServer):
    def __init__(self, loop, judge_line):
        super().__init__(loop)
        self.people = {}  # By nick.
        self.bystanders = set()  # Those whom random events leave alone.
        self.bot_channels = set()
        self.promises = None
        self.dies_after_a_promise = False  # Between passing it on and confirming it.
        self._judge_line = judge_line

    @property
    def is_linked(self):
        is_open = self.stream is not None and not self.stream.closed
        return is_open and not self._is_dead and self.nick != "*"

    @property
    def crowd(self):
        return [person for person in self.people.values() if person not in self.bystanders]

    def become(self, family):
        """Be another family of servers, from the bot's next connection on."""
        if self.stream:
            self.stream.drop()
        self.dialect = DIALECTS[family]
        self.caps = " ".join(sorted(CAPS | set(self.dialect.caps.split())))
        self.isupport, self._flood_rule = self.dialect.isupport, self.dialect.flood
        self.channels[OPEN_CHANNEL].flags.discard("n")

    def accept(self, stream):
        super().accept(stream)
        self.bot_channels.clear()
        for person in self.people.values():
            person.gave_password = False

    def send(self, *lines):
        for line in lines:
            if not self._is_dead and not self.stream.closed:
                self._note(Message(line))
            super().send(line)

    def in_sight(self, person):
        return self.is_linked and bool(person.channels & self.bot_channels)

    def say(self, person, target, text):
        is_open = target in person.channels or "n" not in self.channels[target].flags
        if self.is_linked and (target == self.nick or (target in self.bot_channels and is_open)):
            self.send(f":{person.source} PRIVMSG {target} :{text}")

    def join(self, person, channel):
        if channel not in person.channels:
            person.channels.add(channel)
            self.show(channel, f":{person.source} JOIN {channel} {person.services} :name")

    def part(self, person, channel):
        if channel in person.channels:
            person.channels.remove(channel)
            self.show(channel, f":{person.source} PART {channel} :bye")

    def rename(self, person, nick):
        if self.in_sight(person) and nick not in self.people:
            line = f":{person.source} NICK {nick}"
            self.people[nick], person.nick = self.people.pop(person.nick), nick
            self.send(line)

    def quit(self, person, reason):
        """Return whether they left."""
        if not self.in_sight(person):
            return False
        del self.people[person.nick]
        person.channels, person.gave_password = set(), False
        self.send(f":{person.source} QUIT :{reason}")
        return True

    def arrive(self, person, channels):
        while person.nick in self.people:
            person.nick += "_"
        self.people[person.nick] = person
        for channel in channels:
            self.join(person, channel)

    def show(self, channel, line):
        if self.is_linked and channel in self.bot_channels:
            self.send(line)

    def _note(self, message):
        by_bot = message.source.startswith(f"{self.nick}!")
        match [message.verb, *message.params]:
            case ["PONG", *_]:
                self.promises.confirmed()
            case ["PRIVMSG" | "NOTICE", *_] if by_bot:
                self.promises.confirmed()
            case ["JOIN", channel, *_] if by_bot:
                self.bot_channels.add(channel)
            case ["PART", channel, *_] if by_bot:
                self.bot_channels.discard(channel)
            case ["KICK", channel, self.nick, *_]:
                self.bot_channels.discard(channel)
            case ["KICK", channel, nick, *_] if nick in self.people:
                self.people[nick].channels.discard(channel)

    def _read(self, data):
        if not self._is_dead:
            self._judge_line(Message(data[:-2].decode()))
        super()._read(data)
        self.received.clear()

    def _answer(self, message, line):
        answers = super()._answer(message, line)
        self.refused.clear()
        while self.delivered:
            if self.promises.arrived(self.delivered.pop().text) and self.dies_after_a_promise:
                self.dies_after_a_promise = False
                self.die_silently()
        if message.verb != "WHO":
            return answers
        listed = [
            f":irc.test 354 {self.nick} 73 {each.name} {each.name}.example {each.nick}"
            f" {each.services.replace('*', '0')}"
            for each in self._members(message.params[0])
        ]
        return [*listed, *answers]

    def _admit(self, me, name):
        self.members = {name: []}
        *start, end = super()._admit(me, name)
        for person in self._members(name):
            self.channels.enter(name, person.nick)
        others = (f":irc.test 353 {self.nick} = {name} :{p.nick}" for p in self._members(name))
        return [*start, *others, end]

    def _members(self, channel):
        return [person for person in self.people.values() if channel in person.channels]
