"""Find the files in which an agent records one conversation, and those of its sub-agents."""

# pathlib would intern the name of each of an agent's thousands of files.
# ruff: noqa: PTH111, PTH118, PTH120, PTH122, PTH204, PTH207

import contextlib
import glob
import os
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from herd_hooks.screen.usage_profile import Files, UsageRecord
from herd_hooks.system.usage.reading import LONGEST_ROW, open_rows
from herd_hooks.system.usage.rows import moment_of, parse, value_at
from herd_hooks.text.variables import VARIABLE, with_home

_SESSION = re.compile(r"\w[\w.-]{0,199}")
_CLOCKS_DIFFER = 86_400


def home_of(record: UsageRecord, variables: Mapping[str, str]) -> str:
    """The agent's own folder, by the variables of its process."""
    path = VARIABLE.sub(lambda found: variables.get(found[1]) or found[2] or "", record.home)
    home = variables.get("HOME") or os.path.expanduser("~")
    return os.path.normpath(with_home(path, home))


class Finder:
    """Lists each folder once, so make a new one for each round."""

    def __init__(self) -> None:
        self._folders: dict[str, list[tuple[str, float]]] = {}
        self._names: dict[str, list[str]] = {}

    def main_files(self, record: UsageRecord, home: str, session: str, known: Sequence[str] = ()) -> list[str]:
        """The conversation's own files. Those that are `known` spare the search for as long as they exist."""
        if known and all(map(os.path.exists, known)):
            return list(known)
        if not _SESSION.fullmatch(session):
            return []
        found = [path for files in record.files for path in glob.glob(_pattern(files, home, session), recursive=True)]
        owners = tuple(path for files in record.files for path in files.owner)
        return sorted(path for path in set(found) if not owners or session in _first_row(path, owners))

    def subagent_files(self, record: UsageRecord, home: str, session: str, main: Sequence[str]) -> list[str]:
        found: set[str] = set()
        for files in record.subagents:
            for path in main:
                pattern = _pattern(files, home, session, path)
                if files.owner:
                    began = moment_of(next(iter(_first_row(path, (record.requests[0].time,))), None)) or 0
                    recent = self._recent(pattern, began - _CLOCKS_DIFFER)
                    found.update(each for each in recent if session in _first_row(each, files.owner))
                else:
                    found.update(glob.glob(pattern, recursive=True))
        return sorted(found.difference(main))

    def _recent(self, pattern: str, since: float) -> list[str]:
        """The files that fit, in folders that have changed since then. Years of others need not be opened."""
        above, name = os.path.split(pattern)
        if above not in self._folders:
            self._folders[above] = []
            for folder in glob.glob(above):
                with contextlib.suppress(OSError):
                    self._folders[above].append((folder, os.path.getmtime(folder)))
        found = []
        for folder in (folder for folder, changed in self._folders[above] if changed >= since):
            if folder not in self._names:
                with contextlib.suppress(OSError):
                    self._names[folder] = os.listdir(folder)  # noqa: PTH208
            found += [f"{folder}/{each}" for each in self._names.get(folder, ()) if fnmatchcase(each, name)]
        return found


def _pattern(files: Files, home: str, session: str, main: str = "") -> str:
    parts = {"session": session, "short": session[:8], "stem": os.path.splitext(main)[0]}
    parts["folder"] = os.path.dirname(main)
    pattern = re.sub(r"\{(session|short|stem|folder)\}", lambda found: glob.escape(parts[found[1]]), files.glob)
    return os.path.join(glob.escape(home), pattern)


def _first_row(path: str, paths: tuple[str, ...]) -> tuple[str, ...]:
    try:
        return _read_first_row(path, paths)
    except (OSError, ValueError):  # not cached, as the row may be half written
        return ()


@lru_cache(maxsize=4096)
def _read_first_row(path: str, paths: tuple[str, ...]) -> tuple[str, ...]:
    with open_rows(path) as file:
        line = file.readline(LONGEST_ROW)
    if (row := parse(line)) is None and not line.endswith(b"\n"):
        raise ValueError("no whole row")
    values = (value_at(row, each) for each in paths)
    return tuple(value[:200] for value in values if isinstance(value, str))
