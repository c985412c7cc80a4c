"""One small file for each pane that has something to remember."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from herd_hooks.system.machine.files import make_private_dir, write_atomically

_PAGE = 4096


class SavedState:
    """The folder is named after the tmux server, so an earlier server's state never meets a reused pane id."""

    def __init__(self, state_dir: Path, server: str) -> None:
        self.state_dir, self._folder = state_dir, state_dir / f"panes-{server}"
        self.outdated = {path.stem for path in self._folder.glob("%*.outdated")}
        for earlier in state_dir.glob("panes-*"):
            if earlier != self._folder:
                shutil.rmtree(earlier, ignore_errors=True)

    def read_all(self) -> Iterator[tuple[str, bytes]]:
        for path in self._folder.glob("%*.json"):
            with contextlib.suppress(OSError):
                yield path.stem, path.read_bytes()

    def write(self, pane: str, content: bytes) -> None:
        """Atomic, but not flushed to the disk: a power cut ends the tmux server too."""
        content = content.ljust(_PAGE)
        if len(content) > _PAGE or not _overwrite(self._file(pane), content):
            if not self._folder.is_dir():
                make_private_dir(make_private_dir(self._folder.parent) / self._folder.name)
            write_atomically(self._file(pane), content, durable=False)
        if pane in self.outdated:
            self._unmark(pane)

    def mark_outdated(self, pane: str) -> None:
        """Tell the next daemon that more has happened than the file says. An empty file fits on a full disk."""
        self.outdated.add(pane)
        try:
            os.close(os.open(f"{self._folder}/{pane}.outdated", os.O_WRONLY | os.O_CREAT, 0o600))
        except OSError:
            self.remove(pane)  # forgetting an action is better than repeating it

    def _unmark(self, pane: str) -> None:
        self.outdated.discard(pane)
        with contextlib.suppress(OSError):
            os.unlink(f"{self._folder}/{pane}.outdated")

    def set_aside(self, pane: str) -> None:
        with contextlib.suppress(OSError):
            os.replace(self._file(pane), f"{self._folder}/{pane}.unreadable")

    def remove(self, pane: str) -> None:
        self._unmark(pane)
        with contextlib.suppress(OSError):
            os.unlink(self._file(pane))

    def _file(self, pane: str) -> str:
        """A Path would intern each pane's name, and Python 3.12 never frees those."""
        return f"{self._folder}/{pane}.json"


def _overwrite(path: str, page: bytes) -> bool:
    """No signal tears the write of one page. It saves a rename, at which ext4 flushes while a prompt waits."""
    with contextlib.suppress(OSError), open(path, "r+b", buffering=0) as file:
        return os.fstat(file.fileno()).st_size == _PAGE and file.write(page) == _PAGE
    return False
