"""Reads another program's text files, and says where a fault is."""

import contextlib
import gzip
import os
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from mediabot.runtime.errors import Unavailable
from mediabot.text import plain

LINE_MAX_CHARS = 1 << 16  # A longer line is refused.
UNDECODED = "\ufffd"


def fault(path: Path, number: int, cause: str) -> Unavailable:
    """`number` is the line's, or 0 for the whole file."""
    return Unavailable(
        "import", plain(f"{path}:{number}: {cause}" if number else f"{path}: {cause}")
    )


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        cause = "the user who owns the bot's data may not read it"
        raise fault(error.filename or path, 0, cause) from error
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise fault(path, 0, f"cannot read it: {cause}") from error


def numbered_lines(path: Path, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank. A crash can leave NULs before one."""
    opener = gzip.open if path.suffix == ".gz" else open
    with reading(path), opener(path, "rt", encoding=encoding, errors="replace") as file:
        for number, line in enumerate(iter(partial(file.readline, LINE_MAX_CHARS), ""), 1):
            if len(line) == LINE_MAX_CHARS:
                raise fault(path, number, f"the line has over {LINE_MAX_CHARS:,} characters")
            if (line := line.lstrip("\ufeff\0").rstrip("\n")) and not line.isspace():
                yield number, line


def files_under(folder: Path) -> Iterator[Path]:
    """Yield the ordinary files at any depth, in order of name."""

    def refuse(error: OSError) -> None:
        raise error

    with reading(folder):
        for parent, folders, names in os.walk(folder, onerror=refuse):
            folders.sort()
            yield from filter(Path.is_file, (Path(parent, name) for name in sorted(names)))


def files_in(folder: Path) -> list[Path]:
    """Return the ordinary files of a folder. One that does not exist has none."""
    with reading(folder):
        return sorted(filter(Path.is_file, folder.iterdir())) if folder.is_dir() else []
