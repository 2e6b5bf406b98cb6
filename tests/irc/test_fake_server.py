"""Each dialect of the fake server against what the real server answered to the same lines."""

import pytest

from mediabot.irc.message import Message
from mediabot.testing.fake_irc.client import FakeClient
from mediabot.testing.fake_server import DIALECTS

LONG_USER = "*!abcdefghijklmno@h.example"


def verbs(lines):
    return [Message(line).verb for line in lines]


def changes(client, modes):
    return [" ".join(Message(line).params[1:]) for line in client.send(f"MODE #lab {modes}")]


@pytest.mark.parametrize("dialect", [None, *DIALECTS])
def test_a_member_without_status_is_refused(dialect):
    client = FakeClient(dialect, floods=False)
    client.server.send(":ann!a@h MODE #lab -o+tm me")
    lines = ["MODE #lab +b x", "KICK #lab ben", "TOPIC #lab :x", "PRIVMSG #lab :muted"]
    assert verbs(client.send(*lines)) == ["482", "482", "482", "404"]
    assert verbs(client.send("NOTICE #lab :muted")) == ["404"] * (dialect == "inspircd")
    client.server.send(":ann!a@h MODE #lab +v me")
    client.send("PRIVMSG #lab :voiced")
    assert client.server.heard() == ["voiced"]


@pytest.mark.parametrize(
    ("dialect", "entry", "is_muted"),
    [
        ("solanum", "+q me!*@*", True),
        ("unreal", "+b ~quiet:me!*@*", True),
        ("inspircd", "+b m:me!*@*", True),
        ("ircu", "+b me!*@*", True),
        ("ergo", "+b m:me!*@*", True),
        ("ergo", "+b me!*@*", False),
        ("hybrid", "+be me!*@* *!bot@*", False),
    ],
)
def test_lists_that_mute(dialect, entry, is_muted):
    client = FakeClient(dialect, floods=False)
    client.server.send(":ann!a@h MODE #lab -o me", f":ann!a@h MODE #lab {entry}")
    assert verbs(client.send("PRIVMSG #lab :hello")) == ["404"] * is_muted


@pytest.mark.parametrize(
    ("dialect", "asked", "kept"),
    [
        ("solanum", LONG_USER, "*!abcdefghij@h.example"),
        ("hybrid", LONG_USER, "*!abcdefghij@h.example"),
        ("ircu", LONG_USER, "*!*ghijklmno@h.example"),
        ("unreal", LONG_USER, "*!*ghijklmno@h.example"),
        ("unreal", "~q:x!*@*", "~quiet:x!*@*"),
        ("unreal", "~a:acct", "~account:acct"),
        ("ergo", LONG_USER, LONG_USER),
        ("ngircd", "ben", "ben!*@*"),
    ],
)
def test_masks_are_rewritten(dialect, asked, kept):
    client = FakeClient(dialect, floods=False)
    assert changes(client, f"+b {asked}") == [f"+b {kept}"]
    assert client.server.bans["#lab"] == [kept]


def test_ircu_keeps_only_the_widest_ban():
    client = FakeClient("ircu", floods=False)
    changes(client, "+b *!a@h.example")
    assert changes(client, "+b *!*@*.example") == ["-b+b *!a@h.example *!*@*.example"]
    assert changes(client, "+b *!z@y.example") == []
    assert changes(client, "-b *!*@*") == ["-b *!*@*.example"]


@pytest.mark.parametrize(("dialect", "verb"), [("solanum", "478"), ("unreal", "MODE")])
def test_lists_share_one_limit_or_have_their_own(dialect, verb):
    client = FakeClient(dialect, floods=False)
    client.server.lists["e"]["#lab"] = [f"n{n}!*@*" for n in range(100)]
    assert verbs(client.send("MODE #lab +b ben")) == [verb]


@pytest.mark.parametrize(
    ("dialect", "bans", "kick"),
    [
        ("solanum", 4, ["KICK"]),
        ("unreal", 12, ["KICK", "KICK"]),
        ("ergo", 22, ["KICK", "KICK"]),
        ("ircu", 6, ["401"]),
        ("inspircd", 20, ["KICK", "KICK"]),
        ("ngircd", 5, ["KICK", "KICK"]),
        ("hybrid", 6, ["401"]),
    ],
)
def test_how_much_one_line_may_do(dialect, bans, kick):
    client = FakeClient(dialect, floods=False)
    client.send(f"MODE #lab +{'b' * 22} " + " ".join(f"n{n}" for n in range(22)))
    assert len(client.server.bans["#lab"]) == bans
    assert verbs(client.send("KICK #lab ann,ben :out")) == kick


# On ircu, the join has used one of the ten targets.
@pytest.mark.parametrize(
    ("dialect", "reached", "refusal", "may_reply"),
    [("solanum", 10, "707", True), ("ircu", 9, "439", True), ("unreal", 4, "439", False)],
)
def test_new_targets_are_rationed(dialect, reached, refusal, may_reply):
    client = FakeClient(dialect, floods=False)
    answers = client.send(*(f"NOTICE t{n} :hello" for n in range(12)))
    assert verbs(answers) == [refusal] * (12 - reached)
    client.server.send(":olga!o@h PRIVMSG me :hello")
    client.send("NOTICE olga :reply")
    assert client.server.heard("olga") == ["reply"] * may_reply


@pytest.mark.parametrize(("dialect", "slots"), [("solanum", 5), ("ircu", 8)])
def test_only_the_latest_people_to_write_can_be_answered(dialect, slots):
    client = FakeClient(dialect, floods=False)
    client.send(*(f"NOTICE t{n} :hello" for n in range(10)))
    writers = [f"w{n}" for n in range(11)]
    client.server.send(*(f":{nick}!u@h PRIVMSG me :hello" for nick in writers))
    client.send(*(f"NOTICE {nick} :reply" for nick in reversed(writers)))
    assert client.server.heard().count("reply") == slots


@pytest.mark.parametrize(
    ("dialect", "line", "refusal"),
    [("solanum", "NOTICE {} :hello", "707"), ("ircu", "CNOTICE {} #lab :hello", "489")],
)
def test_status_lifts_the_limit_on_targets(dialect, line, refusal):
    client = FakeClient(dialect, floods=False)
    client.send(*(f"NOTICE t{n} :hello" for n in range(10)), line.format("ann"))
    assert client.server.heard("ann") == ["hello"]
    client.server.send(":ann!a@h MODE #lab -o me")
    assert verbs(client.send(line.format("ben"))) == [refusal]


@pytest.mark.parametrize(
    ("dialect", "size", "at_once", "survived", "killed"),
    [
        ("solanum", 50, 5, 24, 28),
        ("ergo", 450, 5, 22, None),
        ("unreal", 50, 10, 28, None),
        ("unreal", 450, 2, 12, 22),
        ("ircu", 50, 5, 14, 24),
        ("ircu", 450, 2, 2, 3),
        ("inspircd", 450, 10, 18, 19),
        ("ngircd", 450, 3, 40, None),
        ("hybrid", 50, 5, 50, 60),
        ("hybrid", 450, 5, 10, 11),
    ],
)
def test_a_burst_lags_and_a_larger_one_disconnects(dialect, size, at_once, survived, killed):
    line = "PRIVMSG #lab :".ljust(size - 2, "x")
    client = FakeClient(dialect)
    client.send(*[line] * survived)
    assert len(client.server.delivered) == at_once
    client.loop.advance(120)
    assert len(client.server.delivered) == survived
    if killed:
        assert "Excess Flood" in client.send(*[line] * killed)[-1]
        assert client.stream.closed


def test_a_link_that_dies_silently_carries_nothing_and_stays_open():
    client = FakeClient("solanum")
    client.server.die_silently()
    assert client.send("PRIVMSG #lab :lost", "PING x", seconds=600) == []
    assert client.server.delivered == []
    assert not client.stream.closed
