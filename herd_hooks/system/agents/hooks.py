"""What differs between the agents' hook systems, and how a payload becomes a report for the daemon.

`hook` imports this on its fast path, so it uses no typing, dataclasses or pathlib.
"""

import os
import re
from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LONGEST_TEXT = 100_000
_COMMAND, _FILE = ("permission", "command"), ("edit", "file_path")
_PATCHED_FILE = r"(?m)^[^\S\n]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"


class HookSystem(SimpleNamespace):
    home: tuple[str, str]  # a variable that moves its settings, and the folder that this stands for
    file: str
    timeout = 5  # in its own unit
    events: dict[str, str]  # what each reports: a call, a turn's end or a failure
    tools: dict[str, tuple[str, str]]  # each tool's kind of dialog, and the argument that holds its subject
    reports_every_tool = False  # and not only those that ask
    shows_name = False  # of a running hook, or else its whole command
    folder_argument = escape_argument = message_key = ""
    approval = ""  # the reply that approves, if one can be given without seeing the screen
    approves_with = ""  # a key of the payload, without which only the dialog says why the agent asks
    takes_effect: str


SYSTEMS = {
    "claude": HookSystem(
        home=("CLAUDE_CONFIG_DIR", "~/.claude"),
        file="settings.json",
        events={"PermissionRequest": "call", "Stop": "end", "StopFailure": "failure"},
        tools={"Bash": _COMMAND, "Edit": _FILE, "Write": _FILE},
        escape_argument="dangerouslyDisableSandbox",
        message_key="last_assistant_message",
        approval='{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}',
        approves_with="permission_suggestions",
        takes_effect="A running Claude Code takes it up within seconds.",
    ),
    # Its hook could approve, but is not told whether that would leave the sandbox.
    "codex": HookSystem(
        home=("CODEX_HOME", "~/.codex"),
        file="hooks.json",
        events={"PermissionRequest": "call", "Stop": "end"},
        tools={"Bash": _COMMAND, "apply_patch": ("edit", "command")},
        message_key="last_assistant_message",
        takes_effect="Codex asks you to trust it at its next start. Under its shared daemon it counts only with "
        '`terminal_title = ["activity", "session-id"]` in the `[tui]` table of its config.toml. '
        "Add that table only if there is none.",
    ),
    # It ignores an approval, and the message in its payload repeats words.
    "gemini": HookSystem(
        home=("GEMINI_CLI_HOME", "~"),
        file=".gemini/settings.json",
        timeout=5000,
        events={"BeforeTool": "call", "AfterAgent": "end"},
        tools={"run_shell_command": _COMMAND, "replace": _FILE, "write_file": _FILE},
        reports_every_tool=True,
        shows_name=True,
        folder_argument="dir_path",
        escape_argument="additional_permissions",
        takes_effect="Gemini CLI takes it up at its next start.",
    ),
}


def read_payload(system: HookSystem, payload: "dict[str, Any]") -> "dict[str, Any]":
    """The fields of a `Call` or an `Ending`, under that name. Raises for any payload that tells nothing."""
    event = system.events[payload["hook_event_name"]]
    if event == "call":
        return {"call": _read_call(system, payload)}
    message = _encodable((payload.get(system.message_key) or "")[-LONGEST_TEXT:])
    has_more = bool(payload.get("background_tasks"))
    return {"ending": {"message": message, "has_failed": event == "failure", "has_background_work": has_more}}


def _read_call(system: HookSystem, payload: "dict[str, Any]") -> "dict[str, Any]":
    arguments, (kind, key) = payload["tool_input"], system.tools[payload["tool_name"]]
    folder = os.path.realpath(os.path.join(payload["cwd"], arguments.get(system.folder_argument) or ""))
    subject = arguments[key]
    if kind == "edit":
        paths = re.findall(_PATCHED_FILE, subject) if key == "command" else [subject]
        subject = "\n".join(os.path.realpath(os.path.join(folder, path)) for path in paths)
    kept = _encodable(subject[:LONGEST_TEXT])
    return {
        "kind": kind,
        "subject": kept,
        "folder": _encodable(folder),
        "is_whole": kept == subject and bool(kept.strip()),
        "leaves_sandbox": bool(arguments.get(system.escape_argument)),
        "can_approve": bool(system.approval) and system.approves_with in payload,
    }


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
