"""Has markup parsed by a child process, which is limited in time, memory and output.

The child gets none of the bot's secrets, and imports the same copy of the code as the bot.
"""

import json
import os
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Processes, Program

PARSE_SECONDS = 5
OUTPUT_MAX_BYTES = 8 << 20

_PACKAGES = os.path.abspath(f"{__file__}/../../../..")
# The bot's folder goes last on `sys.path`, so that nothing in it shadows the standard library.
_START = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from mediabot.services.markup.child import main; main()"
)
COMMAND = (sys.executable, "-I", "-S", "-c", _START, _PACKAGES)


class ParserTimeout(Unavailable):
    """The child ran out of time, which a busy host can cause as well as the markup."""


class Item(NamedTuple):
    id: str
    title: str
    link: str
    date: float | None
    has_own_id: bool  # If not, the link or the title serves as the id.


class Contents(NamedTuple):
    title: str
    items: list[Item]  # In the feed's order.

    def newest_first(self) -> list[Item]:
        """Without a date on every item, the feed's own order is trusted."""
        dated = all(item.date is not None for item in self.items)
        return sorted(self.items, key=lambda item: -(item.date or 0)) if dated else self.items


class Section(NamedTuple):
    heading: str
    anchor: str
    text: str  # A paragraph on each line.


class Document(NamedTuple):
    title: str = ""
    sections: Sequence[Section] = ()
    fault: str = ""  # Why it could not be read.

    @property
    def text(self) -> str:
        lines = (line for each in self.sections for line in (each.heading, each.text))
        return "\n".join(filter(None, lines))


async def parse_documents(
    processes: Processes, bodies: Sequence[tuple[str, bytes]], seconds: float = PARSE_SECONDS
) -> list[Document]:
    """Read Markdown, reStructuredText, HTML or text. Each body comes with its content type."""
    sizes = json.dumps([(content_type, len(body)) for content_type, body in bodies]).encode()
    job = b"".join([sizes, b"\n", *(body for _, body in bodies)])
    return [
        Document(fault=each)
        if isinstance(each, str)
        else Document(each[0], [Section(*row) for row in each[1]])
        for each in await _run(processes, ["documents", "", "", ""], job, seconds)
    ]


async def parse_feed(
    processes: Processes, body: bytes, url: str = "", content_type: str = "", encoding: str = ""
) -> Contents:
    head = ["feed", url, content_type, encoding]
    title, rows = await _run(processes, head, body)
    return Contents(title, [Item(*row) for row in rows])


async def parse_page(processes: Processes, body: bytes, content_type: str) -> tuple[str, str]:
    """Return a page's title, and the address that it at once moves on to."""
    title, target = await _run(processes, ["page", "", content_type, ""], body)
    return title, target


async def parse_feed_link(processes: Processes, body: bytes, content_type: str) -> str:
    return str(await _run(processes, ["feed link", "", content_type, ""], body))


async def _run(processes: Processes, head: list[str], body: bytes, seconds: float = 0) -> Any:
    seconds = seconds or PARSE_SECONDS
    job = b"%s\n%s" % (json.dumps(head).encode(), body)
    # Some builds of Python cannot start without this one.
    environment = {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}
    done = await processes.run(Program(COMMAND, job, environment, seconds, OUTPUT_MAX_BYTES))
    if done.fault:
        stopped = ParserTimeout if done.fault == "timeout" else Unavailable
        raise stopped("too_complex", f"the parser was stopped: {done.fault}")
    if done.status:
        raise Unavailable("parser_failed", f"the parser ended with status {done.status}")
    outcome = json.loads(done.stdout)
    if "error" in outcome:
        raise Unavailable(*outcome["error"])
    return outcome["value"]
