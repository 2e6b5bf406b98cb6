"""A real bot under steady use, with its IRC server restarted under it. It must not grow (Linux).

It takes no daily backup, whose one-time cost would come too late to tell from a leak.
Every URL that it is given leads to a server of this process, on loopback.
"""

import argparse
import contextlib
import itertools
import os
import random
import signal
import statistics
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from mediabot.testing.harness import PASSWORD
from tests.support.feeds import rss
from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client
from tests.support.outside import free_port, wait_until
from tests.support.scripts import SIX_ROUTES
from tests.support.vendors import HANG, Raw, Vendors, obliging
from tests.support.web_server import WebServer

CHANNELS = ["#lab", "#owls", "#attic"]
FLAGS = ["+Hailo", "+HailoChatter", "+MetaAI", "+Wit", "+Spark", "+UrlTitle"]
PEOPLE = 8
LINES_PER_SECOND = 80
ROUNDS = 10  # The server is killed after each.
GROWTH_MIB_MAX = 2.0  # From the middle round to the last. SQLite's page caches fill before that.
COMMANDS = """\
!q add {words}
!q random
!q search {word}
!learn {word} = {words}
?{word}
{nick}++
!karmatop
!seen {nick}
!last {nick} 3
!stats {nick}
!top 3 week
!recap 30m
!qlog {word}
!tell {nick} {words}
!remind me in 1m {words}
!roll 3d6
!calc 2^{number}
!help {word}
!date Asia/Kolkata
!hello
!proll 2d6
!ban *!*@{word}.example 1m
!rss show News
!whoami
mediabot: why is {words}?
see {site}/page/{number}
/NICK {fresh}
/PART {channel}|JOIN {channel}""".splitlines()


class Crowd:
    """People who talk at random. Each round brings new ones, under nicks never seen before."""

    def __init__(self, port, site_url, dice):
        self._port, self._site_url, self._dice = port, site_url, dice
        self._nicks = (f"guest{number}" for number in itertools.count())
        self.lines = self.replies = 0

    @contextlib.contextmanager
    def present(self):
        with contextlib.ExitStack() as stack:
            self.people = [
                stack.enter_context(Client(self._port, nick, ",".join(CHANNELS)))
                for nick in ["ann", *itertools.islice(self._nicks, PEOPLE - 1)]
            ]
            self.ann = self.people[0]
            wait_until(self._bot_is_here, "the bot to come back", 120)
            self.ann.send(f"PRIVMSG mediabot :login ann {PASSWORD}")
            self.ann.expect("logged in")
            yield
            self.ann.send("PRIVMSG mediabot :echo still here")
            self.ann.expect(":still here")
            self.replies += sum(line.startswith(":mediabot!") for line in self.ann.heard)

    def _bot_is_here(self):
        time.sleep(0.2)
        self.ann.send("ISON mediabot ann")
        return "mediabot" in self.ann.expect(" 303 .*")[0]

    def talk(self):
        dice = self._dice
        words = [f"w{int(dice.paretovariate(0.5)) % 5000}" for _ in range(dice.randint(3, 12))]
        channel, person = dice.choice(CHANNELS), dice.choice(self.people)
        text = (dice.choice(COMMANDS) if dice.random() < 0.2 else "{words}").format(
            word=words[0],
            words=" ".join(words),
            nick=dice.choice(self.people).nick,
            number=dice.randrange(1000),
            site=self._site_url,
            fresh=next(self._nicks),
            channel=channel,
        )
        if text.startswith("/NICK"):
            person = self.people[-1]
            person.nick = text.split()[1]
        person.send(*(text[1:].split("|") if text[0] == "/" else [f"PRIVMSG {channel} :{text}"]))
        self.lines += 1


def serve_site(exchange):
    if exchange.path == "/feed":
        newest = int(time.time() // 20)
        exchange.respond(rss(*(f"item{newest - back}" for back in range(10))))
    else:
        exchange.respond(f"<title>{exchange.path}</title>", 200, {"Content-Type": "text/html"})


def settings_for(vendors, site, metrics_port):
    limits = "DAILY_LIMIT=0\nUSER_DAILY_LIMIT=0\nTIMEOUT=3"
    return (
        vendors.settings("openai", "anthropic", "tavily", meta_ai=limits)
        + f"{SIX_ROUTES}[connection]\nCONN_CHANNELS={','.join(CHANNELS)}\n"
        + f"[main]\nWIT_SEND_ARMED=1\nSPARK_SEND_ARMED=1\nPARTYLINE_PORT={free_port()}\n"
        + f"[fetch]\nALLOW_HOSTS=127.0.0.1:{site.port}\n[metrics]\nPORT={metrics_port}\n"
        + "[network_stats]\nENABLED=1\n[antiflood]\nSEND_INTERVAL_MS=20\n"
    )


def sample(pid):
    """Return resident MiB, open descriptors and threads."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    status = {name: rest for name, *rest in map(str.split, lines)}
    descriptors = len(os.listdir(f"/proc/{pid}/fd"))
    return int(status["VmRSS:"][0]) / 1024, descriptors, int(status["Threads:"][0])


def play_round(crowd, bot, metrics_port, seconds):
    """Return the medians of one sample a second."""
    samples, end = [], time.monotonic() + seconds
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while time.monotonic() < end:
        for _ in range(LINES_PER_SECOND):
            crowd.talk()
            time.sleep(1 / LINES_PER_SECOND)
        samples.append(sample(bot.process.pid))
        direct.open(f"http://127.0.0.1:{metrics_port}/metrics", timeout=10).close()
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def soak(folder, minutes, dice):
    with (
        Ircd("ngircd", throttles=False) as ircd,
        Vendors().serve() as vendors,
        WebServer(serve_site) as site,
    ):
        vendors.reply = lambda call: dice.choice([*[obliging] * 12, "REPLY: Hoot.", Raw(503), HANG])
        metrics_port, crowd, rounds = free_port(), Crowd(ircd.port, site.url, dice), []
        bot = BotProcess(folder, ircd.port, settings_for(vendors, site, metrics_port))
        bot.add_user("ann")
        bot.start()
        try:
            for number in range(ROUNDS):
                with crowd.present():
                    for channel in CHANNELS if number == 0 else ():
                        orders = [f"chanset {flag}" for flag in FLAGS]
                        for order in (*orders, f"rss add News {site.url}/feed interval=5"):
                            crowd.ann.send(f"PRIVMSG {channel} :!{order}")
                        crowd.ann.expect("Added News")
                    rounds.append(play_round(crowd, bot, metrics_port, minutes * 60 / ROUNDS))
                    bot.process.send_signal(signal.SIGHUP)
                    print("{:5} {:8.1f} {:12.0f} {:8.0f}".format(number, *rounds[-1]), flush=True)
                ircd.stop()
                ircd.start()
        finally:
            bot.stop()
        print(f"{crowd.lines} lines said, {crowd.replies} heard from the bot,", end=" ")
        print(f"{len(vendors.calls)} vendor calls, {len(site.requests)} fetches")
    return rounds, bot.output


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("round  RSS MiB  descriptors  threads")
    with tempfile.TemporaryDirectory() as folder:
        rounds, output = soak(Path(folder), options.minutes, random.Random(options.seed))
    middle, last = rounds[ROUNDS // 2], rounds[-1]
    if "Traceback" in output:
        sys.exit(output[output.index("Traceback") :][:3000])
    if last[0] > middle[0] + GROWTH_MIB_MAX or last[1] > middle[1] + 4 or last[2] > middle[2] + 2:
        sys.exit("It grew.")
    print("Flat.")


if __name__ == "__main__":
    main()
