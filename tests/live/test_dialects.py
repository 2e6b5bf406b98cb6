"""The fake server and a real one get the same lines, and must answer alike."""

import pytest

from mediabot.irc.message import Message
from mediabot.testing.fake_irc.client import FakeClient
from tests.support.ircd import Ircd
from tests.support.live import Client

LINES = [
    "MODE #lab +bb *!abcdefghijklmno@h.example olga",
    "MODE #lab +b OLGA",
    "MODE #lab -b nobody",
    "MODE #lab +bbbbbbb n1 n2 n3 n4 n5 n6 n7",
    "MODE #lab +o me",
    "MODE #lab +v ben",
    "KICK #lab nobody :out",
    "KICK #lab ann,ben :out",
    "MODE #lab +m",
    "MODE #lab -o me",
    "MODE #lab +b ann",
    "PRIVMSG #lab :muted",
    "NOTICE #lab :muted",
]


def gist(lines):
    """Leave out sources, and the wording of numeric replies."""
    messages = map(Message, lines)
    return [(m.verb, m.params[:-1] if m.verb.isdigit() else m.params) for m in messages]


@pytest.mark.parametrize("name", ["ngircd", "inspircd"])
def test_the_fake_answers_as_the_real_server_does(name):
    fake = FakeClient(name, floods=False)
    with (
        Ircd(name, throttles=False) as server,
        Client(server.port, "me") as real,
        Client(server.port, "ann"),
        Client(server.port, "ben"),
    ):
        real.expect("^:ben!.* JOIN ")
        for line in LINES:
            real.heard.clear()
            real.send(line, "PING done")
            real.expect(" PONG ")
            assert gist(fake.send(line)) == gist(real.heard[:-1]), line
