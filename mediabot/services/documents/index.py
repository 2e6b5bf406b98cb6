"""Keeps one folder's index up to date, and searches it.

Each folder has a file of its own, so no search can return another folder's text. The file is only
a copy: one that is deleted or damaged is built again. A thread does the reading and writing, and
the parsing child reads the markup.
"""

import contextlib
import hashlib
import logging
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from sqlite3 import Connection
from typing import TypeVar

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Processes, Workers
from mediabot.runtime.tasks import Future
from mediabot.services.documents import INDEXES, queries
from mediabot.services.documents.folder import File, Folder
from mediabot.services.documents.queries import Part
from mediabot.services.markup.runner import Document, ParserTimeout, parse_documents
from mediabot.store.files import touch_private
from mediabot.store.schema import connect, outside_faults, read_only_view, transaction

log = logging.getLogger(__name__)

T = TypeVar("T")

BATCH_MAX_BYTES = 1 << 20  # Per child process and transaction. A larger file is a batch alone.
BATCH_MAX_FILES = 200
PARSE_SECONDS = 60  # Generous, since no user waits and the child has its own CPU limit.

_INDEX_NAME = re.compile(r"[0-9a-f]{16}\.db(-journal)?")


def index_path(data_dir: str, folder: Folder) -> str:
    name = hashlib.sha256(ascii((queries.FORMAT, *folder)).encode()).hexdigest()[:16]
    return os.path.join(data_dir, INDEXES, f"{name}.db")


def skipped_files(data_dir: str, folder: Folder) -> dict[str, str]:
    """Return the files that the last indexing could not read, with the reasons."""
    if not os.path.exists(path := index_path(data_dir, folder)):
        return {}
    with read_only_view(path) as db:
        return queries.faults(db)


def remove_others(data_dir: str, kept: Collection[Folder]) -> None:
    """Delete the indexes of folders that are no longer named."""
    paths = tuple(index_path(data_dir, folder) for folder in kept)
    indexes = os.path.join(data_dir, INDEXES)
    with contextlib.suppress(OSError), os.scandir(indexes) as entries:
        for entry in entries:
            if _INDEX_NAME.fullmatch(entry.name) and not entry.path.startswith(paths):
                os.remove(entry.path)
        if not kept:
            os.rmdir(indexes)


class Index:
    def __init__(self, data_dir: str, folder: Folder, thread: Workers) -> None:
        self._folder = folder
        self._path = index_path(data_dir, folder)
        self._thread = thread

    def search(self, words: Sequence[str], most: int) -> Future[list[Part]]:
        return self._run(lambda db: queries.search(db, words, most), writing=False)

    async def refresh(self, processes: Processes) -> int:
        """Follow the folder's changes, and return how many files were read."""
        known = await self._run(queries.files, writing=False)
        present = await self._thread.run(self._folder.files)
        if gone := {file.name for file in known} - {file.name for file in present}:
            await self._run(partial(queries.remove, names=[*gone]))
        changed = [file for file in present if file not in known]
        for batch in _batches(changed):
            documents = list(zip(batch, await self._read(processes, batch), strict=True))
            for file, document in documents:
                if document.fault:
                    log.warning(
                        "%s/%s is skipped: %s", self._folder.path, file.name, document.fault
                    )
            await self._run(partial(queries.put, documents=documents))
        return len(changed)

    async def _read(self, processes: Processes, files: Sequence[File]) -> list[Document]:
        contents = await self._thread.run(lambda: [self._folder.read(file) for file in files])
        bodies = [
            (file.media_type, content if isinstance(content, bytes) else b"")
            for file, content in zip(files, contents, strict=True)
        ]
        try:
            documents = await parse_documents(processes, bodies, PARSE_SECONDS)
        except ParserTimeout:
            # The host is busy, so retry at the next refresh. A bad file hits the CPU limit instead.
            raise
        except Unavailable as error:
            if error.reason not in {"too_complex", "parser_failed"}:
                raise
            if len(files) == 1:
                return [Document(fault=str(error))]
            half = len(files) // 2  # To find the one file that is at fault.
            first = await self._read(processes, files[:half])
            return first + await self._read(processes, files[half:])
        return [
            Document(fault=content) if isinstance(content, str) else document
            for content, document in zip(contents, documents, strict=True)
        ]

    def _run(self, query: Callable[[Connection], T], *, writing: bool = True) -> Future[T]:
        def work() -> T:
            touch_private(self._path)
            try:
                with contextlib.closing(connect(self._path)) as db, outside_faults(self._path):
                    db.executescript(queries.TABLES)
                    with transaction(db, writing=writing):
                        return query(db)
            except Unavailable as error:
                if error.reason != "damaged":
                    raise
                os.remove(self._path)
                raise Unavailable(
                    "damaged", f"{self._path} is damaged and will be rebuilt"
                ) from None

        return self._thread.run(work)


def _batches(files: Sequence[File]) -> Iterator[list[File]]:
    batch: list[File] = []
    size = 0
    for file in files:
        if batch and (size + file.size > BATCH_MAX_BYTES or len(batch) == BATCH_MAX_FILES):
            yield batch
            batch, size = [], 0
        batch.append(file)
        size += file.size
    if batch:
        yield batch
