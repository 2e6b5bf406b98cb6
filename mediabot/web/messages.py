"""Requests and responses, apart from any socket."""

import gzip
import json
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple
from urllib.parse import parse_qsl

FIELDS_MAX = 20  # In a query or a form. More is a bad request.

HTML = "text/html; charset=utf-8"
JSON = "application/json"


class Response:
    def __init__(
        self,
        body: bytes,
        content_type: str,
        status: int = 200,
        headers: Mapping[str, str] | None = None,
        *,
        public: bool = False,
    ) -> None:
        self.body = body
        self.status = status
        self.headers = {"Content-Type": content_type, **(headers or {})}
        # Only public responses are compressed, since a compressed length can reveal a secret.
        self.public = public

    @cached_property
    def compressed(self) -> bytes:
        return gzip.compress(self.body, compresslevel=3, mtime=0)


def json_response(value: object, status: int = 200) -> Response:
    text = json.dumps(value, separators=(",", ":"), check_circular=False)
    return Response(text.encode(), JSON, status, public=True)


def redirect(place: str, headers: Mapping[str, str] | None = None) -> Response:
    """`place` is relative, as is every link, so that a proxy may add any prefix."""
    return Response(b"", HTML, 303, {"Location": place, **(headers or {})})


class Rejection(Exception):
    """A request that cannot be served. `code` is for programs and `detail` for people."""

    def __init__(self, status: int, code: str, detail: str = "") -> None:
        super().__init__(detail or code)
        self.status = status
        self.code = code
        self.detail = detail

    def response(self) -> Response:
        about = {"detail": self.detail} if self.detail else {}
        return json_response({"error": self.code, **about}, self.status)


class Request(NamedTuple):
    method: str  # GET or POST. HEAD arrives as GET.
    path: str
    query: Mapping[str, str]
    headers: Mapping[str, str]  # Names in lower case; repeats are joined by commas.
    body: bytes
    peer: str

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    def cookie(self, name: str) -> str:
        # `http.cookies` gives up at the first odd cookie of any other program on the host.
        pairs = (pair.strip().partition("=") for pair in self.headers.get("cookie", "").split(";"))
        return next((value for key, _, value in pairs if key == name), "")

    def require(self, method: str) -> None:
        if self.method != method:
            raise Rejection(405, "method_not_allowed", f"this address takes {method}")


def parse_fields(text: str) -> dict[str, str]:
    try:
        return dict(parse_qsl(text, max_num_fields=FIELDS_MAX))
    except ValueError as error:
        raise Rejection(400, "invalid_request", f"more than {FIELDS_MAX} fields") from error
