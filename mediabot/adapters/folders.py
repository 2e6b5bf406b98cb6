"""Has Linux report changes in a folder, so that an idle bot need not wake up to look."""

import contextlib
import fcntl
import os
import signal
from collections.abc import Callable, Iterator

from mediabot.adapters.reactor import Reactor

# Writes are left out, since nearly all of them are the bot's own.
_CHANGES = fcntl.DN_CREATE | fcntl.DN_DELETE | fcntl.DN_RENAME | fcntl.DN_ATTRIB


@contextlib.contextmanager
def watching(reactor: Reactor, folder: str, on_change: Callable[[], None]) -> Iterator[bool]:
    """Call back when a file is made, removed, renamed or touched. Yield whether that works here."""
    reactor.on_signal(signal.SIGIO, on_change)
    with contextlib.ExitStack() as opened:
        try:
            descriptor = os.open(folder, os.O_RDONLY)
            opened.callback(os.close, descriptor)
            fcntl.fcntl(descriptor, fcntl.F_NOTIFY, _CHANGES | fcntl.DN_MULTISHOT)
            works = True
        except OSError:  # A kernel may be built without it.
            works = False
        yield works
