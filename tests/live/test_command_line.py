import signal
import socket
import subprocess

import pytest

from mediabot.testing.harness import PASSWORD
from tests.support.live import ENVIRONMENT, MEDIABOT, BotProcess, mediabot
from tests.support.outside import ROOT, program

BUSY_PLUGIN = """
import atexit, ssl, threading
from mediabot.plugin import Feature, Text

feature = Feature("busy", Text("busy", "occupé"))
atexit.register(print, "last words", end="")

def load_roots():
    while True:
        ssl.create_default_context()

for _ in range(4):
    threading.Thread(target=load_roots, daemon=True).start()
"""


def test_make_run_with_nothing_starts_a_practice_channel(tmp_path):
    done = subprocess.run(
        [program("make"), "-s", "-f", ROOT / "Makefile", "run"],
        input="/as cleo hello\n!seen cleo\n/msg whoami\n/as ben !die",
        cwd=tmp_path,
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (0, "", [])
    for answer in ['saying "hello"', "You are you (Owner).", "Log in first"]:
        assert answer in done.stdout


def test_check_and_run_name_the_fault(tmp_path):
    (tmp_path / "mediabot.conf").write_text("[connection]\nCONN_SERVER=127.0.0.1\nCONN_PORT=x\n")
    for subcommand in ("check", "run"):
        done = mediabot(subcommand, cwd=tmp_path)
        assert done.returncode == 78
        assert "mediabot.conf:3: CONN_PORT: expected" in done.stderr


@pytest.mark.parametrize(
    "url", ["http://127.0.0.1/#a", "irc://127.0.0.1:99999/#a", "irc://9@127.0.0.1"]
)
def test_a_bad_url_writes_nothing(tmp_path, url):
    done = mediabot("run", url, cwd=tmp_path)
    assert (done.returncode, "expected" in done.stderr, list(tmp_path.iterdir())) == (78, True, [])


def test_accounts_from_the_command_line(tmp_path):
    (tmp_path / "mediabot.conf").touch()

    def user(*words, password=PASSWORD):
        done = mediabot("user", *words, "--password-stdin", stdin=f"{password}\r\n", cwd=tmp_path)
        return done.returncode, done.stdout + done.stderr

    assert user("add", "ann", "--level", "owner") == (0, "added ann as Owner\n")
    assert user("add", "ANN") == (1, "mediabot: The account ANN already exists.\n")
    assert user("passwd", "ann", password="short")[0] == user("passwd", "ben")[0] == 1
    assert user("passwd", "Ann")[0] == 0
    assert user("list")[1].split()[:2] == ["ann", "Owner"]


def test_sigterm_ends_it_while_a_tls_handshake_hangs(tmp_path):
    for _ in range(10):  # The signal races the thread that is loading the system's roots.
        with socket.create_server(("127.0.0.1", 0)) as silent:
            bot = BotProcess(tmp_path, silent.getsockname()[1], "[connection]\nCONN_TLS=1")
            with bot.start(), silent.accept()[0]:
                assert bot.stop() == 0


def test_ctrl_c_ends_a_question_quietly(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(30)
        url = f"https://127.0.0.1:{silent.getsockname()[1]}/v1"
        (tmp_path / "mediabot.conf").write_text(f"[local]\nBASE_URL={url}")
        asking = subprocess.Popen(
            [*MEDIABOT, "ask", "why is the sky blue?"],
            cwd=tmp_path,
            env=ENVIRONMENT,
            stderr=subprocess.PIPE,
            # A suite that runs in a shell's background inherits SIGINT as ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        with asking, silent.accept()[0]:
            asking.send_signal(signal.SIGINT)
            assert (asking.communicate(timeout=30)[1], asking.returncode) == (b"", 130)


def test_it_ends_cleanly_and_with_all_its_output_while_threads_are_inside_openssl(tmp_path):
    (tmp_path / "mediabot.conf").write_text("[plugins]\nAUTOLOAD=1\nENABLED=busy")
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/busy.py").write_text(BUSY_PLUGIN)
    done = mediabot("try", cwd=tmp_path)
    assert (done.returncode, done.stderr, done.stdout[-10:]) == (0, "", "last words")


def test_alone_it_lists_its_subcommands():
    done = mediabot()
    assert (done.returncode, "practice channel" in done.stdout) == (0, True)


@pytest.mark.invariant
def test_practice_neither_records_nor_publishes_its_made_up_counts(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        (tmp_path / "mediabot.conf").write_text(
            "[connection]\nCONN_SERVER=127.0.0.1:1\n[network_stats]\nENABLED=1\n"
            f"OUTPUT_FILE=counts.json\nPUBLISH_TOKEN={'t' * 40}\n"
            f"PUBLISH_URL=http://127.0.0.1:{hub.getsockname()[1]}/network-stats-api/ingest/owls"
        )
        done = mediabot("try", cwd=tmp_path, stdin="!lusers refresh\n!version\n")
        assert "Users 4" in done.stdout
        assert [path.name for path in tmp_path.iterdir()] == ["mediabot.conf"]
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()
