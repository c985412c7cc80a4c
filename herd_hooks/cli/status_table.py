"""The table that `status` prints. When it is too wide, columns go first; a question is wrapped, and never cut."""

import time
from datetime import datetime
from unicodedata import category, east_asian_width

from herd_hooks.text.naming import address, age_label, folder_label, window_label, without_middle
from herd_hooks.text.usage import brief

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_COLUMNS = ("PANE", "WHERE", "PROGRAM", "FOLDER", "STATE", "FOR", "MODE", "COST", "LAST ACTION")
_DROPPED_FIRST = ("LAST ACTION", "MODE", "COST", "PROGRAM", "WHERE", "STATE", "FOLDER")
# These say who asks, so a note rather takes a line of its own.
_KEPT_FOR_A_NOTE = {"PROGRAM", "WHERE", "STATE", "FOLDER"}
_WIDEST = 28
_SHORTEST_MESSAGE = 16
_INDENT = "    "


def status_lines(status: "dict[str, Any]", width: int | None) -> list[str]:
    waited = {address(each): each for each in reversed(status.get("questions", ()))}
    panes = status["panes"]
    rows = [dict(zip(_COLUMNS, _COLUMNS, strict=True)), *(_cells(pane, waited.get(address(pane))) for pane in panes)]
    notes = ["", *(_note(pane, waited.get(address(pane))) for pane in panes)]
    messages = ["NOTE", *(pane.get("last_message") or "" for pane in panes)]
    widths = {name: max(_width(row[name]) for row in rows) + 2 for name in _COLUMNS}
    if not any(pane.get("usage") for pane in panes):
        del widths["COST"]
    room = width or sum(widths.values()) + max(60, *map(_width, notes))
    widths = _fitting(widths, room, list(map(_width, notes)))
    left = room - sum(widths.values())
    lines = []
    for row, note, message in zip(rows, notes, messages, strict=True):
        start = "".join(row[name] + " " * (size - _width(row[name])) for name, size in widths.items())
        if note and _width(note) > left:
            lines += [start, *(_INDENT + part for part in _wrapped(note, max(8, room - len(_INDENT))))]
        elif note or _width(message) <= left:
            lines.append(start + (note or message))
        else:
            lines.append(f"{start}{_head(message, left - 1)}…" if left >= _SHORTEST_MESSAGE else start)
    return [line.rstrip() for line in lines]


def stop_lines(status: "dict[str, Any]") -> list[str]:
    """A line for each stop that has no pane, and so no row."""
    stops = (each for each in status.get("questions", ()) if not each["pane"])
    return [f"waiting: {address(each | {'pane': each['id']})} {_one_line(each['text'])}" for each in stops]


def _fitting(widths: dict[str, int], room: int, notes: list[int]) -> dict[str, int]:
    """The columns that fit, and leave room for the most notes beside them."""
    choices = [
        {name: size for name, size in widths.items() if name not in _DROPPED_FIRST[:count]}
        for count in range(len(_DROPPED_FIRST) + 1)
    ]
    fitting = [each for each in choices if sum(each.values()) - 2 <= room] or choices[-1:]
    roomy = [each for each in fitting if each.keys() >= _KEPT_FOR_A_NOTE] or fitting[:1]
    return max(roomy, key=lambda each: sum(sum(each.values()) + note <= room for note in notes if note))


def _cells(pane: "dict[str, Any]", question: "dict[str, Any] | None") -> dict[str, str]:
    last, window = pane["last_action"], window_label(without_middle(pane["session"], 14), pane["index"])
    is_named = pane["window"] not in (pane["agent"], pane["command"])
    folder = without_middle(_one_line(folder_label(pane.get("folder", ""), None)), 20)
    branch = without_middle(_one_line(pane.get("branch") or ""), 20)
    cells = (
        address(pane),
        f"{window} {without_middle(pane['window'], 12)}" if is_named else window,
        without_middle(pane["agent"] or pane["command"], 14),
        folder_label(folder, branch) or "-",
        pane["state"],
        age_label(question["waited"]) if question else _age(pane["since"]),
        f"{pane['mode']} (paused)" if pane["paused"] else pane["mode"],
        brief(pane.get("usage")) or "-",
        f"{last['time'][11:19]} {last['rule'][:_WIDEST]}{'' if last['ok'] else ' (failed)'}" if last else "-",
    )
    return dict(zip(_COLUMNS, cells, strict=True))


def _age(since: str | None) -> str:
    return age_label(time.time() - datetime.fromisoformat(since).timestamp()) if since else "-"


def _note(pane: "dict[str, Any]", question: "dict[str, Any] | None") -> str:
    if question and not pane["question"]:  # a rule's `ask`, or a stop
        return _one_line(question["text"])
    notes = [pane["question"]]
    for pending in pane["pending"][:1]:
        due = f"at {pending['due'][11:19]}" if pending["due"] else ""
        notes.append(f"{pending['action']} {'held: ' + pending['held'] if pending['held'] else due}".strip())
    return "; ".join(filter(None, notes)) or (pane["unwatched"] if pane["mode"] != "off" else "") or ""


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in " ".join(text.split()))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if category(each) in ("Mn", "Me", "Cf") else 1 + (east_asian_width(each) in "WF") for each in text)


def _head(text: str, width: int) -> str:
    head = text[:width]
    while _width(head) > width:
        head = head[:-1]
    return head


def _wrapped(text: str, width: int) -> list[str]:
    lines = []
    while _width(text) > width:
        head = _head(text, width + 1).rpartition(" ")[0] or _head(text, width)
        lines.append(head)
        text = text[len(head) :].lstrip()
    return [*lines, text]
