"""The page's token: one for each tmux server, in a file that only its owner can read."""

import hmac
import secrets
from pathlib import Path

import orjson

from herd_hooks.errors import HerdError
from herd_hooks.system.machine.files import make_private_dir, write_atomically

_BYTES = 24


class Token:
    """The file is read at each use, so a new token locks the old one out of a running server too."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "web-token.json"

    def read(self) -> str | None:
        try:
            token = orjson.loads(self._path.read_bytes())["token"]
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return token if isinstance(token, str) and len(token) >= _BYTES else None

    def replace(self) -> str:
        token = secrets.token_urlsafe(_BYTES)
        make_private_dir(self._path.parent)
        try:
            self._path.unlink(missing_ok=True)  # or the new file would get its permissions
            write_atomically(self._path, orjson.dumps({"version": 1, "token": token}))
        except OSError as error:
            raise HerdError(f"cannot write {self._path}: {error.strerror}; make room, or make it writable") from None
        return token

    def admits(self, authorization: str) -> bool:
        token = self.read()
        return token is not None and hmac.compare_digest(authorization.encode(), f"Bearer {token}".encode())
