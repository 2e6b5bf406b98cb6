"""The partyline on real sockets."""

import contextlib
import socket
import ssl

import pytest

from mediabot.testing.harness import PASSWORD
from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client, mediabot
from tests.support.outside import free_port, wait_until
from tests.support.partyline import Operator
from tests.support.scripts import SIX_ROUTES

NOISY = """
from mediabot.plugin import Feature, Text

feature = Feature("noisy", Text("x", "x"))

@feature.command("noise", Text("x", "x"))
def noise(call):
    for _ in range(3000):
        call.reply("x" * 4000)
"""


@pytest.fixture(scope="module")
def ircd():
    with Ircd("ngircd") as server:
        yield server


@contextlib.contextmanager
def running(folder, ircd, settings):
    port = free_port()
    with BotProcess(folder, ircd.port, f"[main]\nPARTYLINE_PORT={port}\n{settings}") as bot:
        bot.add_user("ann")
        bot.start().wait_for_output("listening on")
        yield bot, port


def test_an_operator_watches_a_script_and_is_dropped_by_a_new_password(ircd, tmp_path):
    with (
        Client(ircd.port, "ben") as ben,
        running(tmp_path, ircd, SIX_ROUTES) as (bot, port),
        Operator(port) as ann,
    ):
        ben.expect(":mediabot.* JOIN")
        ann.expect("Account: ")
        ann.send("ann")
        ann.expect("Password: ")
        ann.send(PASSWORD, ".console")
        ann.expect("Console: info")
        ben.ask("!hello")
        ann.expect("hello_perl.pl answered")
        ann.send(".scriptdryrun last", ".say #lab hi all")
        assert "planned 2, applied 2" in ann.expect("Applied: reply #lab: Hello from Perl, ben!")
        ben.expect("PRIVMSG #lab :hi all")
        options = ["--password-stdin", "--conf", bot.conf]
        assert mediabot("user", "passwd", "ann", *options, stdin="battery-staple").returncode == 0
        ann.expect("has changed")
        assert PASSWORD not in bot.output


def test_tls_serves_operators_whatever_other_clients_do(ircd, tmp_path, certificates):
    files = (
        f"PARTYLINE_CERT_FILE={certificates.server}\nPARTYLINE_KEY_FILE={certificates.server_key}"
    )
    context = ssl.create_default_context(cafile=certificates.ca)
    with running(tmp_path, ircd, files) as (_, port), Operator(port), Operator(port) as clear:
        clear.send(f"login ann {PASSWORD}")
        with contextlib.suppress(ConnectionError):
            assert b"Mediabot" not in clear.socket.makefile("rb").read()
        with Operator(port, context) as ann:
            ann.expect("Account: ")
            ann.login("ann").send(".rehash")
            ann.expect("Reloaded")
            with Operator(port, context) as again:
                again.login("ann").send("still here")
                ann.expect("<ann> still here")
            ann.send(".quit")
            ann.expect("Goodbye.*\n")
            ann.socket.suppress_ragged_eofs = False
            assert ann.socket.recv(1) == b""


def test_a_client_that_stops_reading_is_dropped_and_stalls_nothing(ircd, tmp_path):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/noisy.py").write_text(NOISY)
    with (
        running(tmp_path, ircd, "[plugins]\nAUTOLOAD=1\nENABLED=noisy") as (bot, port),
        Operator(port) as slow,
        Operator(port) as other,
    ):
        other.login("ann")
        slow.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        slow.login("ann").send(".noise")
        wait_until(lambda: "ann left" in bot.output, "the slow client to be dropped")
        other.send(".ping")
        assert "has left" in other.expect("pong")
