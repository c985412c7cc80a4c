"""Empty files beside the store, for what its rows cannot say. An empty file fits on a full disk."""

import contextlib
import fcntl
import os
from pathlib import Path


class Marks:
    """Which servers have a live daemon, and in which panes more has happened than the store says."""

    def __init__(self, store_file: Path, server: str) -> None:
        self._store_file, self._server = store_file, server
        self._lock: int | None = None

    def hold(self) -> None:
        """Show that this server's daemon is alive. A container may share the folder and the socket's path."""
        with contextlib.suppress(OSError):
            self._lock = os.open(self._path(self._server, "lock"), os.O_RDWR | os.O_CREAT, 0o600)
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def release(self) -> None:
        if self._lock is not None:
            with contextlib.suppress(OSError):
                self._path(self._server, "lock").unlink()
            os.close(self._lock)
            self._lock = None

    def is_alive(self, server: str) -> bool:
        try:
            with self._path(server, "lock").open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def servers(self) -> set[str]:
        return {server for server, _ in self._all()}

    def unsaved(self) -> set[tuple[str, str]]:
        """The marked panes, each with its server."""
        return {(server, name) for server, name in self._all() if name.startswith("%")}

    def mark_unsaved(self, pane: str) -> bool:
        try:
            os.close(os.open(self._path(self._server, pane), os.O_WRONLY | os.O_CREAT, 0o600))
        except OSError:
            return False
        return True

    def mark_saved(self, pane: str) -> None:
        with contextlib.suppress(OSError):
            self._path(self._server, pane).unlink()

    def remove_server(self, server: str) -> None:
        for name in [name for its, name in self._all() if its == server]:
            with contextlib.suppress(OSError):
                self._path(server, name).unlink()

    def _path(self, server: str, name: str) -> Path:
        return Path(f"{self._store_file}.{server}.{name}.mark")

    def _all(self) -> list[tuple[str, str]]:
        found = (path.name.rsplit(".", 3) for path in self._store_file.parent.glob("*.*.*.mark"))
        return [(server, name) for store, server, name, _ in found if store == self._store_file.name]
