"""The bot as a process: under a supervisor, and on a machine that fails it."""

import os
import resource
import socket
import ssl
import subprocess
import urllib.request

import pytest

from tests.support.databases import query
from tests.support.ircd import Ircd
from tests.support.live import ENVIRONMENT, MEDIABOT, BotProcess, Client, mediabot
from tests.support.outside import free_port, program


@pytest.fixture(scope="module")
def server():
    with Ircd("ngircd") as server:
        yield server


@pytest.fixture
def ann(server):
    with Client(server.port, "ann") as ann:
        yield ann
        ann.send("QUIT")
        ann.expect("^ERROR")


def test_systemd_hears_of_readiness_life_and_the_end(server, tmp_path):
    bot = BotProcess(tmp_path, server.port)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("")  # The kernel picks an abstract name.
        systemd.settimeout(30)
        with (tmp_path / "output").open("w") as journal:
            stream = os.fstat(journal.fileno())
            supervised = {
                "NOTIFY_SOCKET": f"@{systemd.getsockname()[1:].decode()}",
                "WATCHDOG_USEC": "300000",
                "JOURNAL_STREAM": f"{stream.st_dev}:{stream.st_ino}",
            }
            command = [*MEDIABOT, "run", "--conf", bot.conf]
            bot.process = subprocess.Popen(command, env=ENVIRONMENT | supervised, stderr=journal)
        with bot:
            heard = iter(lambda: systemd.recv(999).decode(), None)
            assert next(heard) == "READY=1\nSTATUS=default: not connected"
            assert "STATUS=default: connected" in heard
            assert "WATCHDOG=1" in heard
            bot.reload("[main]\nLANG=de")
            assert bot.stop() == 0
            assert any(each.startswith("STOPPING=1") for each in heard)
    assert "<6>mediabot.network.default: connected as mediabot\n" in bot.output
    assert f"not reloaded:\n<3>{bot.conf}:2: LANG" in bot.output
    assert ("<4>mediabot: running as root" in bot.output) == (os.geteuid() == 0)


def test_metrics_over_https(server, tmp_path, certificates):
    port, context = free_port(), ssl.create_default_context(cafile=certificates.ca)
    client = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    )
    files = f"CERT_FILE={certificates.server}\nKEY_FILE={certificates.server_key}"
    with BotProcess(tmp_path, server.port, f"[metrics]\nPORT={port}\n{files}").start() as bot:
        bot.wait_for_output("connected as")
        assert client.open(f"https://127.0.0.1:{port}/health").read() == b"ok\n"
        page = client.open(f"https://127.0.0.1:{port}/metrics").read()
        assert b'mediabot_link_up{network="default"} 1\n' in page
        bot.stop()


def test_a_disk_that_refuses_to_grow_loses_nothing(server, ann, tmp_path):
    with BotProcess(tmp_path, server.port) as bot:
        bot.add_user("ann")
        bot.start()
        ann.expect(":mediabot.* JOIN")
        ann.login()
        database, unlimited = bot.data / "mediabot.db", resource.RLIM_INFINITY
        assert ann.ask("!chanset -DidYouMean") == "#lab is now -DidYouMean."
        resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE, (4096, unlimited))
        assert ann.ask("!chanset +LangFR") == "That failed: the disk is failing or full."
        assert ann.ask("!echo during") == "during"
        resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        assert bot.stop() == 0
    assert query(database, "SELECT name FROM chanset") == [("DidYouMean",)]
    assert query(database, "SELECT count(*) FROM log WHERE text LIKE '%during'") == [(2,)]


def test_a_read_only_folder_is_named_and_can_still_be_backed_up(tmp_path):
    bot = BotProcess(tmp_path, free_port())
    bot.add_user("ann")
    bot.data.chmod(0o500)
    # Without its capabilities, root too is held to a folder's mode.
    powerless = [program("setpriv"), "--bounding-set=-all"] if os.geteuid() == 0 else []

    def run(*words):
        command = [*powerless, *MEDIABOT, *words, "--conf", bot.conf]
        done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=60)
        return done.returncode, (done.stdout + done.stderr).replace(str(bot.data), "DATA")

    try:
        assert run("run")[0] == 78
        assert "DATA/mediabot.db: this user cannot write it" in run("user", "list")[1]
        assert "cannot write DATA\n" in run("doctor")[1]
        assert run("backup") == (1, "mediabot: cannot back up to DATA/backups: Permission denied\n")
        assert run("backup", tmp_path / "elsewhere")[0] == 0
    finally:
        bot.data.chmod(0o700)


def test_a_missing_ca_file_is_named_and_never_costs_a_link(server, ann, tmp_path):
    secure = f"[connection]\nCONN_TLS=1\nCONN_PORT={server.tls_port}\nCONN_CA_FILE="
    with BotProcess(tmp_path, server.port, f"{secure}ca.crt").start() as bot:
        bot.wait_for_output(r"cannot use the CA file \S+ca.crt: No such file or directory")
        (tmp_path / "ca.crt").write_bytes(server.certificates.ca.read_bytes())
        ann.expect(":mediabot.* JOIN")
        bot.reload(f"{secure}typo.crt")
        assert f"CONN_CA_FILE: cannot read {tmp_path}/typo.crt" in bot.output
        assert ann.ask("!echo here") == "here"
        assert bot.output.count("connected as") == 1
        bot.stop()


def test_a_system_with_no_roots_is_told_what_to_install(tmp_path):
    bot = BotProcess(tmp_path, free_port(), "[connection]\nCONN_TLS=1")
    bare = {"SSL_CERT_FILE": str(tmp_path / "none"), "SSL_CERT_DIR": str(tmp_path / "none")}
    assert "install ca-certificates" in mediabot("doctor", "--conf", bot.conf, env=bare).stdout
