"""An IRC network that knows who really holds each nick, and who is where.

Its record changes as the bot is told. Nobody changes nick out of the bot's sight, since no bot
could follow that.
"""

from mediabot.irc.message import Message
from tests.support.fake_server import FakeServer

CHANNELS = ["#lab", "#other", "#locked", "#attic"]
CAPS = "multi-prefix extended-join account-notify"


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
        super().__init__(loop, caps=CAPS)
        self.people = {}  # By nick.
        self.bot_channels = set()
        self._judge_line = judge_line

    @property
    def is_linked(self):
        return self.stream is not None and not self.stream.closed and self.nick != "*"

    def accept(self, stream):
        super().accept(stream)
        self.bot_channels.clear()
        for person in self.people.values():
            person.gave_password = False

    def send(self, *lines):
        for line in lines:
            self._note(Message(line))
            super().send(line)

    def in_sight(self, person):
        return self.is_linked and bool(person.channels & self.bot_channels)

    def say(self, person, target, text):
        if self.is_linked and (target == self.nick or target in self.bot_channels):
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
            case ["JOIN", channel, *_] if by_bot:
                self.bot_channels.add(channel)
            case ["PART", channel, *_] if by_bot:
                self.bot_channels.discard(channel)
            case ["KICK", channel, self.nick, *_]:
                self.bot_channels.discard(channel)
            case ["KICK", channel, nick, *_] if nick in self.people:
                self.people[nick].channels.discard(channel)

    def _read(self, data):
        self._judge_line(Message(data[:-2].decode()))
        super()._read(data)
        self.received.clear()

    def _answer(self, message, line):
        if message.verb != "WHO":
            return super()._answer(message, line)
        listed = [
            f":irc.test 354 {self.nick} 73 {each.name} {each.name}.example {each.nick}"
            f" {each.services.replace('*', '0')}"
            for each in self._members(message.params[0])
        ]
        return [*listed, *super()._answer(message, line)]

    def _admit(self, me, name):
        self.members = {name: []}
        join, own_name, end = super()._admit(me, name)
        others = (f":irc.test 353 {self.nick} = {name} :{p.nick}" for p in self._members(name))
        return [join, own_name, *others, end]

    def _members(self, channel):
        return [person for person in self.people.values() if channel in person.channels]
