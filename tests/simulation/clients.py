"""The web process and `mediabot ctl`, as clients of the control socket."""

import json

from mediabot.runtime.ports import OWN_USER
from mediabot.services.console.layout import all_pages
from mediabot.testing.harness import PASSWORD
from tests.simulation.judge import LEVELS, marker
from tests.simulation.town import CHANNELS, Person

WEB_USER = "user 998"


class Clients:
    def __init__(self, simulation, accounts):
        # Such a person has an account's rights, whatever happens to its owner on IRC.
        self.people = {f"{name}_ctl": Person(name, has_services=True) for name in accounts}
        self._simulation, self._dice = simulation, simulation.dice
        self._sessions = {}  # Tokens, by the name of the account.

    def give_an_order(self):
        """The web process's Unix user may run nothing, so its orders are signed by a guest."""
        author, peer = self._dice.choice(list(self.people)), self._dice.choice([OWN_USER, WEB_USER])
        kind, channel = self._dice.choice(list(LEVELS)), self._dice.choice(CHANNELS)
        text = marker(kind, author if peer == OWN_USER else "sam")
        line = f"{kind} {channel} {'ben ' * (kind == 'kick')}{text}{self._simulation.number()}"
        self._send({"do": "run", "account": self.people[author].name, "line": line}, peer=peer)

    def browse(self):
        simulation, person = self._simulation, self._dice.choice(list(self.people.values()))
        room = simulation.room(self._dice.choice(CHANNELS))
        address = self._dice.choice(list(all_pages(simulation.bot.features.values())))
        page = {
            "do": "page",
            "session": self._sessions.get(person.name, ""),
            "address": address,
            "query": {"channel": str(room.id)} if room else {},
        }
        readable = simulation.judge.readable_by(person)

        def come_back(reply):
            self._sessions[person.name] = reply["session"]
            if reply["session"]:
                self._send({**page, "session": reply["session"]}, look)

        def look(reply):
            if reply["status"] == 401:
                login = {"do": "login", "name": person.name, "password": PASSWORD, "client": "web"}
                self._send(login, come_back)
            elif reply["status"] == 200:
                allowed = readable | simulation.judge.readable_by(person)
                simulation.judge.page(address, reply["body"], allowed)

        self._send(page, look)

    def _send(self, request, answered=lambda _: None, peer=WEB_USER):
        (listener,) = self._simulation.sockets.local_listeners.values()
        if listener.closed:
            return
        stream, loop = listener.accept(peer), self._simulation.loop

        def hear(data):
            loop.call_soon(stream.drop)
            loop.call_soon(lambda: answered(json.loads(data)))

        stream.on_write = hear
        loop.call_later(0.1, lambda: stream.feed(json.dumps(request).encode() + b"\n"))
