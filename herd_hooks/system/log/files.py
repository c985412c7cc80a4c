"""The files that make up a log."""

from pathlib import Path

FILE_COUNT = 3


def log_paths(folder: Path) -> list[Path]:
    """Newest first. Rotation only ever moves a file towards the end of this list."""
    return [folder / "log.jsonl", *(folder / f"log.{age}.jsonl" for age in range(1, FILE_COUNT))]
