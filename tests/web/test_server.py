import contextlib
import socket
import threading

import pytest

from mediabot.adapters.clock import SystemClock
from mediabot.web import server
from tests.support.outside import wait_until
from tests.support.site import HUB, INGEST, serving

HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"
POST = f"POST {INGEST} HTTP/1.1\r\n".encode()


def connect(hub):
    return socket.create_connection(("127.0.0.1", hub.port), 20)


def everything(client):
    with client.makefile("rb") as incoming:
        return incoming.read()


@pytest.mark.parametrize(
    ("sent", "status", "code"),
    [
        (b"hello\r\n\r\n", 400, "invalid_request"),
        (b"GET / HTTP/3.0\r\n\r\n", 400, "invalid_request"),
        (b"GET / HTTP/1.1\r\nHost: loc", 400, "invalid_request"),
        (b"GET /?" + b"a=1&" * 30 + b" HTTP/1.1\r\n\r\n", 400, "invalid_request"),
        (b"DELETE / HTTP/1.1\r\n\r\n", 405, "method_not_allowed"),
        (b"GET /" + b"a" * 70_000 + b" HTTP/1.1\r\n\r\n", 431, "too_large"),
        (b"GET / HTTP/1.1\r\n" + (b"A: " + b"a" * 900 + b"\r\n") * 30, 431, "too_large"),
        (POST + b"\r\n", 400, "invalid_length"),
        (POST + b"Content-Length: -1\r\n\r\n", 400, "invalid_length"),
        (POST + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\n{}", 400, "invalid_length"),
        (POST + b"Transfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400, "invalid_length"),
        (POST + b"Content-Length: 9\r\n\r\n{}", 400, "incomplete_body"),
        (POST + b"Expect: 100-continue\r\nContent-Length: 999999\r\n\r\n", 413, "too_large"),
    ],
    ids=range(13),
)
def test_a_bad_request_gets_a_clear_answer(hub, sent, status, code):
    with connect(hub) as client:
        client.sendall(sent)
        client.shutdown(socket.SHUT_WR)
        answer = everything(client)
    assert answer.startswith(b"HTTP/1.1 %d " % status)
    assert f'"error":"{code}"'.encode() in answer


def test_one_connection_serves_several_requests(hub):
    with connect(hub) as client:
        client.sendall(HEALTH * 3)
        client.shutdown(socket.SHUT_WR)
        assert everything(client).count(b'{"ok":true}') == 3


@pytest.mark.invariant
@pytest.mark.parametrize(
    "opening", [b"", b"GET / HT", POST + b"Content-Length: 9\r\n\r\n{", HEALTH]
)
def test_slow_and_idle_clients_lock_nobody_out(hub, monkeypatch, opening):
    monkeypatch.setattr(server, "CONNECTIONS_MAX", 8)
    monkeypatch.setattr(server, "REQUEST_SECONDS", 600)
    monkeypatch.setattr(server, "GRACE_SECONDS", 0)
    threads = threading.active_count()
    with contextlib.ExitStack() as stack:
        for _ in range(40):
            stack.enter_context(connect(hub)).sendall(opening)
        assert hub.json("/health") == {"ok": True}
        wait_until(lambda: threading.active_count() <= threads + 8, "threads to end")


def test_a_trickle_does_not_extend_the_deadline(tmp_path, monkeypatch):
    monkeypatch.setattr(server, "REQUEST_SECONDS", 0.3)
    (conf := tmp_path / "hub.conf").write_text(HUB)
    with serving(conf, SystemClock()) as hub, connect(hub) as client:
        client.settimeout(0.02)

        def answer():
            client.sendall(b"G")
            with contextlib.suppress(TimeoutError):
                return client.recv(4096)

        assert wait_until(answer, "the refusal").startswith(b"HTTP/1.1 408 ")


def test_more_clients_than_threads_wait_their_turn(hub, monkeypatch):
    monkeypatch.setattr(server, "CONNECTIONS_MAX", 4)
    monkeypatch.setattr(server, "GRACE_SECONDS", 600)
    answer, release, working = hub.server.answer, threading.Event(), []
    hub.server.answer = lambda request: (working.append(1), release.wait(), answer(request))[-1]
    with contextlib.ExitStack() as stack:
        clients = []
        for number in range(1, 21):
            clients.append(stack.enter_context(connect(hub)))
            clients[-1].sendall(b"GET /health HTTP/1.0\r\n\r\n")
            wait_until(lambda n=number: len(working) == min(n, 4), "a thread to take it")
        release.set()
        assert all(everything(client).endswith(b'{"ok":true}') for client in clients)


def test_a_bug_is_logged_and_shows_nothing(hub, bugs):
    hub.server.answer = lambda request: {}["secret"]
    reply = hub.get("/")
    assert (reply.status, reply.text) == (500, '{"error":"internal_error"}')
    assert "KeyError" in bugs.pop()
