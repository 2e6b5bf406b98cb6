"""One client's connection, as lines of text. It suits `nc`, `telnet` and `openssl s_client`.

Nothing that is written can move a terminal's cursor, and little of what is read is kept.
"""

import re
from collections.abc import Callable

from mediabot.plugin import Stream, one_line, strip_formatting

LINE_MAX_BYTES = 4096

# Telnet's WILL ECHO makes the client hide what is typed. A client such as `nc` prints those bytes,
# so a CR follows and the next text overwrites them.
_HIDE_TYPING = b"\xff\xfb\x01\r"
_SHOW_TYPING = b"\r\n\xff\xfc\x01\r   \r"
_INTERRUPT = b"\xff\xf4"
_TELNET_COMMAND = re.compile(rb"\xff(?:[\xfb-\xfe].|\xfa[^\xff]*\xff\xf0|.)|[\r\0]", re.DOTALL)


class Terminal:
    """`on_line` is given None for a line that is too long."""

    def __init__(
        self, stream: Stream, on_line: Callable[[str | None], None], on_close: Callable[[], None]
    ) -> None:
        self.peer = stream.peer
        self.closed = False
        self._stream = stream
        self._on_line = on_line
        self._on_close = on_close
        self._unfinished = b""
        self._hidden = False
        stream.start(self._read, lambda _: self.close())

    def write(self, text: str) -> None:
        self._stream.write(strip_formatting(one_line(text)).encode() + b"\r\n")

    def ask(self, prompt: str, *, hidden: bool = False) -> None:
        self._hidden = hidden
        self._stream.write(_HIDE_TYPING * hidden + prompt.encode())

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._stream.close()
            self._on_close()

    def _read(self, data: bytes) -> None:
        if _INTERRUPT in data:
            self.close()
        *lines, rest = (self._unfinished + data).split(b"\n")
        self._unfinished = rest[: LINE_MAX_BYTES + 2]  # Enough to tell that it is too long.
        for line in lines:
            if self.closed:
                return
            if self._hidden:
                self._hidden = False
                self._stream.write(_SHOW_TYPING)
            if len(line.removesuffix(b"\r")) > LINE_MAX_BYTES:
                self._on_line(None)
            else:
                self._on_line(_TELNET_COMMAND.sub(b"", line).decode(errors="replace").strip())
