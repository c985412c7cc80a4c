"""Where a tmux server's page is being served. Each `web` keeps its address in a file that it holds a lock on."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def announcing(folder: Path, url: str) -> Iterator[None]:
    path = folder / f"web-{os.getpid()}.url"
    with ExitStack() as stack:
        with suppress(OSError):  # a full disk must not keep the page from being served
            file = stack.enter_context(path.open("wb", buffering=0))
            stack.callback(path.unlink, missing_ok=True)
            fcntl.flock(file, fcntl.LOCK_EX)
            file.write(url.encode())
        yield


def served_at(folder: Path) -> list[str]:
    """The address of each `web` that runs. The file of one that was killed is removed."""
    urls = set()
    for path in folder.glob("web-*.url"):
        with suppress(FileNotFoundError), path.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                path.unlink()
            except BlockingIOError:
                urls.add(file.read().decode())
    return sorted(urls - {""})
