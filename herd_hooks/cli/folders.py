"""A folder that a command is given."""

from pathlib import Path

from herd_hooks.errors import HerdError
from herd_hooks.system.config.loading import real_folder


def existing_folder(place: str) -> str:
    """Its real path. A misspelt one would silently be in no project."""
    try:
        if Path(folder := real_folder(place)).is_dir():
            return folder
    except OSError:
        pass
    raise HerdError(f"{place!r} is not a folder that can be reached; name one with --in")
