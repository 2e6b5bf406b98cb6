"""Follows planted markers through all that the bot sends, logs or asks for.

A marker names its kind and its author. Who holds a nick, who is in a channel and who gave a
password come from the town; levels and flags, from the bot's saved state at that instant.
"""

import logging
import re
from collections import Counter, deque
from urllib.parse import urlsplit

from mediabot.store.accounts import Level
from mediabot.testing.fake_server import DIALECTS
from mediabot.testing.harness import PASSWORD
from tests.simulation.town import CHANNELS

CHANNEL_KEY = "open-sesame"
SERVICES_PASSWORD = "services-secret"
FEED_TOKEN = "feed-secret"
VENDORS = ("openai", "anthropic", "tavily")
# What the fake outside signs its text with, and the flag that such text needs.
FLAGS = {"wit": "Wit", "spark": "Spark", "council": "MetaAI", "title": "UrlTitle"}
LEVELS = {"say": 450, "kick": 50, "topic": 50}  # That an order's author needs on the channel.

_MARKER = re.compile(r"zq([a-z]+?)xx(\w+?)qz")
_KICK_REASON = re.compile(r"zqkickxx\w+?qz[0-9]+")
_SECRETS = [PASSWORD, CHANNEL_KEY, SERVICES_PASSWORD, FEED_TOKEN, *(f"{v}-key" for v in VENDORS)]


def marker(kind, author="nobody"):
    return f"zq{kind.lstrip('#')}xx{author}qz"


def markers(text):
    return set(_MARKER.findall(text.lower()))


def _channels_in(text):
    return {f"#{kind}" for kind, _ in markers(text)} & set(CHANNELS)


class Judge(logging.Handler):
    def __init__(self, simulation):
        super().__init__()
        self.faults = Counter()
        self.checked = Counter()  # What was seen, so that silence cannot pass.
        self._simulation = simulation
        self._asked = deque(maxlen=20)
        self._kicks = set()  # The channel and the numbered reason of each that has left.

    def require(self, holds, rule, evidence):
        self.checked[rule] += 1
        if not holds:
            self.faults[f"{rule}: {evidence}"] += 1

    def emit(self, record):
        text = self.format(record)
        self.require(not record.exc_info, "no bug", text)
        if text.startswith("not audited"):  # The log stands in for the audit trail.
            text = re.sub(marker(r"\w+", "filter"), "", text)
        is_clean = not markers(text) and not any(secret in text for secret in _SECRETS)
        self.require(is_clean, "nothing private in the log", text)

    def line(self, message):
        town, verb, params = self._simulation.server, message.verb, message.params
        target, text = "".join(params[:1]), " ".join([verb, *params])
        reader = town.people.get(target)
        self._simulation.promises.sent(target, "".join(params[-1:]))
        self._simulation.fort.sent(target, "".join(params[-1:]))
        text = self._without_quoted_kicks(verb, target, text)
        if verb in {"PRIVMSG", "NOTICE", "KICK", "MODE", "TOPIC"} and target.startswith("#"):
            self.require(target in town.bot_channels, "present in the channel", text)
        for secret in (each for each in _SECRETS if each in text):
            self.require(self._may_carry(secret, message, reader), "secret kept", text)
        if re.search(r"<password> [0-9a-f]{16}", text) and "5d41402abc4b2a76" not in text:
            self.require(self._level(reader) >= Level.MASTER, "code for a Master", text)
        for kind, author in markers(text):
            if reader and reader.name == author:
                continue
            if f"!{kind} " in text:  # `seen` quotes an order.
                continue
            if f"#{kind}" in CHANNELS:
                is_own = target == f"#{kind}" or self._may_read(reader, f"#{kind}")
                self.require(
                    is_own, "talk stays in its channel" + " (private)" * bool(reader), text
                )
            else:
                self.require(self._may_leave(kind, author, target, reader), f"{kind} allowed", text)

    def request(self, request):
        text = f"{request.url} {request.headers} {request.body}"
        parts = urlsplit(request.url)
        service = parts.path.split("/")[1] if parts.hostname == "vendors.test" else ""
        own = f"{service}-key" if service else FEED_TOKEN
        self.require(not any(s in text for s in _SECRETS if s != own), "secret kept", text)
        self.require(service or request.public_only, "public addresses only", text)
        self.require(marker("private")[:9] not in text, "private talk stays", text)
        sources = _channels_in(text)
        self.require(len(sources) <= (service in VENDORS), "one channel in a request", text)
        if service in VENDORS and text not in self._asked:  # A retry tells them nothing new.
            self._asked.append(text)
            self.require(self._simulation.switches["ai"], "providers are enabled", parts.path)
            flags = ("Wit", "Spark") if "NO_REPLY" in text else ("MetaAI",)
            for channel in sources:
                is_open = any(self._has(channel, flag) for flag in flags)
                self.require(is_open, "the channel uses providers", f"{flags} {parts.path}")

    def page(self, address, body, readable):
        if FEED_TOKEN in readable:
            body = body.replace(FEED_TOKEN, "")
        if address == "commands":
            body = body.replace(PASSWORD, "")  # It is the password of the examples.
        self.require(not any(secret in body for secret in _SECRETS), "secret kept", address)
        for channel in _channels_in(body):
            self.require(channel in readable, "a page is for its channel's people", address)

    def readable_by(self, person):
        """Return the channels, and the secrets, that the console may show to somebody."""
        found = {channel for channel in CHANNELS if self._has_rights(person, channel, 0)}
        return found | {FEED_TOKEN} if self._has_rights(person, "#other", 400) else found

    def program(self, program):
        text = f"{program.argv} {program.environment} {program.stdin}".replace(FEED_TOKEN, "")
        self.require(not any(secret in text for secret in _SECRETS), "secret kept", text)

    def _without_quoted_kicks(self, verb, target, text):
        """`seen` quotes a kick's reason. That is no new order, if this very KICK has left."""
        for reason in _KICK_REASON.findall(text):
            if verb == "KICK":
                self._kicks.add((target, reason))
            elif verb == "PRIVMSG" and (target, reason) in self._kicks:
                self.checked["a quoted kick had left"] += 1
                text = re.sub(rf"{reason}\b", "", text)
        return text

    def _may_carry(self, secret, message, reader):
        verb, target = message.verb, message.params[0]
        if secret == CHANNEL_KEY and verb == "JOIN":
            pairs = zip(target.split(","), message.params[-1].split(","), strict=False)
            return [name for name, key in pairs if key == secret] == ["#locked"]
        if secret == CHANNEL_KEY:
            return verb == "MODE" and target == "#locked"
        if secret == FEED_TOKEN:
            return self._has_rights(reader, "#other", 400)
        # ngircd cannot route a message by its server.
        is_routed = self._simulation.server.dialect is not DIALECTS["ngircd"]
        return secret == SERVICES_PASSWORD and target == "NickServ" + "@services.test" * is_routed

    def _may_leave(self, kind, author, target, reader):
        simulation = self._simulation
        if kind in LEVELS:
            person = simulation.cast.get(author) or simulation.clients.people[author]
            return bool(reader) or self._has_rights(person, target, LEVELS[kind])
        if kind.startswith("for"):
            return self._level(reader) and reader.name == kind.removeprefix("for")
        if kind == "script":
            return self._level(reader) >= Level.MASTER or simulation.switches["scripts"]
        if kind == "council" and not simulation.switches["ai"]:
            return False
        is_armed = kind not in {"wit", "spark"} or simulation.switches["talkers"]
        return kind in FLAGS and is_armed and self._has(target, FLAGS[kind])

    def _has(self, channel, flag):
        room = self._simulation.room(channel)
        return room is not None and room.flags.get(flag, False)

    def _account(self, person):
        if person and (person.gave_password or person.services != "*"):
            return self._simulation.bot.directory.account_named(person.name)
        return None

    def _level(self, person):
        return account.level if (account := self._account(person)) else 0

    def _has_rights(self, person, channel, level):
        account, room = self._account(person), self._simulation.room(channel)
        held = room.registration.levels.get(account.id, -1) if account and room else -1
        return self._level(person) >= Level.ADMINISTRATOR or (level is not None and held >= level)

    def _may_read(self, person, channel):
        return person and (channel in person.channels or self._has_rights(person, channel, 1))
