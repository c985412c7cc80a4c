"""Read one file of an agent's record from where the last reading ended. It blocks, so it belongs in a thread."""

from __future__ import annotations

import contextlib
import json
import math
import os
import sqlite3
import stat
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from herd_hooks.system.machine.reads import open_nonblocking
from herd_hooks.system.usage.records import Progress
from herd_hooks.system.usage.rows import Found, RowReader, parse, value_at

if TYPE_CHECKING:  # the child that reads a long record does without pydantic
    from herd_hooks.screen.usage_profile import UsageRecord

LONGEST_ROW = 4_000_000  # a longer one holds an image or a tool's output, and no model writes as much
_BATCH = 4_000  # requests. The more are stored in the order of their keys, the fewer pages are written again.
_BATCH_BYTES = 32_000_000  # so that a slow disk still shows progress
_BUFFER = 65_536  # each read lets the loop have the interpreter, so a small buffer keeps reactions quick
_LONGEST_DOCUMENT = 16_000_000
_COMPARED = 256
_MOST_UNPACKED = 4_000_000_000


class Batch(NamedTuple):
    path: str
    found: Found
    progress: Progress  # after these rows


def read_file(record: UsageRecord, session: str, path: str, progress: Progress) -> Iterator[Batch]:
    """Yield what is new. A file that was cut or replaced is read again, as its requests' keys tell what is known.

    Raises OSError.
    """
    if (stamp := stamp_of(record, path)) == progress.stamp:
        return
    if record.queries:
        yield from _read_database(record, session, path, replace(progress), stamp)
        return
    if record.document is not None:
        yield from _read_document(record, record.document, session, path, Progress(model=progress.model), stamp)
        return
    with open_rows(path) as file:
        is_continued = not path.endswith(".zst") and _digest_before(file, progress.offset) == progress.last_bytes
        progress = replace(progress, stamp="") if is_continued else Progress()
        file.seek(progress.offset)
        reader = RowReader(record, session, Path(path).name.removesuffix(".zst"), progress, time.time())
        for _ in _feed(file, reader, progress, _MOST_UNPACKED if path.endswith(".zst") else math.inf):
            yield Batch(path, reader.hand_over(), _bookmarked(file, path, progress))
        yield Batch(path, reader.hand_over(), replace(_bookmarked(file, path, progress), stamp=stamp))


def stamp_of(record: UsageRecord, path: str) -> str:
    """What changes with a file's content. It begins with the inode."""
    about = Path(path).stat()
    stamp = f"{about.st_ino} {about.st_size} {about.st_mtime_ns}"
    if record.queries:
        with contextlib.suppress(FileNotFoundError):
            wal = Path(f"{path}-wal").stat()
            stamp += f" {wal.st_size} {wal.st_mtime_ns}"
    return stamp


@contextlib.contextmanager
def open_rows(path: str) -> Iterator[IO[bytes]]:
    """Open a regular file, and unpack it if its name ends in `.zst`. Raises OSError."""
    with open(path, "rb", _BUFFER, opener=open_nonblocking) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise OSError(0, "it is not a regular file")
        if not path.endswith(".zst"):
            yield file
            return
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        try:
            with zstd.open(file) as unpacked:
                yield unpacked  # type: ignore[misc]
        except (zstd.ZstdError, EOFError):
            raise OSError(0, "it cannot be unpacked") from None


def _feed(file: IO[bytes], reader: RowReader, progress: Progress, most: float) -> Iterator[None]:
    """Give the reader each whole row, and pause after each batch. A row that is still being written is left."""
    paused_at = progress.offset
    while line := file.readline(LONGEST_ROW):
        size = len(line)
        if line.endswith(b"\n"):
            if not progress.offset:
                reader.take_first(line)
            reader.take(line)
        elif size < LONGEST_ROW:
            if line.endswith(b"}"):
                reader.take_again(line)
            return
        else:
            reader.skip(line)
            while (line := file.readline(_BUFFER)) and not line.endswith(b"\n") and size <= most:
                size += len(line)
            size += len(line)
        progress.offset += size
        if progress.offset > most:
            raise OSError(0, "it unpacks to over 4 GB")
        if reader.count >= _BATCH or progress.offset >= paused_at + _BATCH_BYTES:
            paused_at = progress.offset
            yield


def _digest_before(file: IO[bytes], offset: int) -> str:
    size = min(offset, _COMPARED)
    return blake2b(os.pread(file.fileno(), size, offset - size), digest_size=8).hexdigest()


def _bookmarked(file: IO[bytes], path: str, progress: Progress) -> Progress:
    return replace(progress, last_bytes="" if path.endswith(".zst") else _digest_before(file, progress.offset))


def _read_document(
    record: UsageRecord, rows_at: str, session: str, path: str, progress: Progress, stamp: str
) -> Iterator[Batch]:
    with open_rows(path) as file:
        content = file.read(_LONGEST_DOCUMENT + 1)
    if len(content) > _LONGEST_DOCUMENT:
        raise OSError(0, f"it has over {_LONGEST_DOCUMENT // 10**6} MB")
    if (document := parse(content)) is None:  # it is being written, and is read again when it is whole
        return
    rows = value_at(document, rows_at) if rows_at else [document]
    reader = RowReader(record, session, Path(path).name, progress, time.time())
    for row in rows if isinstance(rows, list) else ():
        reader.take(f"{json.dumps(row)}\n".encode())
        if reader.count >= _BATCH:
            yield Batch(path, reader.hand_over(), replace(progress))
    yield Batch(path, reader.hand_over(), replace(progress, offset=len(content), stamp=stamp))


def _read_database(record: UsageRecord, session: str, path: str, progress: Progress, stamp: str) -> Iterator[Batch]:
    inode = stamp.partition(" ")[0]
    if progress.last_bytes != inode:
        progress = Progress(last_bytes=inode)
    reader, after = RowReader(record, session, Path(path).name, progress, time.time()), progress.offset
    uri = f"{Path(path).absolute().as_uri()}?mode=ro"
    try:
        with contextlib.closing(sqlite3.connect(uri, uri=True, check_same_thread=False)) as db:
            db.text_factory = bytes
            for number, row in _select(db, record, {"session": session, "after": after}):
                if not (isinstance(number, int) and isinstance(row, bytes)):
                    progress.bad += 1
                    continue
                if number > after:
                    reader.take(row + b"\n")
                else:  # it was read last time, unless it changed within the same millisecond
                    reader.take_again(row)
                progress.offset = max(progress.offset, number)
                if reader.count >= _BATCH:
                    yield Batch(path, reader.hand_over(), replace(progress, stamp=""))
    except sqlite3.Error as error:
        raise OSError(0, str(error)) from None
    yield Batch(path, reader.hand_over(), replace(progress, stamp=stamp))


def _select(db: sqlite3.Connection, record: UsageRecord, values: dict[str, object]) -> Iterator[tuple[object, object]]:
    """The rows of the first query that finds any. An agent's versions differ in their tables, so only one must fit."""
    errors = []
    for lines in record.queries:
        try:
            rows = db.execute("\n".join(lines), values)
        except sqlite3.OperationalError as error:
            errors.append(error)
            continue
        if first := rows.fetchone():
            yield first
            yield from rows
            return
    if len(errors) == len(record.queries):
        raise errors[0]
