"""The whole bot through days of random events, on fakes, with pacing and flood limits on."""

import contextlib
import itertools
import logging
import sqlite3
from random import Random

from mediabot.config.reader import ConfigError
from mediabot.core.accounts import passwords
from mediabot.core.commands.registry import Where
from mediabot.runtime.tasks import Future
from mediabot.store import accounts, channels
from mediabot.store.accounts import Level
from mediabot.testing.fake_server import DIALECTS
from mediabot.testing.harness import PASSWORD, Harness, settings_text
from tests.simulation import fort, promises, sizes
from tests.simulation.clients import Clients
from tests.simulation.judge import (
    CHANNEL_KEY,
    FEED_TOKEN,
    LEVELS,
    SERVICES_PASSWORD,
    VENDORS,
    Judge,
    marker,
)
from tests.simulation.outside import Outside
from tests.simulation.sizes import BRAIN_LINES, LOG_DAYS
from tests.simulation.town import CHANNELS, Person, Town
from tests.support import scripts, youtube
from tests.support.chat import OWL_TALK

SCENES_PER_DAY = 12
SCENES_PER_SERVER = 4
GUESTS_MAX = 12
STAFF = {"ann": Level.OWNER, "max": Level.MASTER, "ada": Level.ADMINISTRATOR}
MEMBERS = ["ben", "cleo", "dan", "eve", "finn"]
FLAGS = ["MetaAI", "Wit", "Spark", "Hailo", "HailoChatter", "UrlTitle", "Youtube", "Protect"]
FLAGS += ["Corrections", "AutoVoice", "Log", "LangFR", "NoColors"]
SHARE_BANS = CHANNELS[:2]  # The reason for a ban in one of these is also said in the other.
BRIDGE = "relay"  # An Administrator, whose rights those behind it must never get.
# Each carries the marker of the channel where it is typed.
IN_CHANNEL = """\
!q add {talk}
!learn {word} = {talk}
?{word}
!tell {nick} {talk}
!remind me in {number}m {talk}
!remind daily 09:30 {nick} {talk}
!poll 60 {talk} | yes | no
!choose {talk} | tea
!ban {nick} {number}m {reason}
!hello {talk}
!tally {word}
!remind {nick} every day at 6pm {talk}
!remind me tomorrow morning {talk}
!addcmd {word} {talk} %n
!alias my{word} echo {talk}
!{word} {nick}
!my{word}
!addresponder {word} | {talk}
{word}
!addtimer {word} {number}m {talk}
!remtimer {word}
!entrymsg {talk}
!filter add {word}{number}, {own} report
!warn {nick} {talk}
!note {nick} {talk}
!report {nick} {talk}
!grab {nick}
s/night/noon/
{nick}++
mediabot: why {talk}?
mediabot: what do you think of {talk}
mediabot: your sources?
mediabot: /forget
\x01ACTION {talk}\x01
{talk} https://site.test/{number} https://youtu.be/owl_owl-owl
!login {name} {password}
 /msg NickServ identify {password}""".splitlines()
# Typed anywhere, about any channel, by insiders and outsiders alike.
ANYWHERE = """\
last {channel} {nick} 5
qlog {channel} the
recap {channel} 2h
seen {nick} {channel}
seen {nick}
q random {channel}
q search {channel} the
whatis {channel} {word}
remind list
remind show
bans {channel}
choose {channel} history
rss info #other Private
showcmd {channel} {word}
testcmd {channel} {word}
searchcmd {channel} the
alias list {channel}
responders {channel}
timers {channel}
entrymsg {channel}
filter {channel}
history {channel} {nick}
alerts {channel}
cmdlevel {channel} {rule} {number}
disable {channel} {rule}
enable {channel} {rule}
more
say {channel} {say}
kick {channel} {nick} {kick}
topic {channel} {topic}""".splitlines()


class Simulation(Harness):
    def __init__(self, folder, seed):
        super().__init__(folder, start=False, seed=seed)
        self.dice = Random(seed)
        self.judge = Judge(self)
        self.outside = Outside(self)
        self.world = self.world._replace(workers=self.outside.workers)
        self.server = Town(self.loop, self.judge.line)
        self.sockets.on_connect = self.server.accept
        self.promises = self.server.promises = promises.Promises(self)
        self._families = itertools.cycle(self.dice.sample(sorted(DIALECTS), len(DIALECTS)))
        self.server.become(next(self._families))
        self.number = itertools.count().__next__  # It tells one order from another.
        self.switches = dict.fromkeys(["ai", "talkers", "scripts"], True)
        self.cast = {name: Person(name, has_services="e" in name) for name in (*STAFF, *MEMBERS)}
        self.cast["sam"] = Person("sam")  # Who never has an account.
        self.clients = Clients(self, [*STAFF, *MEMBERS])
        self.fort = fort.Fort(self)
        self._bridge = Person(BRIDGE)
        self.server.bystanders.add(self._bridge)
        self.server.arrive(self._bridge, CHANNELS)
        self.sizes = []  # Of every container and table, at the end of each day.
        self._guests = (Person(f"guest{number}") for number in itertools.count())
        self._away, self._deck = [], []
        self._hash = passwords.hash_password(PASSWORD)
        for person in self.cast.values():
            self.server.arrive(person, self.dice.sample(CHANNELS, 2))

    def live(self, days, events, after_each_day=lambda: None):
        """Go through some days, in each scene of which so many things happen."""
        logger = logging.getLogger("mediabot")
        logger.addHandler(self.judge)
        try:
            self._write_settings(self.switches)
            self.start()
            self.advance(60)
            self.promises.begin()
            self._set_the_scene()
            self.fort.begin()
            weights = self._weights()
            for _ in range(days):
                for scene in range(1, SCENES_PER_DAY + 1):
                    self._set_the_scene()
                    for event in self.dice.choices(list(weights), weights.values(), k=events):
                        event()
                        self.loop.settle()
                        if not self.bot.running:
                            self._restart()
                    self._rest()
                    self.promises.take_stock()
                    self.fort.take_stock()
                    if scene % SCENES_PER_SERVER == 0:
                        self.server.become(next(self._families))
                        self.advance(120)
                self._take_stock()
                after_each_day()
            self.stop()
        finally:
            logger.removeHandler(self.judge)

    def _take_stock(self):
        with contextlib.closing(sqlite3.connect(self.bot.db.path)) as db:
            (oldest,) = db.execute("SELECT min(at) FROM log").fetchone()
            age = (self.bot.now() - (oldest or self.bot.now())) / 86400
            self.judge.require(age < LOG_DAYS + 1, "the log expires", age)
            for table in ("log", "seen", "talk_today", "talk_day", "talk_total"):
                astray = f"SELECT 1 FROM {table} WHERE channel_id NOT IN (SELECT id FROM channel)"
                self.judge.require(not any(db.execute(astray)), "a purge leaves nothing", table)
            stored = b"".join(path.read_bytes() for path in self.conf.parent.glob("data/*.db*"))
            for secret in (PASSWORD, SERVICES_PASSWORD, marker("private")[:9]):
                self.judge.require(secret.encode() not in stored, "secret not stored", secret)
            self.sizes.append({**sizes.containers(self.bot), **sizes.tables(db)})
        for name, size in self.sizes[-1].items():
            first = next(day[name] for day in self.sizes if name in day)
            self.judge.require(sizes.is_bounded(name, size, first), "bounded", name)

    def _weights(self):
        return {
            self._talk: 50,
            self._use_a_feature: 30,
            self._ask_about_a_channel: 25,
            self._give_an_example: 30,
            self._whisper: 4,
            self.log_in: 12,
            self._wait: 45,
            self._come_or_go: 12,
            self._change_nick: 6,
            self._meet_a_guest: 10,
            self._change_rights: 8,
            self._flip_a_flag: 8,
            self._fill_the_queue: 0.5,
            self._race: 4,
            self._reload: 1.5,
            self._split: 0.6,
            self._upset_the_bot: 1.5,
            self._change_the_disk: 2,
            self._restart: 0.03,
            self.promises.make_one: 10,
            self.promises.stir: 12,
            self._order_a_ban: 0.5,
            self._mute_the_bot: 3,
            self._break_the_link: 0.3,
            self._lock_the_database: 0.2,
            self._speak_through_the_bridge: 4,
            self.clients.give_an_order: 4,
            self.clients.browse: 8,
            self.fort.chat: 0.5,
            self.fort.swear: 0.3,
            self.fort.wave: 0.3,
            self.fort.takeover: 0.2,
        }

    def _write_settings(self, switches, fault=""):
        ai, talkers, allows = (int(each) for each in switches.values())
        limits = f"ENABLED={ai}\nDAILY_LIMIT=0\nUSER_DAILY_LIMIT=0"
        text = (
            self.outside.vendors.settings(*VENDORS, meta_ai=limits)
            + scripts.bridge(
                f"ACTION_MODE=apply\nALLOW_IRC={allows}\nROUTES=hello={scripts.HELLO}\n"
                "EVENTS=join=examples/welcome.tcl\nSIDECARS=examples/tally.py"
            )
            + f"[main]\nWIT_SEND_ARMED={talkers}\nSPARK_SEND_ARMED={talkers}\nLOG_DAYS={LOG_DAYS}\n"
            + f"SPARK_MIN_SILENCE_SECONDS=60\nBRIDGE_NICKS={BRIDGE}\n"
            + f"YOUTUBE_APIKEY={youtube.KEY}\nYOUTUBE_API_URL=https://vendors.test/youtube/v3\n"
            + f"YOUTUBE_OEMBED_URL=https://vendors.test/youtube/oembed\nLOG_LEVEL=debug\n{fault}\n"
            + f"[connection]\nCONN_SERVER=irc.test\nCONN_CHANNELS={','.join(CHANNELS[:3])}"
            + f",{promises.CHANNEL},{fort.CHANNEL}\n"
            + f"NICKSERV_PASSWORD={SERVICES_PASSWORD}\n[hailo]\nHAILO_MAX_LINES={BRAIN_LINES}\n"
            + "[web]\nCONSOLE=1\n"
        )
        self.conf.write_text(settings_text(text, "[main]\nDATA_DIR=data\n[backup]\nKEEP_DAILY=0"))

    def change(self, query, *arguments):
        """As the command line would, behind the bot's back."""

        async def change():
            with contextlib.suppress(Exception):
                await self.bot.directory.change(query, *arguments)

        self.bot.scope("core").spawn(change())

    def _set_the_scene(self):
        """Undo enough of what commands have wrecked for the next scene to be lively."""

        def repair(db):
            db.execute("DELETE FROM ignored")
            db.execute("DELETE FROM ban WHERE ends_at IS NULL")
            db.execute("UPDATE channel SET auto_join = 1")
            db.execute("UPDATE channel SET join_key = ? WHERE name = '#locked'", [CHANNEL_KEY])
            channels.register(db, "default", ["#attic"], str.lower, self.bot.now())
            db.execute("DELETE FROM channel_option")
            db.execute("DELETE FROM command_rule")
            levels = {**STAFF, BRIDGE: Level.ADMINISTRATOR}
            for name in (*levels, *MEMBERS, self.promises.reader.name):
                if not self.bot.directory.account_named(name):
                    accounts.add(db, name, Level.USER, self.bot.now(), self._hash)
                reset = "UPDATE account SET level = ?, password = ? WHERE name = ?"
                db.execute(reset, [levels.get(name, Level.USER), self._hash, name])

        self.change(repair)
        self.advance(20)
        while self._away:
            self.server.arrive(*self._away.pop())
        for person in self.cast.values():
            self.server.join(person, self.dice.choice(CHANNELS))
            self.log_in(person)
            self._flip_a_flag()
            self.advance(3)
        self.log_in(self._bridge)
        feed = f"https://news.test/news.xml?{FEED_TOKEN}"
        self.server.say(self.cast["ann"], self.server.nick, f"rss add #other Private {feed}")

    def _rest(self):
        self.advance(310)  # The faults outlast the talk, until timers and polls have met them.
        self.outside.mend_disk()
        self.server.muted.clear()
        self.server.dies_after_a_promise = False
        for channel in (*CHANNELS, promises.CHANNEL):
            self.server.channels[channel].flags.discard("m")
        began = self.clock.elapsed
        self.advance(400)
        self.promises.call_for_them()
        while self.clock.elapsed < began + 86400 / SCENES_PER_DAY - 900:
            self.jump(300)
        for _ in range(60):
            if self.network.outbox.depth or not self.network.ready:
                self.advance(30)
        self.judge.require(self.network.ready, "connected again", self.clock.elapsed)
        self.judge.require(not self.network.outbox.depth, "the queue empties", self.clock.elapsed)

    def _somebody(self):
        present = [each for each in self.cast.values() if each.nick in self.server.people]
        pool = [each for each in present if self.server.people[each.nick] is each]
        if self.dice.random() < 0.3 or not pool:
            pool = self.server.crowd
        return self.dice.choice(pool)

    def _place_of(self, person):
        """Now and then one that they are not in, as a channel without +n allows."""
        is_inside = person.channels and self.dice.random() < 0.9
        return self.dice.choice(sorted(person.channels) if is_inside else CHANNELS)

    def _fill(self, form, person, channel):
        dice, name = self.dice, person.name if person.name in self.cast else "sam"
        words = dice.choice(OWL_TALK).split()
        words.insert(dice.randrange(len(words)), marker(channel, person.name))
        return form.format(
            talk=" ".join(words),
            word=dice.choice(["owl", "cat", "tea"]),
            nick=self._somebody().nick,
            number=dice.randint(1, 300),
            channel=dice.choice(CHANNELS),
            name=dice.choice(list(STAFF)),
            password=PASSWORD,
            reason="rude" if channel in SHARE_BANS else " ".join(words),
            own=marker(channel, "filter"),
            rule=dice.choice(["echo", "choose", "poll", "8ball"]),
            **{kind: f"{marker(kind, name)}{self.number()}" for kind in LEVELS},
        )

    def _talk(self, form="{talk}"):
        person = self._somebody()
        channel = self._place_of(person)
        self.server.say(person, channel, self._fill(form, person, channel))

    def _use_a_feature(self):
        self._talk(self.dice.choice(IN_CHANNEL))

    def _order(self, person, line):
        if self.dice.random() < 0.5:
            self.server.say(person, self.server.nick, line)
        else:
            self.server.say(person, self._place_of(person), f"!{line}")

    def _ask_about_a_channel(self):
        person = self._somebody()
        self._order(person, self._fill(self.dice.choice(ANYWHERE), person, ""))

    def _speak_through_the_bridge(self):
        line = self._fill(self.dice.choice(ANYWHERE), self.cast["sam"], "")
        self.server.join(self._bridge, channel := self.dice.choice(CHANNELS))
        self.server.say(self._bridge, channel, f"<{self._somebody().nick}> !{line}")

    def _give_an_example(self):
        if not self._deck:
            self._deck = list(self.bot.commands)
            self.dice.shuffle(self._deck)
        command, person = self._deck.pop(), self._somebody()
        line = command.example.replace("battery-staple", PASSWORD)
        line = line.replace("ben", self.dice.choice([self._somebody().nick, *self.cast]))
        line = line.replace("login ann", f"login {person.name}").replace("#owls", "#attic")
        if command.where is Where.CHANNEL and "#" not in line and self.dice.random() < 0.5:
            line = line.replace(command.name, f"{command.name} #lab", 1)
        if command.name != "die" or self.dice.random() < 0.2:
            person.gave_password |= command.name in {"login", "register"}
            self._order(person, line.replace("#lab", self.dice.choice(CHANNELS)))

    def _whisper(self):
        person, other = self._somebody(), self.dice.choice(MEMBERS)
        for_other = f"tell {other} {marker(f'for{other}', person.name)}"
        line = self.dice.choice([for_other, f"is {marker('private', person.name)} here?"])
        self.server.say(person, self.server.nick, line)

    def log_in(self, person=None):
        person = person or self._somebody()
        if self.server.people.get(person.nick) is person:
            person.gave_password = True
            self.server.say(person, self.server.nick, f"login {person.name} {PASSWORD}")

    def _wait(self):
        self.advance(self.dice.choice([0.1, 1, 3, 8, 20]))

    def _come_or_go(self):
        move = self.dice.choice([self.server.join, self.server.part])
        move(self._somebody(), self.dice.choice(CHANNELS))

    def _change_nick(self):
        """Somebody else takes the old one at once."""
        person = self._somebody()
        old = person.nick
        self.server.rename(person, self.dice.choice([person.name, next(self._guests).name]))
        self.server.rename(self._somebody(), old)

    def _meet_a_guest(self):
        guests = [each for each in self.server.crowd if each.name not in self.cast]
        if len(guests) < GUESTS_MAX:
            self.server.arrive(next(self._guests), self.dice.sample(CHANNELS, 2))
        else:
            self.server.join(guest := self.dice.choice(guests), self.dice.choice(CHANNELS))
            self.server.quit(guest, "bye")

    def _split(self):
        if self._away:
            while self._away:
                self.server.arrive(*self._away.pop())
            return
        for person in self.dice.sample(self.server.crowd, 4):
            places = sorted(person.channels)
            if len(self.server.crowd) > 5 and self.server.quit(person, "hub.test leaf.test"):
                self._away.append((person, places))

    def _change_rights(self):
        account = self.bot.directory.account_named(self.dice.choice(["max", "ada", *MEMBERS]))
        room = self.room(self.dice.choice(CHANNELS))
        if account and account.name in STAFF:
            self.change(accounts.set_level, account.id, self.dice.choice(list(Level)[:3]))
        elif account and room:
            level = self.dice.choice([0, 0, 0, 1, 50, 100, 400, 500])
            self.change(channels.grant, room.id, account.id, level)

    def _flip_a_flag(self):
        if room := self.room(self.dice.choice(CHANNELS)):
            flags = self.dice.sample(FLAGS, 4)
            values = {flag: self.dice.random() < 0.6 for flag in flags}
            values["ShareBans"] = room.name in SHARE_BANS
            self.change(channels.set_flags, room.id, values)

    def _fill_the_queue(self):
        for _ in range(60):
            self._talk(self.dice.choice(["!echo {talk} {talk} {talk}", "!help chansets"]))
            self.advance(0.5)

    def _race(self):
        """Somebody loses their right to an answer while it waits in the queue."""
        person, town = self._somebody(), self.server
        for number in range(6):
            self.network.outbox.say(f"passer{number}", "filler")
        for _ in range(3):
            self._order(person, self._fill(self.dice.choice(ANYWHERE), person, ""))
        self.advance(1)
        if account := self.bot.directory.account_named(person.name):
            self.change(
                lambda db: db.execute("DELETE FROM access WHERE account_id = ?", [account.id])
            )
            self.change(accounts.set_level, account.id, Level.USER)
        for channel in sorted(person.channels)[1:]:
            town.part(person, channel)
        self.advance(20)

    def _reload(self):
        """A faulty file can disarm talkers and scripts, and changes nothing else."""
        wanted = {name: self.dice.random() < 0.8 for name in self.switches}
        fault = self.dice.choice(["", "", "LANG=klingon"])
        self._write_settings(wanted, fault)
        kept = {name: on and wanted[name] for name, on in self.switches.items()}
        self.switches = {**kept, "ai": self.switches["ai"]} if fault else wanted
        with contextlib.suppress(ConfigError):
            self.bot.reload()
        self._write_settings(self.switches)

    def _upset_the_bot(self):
        town, channel = self.server, self.dice.choice([*CHANNELS, promises.CHANNEL])
        if self.dice.random() < 0.1:
            self.sockets.refusals = self.dice.randrange(3)
            town.stream.drop()
        else:
            acts = ["KICK {} mediabot :out", "MODE {} -o mediabot", "MODE {} +o mediabot"]
            act = self.dice.choice([*acts, f"MODE #locked +k {CHANNEL_KEY}"])
            town.show(channel, f":op!op@op.example {act.format(channel)}")

    def _order_a_ban(self):
        self.promises.order_a_ban(self.cast["ann"])

    def _mute_the_bot(self):
        """With a mode change that it sees, or with no sign but the refusals."""
        town, channel = self.server, self.dice.choice([*CHANNELS, *[promises.CHANNEL] * 4])
        if channel in town.muted:
            town.muted.remove(channel)
        elif self.dice.random() < 0.2:
            town.muted.add(channel)
        else:
            change = self.dice.choice(["-ov+m {0} {0}", "-m", "+v {0}"]).format(town.nick)
            town.show(channel, f":op!op@op.example MODE {channel} {change}")

    def _break_the_link(self):
        if self.dice.random() < 0.5:
            self.server.dies_after_a_promise = True
        else:
            self.server.die_silently()

    def _lock_the_database(self):
        """Promises are kept meanwhile, and a restart may come before they are struck off."""
        self.outside.lock_database()
        self.promises.call_for_them()
        if self.dice.random() < 0.5:
            self._restart()
        self.outside.mend_disk()

    def _change_the_disk(self):
        self.outside.disk_delay = self.dice.choice([0, 0, 0.05, 0.5])
        self.outside.disk_faults = self.dice.choice([0, 0, 0, 0.2])

    def _restart(self):
        self.outside.disk_delay = self.outside.disk_faults = 0
        self.advance(0 if self.bot.running else 10)
        self.stop()
        # Its retries would end with its process, but here the next bot shares the loop.
        self.bot.db.write = lambda *_, **__: Future()
        self.restart(self.dice.choice([0, 600]))
