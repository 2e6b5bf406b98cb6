"""People on a fake server who are held to the channel's modes and bans, as real ones are."""

import random
import string

from mediabot.testing.fake_server import source

ADVERT = "Get rich this week with coins from wallet.example"
REGULARS = [f"owl{number}" for number in range(5)]


class Siege:
    def __init__(self, lab):
        self.lab = lab
        self.random = random.Random(1)
        self.delivered = []  # The nick of each line that reached the channel.
        self._channel = lab.server.channels["#lab"]

    @property
    def modes(self):
        return "".join(sorted(self._channel.flags - set("nt")))

    @property
    def bans(self):
        return self.lab.server.bans.get("#lab", [])

    def is_inside(self, nick):
        return nick in self._channel.people

    def status(self, nick):
        return "".join(sorted(self._channel.people[nick]))

    def words(self, count=6):
        letters = string.ascii_lowercase
        return " ".join("".join(self.random.choices(letters, k=6)) for _ in range(count))

    def join(self, *nicks):
        let_in = [
            nick for nick in nicks if not (set(self.modes) & set("iRr") or self.is_banned(nick))
        ]
        self.lab.hear(*(f":{source(n)} JOIN #lab" for n in let_in if not self.is_inside(n)))

    def say(self, nick, text):
        is_muted = set(self.modes) & set("mM") or self.is_banned(nick)
        if self.is_inside(nick) and (self.status(nick) or not is_muted):
            self.delivered.append(nick)
            self.lab.type(nick, text)

    def attack(self, nicks, text=lambda: ADVERT, *, rounds=10, gap=2.0):
        """Have each one come in if they can, and speak, in turn. Return the lines that arrived."""
        before = len(self.delivered)
        for nick in nicks * rounds:
            if not self.is_inside(nick):
                self.join(nick)
            self.say(nick, text())
            self.lab.advance(gap / len(nicks))
        return len(self.delivered) - before

    def is_banned(self, nick):
        return any(self.lab.server.rules.matches(mask, source(nick)) for mask in self.bans)


def hosts(count, name="bot"):
    return [f"{name}{number}" for number in range(count)]
