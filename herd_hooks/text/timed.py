"""The words for a mode or a pause that lasts for a while. Each takes the change in its JSON form."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from herd_hooks.text.naming import on_host

Change = Mapping[str, Any]


def until_label(change: Change) -> str:
    """Such as `until 07:00, then recover`."""
    until, before = datetime.fromisoformat(change["until"]), change["before"]
    left = until.timestamp() - datetime.now().timestamp()
    when = f"until {until:{'%H:%M:%S' if left < 600 else '%H:%M' if left < 86_400 else '%b %d %H:%M'}}"
    if change["option"] == "@herd-mode":
        return f"{when}, then {before or 'as before'}"
    return when if before in (None, "", "0") else f"{when}, and stays paused then, as it was before"


def change_label(change: Change) -> str:
    """Such as `mode auto for window @2`."""
    where = {"server": "the server", "pane": change["target"]}.get(change["scope"])
    what = f"mode {change['value'] or 'inherited'}" if change["option"] == "@herd-mode" else "pause"
    return f"{what} for {where or '{scope} {target}'.format_map(change)}{on_host(change)}"
