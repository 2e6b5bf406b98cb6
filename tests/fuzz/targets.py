"""Each method gives the whole bot, or one parser, one awkward input, and returns that input.

A fault is an exception, raised or logged. Every request ends at the fake HTTP client.
"""

import contextlib
import json
from random import Random
from types import SimpleNamespace

from mediabot import built_in
from mediabot.config import reader
from mediabot.core.commands.registry import Where
from mediabot.irc import replies
from mediabot.runtime.ports import Finished
from mediabot.services.markup import child, runner
from mediabot.store.accounts import Level
from mediabot.testing.fakes import NEW_YEAR_2027, response
from mediabot.testing.harness import Harness, settings_text
from mediabot.web import ingest
from mediabot.web.messages import JSON, Rejection, Request
from tests.fuzz.inputs import damaged, damaged_json, pumped
from tests.support import scripts, site, youtube
from tests.support.feeds import rss
from tests.support.reference import sample_configuration
from tests.support.vendors import SKY, Vendors, obliging

NAMES = ["command", "talk", "server_line", "model_reply", "script_reply", "hub", "settings"]
LINE_BYTES = 450  # What a server relays.
REPLY_BYTES = 16_000  # About 4,096 tokens.
CASES_PER_BOT = 500  # Then a new one starts, since commands wreck it.
FLAGS = ["+MetaAI", "+Wit", "+Spark", "+Hailo", "+UrlTitle", "+Youtube", "+Protect"]
SERVICES = ["openai", "anthropic", "gemini", "local"]
ENDS_THE_CASES = {"die", "pass"}
TALK = [
    "the owl hunts at night",
    "mediabot: why is the sky blue since 2020 ?",
    "mediabot: is +Wit enabled on #lab ?",
    "mediabot: how do I use !seen ?",
    "see https://site.test/a and https://youtu.be/owl_owl-owl",
    "thanks ben++",
    "? rules",
    "/msg NickServ identify x",
    "\x01ACTION waves \x01",
    "\x01PING 1 \x01",
    "!tea ben",
    "!vrsion now",
]
SERVER_LINES = [
    *(f":irc.test {verb} mediabot #lab ann a b c d :e" for verb in replies.UPDATES),
    *(f":irc.test {verb} mediabot 5 6 :There are 5 users on 2 servers" for verb in range(250, 267)),
    *(f":irc.test {verb} mediabot #lab ann :no" for verb in (303, 315, 368, 474, 482, 731)),
    *(f":ben!b@h {rest}" for rest in ("JOIN #lab ben :B", "PART #lab :a", "QUIT :a.b c.d")),
    *(f":ben!b@h {rest}" for rest in ("NICK cy", "TOPIC #lab :a", "MODE #lab +bol a!b@c ben 5")),
    "@time=2027-01-01T00:00:00Z;account=ben;batch=1 :ben!b@h PRIVMSG #lab :hello",
    ":irc.test 353 mediabot = #lab :@ben +cy dan!d@h",
    ":irc.test 005 mediabot MODES= 4 MAXLIST=b: 9 NICKLEN= 9 EXTBAN= $,a PREFIX= (ov)@+ :are",
    ":irc.test CAP mediabot NEW :sts= port=1 sasl= PLAIN",
    ":irc.test BATCH +1 chathistory #lab",
    "PING :token",
]
ACTIONS = [
    {"type": "reply", "text": "hi", "target": "#lab"},
    {"type": "notice", "text": "hi", "target": "ben"},
    {"type": "log", "text": "hi", "level": "info"},
    {"type": "timer", "name": "later", "delay": 5},
    {"type": "topic", "text": "hi"},
    {"type": "kick", "nick": "ben", "reason": "out"},
    {"type": "ban", "mask": "*!*@spam.example"},
]


class Fuzzer:
    def __init__(self, folder, seed, make_harness=Harness):
        self.harness = None
        self._folder, self._dice, self._make_harness = folder, Random(seed), make_harness
        self._vendors = Vendors()
        self._vendors.reply = lambda call: obliging(call) if call.schema else f"REPLY: {SKY}"
        self._settings = sample_configuration().replace("\n#", "\n").split("\n")
        self._settings = [line for line in self._settings if line[:1] not in " "]

    def cases(self, name, count):
        """Yield functions, each of which runs one case."""
        for number in range(count):
            if name not in {"hub", "settings"}:
                if number % CASES_PER_BOT == 0 or self._is_wrecked():
                    self._start(self._folder / f"{name}{number}")
                self._tidy()
            yield getattr(self, name)
        if self.harness:
            self.harness.stop()

    def command(self):
        bot, dice = self.harness, self._dice
        command = dice.choice([each for each in bot.bot.commands if each.args])
        line = damaged(dice, command.example, LINE_BYTES, keep=len(command.name.split()))
        if command.name in ENDS_THE_CASES:
            return ""
        if command.where is Where.PRIVATE:
            bot.type("ann", line, "mediabot")
        else:
            bot.type("ann", f"!{line}")
        if command.name in {"addcmd", "modcmd"}:
            bot.type("ann", "!tea ben")
            bot.type("ann", "!remcmd tea")
        return line

    def talk(self):
        nick, line = self._dice.choice(["ann", "ben"]), self._dice.choice(TALK)
        self.harness.type(nick, line := damaged(self._dice, line, LINE_BYTES))
        return line

    def server_line(self):
        line = damaged(self._dice, self._dice.choice(SERVER_LINES), LINE_BYTES)
        self.harness.hear(line := line.replace("= ", "=").replace(": ", ":"))
        return line

    def model_reply(self):
        """One of the replies behind an answer is damaged: a model's, a search's or YouTube's."""
        bot, dice, bodies = self.harness, self._dice, []

        def answer(request):
            good = self._answer(request)
            if bodies or dice.random() < 0.6 or not good.body.startswith(b"{"):
                return good
            bodies.append(damaged_json(dice, json.loads(good.body), REPLY_BYTES))
            return good._replace(body=bodies[0], status=dice.choice([*[200] * 9, 400, 429]))

        bot.http.answer = answer
        self._configure(dice.choice(SERVICES), dice.choice(["tavily", "wikipedia", "shlink"]))
        bot.bot.reload()
        questions = ["mediabot: why is the sky blue?"] * 4
        bot.type("ann", dice.choice([*questions, "is the sky blue, then?", "!recap", "!yt owl"]))
        return b"".join(bodies)

    def script_reply(self):
        plan = {"ok": True, "errors": [], "actions": self._dice.sample(ACTIONS, 2)}
        stdout = damaged_json(self._dice, plan, REPLY_BYTES)
        outcomes = [Finished(0, stdout, b"")]
        self.harness.processes.answer = lambda _: outcomes.pop() if outcomes else scripts.plan()
        self.harness.type("ann", "!hello")
        return stdout

    def hub(self):
        body = damaged_json(self._dice, {"samples": [site.sample(NEW_YEAR_2027).snapshot()]}, 9000)
        headers = {"authorization": f"Bearer {site.TOKEN}", "content-type": JSON}
        if self._dice.random() < 0.1:
            headers = {name: damaged(self._dice, text, 9000) for name, text in headers.items()}
        stream = SimpleNamespace(token_digest=ingest.token_digest(site.TOKEN), add=len)
        with contextlib.suppress(Rejection):
            ingest.ingest(Request("POST", "", {}, headers, body, ""), stream, NEW_YEAR_2027)
        return body

    def settings(self):
        dice, lines = self._dice, self._settings
        place = dice.randrange(len(lines))
        section = next(line for line in [*lines[place::-1], "[main]"] if line.startswith("["))
        key, sign, value = lines[place].partition("=")
        value = pumped(dice, 9000) if dice.random() < 0.2 else damaged(dice, value, 200)
        text = f"{section}\n{key}{sign}{value}"
        with contextlib.suppress(reader.ConfigError):
            built_in.parse_config(text, str(self._folder / "bot.conf"), {})
        return text

    def _start(self, folder):
        if self.harness:
            self.harness.stop()
        folder.mkdir()
        bot = self.harness = self._make_harness(folder, start=False, caps="account-tag batch")
        self._configure("openai", "tavily")
        bot.start().chanset(*FLAGS)
        bot.http.answer, bot.processes.answer = self._answer, self._run
        bot.login("ben")
        bot.login("ann", Level.OWNER)
        bot.type("ann", "!addcmd tea message General %n pours %target% %choose{a|b} tea")

    def _configure(self, *services):
        limits = "DAILY_LIMIT=0\nUSER_DAILY_LIMIT=0"
        text = (
            self._vendors.settings(*services, meta_ai=limits)
            + scripts.bridge(f"{scripts.ALL_GATES}ROUTES=hello={scripts.HELLO}")
            + f"[main]\nWIT_SEND_ARMED=1\nYOUTUBE_APIKEY={youtube.KEY}\n"
            + f"YOUTUBE_API_URL={self._vendors.url}/youtube/v3\n"
            + f"YOUTUBE_OEMBED_URL={self._vendors.url}/youtube/oembed\n[network_stats]\nENABLED=1\n"
        )
        self.harness.conf.write_text(settings_text(text))

    def _is_wrecked(self):
        ann = self.harness.network.state.user("ann")
        return not (ann and ann.login and self.harness.room().channel in ann.channels)

    def _tidy(self):
        """Outlast the cooldowns, and forget what the fakes have recorded."""
        bot = self.harness
        bot.jump(130)
        for record in (bot.http.all, bot.processes.all, self._vendors.calls, bot.server.received):
            record.clear()

    def _answer(self, request):
        if "youtube" in request.url and not request.public_only:
            return response(request, *youtube.answer(request.url, request.headers))
        return self._vendors.answer(request) or response(request, rss("news"))

    def _run(self, program):
        is_parser = program.argv == runner.COMMAND
        return Finished(0, child.answer(program.stdin), b"") if is_parser else scripts.plan()
