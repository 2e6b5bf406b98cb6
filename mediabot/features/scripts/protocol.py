"""The request that a script reads and the response that it writes.

A response gives a whole plan or none of it.
"""

import json
from collections.abc import Mapping, Sequence
from typing import NoReturn

from mediabot.plugin import Unavailable

from .actions import Action, Invalid, Scene, read_action, scalar

PROTOCOL = "mediabot-script-v1"
REQUEST_MAX_BYTES = 4 << 20
ACTIONS_MAX = 20

Data = Mapping[str, object]


class ScriptFailed(Exception):
    """The script says that it failed. Its `errors` are its own words."""

    def __init__(self, errors: Sequence[str]) -> None:
        super().__init__("the script reported a failure")
        self.errors = errors


def data_of(channel: str, nick: str, args: Sequence[str] = (), **fields: str) -> dict[str, object]:
    """Return a request's `data`. An empty `message` or `topic` is left out."""
    given = {name: text for name, text in fields.items() if text or name in {"ident", "host"}}
    return {**given, "channel": channel, "target": channel, "nick": nick, "args": list(args)}


def encode_request(event: str, data: Data) -> bytes:
    # Tcl scripts find fields by pattern, so they need it compact and with no needless escape.
    document = {"protocol": PROTOCOL, "event": event, "data": data}
    text = json.dumps(document, ensure_ascii=False, separators=(",", ":"))
    request = text.encode(errors="replace")
    if len(request) > REQUEST_MAX_BYTES:
        raise Unavailable("too_large", f"the request is over {REQUEST_MAX_BYTES} bytes")
    return request


def read_response(stdout: bytes, scene: Scene) -> list[Action]:
    """Return the plan, or raise `Invalid` or `ScriptFailed`."""
    response = _object(stdout)
    if scalar(response.get("protocol", PROTOCOL)) != PROTOCOL:
        raise Invalid(f"protocol must be {PROTOCOL}")
    _check_success(response.get("ok", True), response.get("errors"))
    listed = response.get("actions")
    if not isinstance(listed, list | None):
        raise Invalid("actions must be an array")
    if listed and len(listed) > ACTIONS_MAX:
        raise Invalid(f"there are {len(listed)} actions, and the limit is {ACTIONS_MAX}")
    plan = []
    for number, fields in enumerate(listed or (), 1):
        try:
            plan.append(read_action(fields, scene))
        except Invalid as fault:
            raise Invalid(f"action {number}: {fault}") from None
    return plan


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def _object(stdout: bytes) -> Data:
    if not stdout.strip():
        raise Invalid("the script printed nothing")
    try:
        response = json.loads(stdout.decode(), parse_constant=_refuse_constant)
    except UnicodeDecodeError as error:
        raise Invalid(f"stdout is not UTF-8, at byte {error.start}") from None
    except RecursionError:
        raise Invalid("stdout is nested too deeply") from None
    except ValueError as error:
        raise Invalid(f"stdout is not one JSON object: {error}") from None
    if not isinstance(response, dict):
        raise Invalid("stdout is JSON, but not an object")
    return response


def _check_success(ok: object, errors: object) -> None:
    if ok not in (True, False, "1", "0"):  # The numbers 1 and 0 equal the first two.
        raise Invalid("ok must be true or false")
    failed = ok in (False, "0")
    if failed and isinstance(errors, str):
        errors = [errors]
    if not isinstance(errors, list | None):
        raise Invalid("errors must be an array")
    if failed or errors:
        raise ScriptFailed([text for error in errors or () if (text := scalar(error))])
