"""The real child process, and `mediabot feed`."""

import json
import shutil
import subprocess
import sys

import pytest

from mediabot.runtime.errors import Unavailable
from mediabot.services.markup import runner
from tests.support.feeds import rss
from tests.support.live import mediabot
from tests.support.outside import ROOT
from tests.support.web_server import WebServer

READ = {"title": "News", "items": [{"id": "é", "title": "é", "link": "https://news.test/é"}]}


def failure(real, body):
    reactor, world = real
    with pytest.raises(Unavailable) as caught:
        reactor.run(runner.parse_feed(world.processes, body))
    return caught.value


@pytest.mark.invariant
def test_a_slow_parse_is_killed(real, monkeypatch):
    monkeypatch.setattr(runner, "PARSE_SECONDS", 0.1)
    monkeypatch.setattr(runner, "COMMAND", (sys.executable, "-c", "while True: pass"))
    assert "timeout" in str(failure(real, b"<a>"))


@pytest.mark.invariant
def test_the_child_has_a_memory_limit(real):
    # One wide character makes the text four times the size of the bytes.
    assert "memory" in str(failure(real, b"a" * (60 << 20) + "🦉".encode()))


def test_a_child_that_dies_is_a_failure(real, monkeypatch):
    monkeypatch.setattr(runner, "COMMAND", (sys.executable, "-c", "raise SystemExit(3)"))
    assert failure(real, b"").reason == "parser_failed"


def test_the_child_runs_from_an_installed_copy_and_ignores_its_neighbours(tmp_path):
    packages = tmp_path / "site packages"
    shutil.copytree(ROOT / "mediabot", packages / "mediabot")
    for folder in (packages, tmp_path):
        (folder / "html.py").write_text("raise SystemExit(9)")
    (tmp_path / "a.xml").write_text(rss("é"), encoding="utf-8")
    start = f"import sys; sys.path.append({str(packages)!r}); import mediabot.__main__"
    command = [sys.executable, "-I", "-S", "-c", start, "feed", "a.xml", "--json"]
    assert json.loads(subprocess.check_output(command, cwd=tmp_path, env={})) == READ


def test_the_command_reads_a_file_or_names_the_cause(tmp_path):
    (tmp_path / "a.xml").write_text(rss("a"))
    (tmp_path / "page").write_text("<html>")
    (tmp_path / "huge").write_bytes(b" " * (9 << 20))
    assert mediabot("feed", "a.xml", cwd=tmp_path).stdout == "News\n- a https://news.test/a\n"
    for name, cause in {"page": "not an RSS", "huge": "over", "gone": "No such file"}.items():
        done = mediabot("feed", name, "--json", cwd=tmp_path)
        assert (done.returncode, done.stdout, cause in done.stderr) == (1, "", True)


def test_a_reader_that_stops_early_causes_no_traceback(tmp_path):
    (tmp_path / "a.xml").write_text(rss(*(f"{'n' * 200}{number}" for number in range(500))))
    command = [sys.executable, "-m", "mediabot", "feed", tmp_path / "a.xml"]
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)


def test_the_command_keeps_the_bots_rules_for_urls(tmp_path):
    body, headers = rss("<item><link>1</link></item>"), {"Content-Location": "/news/all.xml"}
    with WebServer(lambda exchange: exchange.respond(body, headers=headers)) as server:
        assert "ALLOW_HOSTS" in mediabot("feed", server.url, cwd=tmp_path).stderr
        assert not server.requests
        (tmp_path / "mediabot.conf").write_text(f"[fetch]\nALLOW_HOSTS=127.0.0.1:{server.port}")
        done = mediabot("feed", server.url, "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["items"][0]["link"] == f"{server.url}/news/1"
