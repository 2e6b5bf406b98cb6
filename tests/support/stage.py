"""A `Harness` with a model behind it whose every reply the test holds, for the talkers."""

import json

from mediabot.core import events
from mediabot.core.bus import Subscription
from mediabot.testing.fake_server import source
from mediabot.testing.harness import Harness, settings_text
from tests.support.vendors import Vendors

ARMED = "[main]\nWIT_SEND_ARMED=1\nSPARK_SEND_ARMED=1\n"
ME = "mediabot!bot@bot.example"
FILLER = "filler"


class Stage(Harness):
    def __init__(self, folder, settings=ARMED, **options):
        self.vendors = Vendors()
        self.records = []
        self._common = self.vendors.settings("local") + (
            "[main]\nBOT_NICKS=robo\n[antiflood]\nSEND_INTERVAL_MS=500\n"
        )
        super().__init__(folder, self._common + settings, **options)
        self.advance(5)

    def start(self):
        super().start()
        keep = Subscription(events.Diagnostic, self.records.append, self.bot.scope("core"))
        self.bot.bus.add(keep)
        return self

    def configure(self, settings):
        self.conf.write_text(settings_text(self._common + settings))

    def reload(self, settings):
        super().reload(self._common + settings)

    @property
    def document(self):
        """The user turn of the request that is waiting."""
        return json.loads(self.http.take().json["messages"][1]["content"])

    def model_says(self, text, held=None):
        held = held or self.http.take()
        self.vendors.reply = lambda call: text
        held.succeed(self.vendors.answer(held.request))
        assert not self.vendors.refused

    def trail(self, topic):
        """Return a talker's records since the last look, each as `action/reason`."""
        found = [each.fields for each in self.records if each.topic == topic]
        self.records[:] = [each for each in self.records if each.topic != topic]
        return [f"{fields['action']}/{fields['reason']}" for fields in found]

    def spoken(self, channel="#lab"):
        return [text for text in self.said(channel) if text != FILLER]

    def clog(self, lines=20, channel="#lab"):
        """Make the next line wait in the outbox, about half a second for each of these."""
        for _ in range(lines):
            self.network.outbox.say(channel, FILLER)

    def part(self, channel="#lab"):
        self.hear(f":{ME} PART {channel}")

    def rejoin(self, channel="#lab"):
        self.hear(*self.server._admit(f":{ME}", channel))

    def kick(self, channel="#lab"):
        self.hear(f":{source('ann')} KICK {channel} mediabot :out")

    def disconnect(self):
        self.server.stream.drop()
        self.loop.settle()
