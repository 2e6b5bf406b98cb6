import logging
import random
import re

import pytest

from mediabot import built_in
from mediabot.features.partyline import commands
from mediabot.features.partyline.console import RECORDS_MAX
from mediabot.features.partyline.server import STRANGERS_MAX
from mediabot.runtime.errors import Unavailable
from mediabot.store import accounts
from mediabot.store.accounts import Level
from mediabot.testing.harness import PASSWORD
from tests.support.partyline import FakeOperator
from tests.support.scripts import APPLY, HELLO, bridge, plan

PORT = "[main]\nPARTYLINE_PORT=23456\n"
log = logging.getLogger("mediabot.test")


@pytest.fixture
def bot(make_bot):
    bot = make_bot(PORT)
    bot.login("ann", Level.OWNER)
    bot.login("ben", Level.MASTER)
    return bot


@pytest.fixture
def ann(bot):
    return FakeOperator(bot).login("ann")


@pytest.fixture
def ben(bot, ann):
    return FakeOperator(bot).login("ben")


@pytest.mark.invariant
def test_it_is_off_by_default_and_follows_the_settings(make_bot):
    bot = make_bot()
    assert not bot.sockets.listeners
    bot.login("ann", Level.OWNER)
    bot.reload(PORT)
    ann = FakeOperator(bot).login("ann")
    bot.reload(PORT.replace("23456", "23457"))
    old, new = bot.sockets.listeners
    assert (old.closed, new.endpoint[:3]) == (True, ("127.0.0.1", 23457, None))
    assert ann.type(".ping") == "pong\r\n"
    bot.reload("")
    assert (new.closed, ann.stream.closed) == (True, True)


@pytest.mark.invariant
def test_nothing_works_or_is_heard_before_a_login(bot, ann):
    stranger = FakeOperator(bot)
    ann.type("hello", ".console")
    assert "hello" not in stranger.read()
    assert "Wrong name or password" in stranger.type(".die", "now")
    assert bot.bot.running
    bot.advance(60)
    assert (stranger.stream.closed, ann.stream.closed) == (True, False)


@pytest.mark.invariant
def test_an_administrator_is_kept_out(bot):
    bot.login("carl", Level.ADMINISTRATOR)
    assert "needs Master" in FakeOperator(bot).type(f"login carl {PASSWORD}")


@pytest.mark.invariant
def test_failures_are_limited_by_connection_and_by_address(bot, caplog):
    for attempt in range(3):
        client = FakeOperator(bot)
        client.type(*[f"login guess{attempt} wrong-{number}" for number in range(5)])
        assert client.stream.closed
        bot.advance(61)
    assert "ten minutes" in FakeOperator(bot).type("ann", PASSWORD)
    FakeOperator(bot, "127.0.0.2").login("ann")
    bot.advance(600)
    FakeOperator(bot).login("ann")
    assert not re.search("guess|wrong-", caplog.text)


def test_a_piped_session_gets_every_answer_before_it_ends(bot):
    client = FakeOperator(bot)
    client.stream.feed(f"ann\n{PASSWORD}\n.seen nobody\n.quit\n".encode())
    bot.loop.settle()
    assert re.search(r"(?s)Welcome.*nobody.*Goodbye", client.read())
    assert client.stream.closed


def test_telnet_negotiation_and_any_split_of_the_bytes_are_harmless(bot):
    chance = random.Random(2)
    data = b"ann\r\n\xff\xfd\x01" + PASSWORD.encode() + b"\r\0\n\xff\xfe\x01.echo th\xc3\xa9\r\n"
    for _ in range(10):
        client, left = FakeOperator(bot), data
        while left:
            size = chance.randint(1, 6)
            client.stream.feed(left[:size])
            left = left[size:]
        bot.loop.settle()
        assert client.read().endswith("thé\r\n")
        client.stream.drop()


def test_commands_go_through_the_registry_with_its_rights_and_audit(bot, ann, ben):
    bot.take()
    ben.type(".say #lab hello")
    assert bot.said("#lab") == ["hello"]
    assert "That needs Owner" in ben.type(".plugins unload x")
    assert "Usage: .say <#channel>" in ben.type(".say")
    assert "Did you mean .rehash?" in ben.type(".rehsah")
    assert bot.query("SELECT actor, action FROM audit WHERE action IN ('say', 'partyline')") == [
        ("ann", "partyline"),
        ("ben", "partyline"),
        ("ben", "say"),
    ]


EXAMPLES = [
    command.example
    for feature in [*built_in.features(), commands.feature]
    for command in feature.commands
]


@pytest.mark.parametrize("language", ["en", "fr"])
def test_no_command_breaks_for_want_of_an_irc_user(make_bot, bugs, language):
    bot = make_bot(f"{PORT}LANG={language}")
    bot.login("ben")
    for number, example in enumerate(each for each in EXAMPLES if not each.startswith("die")):
        bot.login(f"op{number}", Level.OWNER, channel=next(bot.bot.rooms()).name)
        client = FakeOperator(bot)
        client.type(f"login op{number} {PASSWORD}")
        if not example.startswith(("part", "purge", "delchan")):
            name = bot.bot.commands.find(example)[0]
            name = name.name if name else example
            client.type(f".{example}", f".{example.replace(name, f'{name} #lab', 1)}")
        client.stream.drop()
        assert not bugs, example


def test_only_chat_reaches_the_others(ann, ben):
    ann.read()
    ben.type(".echo private", "hi \x1b[2J\x02there", ".nonsense x", "...so", "")
    for slip in (f"login ben {PASSWORD}", PASSWORD, "pass a b", "!say x", "/ns id x", ". whom"):
        assert "Not shown" in ben.type(slip)
    assert ann.read() == "<ben> hi there\r\n<ben> ...so\r\n"
    ben.type(".pass wrong-one other-one")
    assert ben.type(".history").endswith(".pass\r\n.history\r\n")


def test_whom_boot_and_quit(bot, ann, ben):
    FakeOperator(bot)
    assert re.findall(r"(\w+) \((\w+)\) from", ann.type(".whom")) == [
        ("ann", "Owner"),
        ("ben", "Master"),
    ]
    assert "needs Owner" in ben.type(".boot ann")
    assert "ben has left" in ann.type(".boot BEN")
    ann.type(".quit")
    assert (ann.stream.closed, ben.stream.closed) == (True, True)


@pytest.mark.invariant
@pytest.mark.parametrize("change", ["level = 2", "password = 'other'", None])
def test_a_revoked_operator_is_dropped(bot, ann, ben, change):
    start = f"UPDATE account SET {change}" if change else "DELETE FROM account"
    bot.finish(bot.bot.directory.change(lambda db: db.execute(f"{start} WHERE name = 'ben'")))
    assert "has changed" in ben.read()
    assert (ann.stream.closed, ben.stream.closed) == (False, True)


def test_an_owner_made_master_loses_the_owners_commands_at_once(bot, ben):
    account = bot.bot.directory.account_named("ben")
    for level, answer in [(Level.OWNER, "not connected"), (Level.MASTER, "needs Owner")]:
        bot.finish(bot.bot.directory.change(accounts.set_level, account.id, level))
        assert answer in ben.type(".boot nobody")


def test_the_console_is_for_those_who_ask_and_is_bounded(bot, ann, ben):
    ann.type(".console warning")
    log.info("quiet")
    for number in range(1000):
        log.warning("loud %d %s", number, "x" * 5000)
    bot.advance(1)
    lines = ann.read().splitlines()
    assert (len(lines), lines[-1]) == (RECORDS_MAX + 1, "(900 left out)")
    assert "WARNING mediabot.test: loud 0" in lines[0]
    assert max(map(len, lines)) <= 500
    assert ben.read() == ""
    ann.stream.drop()
    assert not logging.getLogger("mediabot").handlers


def test_long_lines_and_floods(bot, ann):
    for _ in range(100):
        ann.stream.feed(b"x" * 30000)
    assert ann.type("") == "That line is over 4096 bytes.\r\n"
    bot.advance(5)
    ann.stream.feed(b".ping\n" * 29)
    assert ann.read() == "pong\r\n" * 10 + "Too fast: lines are dropped.\r\n"
    ann.stream.feed(b".ping\n" * 2)
    assert ann.stream.closed


def test_silent_strangers_cannot_keep_an_operator_out(bot, ann):
    crowd = [FakeOperator(bot, f"127.0.1.{number}") for number in range(100)]
    assert sum(not client.stream.closed for client in crowd) == STRANGERS_MAX
    FakeOperator(bot).login("ben")
    assert not ann.stream.closed


def test_help_timers_and_rehash(bot, ann):
    bot.reload(PORT + bridge(f"ROUTES=hello={HELLO}\n{APPLY}"))
    bot.type("ben", "!hello")
    bot.processes.take().succeed(plan({"type": "timer", "name": "tea", "delay": 600}))
    shown = ann.type(".timers")
    assert "expire_logins every" in shown
    assert "tea in " in shown
    assert ".whom - " in ann.type(".help")
    assert "Example: .console warning" in ann.type(".help .console")
    assert ann.type(".help echo").startswith(".echo <text>")
    assert ann.type(".rehash") == "Reloaded.\r\n"


def test_a_session_chooses_its_network(make_bot):
    bot = make_bot(f"{PORT}[connection.two]\nCONN_SERVER=two.test")
    hashed = bot.finish(bot.bot.logins.hash(PASSWORD))
    bot.finish(bot.bot.directory.change(accounts.add, "ann", Level.OWNER, 0, hashed))
    ann = FakeOperator(bot).login("ann")
    assert "The networks are" in ann.type(".network three")
    for name in ("two", "default"):
        ann.type(f".network {name}", ".status")
    assert bot.query("SELECT network FROM audit WHERE action = 'status'") == [
        ("two",),
        ("default",),
    ]


def test_a_port_that_is_busy_at_the_start_is_tried_again(make_bot, monkeypatch, caplog):
    def busy(*_):
        raise Unavailable("transport", "the port is in use")

    bot = make_bot(PORT, start=False)
    with monkeypatch.context() as patch:
        patch.setattr(bot.sockets, "listen", busy)
        bot.start().advance(61)
    assert "the port is in use; trying again in 60 s" in caplog.text
    bot.advance(60)
    bot.login("ann", Level.OWNER)
    assert FakeOperator(bot).login("ann").type(".ping") == "pong\r\n"
