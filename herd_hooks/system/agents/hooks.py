"""Turn the payload of an agent's hook into a report for the daemon, by the `hooks` table of its profile.

`hook` imports this on its fast path, so it takes the table as plain data, and uses no typing or pathlib.
"""

import os
import re
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LONGEST_TEXT = 100_000
_PATCHED_FILE = r"(?m)^[^\S\n]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"


def read_payload(table: "dict[str, Any]", payload: "dict[str, Any]") -> "dict[str, Any]":
    """The fields of a `Call`, an `Ending` or some `windows`, under that name. Raises if the payload has none."""
    if table["status_line"] and payload.get("hook_event_name") not in table["events"]:
        return {"windows": _read_windows(table["status_line"], payload)}
    event = table["events"][payload["hook_event_name"]]
    if event == "start":  # it only names the conversation, as every report does
        return {}
    if event == "call":
        return {"call": _read_call(table, payload)}
    message = _encodable((payload.get(table["message_key"]) or "")[-LONGEST_TEXT:])
    has_more = bool(payload.get("background_tasks"))
    return {"ending": {"message": message, "has_failed": event == "failure", "has_background_work": has_more}}


def _read_windows(line: "dict[str, Any]", payload: "dict[str, Any]") -> "list[tuple[str, float, float, float]]":
    """An idle agent repeats old figures, so they are dated by its transcript's last change."""
    transcript = payload.get("transcript_path") or ""
    seen_at, windows = os.path.getmtime(transcript) if os.path.exists(transcript) else time.time(), []
    for path in line["windows"]:
        window = payload
        for step in path.split("."):
            window = window.get(step) or {}
        if window.get(line["used"]) is not None and window.get(line["resets_at"]):
            windows.append((step, min(max(window[line["used"]], 0), 100), window[line["resets_at"]], seen_at))
    if not windows:
        raise KeyError(line["windows"][0])
    return windows


def _read_call(table: "dict[str, Any]", payload: "dict[str, Any]") -> "dict[str, Any]":
    arguments, tool = payload["tool_input"], table["tools"][payload["tool_name"]]
    folder = os.path.realpath(os.path.join(payload["cwd"], arguments.get(table["folder_argument"]) or ""))
    kind, subject = tool["kind"], arguments[tool["argument"]]
    if kind == "edit":
        paths = re.findall(_PATCHED_FILE, subject) if tool["is_patch"] else [subject]
        subject = "\n".join(os.path.realpath(os.path.join(folder, path)) for path in paths)
    kept = _encodable(subject[:LONGEST_TEXT])
    return {
        "kind": kind,
        "subject": kept,
        "folder": _encodable(folder),
        "is_whole": kept == subject and bool(kept.strip()),
        "leaves_sandbox": bool(arguments.get(table["escape_argument"])),
        "can_approve": bool(table["approval"]) and table["approves_with"] in payload,
    }


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
