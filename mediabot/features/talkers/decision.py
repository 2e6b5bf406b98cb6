"""Reads a model's answer: exactly `NO_REPLY`, or one line `REPLY: text`. Nothing is repaired."""

import re
from typing import NamedTuple

from .emission import REPLY_MAX_CHARS

OUTPUT_MAX_CHARS = 4096

_REPLY = re.compile(r"REPLY:[ \t]+([^\n]+)")


class Decision(NamedTuple):
    reason: str
    text: str = ""  # Empty unless there is something to say.


def decide(output: str) -> Decision:
    if len(output) > OUTPUT_MAX_CHARS:
        return Decision("invalid_output")
    output = output.strip(" \t\r\n")  # A bare `strip` would hide some control bytes.
    if output == "NO_REPLY":
        return Decision("model_no_reply")
    reply = None if "\n" in output else _REPLY.fullmatch(output)
    if reply is None:
        return Decision("invalid_output")
    if len(reply[1]) > REPLY_MAX_CHARS:
        return Decision("reply_too_long")
    return Decision("model_reply", reply[1])
