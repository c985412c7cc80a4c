"""What a part of the store declares: its tables, and how it takes over the files of earlier releases."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Connection


@dataclass(frozen=True, slots=True)
class OldFiles:
    """Files of an earlier release. Each is imported once, and deleted when the import is safe on the disk."""

    find: Callable[[Path], list[Path]]  # given the state folder; in the order of import
    import_file: Callable[[Connection, Path], None]  # raises ValueError for a file that it cannot read


@dataclass(frozen=True, slots=True)
class Part:
    migrations: Mapping[int, tuple[str, ...]] = field(default_factory=dict)  # version: the statements that lead to it
    old_files: tuple[OldFiles, ...] = ()


def matching(*patterns: str) -> Callable[[Path], list[Path]]:
    """Make an `OldFiles.find` that lists the files of each glob pattern in turn, by name."""
    return lambda folder: [path for pattern in patterns for path in sorted(folder.glob(pattern))]
