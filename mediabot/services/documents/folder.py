"""The files of a folder of documents. These calls wait for the disk, so a thread makes them.

No symbolic link inside the folder is followed, so only what really lies there is read.
"""

import os
from collections.abc import Iterator
from typing import NamedTuple

from mediabot.runtime.errors import Unavailable

FILES_MAX = 50_000  # A folder with more is refused.
FILE_MAX_BYTES = 4 << 20  # A larger file is skipped.

MEDIA_TYPES = {
    ".md": "text/markdown",
    ".markdown": "text/markdown",
    ".rst": "text/x-rst",
    ".html": "text/html",
    ".htm": "text/html",
    ".txt": "text/plain",
}
_GENERATED = {"_sources", "_static", "node_modules"}


class File(NamedTuple):
    name: str  # Its path inside the folder.
    size: int
    changed_ns: int

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[_ending(self.name)]


class Folder(NamedTuple):
    path: str
    excluded: tuple[str, ...] = ()  # Folders inside it, by their real paths.

    def files(self) -> list[File]:
        found: list[File] = []
        root = os.path.realpath(self.path)
        try:
            for file in self._files_in(root, ""):
                found.append(file)
                if len(found) > FILES_MAX:
                    raise Unavailable("too_large", f"{self.path} has over {FILES_MAX} documents")
        except OSError as error:
            raise Unavailable("unreadable", f"{error.filename}: {error.strerror}") from error
        return sorted(found)

    def _files_in(self, path: str, prefix: str) -> Iterator[File]:
        with os.scandir(path) as listing:
            entries = [each for each in listing if each.name[0] != "." and each.name.isprintable()]
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                is_wanted = entry.name not in _GENERATED and entry.path not in self.excluded
                if is_wanted and os.access(entry.path, os.R_OK | os.X_OK):
                    yield from self._files_in(entry.path, f"{prefix}{entry.name}/")
            elif entry.is_file(follow_symlinks=False) and _ending(entry.name) in MEDIA_TYPES:
                # Unlike mtime, ctime also changes with a copy or a chmod.
                yield File(prefix + entry.name, entry.stat().st_size, entry.stat().st_ctime_ns)

    def read(self, file: File) -> bytes | str:
        """Return a file's content, or why it cannot be read."""
        if file.size > FILE_MAX_BYTES:
            return f"it is larger than {FILE_MAX_BYTES >> 20} MiB"
        try:
            with open(os.path.join(self.path, file.name), "rb", opener=_open_no_link) as opened:
                return opened.read(FILE_MAX_BYTES)
        except OSError as error:
            return str(error.strerror)


def _ending(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def _open_no_link(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
