"""The live log, for the operators who ask for it.

Any thread may log, so records only wait here, and the loop writes them out.
"""

import logging
import time
from collections import deque
from typing import TYPE_CHECKING

from mediabot.plugin import Text, Timer, shorten

if TYPE_CHECKING:
    from .server import Partyline

FLUSH_SECONDS = 0.25
RECORDS_MAX = 100  # Between two flushes. More are counted and left out.
RECORD_MAX_BYTES = 500


class Console(logging.Handler):
    def __init__(self, party: "Partyline") -> None:
        super().__init__()
        self._party = party
        self._records: deque[tuple[int, str]] = deque()
        self._left_out = 0
        self._timer = Timer()

    def follow_readers(self) -> None:
        """Listen to the log only while somebody reads."""
        logger, sessions = logging.getLogger("mediabot"), self._party.sessions
        levels = [session.log_level for session in sessions if session.log_level is not None]
        if not levels:
            logger.removeHandler(self)
            self._timer.cancel()
            self._records.clear()
            return
        self.setLevel(min(levels))
        logger.addHandler(self)
        if not self._timer.pending:
            self._timer = self._party.bot.scope("partyline").later(FLUSH_SECONDS, self._write_out)

    def emit(self, record: logging.LogRecord) -> None:
        if len(self._records) >= RECORDS_MAX:
            self._left_out += 1
            return
        try:
            message = record.getMessage()
        except (TypeError, ValueError):  # A plugin's slip in a format must not reach its caller.
            message = str(record.msg)
        # An exception's own words may quote what a user typed.
        cause = f" ({type(record.exc_info[1]).__name__})" if record.exc_info else ""
        at = time.strftime("%H:%M:%S", time.gmtime(record.created))
        line = f"{at} {record.levelname} {record.name}: {message}{cause}"
        self._records.append((record.levelno, shorten(line, RECORD_MAX_BYTES)))

    def _write_out(self) -> None:
        lines: list[tuple[int, Text | str]] = [
            self._records.popleft() for _ in range(len(self._records))
        ]
        if lost := self._left_out:
            self._left_out = 0
            lines.append((logging.ERROR, Text("({count} left out)", count=lost)))
        for session in self._party.operators:
            for level, line in lines:
                if session.log_level is not None and level >= session.log_level:
                    session.tell(line)
        self.follow_readers()
