import contextlib
import json
import os
import socket
import stat
import subprocess
import time

import pytest

from mediabot.adapters.sockets import UNSENT_MAX_BYTES
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import OWN_USER, Endpoint, Tls
from mediabot.runtime.tasks import Future, within
from mediabot.web import control
from tests.support.certificates import Certificates
from tests.support.outside import free_port


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


def echo_through(real, server, client, data):
    """Send data to an echoing listener. Return what came back and whom the listener saw."""
    reactor, world = real
    received, peers, complete = bytearray(), [], Future()

    def serve(stream):
        peers.append(stream.peer)
        stream.start(stream.write, lambda _: None)

    def collect(piece):
        received.extend(piece)
        if len(received) == len(data):
            complete.succeed(None)

    async def flow():
        stream = await world.sockets.connect(client)
        stream.start(collect, lambda cause: complete.fail(AssertionError(cause)))
        stream.write(data)
        await within(world.loop, 20, complete)
        stream.close()

    listener = world.sockets.listen(server, serve)
    try:
        reactor.run(flow())
    finally:
        listener.close()
    return bytes(received), peers


@pytest.mark.parametrize("secure", [False, True])
@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_a_large_exchange_arrives_whole(real, certificates, host, secure):
    if host == "::1" and not has_ipv6():
        pytest.skip("this machine has no IPv6 loopback")
    port, data = free_port(), bytes(range(256)) * 800
    identity = Tls(certificate=str(certificates.server), key=str(certificates.server_key))
    server = Endpoint(host, port, identity if secure else None)
    client = Endpoint(host, port, Tls(str(certificates.ca)) if secure else None)
    assert echo_through(real, server, client, data) == (data, [host])


def test_it_connects_from_the_bind_address(real):
    server = Endpoint("127.0.0.1", free_port())
    assert echo_through(real, server, server._replace(bind="127.0.0.2"), b"x")[1] == ["127.0.0.2"]


@pytest.mark.invariant
def test_a_certificate_for_another_name_is_rejected(real, certificates):
    identity = Tls(certificate=str(certificates.server), key=str(certificates.server_key))
    server = Endpoint("127.0.0.2", free_port(), identity)
    with pytest.raises(Unavailable, match=r"certificate rejected.*mismatch"):
        echo_through(real, server, server._replace(tls=Tls(str(certificates.ca))), b"x")


def test_a_peer_that_never_reads_is_dropped(real):
    reactor, world = real
    dropped = Future()

    async def flow(port):
        stream = await world.sockets.connect(Endpoint("127.0.0.1", port))
        stream.start(lambda _: None, dropped.succeed)
        for _ in range(200):
            stream.write(b"x" * UNSENT_MAX_BYTES)
        return await within(world.loop, 20, dropped)

    with socket.create_server(("127.0.0.1", 0)) as deaf:
        assert "stopped reading" in reactor.run(flow(deaf.getsockname()[1]))


def test_a_paused_stream_is_read_only_afterwards(real):
    reactor, world = real
    endpoint, received, resumed, sent = (
        Endpoint("127.0.0.1", free_port()),
        Future(),
        Future(),
        Future(),
    )

    def serve(stream):
        stream.write(b"early")
        stream.close()
        sent.succeed(None)

    async def flow():
        stream = await world.sockets.connect(endpoint)
        stream.start(received.succeed, lambda _: None)
        stream.pause(resumed)
        await within(world.loop, 20, sent)
        await world.workers(1).run(lambda: None)  # The selector looks at least once.
        assert not received.done
        resumed.succeed(None)
        assert await within(world.loop, 20, received) == b"early"
        stream.close()

    with contextlib.closing(world.sockets.listen(endpoint, serve)):
        reactor.run(flow())


@pytest.mark.parametrize("folder", ["short", "long" * 40])
def test_a_unix_socket_replaces_a_stale_one_and_knows_its_own_user(real, tmp_path, folder):
    reactor, world = real
    (tmp_path / folder).mkdir()
    path = tmp_path / folder / "test.sock"
    path.touch()

    def serve(stream):
        answer = json.dumps({"status": 200, "text": stream.peer, "body": "x" * (1 << 20)})
        stream.start(lambda _: stream.write(f"{answer}\n".encode()), lambda _: None)

    async def flow():
        return await world.workers(1).run(lambda: control.ask(str(path), {}))

    with contextlib.closing(world.sockets.listen_locally(str(path), 0o660, serve)):
        assert stat.S_IMODE(path.stat().st_mode) == 0o660
        reply = reactor.run(flow())
    assert (reply.text, len(reply.body), path.exists()) == (OWN_USER, 1 << 20, False)
    with pytest.raises(Unavailable, match="no bot is running"):
        control.ask(str(path), {})


@pytest.mark.parametrize("trusted_in", ["folder", "bundle", None])
def test_the_systems_roots_are_read_from_debians_folder_or_its_bundle(
    real, certificates, tmp_path, monkeypatch, trusted_in
):
    own, bundle = certificates.ca.read_text(), tmp_path / "ca-certificates.crt"
    other = Certificates(tmp_path).ca.read_text()
    command = ["openssl", "x509", "-hash", "-noout", "-in", certificates.ca]
    name = subprocess.check_output(command, text=True).strip()
    bundle.write_text(own if trusted_in == "bundle" else other)
    (tmp_path / f"{name}.0").write_text(own if trusted_in == "folder" else other)
    os.utime(bundle, (0, time.time() + (60 if trusted_in == "bundle" else -60)))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    monkeypatch.setenv("SSL_CERT_FILE", str(bundle))
    identity = Tls(certificate=str(certificates.server), key=str(certificates.server_key))
    server = Endpoint("127.0.0.1", free_port(), identity)
    with contextlib.nullcontext() if trusted_in else pytest.raises(Unavailable, match="rejected"):
        assert echo_through(real, server, server._replace(tls=Tls()), b"x")[0] == b"x"
