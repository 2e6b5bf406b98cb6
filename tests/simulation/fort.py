"""Attacks a guarded channel of its own, and checks what the bot does there.

No random command reaches that channel, so +Protect, a filter and an announcement stay on. It shares
the link, the outbox and the disk with the others. A defence is judged only if the link held.
"""

import itertools

from mediabot.store import channels
from tests.simulation.town import Person

CHANNEL = "#fort"
BANNED_WORD = "casino"
ANNOUNCEMENT = "the gates close at dusk"
ANNOUNCEMENT_SECONDS = 1800
DEFENCE_SECONDS = 180  # ircu takes one kick in about three seconds.
SCENES_FOR_A_LOCK = 2  # A lock or a ban has ended by the end of the next scene without a wave.

_LOCKS = set("imrMR")


class Fort:
    def __init__(self, simulation):
        self._simulation = simulation
        self._town, self._dice = simulation.server, simulation.dice
        self._require = simulation.judge.require
        self._numbers = itertools.count()
        self._resident = self._newcomer("rita")
        self._announced_at = -ANNOUNCEMENT_SECONDS
        self._calm_scenes = 0

    def begin(self):
        simulation, owner = self._simulation, self._simulation.cast["ann"]
        flags = {"Protect": True}
        simulation.change(channels.set_flags, simulation.room(CHANNEL).id, flags)
        simulation.log_in(owner)
        for order in (
            f"filter add {CHANNEL} {BANNED_WORD} kick",
            f"addtimer {CHANNEL} gates {ANNOUNCEMENT_SECONDS} {ANNOUNCEMENT}",
            f"addresponder {CHANNEL} where to | to the {BANNED_WORD}",
        ):
            simulation.advance(20)
            self._town.say(owner, self._town.nick, order)
        simulation.advance(20)

    def sent(self, target, text):
        if target != CHANNEL:
            return
        if text.startswith("to the "):
            self._require(BANNED_WORD not in text, "the bot obeys the filter", text)
        if text == ANNOUNCEMENT:
            now = self._simulation.clock.elapsed
            is_due = now - self._announced_at > ANNOUNCEMENT_SECONDS / 2
            self._require(is_due, "an announcement comes once a turn", now)
            self._announced_at = now

    def chat(self):
        self._town.say(self._resident, CHANNEL, "where to")
        self._simulation.advance(10)

    def wave(self):
        link, town = self._link(), self._town
        spammers = [self._newcomer() for _ in range(self._dice.choice([4, 8, 20]))]
        advert = f"free owls for everybody, visit https://owls{next(self._numbers)}.test/ today"
        for spammer in spammers:
            town.say(spammer, CHANNEL, advert)
            self._simulation.advance(self._dice.choice([0, 0.1, 0.5]))
        self._judge_later(link, "a wave is removed", lambda: not any(s.channels for s in spammers))
        self._dismiss(spammers)

    def swear(self):
        link, stranger = self._link(), self._newcomer()
        self._town.say(stranger, CHANNEL, f"visit my {BANNED_WORD.upper()}!")
        self._judge_later(link, "a filter kicks", lambda: not stranger.channels)
        self._dismiss([stranger])

    def takeover(self):
        """An operator bans the bot, and has to lose both the ban and the status."""
        link, town, rogue = self._link(), self._town, self._newcomer()
        if link:
            town.send(f":irc.test MODE {CHANNEL} +o {rogue.nick}")
            town.send(f":{rogue.source} MODE {CHANNEL} +b *!*@bot.example")

        def is_undone():
            is_operator = "o" in town.channels[CHANNEL].people.get(rogue.nick, ())
            return not is_operator and "*!*@bot.example" not in town.channels.entries(CHANNEL, "b")

        if not self._judge_later(link, "a takeover is undone", is_undone):
            town.show(CHANNEL, f":irc.test MODE {CHANNEL} -b *!*@bot.example")
            town.channels.entries(CHANNEL, "b")[:] = []
        self._dismiss([rogue])

    def take_stock(self):
        town, self._calm_scenes = self._town, self._calm_scenes + 1
        self._require(CHANNEL in self._resident.channels, "a bystander is left alone", CHANNEL)
        if self._calm_scenes >= SCENES_FOR_A_LOCK:
            left = [*town.channels[CHANNEL].flags & _LOCKS, *town.channels.entries(CHANNEL, "b")]
            self._require(not left, "a lock and its bans end", left)

    def _newcomer(self, name=None):
        person = Person(name or f"raider{next(self._numbers)}")
        self._town.bystanders.add(person)
        self._town.arrive(person, [CHANNEL])
        return person

    def _dismiss(self, people):
        self._calm_scenes = 0
        for person in people:
            self._town.quit(person, "bye")
            self._town.people.pop(person.nick, None)
            self._town.bystanders.remove(person)

    def _link(self):
        """Return the bot's connection, if it is in the channel and knows that it is."""
        town, simulation = self._town, self._simulation
        is_there = town.is_linked and CHANNEL in town.bot_channels and simulation.bot.running
        return town.stream if is_there and simulation.room(CHANNEL).channel else None

    def _judge_later(self, link, rule, holds):
        """Tell whether the defence was judged."""
        for _ in range(DEFENCE_SECONDS):
            self._simulation.advance(1)
            if holds():
                break
        if is_judged := link is not None and link is self._link():
            self._require(holds(), rule, self._simulation.clock.elapsed)
        return is_judged
