"""Each method gives the whole bot, or one parser, one awkward input, and returns that input.

A fault is an exception, raised or logged. Every request ends at the fake HTTP client.
"""

import contextlib
import json
import re
from random import Random
from types import SimpleNamespace

from mediabot import built_in
from mediabot.config import reader
from mediabot.core.commands.registry import Where
from mediabot.irc import replies
from mediabot.runtime.ports import OWN_USER, Finished
from mediabot.services.console.layout import all_pages
from mediabot.services.markup import child, runner
from mediabot.store.accounts import Level
from mediabot.testing.fakes import NEW_YEAR_2027, response
from mediabot.testing.harness import PASSWORD, Harness, settings_text
from mediabot.web import ingest
from mediabot.web.messages import JSON, Rejection, Request
from tests.fuzz import files
from tests.fuzz.inputs import damaged, damaged_json, pumped
from tests.support import scripts, site, youtube
from tests.support.feeds import rss
from tests.support.reference import sample_configuration
from tests.support.vendors import SKY, Vendors, obliging

OF_THE_BOT = ["command", "talk", "time", "server_line", "model_reply", "script_reply", "control"]
NAMES = [*OF_THE_BOT, "hub", "settings", *files.NAMES]
CASES_PER_IMPORT = 10  # An import costs as much as so many other cases.
LINE_BYTES = 450  # What a server relays.
REPLY_BYTES = 16_000  # About 4,096 tokens.
CASES_PER_BOT = 500  # Then a new one starts, since commands wreck it.
FLAGS = ["+MetaAI", "+Wit", "+Spark", "+Hailo", "+UrlTitle", "+Youtube", "+Protect"]
FLAGS += ["+Corrections", "+Trivia", "+Weather", "+OnThisDay"]
PLUGINS = "ScriptDryRun,trivia,weather,onthisday"
SET_UP = [
    "addcmd tea message General %n pours %target% %choose{a|b} tea",
    "alias d20 roll 1d20",
    "addresponder good night | Sleep well, %n %rand{1,9}",
    "filter add casino*, buy * now, *free*money* report",
    *(f"filter {kind} report" for kind in ("links", "caps", "colours")),
]
TIME_PIECES = """in 2h30m|in an hour and a half|in 2 months|dans un quart d'heure|at 18:00|6pm
5:30 p.m.|à 9 heures et quart|tomorrow|on friday|next week|in 3 days|lundi prochain|March 19|19/03
on the 31st|2030-01-15|29 février|9999-12-31|in 9999 years|tonight|ce soir|UTC+14|Asia/Tokyo|EST
Paris time|every weekday|every 3 days|starting monday|every month|every year|tous les soirs|"at 5"
at 02:30|March 14|at noon|the tea""".replace("\n", "|").split("|")
QUERY_KEYS = ["channel", "q", "before", "edit", "nick", "range", "skip", "day", "at"]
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
    "!d20 +1",
    "good night",
    "BUY these casinos NOW at t.me/owls",
    "s/owl/ lark /g",
    "<cy> !echo hi",
    "[irc] <cy> mediabot: seen ben",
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
    {"type": "store", "data": {"counts": {"owl": 1}, "words": ["owl"]}},
]


class Fuzzer:
    def __init__(self, folder, seed, make_harness=Harness):
        self.harness = None
        self._folder, self._dice, self._make_harness = folder, Random(seed), make_harness
        self._session = ""
        self._vendors = Vendors()
        self._vendors.reply = lambda call: obliging(call) if call.schema else f"REPLY: {SKY}"
        self._settings = sample_configuration().replace("\n#", "\n").split("\n")
        self._settings = [line for line in self._settings if line[:1] not in " "]

    def cases(self, name, count):
        """Yield functions, each of which runs one case."""
        target = files.Readers(self._folder, self._dice) if name in files.NAMES else self
        for number in range(count // CASES_PER_IMPORT if name in files.IMPORTS else count):
            if name in OF_THE_BOT:
                if number % CASES_PER_BOT == 0 or self._is_wrecked():
                    self._start(self._folder / f"{name}{number}")
                self._tidy()
            yield getattr(target, name)
        assert name not in files.IMPORTS or target.imported, "every import was refused"
        if self.harness:
            self.harness.stop()

    def command(self):
        bot, (command, line) = self.harness, self._damaged_example()
        if command.where is Where.PRIVATE:
            bot.type("ann", line, "mediabot")
        else:
            bot.type("ann", f"!{line}")
        if command.name in {"addcmd", "modcmd"}:
            bot.type("ann", "!tea ben")
            bot.type("ann", "!remcmd tea")
        return line

    def talk(self):
        nick, line = self._dice.choice(["ann", "ben", "cy", "relay"]), self._dice.choice(TALK)
        self.harness.type(nick, line := damaged(self._dice, line, LINE_BYTES))
        return line

    def time(self):
        dice, bot = self._dice, self.harness
        line = " ".join(dice.sample(TIME_PIECES, dice.randint(1, 4)))
        line = damaged(dice, line, LINE_BYTES) if dice.random() < 0.4 else line
        bot.type("ann", f"!remind me {line} tea")
        bot.type("ann", "!remind cancel all")
        return line

    def control(self):
        """A request on the control socket: a command, a page or a form."""
        bot, dice = self.harness, self._dice
        page = dice.choice(list(all_pages(bot.bot.features.values()).values()))
        if site.ask_harness(bot, look := self._page_request("account")).status == 401:
            login = {"do": "login", "name": "ann", "password": PASSWORD}
            self._session = site.ask_harness(bot, login).session
        request = self._page_request(page.address)
        request["query"][dice.choice(QUERY_KEYS)] = damaged(dice, "1", 900)
        forms = [form for form in page.forms if form.command not in ENDS_THE_CASES]
        if forms and dice.random() < 0.7:
            form = dice.choice(forms)
            shown = site.ask_harness(bot, {**look, "session": self._session}).body
            tokens = re.findall(r'name="token" value="([^"]+)', shown)
            fields = {f.name: next(iter(f.choices), f.example or "ben") for f in form.fields}
            fields |= {"token": "".join(tokens[-1:]), "form": form.name, "confirmed": "1"}
            if form.fields:
                name = dice.choice(form.fields).name
                fields[name] = damaged(dice, fields[name], 900)
            request |= {"do": "form", "fields": fields}
        elif dice.random() < 0.4:
            request = {"do": "run", "account": "ann", "line": self._damaged_example()[1]}
        is_sound = dice.random() < 0.8
        data = json.dumps(request).encode() if is_sound else damaged_json(dice, request, 900)
        site.send_to_socket(bot, data + b"\n", OWN_USER)
        return data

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
        self.harness.type("ann", self._dice.choice(["!hello", "!tally owl"]))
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

    def _damaged_example(self):
        commands = self.harness.bot.commands
        command = self._dice.choice(
            [c for c in commands if c.args and c.name not in ENDS_THE_CASES]
        )
        keep = len(command.name.split())
        return command, damaged(self._dice, command.example, LINE_BYTES, keep)

    def _page_request(self, address):
        query = {"channel": str(self.harness.room().id)}
        return {"do": "page", "session": self._session, "address": address, "query": query}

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
        for nick in ("cy", "relay"):
            bot.join(nick)
        for line in SET_UP:
            bot.type("ann", f"!{line}")

    def _configure(self, *services):
        limits = "DAILY_LIMIT=0\nUSER_DAILY_LIMIT=0"
        keys = f"{scripts.ALL_GATES}ROUTES=hello={scripts.HELLO}\nSIDECARS=examples/tally.py"
        url = "https://weather.test"
        text = (
            self._vendors.settings(*services, meta_ai=limits)
            + scripts.bridge(keys).replace("=ScriptDryRun", f"={PLUGINS}")
            + f"[plugins.weather]\nFORECAST_URL={url}/forecast\nGEOCODING_URL={url}/places\n"
            + "[web]\nCONSOLE=1\n[main]\nBRIDGE_NICKS=relay\n"
            + f"WIT_SEND_ARMED=1\nYOUTUBE_APIKEY={youtube.KEY}\n"
            + f"YOUTUBE_API_URL={self._vendors.url}/youtube/v3\n"
            + f"YOUTUBE_OEMBED_URL={self._vendors.url}/youtube/oembed\n[network_stats]\nENABLED=1\n"
        )
        self.harness.conf.write_text(settings_text(text))

    def _is_wrecked(self):
        ann = self.harness.network.state.user("ann")
        room = self.harness.room()
        return not (ann and ann.login and room and room.channel in ann.channels)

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
