"""The child process: one job on standard input, one JSON answer on standard output.

A job is a line of JSON, `[kind, url, content type, encoding]`, and then the markup.
"""

import json
import os
import resource
import sys

from mediabot.services.markup.document import Unreadable

MEMORY_MAX_BYTES = 256 << 20
NICENESS = 5  # The bot's replies come first.
CPU_MAX_SECONDS = 10  # It ends by itself even if the bot, which would kill it sooner, is gone.


def main() -> None:
    os.nice(NICENESS)
    for kind, most in (
        (resource.RLIMIT_AS, MEMORY_MAX_BYTES),
        (resource.RLIMIT_CPU, CPU_MAX_SECONDS),
        (resource.RLIMIT_CORE, 0),
    ):
        limits = {most, *resource.getrlimit(kind)} - {resource.RLIM_INFINITY}
        resource.setrlimit(kind, (min(limits), min(limits)))
    sys.stdout.buffer.write(answer(sys.stdin.buffer.read()))


def answer(job: bytes) -> bytes:
    head, _, body = job.partition(b"\n")
    kind, url, content_type, encoding = json.loads(head)
    outcome: dict[str, object]
    try:
        if kind == "feed":
            from mediabot.services.markup import feed

            outcome = {"value": feed.read(body, url, content_type, encoding)}
        elif kind == "documents":
            from mediabot.services.markup import texts

            outcome = {"value": texts.read_all(body)}
        else:
            from mediabot.services.markup import page

            read = page.read if kind == "page" else page.feed_link
            outcome = {"value": read(body, content_type)}
    except Unreadable as error:
        outcome = {"error": error.args}
    except MemoryError:
        outcome = {"error": ("too_complex", "parsing it takes too much memory")}
    return json.dumps(outcome, ensure_ascii=False).encode(errors="replace")
