"""Debian's Icecast on loopback, with the clients that feed it and listen to it."""

import base64
import contextlib
import shutil
import socket
from urllib.parse import urlencode

from tests.support.ircd import Ircd

SETTINGS = """\
<icecast>
  <hostname>localhost</hostname>
  <limits><sources>4</sources><source-timeout>120</source-timeout></limits>
  <authentication><source-password>sesame</source-password></authentication>
  <listen-socket><port>$port</port><bind-address>127.0.0.1</bind-address></listen-socket>
  <mount><mount-name>/idle.mp3</mount-name></mount>
  <paths><logdir>$work</logdir><webroot>$work</webroot><adminroot>$work</adminroot></paths>
  <logging><accesslog>-</accesslog><errorlog>-</errorlog></logging>
</icecast>
"""
LOGIN = "Authorization: Basic " + base64.b64encode(b"source:sesame").decode()


class Icecast(Ircd):
    def __init__(self):
        super().__init__("icecast")
        self._clients = contextlib.ExitStack()
        self._sources = {}

    def start(self):
        (self._work / "icecast.xml").write_text(self._fill(SETTINGS))
        # The package's own web folder is made of links into /etc.
        shutil.copy(self._root / "etc/icecast2/web/status-json.xsl", self._work)
        shutil.copy(self._root / "usr/share/icecast2/web/xml2json.xslt", self._work)
        super().start()

    def stop(self):
        self._clients.close()
        super().stop()

    def broadcast(self, mount):
        source = self._sources[mount] = self._request(
            f"PUT {mount}", LOGIN, "Content-Type: audio/mpeg"
        )
        assert b" 200 " in source.recv(4096)
        source.sendall(bytes(8192))

    def listen(self, mount):
        assert b" 200 " in self._request(f"GET {mount}").recv(4096)

    def set_title(self, mount, title):
        query = urlencode({"mode": "updinfo", "mount": mount, "song": title, "charset": "UTF-8"})
        assert b" 200 " in self._request(f"GET /admin/metadata?{query}", LOGIN).recv(4096)
        self._sources[mount].sendall(bytes(8192))  # A title takes effect with the next sound.

    def _request(self, line, *headers):
        client = self._clients.enter_context(socket.create_connection(("127.0.0.1", self.port), 20))
        client.sendall("\r\n".join([f"{line} HTTP/1.0", *headers, "", ""]).encode())
        return client

    def _greeting(self):
        """For its first moments, the status is incomplete and is not JSON."""
        if self._processes[-1].poll() is not None:  # Now and then it ends as it starts.
            self._spawn(self.name)
        with contextlib.suppress(OSError):
            return b'"admin"' in self._request("GET /status-json.xsl").makefile("rb").read()
        return False
