"""From a real IRC server, through real HTTPS, to a real hub."""

import json
import signal
import socket
import ssl
import time

import pytest

from mediabot.services.statistics import samples
from mediabot.services.statistics.samples import SampleFile
from tests.support.certificates import Certificates
from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client, mediabot
from tests.support.outside import free_port, wait_until
from tests.support.site import HUB, INGEST, TOKEN, Visitor, WebProcess, sample

ON = "[network_stats]\nENABLED=1\n"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        # ngircd counts a channel of its own, and never tells visible users from invisible ones.
        ("ngircd", {"servers": 1, "channels": 2, "operators": 1, "local_servers": 0}),
        # Atheme is a second server, whose two bots count as operators and not as users.
        ("inspircd", {"servers": 2, "channels": 1, "operators": 3, "local_servers": 1}),
    ],
)
def test_the_counters_of_a_real_server(tmp_path, name, expected):
    with (
        Ircd(name) as ircd,
        Client(ircd.port, "ann") as ann,
        socket.create_connection(("127.0.0.1", ircd.port)),
        BotProcess(tmp_path, ircd.port, ON) as bot,
    ):
        ann.send("OPER oper oper-password")
        ann.expect(" 381 ")
        bot.start()
        output = bot.data / "network-stats.json"
        wait_until(output.exists, "a snapshot")
        counts = json.loads(output.read_text())["counts"]
    if name == "inspircd":
        assert (counts.pop("visible_users"), counts.pop("invisible_users")) == (2, 0)
    assert counts == {
        **expected,
        "unknown_connections": 1,
        "local_users": 2,
        "local_users_max": 2,
        "users": 2,
        "global_users": 2,
        "users_max": 2,
    }


@pytest.mark.invariant
@pytest.mark.parametrize("ambient", ["normal", "missing", "malformed"])
def test_an_untrusted_hub_gets_nothing_until_its_authority_is_given(tmp_path, monkeypatch, ambient):
    (tmp_path / "malformed").write_text("[ unclosed\n")
    if ambient != "normal":
        monkeypatch.setenv("OPENSSL_CONF", str(tmp_path / ambient))
    certificates, port = Certificates(tmp_path), free_port()
    identity = f"CERT_FILE={certificates.server}\nKEY_FILE={certificates.server_key}"
    (conf := tmp_path / "hub.conf").write_text(f"{HUB}[web]\nPORT={port}\n{identity}\n")
    publishing = f"{ON}PUBLISH_URL=https://127.0.0.1:{port}{INGEST}\nPUBLISH_TOKEN={TOKEN}\n"
    visitor = Visitor(port, ssl.create_default_context(cafile=certificates.ca))
    with (
        WebProcess(conf),
        socket.create_connection(("127.0.0.1", port)),  # Its handshake never comes.
        socket.create_server(("127.0.0.1", 0)) as silent_irc,
        BotProcess(tmp_path, silent_irc.getsockname()[1], publishing) as bot,
    ):
        outbox, now = SampleFile(str(bot.data / samples.HISTORY_NAME)), time.time()
        outbox.run(samples.add, "default", [sample(now, 42)], now, queued=True)
        bot.start().wait_for_output("stay queued for the hub: certificate rejected")
        bot.stop(signal.SIGKILL)
        assert visitor.json("/lab/data")["samples"] == 0
        bot.configure(f"{publishing}PUBLISH_CA_FILE={certificates.ca}")
        bot.start()
        wait_until(lambda: not outbox.run(samples.waiting, "default", now, 1), "the delivery")
        assert [point["counts"] for point in visitor.json("/lab/data")["points"]] == [{"users": 42}]


def test_a_rotated_token_is_in_force_after_a_reload(tmp_path):
    visitor = Visitor(free_port())
    (conf := tmp_path / "hub.conf").write_text(f"{HUB}[web]\nPORT={visitor.port}\nCONSOLE=1\n")
    with WebProcess(conf) as web:
        assert visitor.publish([sample(time.time())]).status == 200
        assert "Address already in use" in mediabot("web", "--conf", conf).stderr
        token = mediabot("setup", "hub", "--stream", "lab", "--rotate", "--conf", conf).stdout
        web.reload()
        batch = [sample(time.time() - 300)]
        assert [visitor.publish(batch, each).status for each in (TOKEN, token.strip())] == [
            403,
            200,
        ]
        conf.write_text("rubbish")
        web.reload()
        assert visitor.json("/lab/data")["samples"] == 2
        assert visitor.get("/console/login").status == 404


def test_with_nothing_to_serve_it_says_what_to_turn_on(tmp_path):
    (conf := tmp_path / "mediabot.conf").write_text("")
    done = mediabot("web", "--conf", conf)
    assert (done.returncode, "nothing to serve" in done.stderr) == (78, True)


@pytest.mark.invariant
def test_the_console_says_when_the_bot_is_down_and_leaves_its_files_untouched(tmp_path):
    visitor = Visitor(free_port())
    with (
        socket.create_server(("127.0.0.1", 0)) as silent_irc,
        BotProcess(
            tmp_path, silent_irc.getsockname()[1], f"[web]\nCONSOLE=1\nPORT={visitor.port}"
        ) as bot,
        WebProcess(bot.conf),
    ):

        def files():
            return {path.name: path.read_bytes() for path in bot.data.glob("mediabot.db*")}

        for name, end in {"ann": signal.SIGKILL, "ben": signal.SIGTERM}.items():
            starts = bot.output.count("connecting")
            bot.start()
            wait_until(lambda n=starts: bot.output.count("connecting") > n, "the bot")
            bot.add_user(name)
            assert visitor.log_in(name).status == 303
            assert f">{name}</td>" in visitor.get("/console/users").text
            bot.stop(end)
            before = files()
            assert ("mediabot.db-wal" in before) == (end == signal.SIGKILL)
            assert "The bot is not running" in visitor.get("/console/users").text
            assert files() == before
