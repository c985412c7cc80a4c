"""Where files live."""

import hashlib
import os
from pathlib import Path

from platformdirs.unix import Unix

# tmux users expect XDG paths on macOS too.
_FOLDERS = Unix("herd-hooks")


def config_dir() -> Path:
    return _FOLDERS.user_config_path


def data_dir() -> Path:
    return _FOLDERS.user_data_path


def state_root() -> Path:
    return _FOLDERS.user_state_path


def state_dir(socket: str) -> Path:
    """The log and saved state of the tmux server on this socket."""
    digest = hashlib.sha256(os.fsencode(socket)).hexdigest()[:8]
    return state_root() / f"{Path(socket).name}-{digest}"


def shipped_dir(name: str) -> Path:
    """`rules` or `tmux`: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).resolve().parents[2]
    installed = package / "data" / name
    return installed if installed.is_dir() else package.parent / name


def build_stamp() -> str | None:
    """Changes when the package is installed again; None in the middle of that."""
    marker = Path(__file__).parents[2] / "__init__.py"
    try:
        found = marker.stat()
    except OSError:
        return None
    return f"{marker.resolve()} {found.st_ino} {found.st_mtime_ns}"
