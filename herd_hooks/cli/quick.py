"""`status` and `signal`, with nothing imported that they can do without."""

import json
import os
import sys

from herd_hooks.errors import HerdError
from herd_hooks.system.control import request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_COLUMNS = ("PANE", "WHERE", "PROGRAM", "STATE", "MODE", "LAST ACTION", "NOTE")
_WIDEST = 28


def declare_state(socket: str, pane: str, state: str, data: str = "{}") -> None:
    try:
        parsed = json.loads(data)
        json.dumps(parsed, allow_nan=False, ensure_ascii=False).encode()  # NaN and half characters are no JSON
    except (ValueError, RecursionError):
        raise HerdError("""the data is not JSON; write an object such as '{"task": "t1"}'""") from None
    request(socket, "signal", pane=pane, state=state, data=parsed)


def print_status(socket: str, *, as_json: bool) -> None:
    status = request(socket, "status")
    if as_json:
        print(json.dumps(status))
        return
    panes = status["panes"]
    parts = [f"daemon {status['daemon']['pid']}", f"{len(panes)} pane{'s' * (len(panes) != 1)}", status["summary"]]
    lines = [", ".join(filter(None, parts)), *(f"broken: {problem}" for problem in status["problems"]), ""]
    rows = [_COLUMNS, *map(_row, panes)]
    widths = [max(len(row[column]) for row in rows) for column in range(len(_COLUMNS))]
    table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    width = os.get_terminal_size().columns or None if sys.stdout.isatty() else None
    text = "\n".join([*lines, *(line[:width] for line in table)])
    print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


def _row(pane: "dict[str, Any]") -> tuple[str, ...]:
    last = pane["last_action"]
    return (
        pane["pane"],
        f"{pane['session']}:{pane['window']}"[:_WIDEST],
        (pane["agent"] or pane["command"])[:_WIDEST],
        pane["state"],
        pane["mode"] + " (paused)" * pane["paused"],
        f"{last['time'][11:19]} {last['rule']}{'' if last['ok'] else ' (failed)'}"[:_WIDEST] if last else "-",
        _note(pane),
    )


def _note(pane: "dict[str, Any]") -> str:
    for pending in pane["pending"]:
        when = (
            f"held: {pending['held']}" if pending["held"] else f"at {pending['due'][11:19]}" if pending["due"] else ""
        )
        return f"{pending['action']} {when}"
    return pane["question"] or (pane["unwatched"] if pane["mode"] != "off" else "") or ""
