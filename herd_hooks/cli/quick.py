"""`status` and `signal`, with nothing imported that they can do without."""

import json
import os
import sys

from herd_hooks.client.control import request
from herd_hooks.errors import HerdError


def declare_state(socket: str, pane: str, state: str, data: str = "{}") -> None:
    try:
        parsed = json.loads(data)
        json.dumps(parsed, allow_nan=False, ensure_ascii=False).encode()  # NaN and half characters are no JSON
    except (ValueError, RecursionError):
        raise HerdError("""the data is not JSON; write an object such as '{"task": "t1"}'""") from None
    request(socket, "signal", pane=pane, state=state, data=parsed)


def print_status(socket: str, *, as_json: bool, everywhere: bool = False) -> None:
    status = request(socket, "status", all=everywhere)
    if as_json:
        print(json.dumps(status))
        return
    from herd_hooks.cli.status_table import status_lines, stop_lines
    from herd_hooks.text.naming import counted
    from herd_hooks.text.timed import change_label, until_label
    from herd_hooks.text.usage import usage_lines

    panes = status["panes"]
    parts = [f"daemon {status['daemon']['pid']}", counted(len(panes), "pane"), status["summary"]]
    lines = [", ".join(filter(None, parts)), *(f"broken: {problem}" for problem in status["problems"])]
    lines += [f"{change_label(each)}, {until_label(each)}" for each in status.get("timed", ())]
    lines += stop_lines(status)
    lines += usage_lines(status)
    if status.get("hosts"):
        from herd_hooks.cli.host_notes import absence_lines

        lines += absence_lines(status["hosts"])
    text = "\n".join([*lines, "", *status_lines(status, _terminal_width())])
    print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


def _terminal_width() -> int | None:
    """`watch` gives a pipe, and says the width in COLUMNS."""
    if sys.stdout.isatty():
        return os.get_terminal_size().columns or None
    columns = os.environ.get("COLUMNS", "")
    return int(columns) if columns.isdecimal() else None
