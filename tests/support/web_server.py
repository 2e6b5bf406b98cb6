"""An HTTP or HTTPS server on loopback, whose one handler the test writes."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        with contextlib.suppress(ConnectionError):
            self.server.handle(self)

    do_POST = do_GET  # noqa: N815

    def respond(self, body=b"", status=200, headers=None):
        """Answer with bytes, text, or anything that JSON can hold."""
        if not isinstance(body, bytes | str):
            body, headers = (
                json.dumps(body),
                {"Content-Type": "application/json", **(headers or {})},
            )
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class WebServer(ThreadingHTTPServer):
    """Use it in a `with`. `handle(exchange)` reads `.path`, `.headers`, `.body`, and responds.

    A handler that must hang waits for `closing`.
    """

    def __init__(self, handle, certificates=None):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.handle = handle
        self.requests = []
        self.closing = threading.Event()
        self.port = self.server_address[1]
        self.url = f"{'https' if certificates else 'http'}://127.0.0.1:{self.port}"
        if certificates:
            self.socket = certificates.server_context().wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
