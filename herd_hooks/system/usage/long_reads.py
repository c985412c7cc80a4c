"""Read a long stretch of a record in a child process. A thread would hold the interpreter, and delay the reactions."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING

from herd_hooks.system.usage.reading import Batch, read_file, stamp_of
from herd_hooks.system.usage.records import Progress

if TYPE_CHECKING:  # the child that reads a long record does without pydantic
    from herd_hooks.screen.usage_profile import UsageRecord

LONG = 4_000_000  # bytes, which take a thread about 25 ms
_PACKED_BY = 10


def read_anywhere(record: UsageRecord, session: str, path: str, progress: Progress) -> Iterator[Batch]:
    """Do as `read_file` does, in a child if there may be much to read."""
    if stamp_of(record, path) == progress.stamp:
        return
    if _may_be_long(record, path, progress):
        yield from _read_in_child(record, session, path, progress)
    else:
        yield from read_file(record, session, path, progress)


def _may_be_long(record: UsageRecord, path: str, progress: Progress) -> bool:
    about = Path(path).stat()
    if record.queries:
        return about.st_size > LONG and not progress.stamp
    if path.endswith(".zst"):
        return about.st_size * _PACKED_BY > LONG
    is_appended = progress.stamp.startswith(f"{about.st_ino} ") and about.st_size >= progress.offset
    return about.st_size - (progress.offset if is_appended and record.document is None else 0) > LONG


def _read_in_child(record: UsageRecord, session: str, path: str, progress: Progress) -> Iterator[Batch]:
    argv, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with subprocess.Popen(argv, stdin=pipe, stdout=pipe, start_new_session=True) as child:
        assert child.stdin and child.stdout
        try:
            with child.stdin:
                pickle.dump((_plain(record), session, path, progress), child.stdin)
            while isinstance(item := pickle.load(child.stdout), Batch):
                yield item
        except (EOFError, pickle.UnpicklingError):
            item = OSError(0, "the process that read it has ended")
        finally:
            child.kill()
    if item:
        raise item


def _plain(value: object) -> object:
    """The same attributes without pydantic, which would double the child's memory and start."""
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    if hasattr(value, "model_fields_set"):
        return SimpleNamespace(**{name: _plain(each) for name, each in vars(value).items()})
    return value


def _serve() -> None:
    """Write each batch, and then None or the error. It ends with the daemon, whose end closes the pipe."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.nice(2)
    ending = None
    try:
        for batch in read_file(*pickle.load(sys.stdin.buffer)):
            pickle.dump(batch, sys.stdout.buffer)
            sys.stdout.flush()
    except OSError as error:
        ending = error
    pickle.dump(ending, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
