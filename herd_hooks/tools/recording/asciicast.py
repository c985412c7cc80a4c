"""Read asciicast v1, v2 and v3, and write v2."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from json import dumps, loads  # orjson refuses the lone surrogates that some recorders write
from pathlib import Path
from typing import Any, NamedTuple

from herd_hooks.errors import HerdError
from herd_hooks.text.printable import without_surrogates

OWN_KEY = "herd_hooks"
OWN_VERSION = 1
LARGEST_FILE = 256 << 20
LARGEST_SIDE = 1000
LONGEST = 31 * 86_400
_LATEST_START = 1 << 35

OUTPUT, INPUT, MARKER, RESIZE = "o", "i", "m", "r"


@dataclass(frozen=True, slots=True)
class Origin:
    """What the bytes cannot tell about the recorded pane."""

    agent: str = ""
    mode: str = ""
    session: str = ""
    window: str = ""
    command: str = ""
    path: str = ""


class CastEvent(NamedTuple):
    at: float  # seconds since the start
    kind: str
    data: str


@dataclass(frozen=True, slots=True)
class Cast:
    size: tuple[int, int]
    started: float | None
    command: str
    origin: Origin
    events: list[CastEvent]

    @property
    def duration(self) -> float:
        return self.events[-1].at if self.events else 0


def header_line(size: tuple[int, int], started: float, origin: Origin) -> bytes:
    own = {"version": OWN_VERSION, **asdict(origin)}
    return _line({"version": 2, "width": size[0], "height": size[1], "timestamp": int(started), OWN_KEY: own})


def event_line(event: CastEvent) -> bytes:
    return _line([round(event.at, 6), event.kind, event.data])


def _line(value: object) -> bytes:
    return dumps(value, ensure_ascii=False).encode(errors="replace") + b"\n"


def parse_size(text: str) -> tuple[int, int]:
    """Raises ValueError."""
    found = re.fullmatch(r"([0-9]{1,9})x([0-9]{1,9})", text)
    if not found or not all(1 <= int(side) <= LARGEST_SIDE for side in found.groups()):
        raise ValueError(f"the size must be a width and a height from 1 to {LARGEST_SIDE}")
    return int(found[1]), int(found[2])


def read_cast(path: Path) -> Cast:
    with path.open("rb") as file:
        content = file.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise HerdError(f"{path} is larger than {LARGEST_FILE >> 20} MB; keep only its first lines")
    lines = content.decode("utf-8-sig", errors="replace").split("\n")
    header = _parse(lines[0]) or _parse("\n".join(lines))  # v1 is one document
    if not isinstance(header, dict) or "version" not in header:
        raise HerdError(f"{path}:1: this is not an asciicast; make one with `herd-hooks record` or asciinema")
    if (version := header["version"]) not in (1, 2, 3):
        raise HerdError(f"{path}:1: its asciicast version is not 1, 2 or 3; convert it with `asciinema convert`")
    number = 1
    events: list[CastEvent] = []
    try:
        size, origin = _size_in(header), _origin_in(header)
        for number, item in _frames(header) if version == 1 else _items(lines):  # noqa: B007 - for the error
            events.append(_event(item, events[-1].at if events else 0, is_relative=version != 2))
    except ValueError as error:
        raise HerdError(f"{path}:{number}: {error}; mend that line") from None
    started, command = header.get("timestamp"), header.get("command")
    is_time = isinstance(started, int | float) and 0 < started < _LATEST_START
    return Cast(size, started if is_time else None, command if isinstance(command, str) else "", origin, events)


def _parse(text: str) -> Any:
    try:
        return loads(text)
    except (ValueError, RecursionError):
        return None


def _size_in(header: dict[str, Any]) -> tuple[int, int]:
    if isinstance(term := header.get("term"), dict) and header["version"] == 3:
        return parse_size(f"{term.get('cols')}x{term.get('rows')}")
    return parse_size(f"{header.get('width')}x{header.get('height')}")


def _origin_in(header: dict[str, Any]) -> Origin:
    own = header.get(OWN_KEY, {"version": OWN_VERSION})
    if not isinstance(own, dict) or own.get("version") != OWN_VERSION:
        raise ValueError(f"`{OWN_KEY}` is not of version {OWN_VERSION}, so it needs a newer herd-hooks or must go")
    texts = {each.name: own[each.name] for each in fields(Origin) if isinstance(own.get(each.name), str)}
    return Origin(**{name: without_surrogates(text) for name, text in texts.items()})


def _frames(header: dict[str, Any]) -> Iterator[tuple[int, Any]]:
    if not isinstance(frames := header.get("stdout"), list):
        raise ValueError("a version 1 asciicast needs the list `stdout`")
    for frame in frames:
        yield 1, [frame[0], OUTPUT, *frame[1:]] if isinstance(frame, list) and frame else None


def _items(lines: list[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines[1:], 2):
        if line.strip() and not line.startswith("#"):
            item = _parse(line)
            is_torn = item is None and number == len(lines) and line.startswith("[")  # its recorder was killed
            if not is_torn:
                yield number, item


def _event(item: Any, before: float, *, is_relative: bool) -> CastEvent:
    match item:
        case [int() | float() as seconds, str(kind), data] if isinstance(data, str) or kind not in "oimr":
            if not 0 <= seconds <= (LONGEST - before if is_relative else LONGEST):
                raise ValueError(f"the time must be from 0 to {LONGEST // 86_400} days")
            if kind == RESIZE:
                parse_size(data)
            at = before + seconds if is_relative else max(before, seconds)
            return CastEvent(at, kind, without_surrogates(str(data)))
    raise ValueError('an event must look like [1.5, "o", "text"]')
