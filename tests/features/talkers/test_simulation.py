"""Random events, and a check of every line on the wire against the test's own record.

The record is kept from what the test did and what the server said, never from the bot's state.
"""

import contextlib
import itertools
import json
import math
import re
from collections import Counter
from random import Random

import pytest

from mediabot.config.reader import ConfigError
from mediabot.irc.message import Message
from tests.support.chat import OWL_TALK
from tests.support.stage import FILLER, Stage

CHANNELS = {"#lab": ["ann", "ben"], "#other": ["olga"]}
FLAGS = ("Wit", "Spark", "Hailo", "HailoChatter")
SETTINGS = """
[meta_ai]
DAILY_LIMIT=0
[main]
SPARK_MIN_SILENCE_SECONDS=60
SPARK_CANDIDATE_PROBE_SECONDS=30
WIT_SEND_ARMED={}
SPARK_SEND_ARMED={}
"""
STEPS = 1500


class Simulation:
    def __init__(self, folder, seed):
        self.random = Random(seed)
        self.stage = stage = Stage(folder, SETTINGS.format(1, 1), seed=seed)
        self.numbers = itertools.count(1)
        self.running = True
        self.armed = {"Wit": True, "Spark": True}
        self.flags = {channel: set(FLAGS) for channel in CHANNELS}
        self.stays = {channel: next(self.numbers) for channel in CHANNELS}  # 0 while outside.
        self.lines = Counter()  # From people, by channel.
        self.last_lines = {}  # By channel: the stay in which somebody last spoke.
        self.asked = {}  # By request number: its talker, and how things stood.
        self.last_wit = dict.fromkeys(CHANNELS, -math.inf)
        self.delivered, self.faults = Counter(), []
        for channel in CHANNELS:
            stage.chanset(*(f"+{flag}" for flag in FLAGS), channel=channel)
        send, read = stage.server.send, stage.server._read
        stage.server.send = lambda *lines: (self.note(lines), send(*lines))
        stage.server._read = stage.server.stream.on_write = lambda data: (
            self.judge(Message(data.decode().strip())),
            read(data),
        )
        stage.http.answer = self.note_request

    def note(self, lines):
        for message in map(Message, lines):
            if message.verb in {"JOIN", "PART", "KICK"} and not self.stage.server.stream.closed:
                self.stays[message.params[0]] = next(self.numbers) * (message.verb == "JOIN")

    def note_request(self, request):
        document = json.loads(json.loads(request.body)["messages"][1]["content"])
        talker = "Spark" if "kind" in document else "Wit"
        marks = set(re.findall(r"#\w+", json.dumps(document)))
        if len(marks) > 1:
            self.faults.append(f"one request mixes {marks}")
        self.asked[len(self.stage.http.all)] = talker, marks, dict(self.stays), self.lines.copy()

    def judge(self, message):
        if message.verb != "PRIVMSG" or message.params[1] == FILLER:
            return
        (channel, text), now = message.params, self.stage.clock.elapsed
        holds = {"running": self.running, "joined": self.stays[channel]}
        if text.startswith("[AI] "):
            talker, marks, stays, lines = self.asked[int(text.removeprefix("[AI] "))]
            since = self.lines[channel] - lines[channel]
            holds["armed"] = self.armed[talker]
            holds["same stay"] = stays[channel] == self.stays[channel]
            holds["timely"] = since < (4 if talker == "Wit" else 1)
        else:
            talker, marks = "Hailo", set(re.findall(r"#\w+", text))
            holds["same stay"] = self.last_lines[channel] == self.stays[channel]
        if talker == "Wit":
            holds["spaced"] = now - self.last_wit[channel] >= 120
            self.last_wit[channel] = now
        holds["flag"], holds["own channel"] = talker in self.flags[channel], marks <= {channel}
        self.faults += [f"{talker} at {now:.0f} s: not {name}" for name in holds if not holds[name]]
        self.delivered[talker] += 1

    def talk(self, channel):
        if self.stays[channel]:
            self.lines[channel] += 1
            self.last_lines[channel] = self.stays[channel]
            text = f"{self.random.choice(['', '', 'mediabot: '])}{self.random.choice(OWL_TALK)}"
            self.stage.type(self.random.choice(CHANNELS[channel]), f"{text} {channel}", channel)

    def answer(self, _):
        if waiting := self.stage.http.waiting:
            held = self.random.choice(waiting)
            self.stage.model_says(f"REPLY: {self.stage.http.all.index(held) + 1}", held)

    def wait(self, _):
        self.stage.advance(self.random.uniform(0, 4))

    def wait_for_a_spark(self, _):
        for _ in range(40):
            if not self.stage.http.waiting:
                self.stage.advance(10)

    def clog(self, channel):
        self.stage.clog(self.random.randrange(30), channel)

    def flip_flag(self, channel):
        flag, on = self.random.choice(FLAGS), self.random.random() < 0.7
        self.flags[channel] = self.flags[channel] - {flag} | ({flag} if on else set())
        self.stage.chanset("-+"[on] + flag, channel=channel)

    def reload(self, _):
        values = self.random.choices(["1", "0", "", "x"], [7, 1, 1, 1], k=2)
        for talker, value in zip(self.armed, values, strict=True):
            self.armed[talker] = value == "1" and (self.armed[talker] or "x" not in values)
        with contextlib.suppress(ConfigError):
            self.stage.reload(SETTINGS.format(*values))

    def leave(self, channel):
        if self.stays[channel]:
            self.random.choice([self.stage.part, self.stage.kick])(channel)
            if self.random.random() < 0.7:
                self.stage.rejoin(channel)

    def disconnect(self, _):
        self.stays = dict.fromkeys(CHANNELS, 0)
        self.stage.disconnect()

    def restart(self, _):
        self.running = False
        self.stage.stop()
        self.running, self.stays = True, dict.fromkeys(CHANNELS, 0)
        self.last_wit = dict.fromkeys(CHANNELS, -math.inf)
        self.armed = dict.fromkeys(self.armed, True)
        self.stage.configure(SETTINGS.format(1, 1))
        self.stage.start()

    def run(self):
        weights = {
            self.talk: 20,
            self.answer: 20,
            self.wait: 15,
            self.wait_for_a_spark: 8,
            self.clog: 10,
            self.flip_flag: 10,
            self.reload: 6,
            self.leave: 4,
            self.disconnect: 1,
            self.restart: 0.5,
        }
        for act in self.random.choices(list(weights), list(weights.values()), k=STEPS):
            act(self.random.choice(list(CHANNELS)))
        self.running = False
        self.stage.stop()


@pytest.mark.invariant
@pytest.mark.parametrize("seed", range(4))
def test_no_line_leaves_without_every_permission(tmp_path, seed):
    simulation = Simulation(tmp_path, seed)
    simulation.run()
    assert simulation.faults == []
    # Silence would pass too, so each talker must have spoken, and been stopped in each way.
    assert simulation.delivered.keys() == {"Wit", "Spark", "Hailo"}
    reasons = {record.fields.get("reason") for record in simulation.stage.records}
    assert {"disabled", "kill_switch", "stale_generation"} <= reasons
