"""JSON over HTTP, and the kinds of failure that every outside service shares.

Nothing in a reply is trusted to have its documented type. A `Failure` holds a status and a
code, and never a service's own message, which can echo the question or the key.
"""

import contextlib
import json
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Request, Response, World
from mediabot.services.timestamps import timestamp

COUNT_MAX = 10**9

_CODE = re.compile(r"[\w./:@-]{1,100}", re.ASCII)
_BY_STATUS = {
    401: "access",
    402: "quota",
    403: "access",
    404: "model",
    408: "service",
    409: "service",
    429: "rate",
}
_BY_CLIENT_REASON = {
    "tls": "tls",
    "bad_header": "access",
    "bad_url": "request",
    "too_large": "unusable",
}


class Failure(Unavailable):
    """`reason` is service, transport, tls, access, quota, rate, model, request or unusable."""

    def __init__(self, reason: str, code: str = "", status: int = 0, delay: float = 0) -> None:
        super().__init__(reason, f"{reason} ({code})" if code else reason)
        self.code = code
        self.status = status
        self.delay = delay  # Seconds that the service asks us to wait.
        self.retry = reason in {"service", "transport", "rate"}


# Given an error's status and body, it returns the failure that they describe.
Classifier = Callable[[int, object], Failure]


def dig(value: object, *path: str | int) -> object:
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def text_at(value: object, *path: str | int) -> str:
    found = dig(value, *path)
    # JSON can hold half of a surrogate pair, which nothing downstream can encode.
    return found.encode(errors="ignore").decode() if isinstance(found, str) else ""


def list_at(value: object, *path: str | int) -> list[object]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def count_at(value: object, *path: str | int) -> int:
    found = dig(value, *path)
    return found if isinstance(found, int) and 0 <= found <= COUNT_MAX else 0


def code_at(value: object, *path: str | int) -> str:
    """Return a field only if it has the form of an identifier, and so is fit for a log."""
    found = text_at(value, *path)
    return found if _CODE.fullmatch(found) else ""


def parse(data: bytes | str) -> object:
    """Return what JSON holds, or None."""
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None


def object_in(text: str) -> object:
    """Return the JSON object in a model's reply, which may have wrapped it in a code fence."""
    return parse(text[text.find("{") : text.rfind("}") + 1])


def encode(document: object) -> str:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


def post(url: str, headers: Mapping[str, str], body: object, seconds: float) -> Request:
    data = encode(body).encode(errors="replace")
    return Request(url, {"Content-Type": "application/json", **headers}, data, seconds)


def by_status(status: int, code: str = "") -> Failure:
    return Failure(_BY_STATUS.get(status, "service" if status >= 500 else "request"), code, status)


def seconds_in(text: str) -> float:
    """Read a delay. One that is malformed, negative or endless counts as none."""
    with contextlib.suppress(ValueError):
        if math.isfinite(seconds := float(text)):
            return max(0.0, seconds)
    return 0.0


async def exchange(world: World, request: Request, classify: Classifier) -> dict[str, Any]:
    """Return the JSON object of a successful reply, or raise a `Failure`."""
    try:
        response = await world.http.send(request)
    except Unavailable as error:
        raise Failure(_BY_CLIENT_REASON.get(error.reason, "transport"), error.reason) from error
    body = parse(response.body)
    if not 200 <= response.status < 300:
        failure = classify(response.status, body)
        failure.delay = _asked_delay(response, world.loop.clock.time()) or failure.delay
        advice = response.headers.get("x-should-retry")
        failure.retry = {"true": True, "false": False}.get(advice or "", failure.retry)
        raise failure
    if not isinstance(body, dict):
        raise Failure("unusable", "not_json", response.status)
    return body


def _asked_delay(response: Response, now: float) -> float:
    after = response.headers.get("retry-after", "")
    if delay := seconds_in(response.headers.get("retry-after-ms", "")) / 1000 or seconds_in(after):
        return delay
    return max(0.0, (timestamp(after) or now) - now)
