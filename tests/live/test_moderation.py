"""The bot founds a channel, and so is its operator, on each real server."""

import contextlib
import itertools
import re
import signal
import time

import pytest

from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client
from tests.support.outside import wait_until

_numbers = itertools.count()


@pytest.fixture(scope="module", params=["ngircd", "inspircd"])
def ircd(request):
    with Ircd(request.param, throttles=False) as server:
        yield server


class Lab:
    """A channel of its own, with ann logged in as the bot's Owner."""

    def __init__(self, ircd, folder, stack):
        self.name = f"#lab{next(_numbers)}"
        self._port, self._stack = ircd.port, stack
        settings = f"[connection]\nCONN_CHANNELS={self.name}\n[protect]\nMAX_HIGHLIGHTS=2"
        self.bot = stack.enter_context(BotProcess(folder, ircd.port, settings))
        self.bot.add_user("ann")
        self.bot.start()
        self.ann = self.client("ann", joins=False)
        self.bot.wait_for_output("connected as mediabot")
        wait_until(lambda: "@mediabot" in self._names(), "the bot to found the channel")
        self.ann.send(f"JOIN {self.name}")
        self.ann.expect(" 366 ")
        self.ann.login()

    def _names(self):
        self.ann.send(f"NAMES {self.name}")
        return self.ann.expect(" 353 .*| 366 ")[0]

    def client(self, nick, joins=True):
        return self._stack.enter_context(Client(self._port, nick, self.name if joins else None))

    def do(self, line, *patterns):
        self.ann.send(f"PRIVMSG {self.name} :!{line}")
        self.see(*patterns)

    def see(self, *patterns):
        for pattern in patterns:
            self.ann.expect(rf"^:mediabot!\S+ {pattern}".replace("#c", self.name))


@pytest.fixture
def lab(ircd, tmp_path):
    with contextlib.ExitStack() as stack:
        yield Lab(ircd, tmp_path, stack)


def test_status_topic_modes_key_and_welcome(lab):
    ben = lab.client("ben")
    lab.do("voice ann ben", r"MODE #c \+vv ann :?ben")
    lab.do("topic Owls welcome", "TOPIC #c :Owls welcome")
    lab.do("chanset chanmode +il 20", r"MODE #c \+il :?20")
    lab.do("kick ben enough", r"KICK #c ben :enough \(ann\)")
    lab.do("invite ben")
    ben.expect(" INVITE ben ")
    lab.do("chanset key one", r"MODE #c \+k :?one")
    lab.do("chanset key two", r"MODE #c \+k :?two")
    lab.do("add ann 500", "NOTICE")
    lab.do("modinfo automode ann OP", r"MODE #c \+o :?ann")
    lab.ann.send(f"MODE {lab.name} -i")
    lab.see(r"MODE #c :?\+i")


def test_a_ban_holds_and_is_lifted_after_a_crash_and_a_spell_without_ops(lab):
    ben = lab.client("ben")
    mask = re.escape("*!*ben@127.0.0.1")
    lab.do("op", r"MODE #c \+o :?ann")
    lab.do("ban *!*@127.0.0.1", "NOTICE .*would hit me")
    lab.do("kickban ben 1h rude", rf"MODE #c \+b :?{mask}", "KICK #c ben :Banned for 1 h")
    ben.send(f"JOIN {lab.name}")
    ben.expect(" 474 ")
    lab.do("logout", "NOTICE ann .*logged out")
    lab.ann.send(f"MODE {lab.name} -b *!*ben@127.0.0.1")
    lab.see("NOTICE ann .*still in force")
    ben.send(f"JOIN {lab.name}")
    lab.see(rf"MODE #c \+b :?{mask}", "KICK #c ben ")
    lab.ann.login()
    lab.do("ban ben 3s", "NOTICE .*for 3 s")
    lab.bot.stop(signal.SIGKILL)
    lab.ann.expect(":mediabot.* QUIT")
    time.sleep(3)
    lab.bot.start()
    lab.see("JOIN")
    lab.ann.login()
    lab.do("kick ann", "NOTICE .*not an operator")
    lab.ann.send(f"MODE {lab.name} +o mediabot")
    lab.see(f"MODE #c -b :?{mask}")
    ben.send(f"JOIN {lab.name}")
    lab.ann.expect(":ben.* JOIN")


def test_protect_warns_kicks_and_bans(lab):
    ben = lab.client("ben")
    spam = [f"PRIVMSG {lab.name} :buy now"] * 4
    lab.do("chanset +Protect", "NOTICE")
    ben.send(*spam)
    ben.expect("NOTICE ben :Please stop flooding")
    ben.send(*spam)
    lab.see("KICK #c ben :Flood: repeating")
    ben.send(f"JOIN {lab.name}", *spam)
    lab.see(r"MODE #c \+b ", "KICK #c ben :Banned for 10 min")
    lab.do("unban ben", "MODE #c -b ")
    cat = lab.client("cat")
    cat.send(*(f"PRIVMSG {lab.name} :line {number}" for number in range(7)))
    cat.expect("NOTICE cat :.*too many lines")
    cat.send("NICK cat1", "NICK cat2", "NICK cat3", "NICK cat4")
    lab.see("KICK #c cat4 :Flood: too many nick changes")
    cat.send(f"JOIN {lab.name}", f"PRIVMSG {lab.name} :ann, cat4, mediabot!")
    lab.see("KICK #c cat4 :Banned .*mass highlight")


def test_protect_counts_joins(lab):
    lab.do("chanset +Protect", "NOTICE")
    dan = lab.client("dan")
    dan.send(*[f"PART {lab.name}", f"JOIN {lab.name}"] * 3)
    dan.expect("NOTICE dan :.*too many joins")


def test_quiets_and_account_bans_where_the_server_has_them(ircd, lab):
    ben = lab.client("ben")
    if ircd.name == "ngircd":
        lab.do("quiet ben", "NOTICE .*no quiet")
        lab.do("ban $a:ben", "NOTICE .*cannot ban by account")
        return
    lab.do("quiet ben 3s", r"MODE #c \+b :?m:")
    ben.send(f"PRIVMSG {lab.name} :unheard")
    ben.expect(" 404 ")
    lab.see("MODE #c -b :?m:")
    lab.do("ban $a:Ben", r"MODE #c \+b :?R:Ben")
    ben.send("PRIVMSG NickServ :REGISTER bens-secret ben@irc.test")
    lab.see("KICK #c ben ")
    ben.send(f"JOIN {lab.name}")
    ben.expect(" 474 ")


def test_a_lockdown_ends_by_itself_and_a_rogue_is_undone(lab):
    ben = lab.client("ben")
    lab.do("lockdown 2s", r"MODE #c \+\S*m")
    ben.send(f"PRIVMSG {lab.name} :I was here before")
    lab.ann.expect("I was here before")
    lab.see(r"MODE #c -\S*m")
    lab.do("chanset +Protect", "NOTICE")
    lab.do("op ann ben", r"MODE #c \+o.*ben")
    ben.send(f"MODE {lab.name} -o+k ann mine")
    lab.see(r"MODE #c -o\S* :?ben")
    lab.ann.send(f"NAMES {lab.name}")
    lab.ann.expect(" 353 .*@ann")
