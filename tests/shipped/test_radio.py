import pytest

from tests.support.outside import ROOT


def source(mount, listeners=0, **more):
    url, start = f"http://localhost:8000{mount}", "Fri, 01 Jan 2027 00:00:00 +0000"
    return {"listenurl": url, "listeners": listeners, "stream_start": start, **more}


@pytest.fixture
def ask(make_bot):
    def ask(command, sources, settings=""):
        settings = f"[plugins.radio]\nSTATUS_URL=http://127.0.0.1:1/\n{settings}"
        bot = make_bot(settings, plugin=ROOT / "plugins/radio")
        bot.tell("ann", command)
        assert bot.http.take().request.url == "http://127.0.0.1:1/status-json.xsl"
        bot.http.take().respond(sources if isinstance(sources, str) else {"icestats": sources})
        (line,) = bot.said()
        assert bot.tell("ben", command) in ([line], [])
        return line

    return ask


def test_song_describes_the_busiest_stream_or_the_chosen_one(ask):
    both = {
        "source": [source("/a.mp3", 1, title="One"), source("/b.ogg", 2, artist="B", title="Two")]
    }
    assert ask("!song", both) == "Now playing: B - Two"
    assert ask("!song", both, "MOUNT=a.mp3\nPUBLIC_URL=http://radio.example/") == (
        "Now playing: One | Listen: http://radio.example/a.mp3"
    )
    assert ask("!song", both, "MOUNT=/c.mp3") == "The radio is off the air."
    assert ask("!listeners", both) == "The radio has 3 listeners. On /b.ogg: 2."


@pytest.mark.parametrize("status", [{}, {"source": {"listenurl": "http://localhost/idle"}}])
def test_a_server_with_no_source_is_off_the_air(ask, status):
    assert ask("!song", status) == ask("!listeners", status) == "The radio is off the air."


def test_a_title_stays_one_line_of_text(ask):
    status = {"source": source("/a", title="Caf&#233;&#13;&#10;QUIT \x01R&B\x01")}
    assert ask("!song", status) == "Now playing: Café QUIT R&B"


@pytest.mark.parametrize("body", ["<html>", "[]", '{"icestats": {"source": [null]}}'])
def test_another_page_is_the_servers_fault(ask, body):
    assert ask("!song", body) == "That failed: unexpected answer."
