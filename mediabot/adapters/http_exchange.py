"""One blocking HTTP exchange on `urllib`, with its redirects.

The address that is checked is the address connected to. No proxy is used, no credential
follows a redirect, and no error repeats a URL or a header, which may hold a key. A cookie that a
redirect sets lasts for that exchange only.
"""

import contextlib
import functools
import http.client
import ipaddress
import re
import socket
import ssl
import threading
import urllib.error
import urllib.request
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urljoin, urlsplit, urlunsplit

from mediabot import __version__
from mediabot.adapters import tls
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Request, Response, Tls

if TYPE_CHECKING:
    from http.cookiejar import CookieJar

USER_AGENT = f"Mediabot/{__version__} (IRC bot)"
URL_MAX_CHARS = 8192
CONNECT_SECONDS = 5  # For each address but the last, which gets all the time left.
PIECE_BYTES = 1 << 16
_IRC_PORTS = frozenset({*range(6660, 6670), 6679, 6697, 7000})
_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_KEPT_ON_REDIRECT = frozenset(
    {"accept", "accept-encoding", "accept-language", "user-agent"}
    | {"if-none-match", "if-modified-since"}
)
_URL_PUNCTUATION = "%/:=&?~+!$,;'@()*[]"
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ipaddress.ip_network("192.0.0.0/24")  # Python 3.11.2 calls most global.


def is_public(text: str) -> bool:
    """Tell whether an address is on the public internet, IPv4 inside IPv6 included."""
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        if inner := address.ipv4_mapped or address.sixtofour:
            return is_public(str(inner))
        if address in _NAT64:
            return is_public(str(ipaddress.IPv4Address(address.packed[-4:])))
        return address in _GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS


def is_web_port(port: int) -> bool:
    """A request to a mail or IRC server could get the bot's address banned there."""
    return port in {80, 443} or (port >= 1024 and port not in _IRC_PORTS)


@functools.lru_cache(maxsize=8)
def _context(ca_file: str) -> ssl.SSLContext:
    return tls.client_context(Tls(ca_file))


def _for_the_wire(url: str) -> str:
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        path, query = quote(parts.path, _URL_PUNCTUATION), quote(parts.query, _URL_PUNCTUATION)
    except ValueError as error:
        raise Unavailable("bad_url", "the URL is malformed") from error
    if parts.scheme not in {"http", "https"} or not host or len(url) > URL_MAX_CHARS:
        raise Unavailable("bad_url", "not an http or https URL")
    if not re.fullmatch(r"[\w.:-]+", host):
        raise Unavailable("bad_url", "the URL's host is malformed")
    if parts.username is not None:
        raise Unavailable("bad_url", "a URL may not hold a user name or password")
    place = (f"[{host}]" if ":" in host else host) + ("" if port is None else f":{port}")
    return urlunsplit((parts.scheme, place, path, query, ""))


class Exchange(urllib.request.AbstractHTTPHandler):
    def __init__(self, request: Request, resolver: Callable[[str, int], list[str]]) -> None:
        super().__init__()
        self._request = request
        self._resolver = resolver
        self._lock = threading.Lock()
        self._aborted = False
        self._cookies: CookieJar | None = None
        self._handle: socket.socket | None = None

    def run(self) -> Response:
        url, headers = self._request.url, self._request.headers
        for _ in range(self._request.redirects + 1):
            response = self._fetch(_for_the_wire(url), headers)
            if not self._follows(response.status, response.headers):
                return response
            # `http.client` reads headers as Latin-1; this gives the server its own bytes back.
            location = quote(response.headers["location"], _URL_PUNCTUATION + "#", "latin-1")
            try:
                url = urljoin(response.url, location)
            except ValueError as error:
                raise Unavailable("bad_url", "the redirect is malformed") from error
            headers = {key: headers[key] for key in headers if key.lower() in _KEPT_ON_REDIRECT}
        raise Unavailable("too_many_redirects")

    def abort(self) -> None:
        """From any thread: break off whatever the exchange is waiting for."""
        with self._lock, contextlib.suppress(OSError):
            self._aborted = True
            if self._handle:
                self._handle.shutdown(socket.SHUT_RDWR)

    def _follows(self, status: int, headers: Mapping[str, str]) -> bool:
        may = self._request.redirects > 0 and self._request.body is None
        return may and status in _REDIRECTS and "location" in headers

    def _fetch(self, url: str, headers: Mapping[str, str]) -> Response:
        if not all(value.isascii() and value.isprintable() for value in headers.values()):
            raise Unavailable("bad_header", "a header or key holds a character HTTP forbids")
        outgoing = urllib.request.Request(
            url, self._request.body, {"User-Agent": USER_AGENT, **headers}
        )
        outgoing.timeout = self._request.seconds
        try:
            if self._cookies:
                self._cookies.add_cookie_header(outgoing)
            with self.do_open(functools.partial(self._connection, outgoing.type), outgoing) as got:
                received = {name.lower(): value for name, value in got.headers.items()}
                if self._follows(got.status, received):
                    self._keep_cookies(got, outgoing)
                    return Response(got.status, received, b"", url)
                return Response(got.status, received, self._read(got), url)
        except (OSError, http.client.HTTPException, ValueError, zlib.error) as error:
            cause = error.reason if isinstance(error, urllib.error.URLError) else error
            raise _explain(cause) from error
        finally:
            self._hold(None)

    def _keep_cookies(self, got: http.client.HTTPResponse, asked: urllib.request.Request) -> None:
        if "Set-Cookie" in got.headers:
            from http.cookiejar import CookieJar  # Few exchanges need it.

            self._cookies = self._cookies or CookieJar()
            self._cookies.extract_cookies(got, asked)

    def _read(self, response: http.client.HTTPResponse) -> bytes:
        request, most = self._request, self._request.max_bytes
        kind = response.headers.get("Content-Type", "") and response.headers.get_content_type()
        if request.body_types and kind not in request.body_types:
            return b""
        too_large = Unavailable("too_large", f"the answer is over {most} bytes")
        if (response.length or 0) > most and not request.truncate:
            raise too_large
        body, marks, searched = bytearray(), list(request.stop_after), 0
        for piece in _pieces(response):
            body += piece
            if len(body) > most:
                if not request.truncate:
                    raise too_large
                return bytes(body[:most])
            while marks and (found := body[searched:].lower().find(marks[0])) >= 0:
                searched += found + len(marks.pop(0))
            if marks:
                searched = max(searched, len(body) - len(marks[0]))
            elif request.stop_after:
                break
        return bytes(body)

    def _connection(self, scheme: str, host: str, **options: Any) -> http.client.HTTPConnection:
        connection = (
            http.client.HTTPSConnection(host, context=_context(self._request.ca_file), **options)
            if scheme == "https"
            else http.client.HTTPConnection(host, **options)
        )
        connection._create_connection = self._connect  # type: ignore[attr-defined]
        return connection

    def _connect(self, place: tuple[str, int], seconds: float, _source: None) -> socket.socket:
        host, port = place
        self._hold(None)
        addresses = self._resolver(host, port)
        if not addresses:
            raise Unavailable("transport", "the name has no address")
        name = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        checked = self._request.public_only and name not in self._request.allow_hosts
        if checked and not all(map(is_public, addresses)):
            raise Unavailable("private_address", "that address is not on the public internet")
        if checked and not is_web_port(port):
            raise Unavailable("bad_url", f"port {port} is not for the web")
        for address in addresses[:-1]:
            with contextlib.suppress(OSError):
                return self._open(address, port, min(seconds, CONNECT_SECONDS))
        return self._open(addresses[-1], port, seconds)

    def _open(self, address: str, port: int, seconds: float) -> socket.socket:
        opened = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
        try:
            self._hold(opened)
            opened.settimeout(seconds)
            opened.connect((address, port))
        except BaseException:
            opened.close()
            raise
        opened.settimeout(self._request.seconds)
        return opened

    def _hold(self, opened: socket.socket | None) -> None:
        """Keep a second descriptor for `abort`, since TLS takes the first one over."""
        with self._lock:
            if self._handle:
                self._handle.close()
            self._handle = None
            if self._aborted:
                raise Unavailable("timeout")
            self._handle = opened.dup() if opened else None


def _pieces(response: http.client.HTTPResponse) -> Iterator[bytes]:
    """Yield the body as it comes, unzipped, in pieces of a bounded size."""
    zipped = response.headers.get("Content-Encoding", "").strip().lower() in {"gzip", "x-gzip"}
    unzipper, unfinished = zlib.decompressobj(zlib.MAX_WBITS | 16), False
    # Not `read`, which takes a negative chunk size as leave to read without limit.
    while piece := response.read1(PIECE_BYTES):
        if not zipped:
            yield piece
            continue
        while plain := unzipper.decompress(piece, PIECE_BYTES):
            yield plain
            piece = unzipper.unconsumed_tail
        if unzipper.eof:
            return
        unfinished = True
    if response.length or unfinished:
        raise http.client.IncompleteRead(b"")


def _explain(cause: object) -> Unavailable:
    if isinstance(cause, ssl.SSLCertVerificationError):
        return Unavailable("tls", f"certificate rejected: {cause.verify_message}")
    if isinstance(cause, ssl.SSLError):
        return Unavailable("tls", f"TLS failed ({cause.reason})")
    if isinstance(cause, TimeoutError):
        return Unavailable("timeout")
    if isinstance(cause, OSError):
        return Unavailable("transport", cause.strerror or "the connection was closed")
    if isinstance(cause, http.client.IncompleteRead):
        return Unavailable("transport", "the answer was cut short")
    return Unavailable("transport", "the answer is not valid HTTP")
