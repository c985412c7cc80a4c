"""The `run` action, and the file that JAT reads a signal from."""

import asyncio
import os
import re
from datetime import UTC, datetime
from pathlib import Path

import orjson

from herd_hooks.engine.effects import Run, Signal
from herd_hooks.system.machine.callers import SCRIPT_MARK
from herd_hooks.system.machine.child import run_child
from herd_hooks.system.machine.files import write_atomically

RUN_TIME_LIMIT = 600


async def run_program(run: Run, socket: str) -> str:
    """What went wrong, or nothing. Whatever the program leaves in the background keeps running."""
    environment = os.environ | {"TMUX": f"{socket},0,0", "TMUX_PANE": run.pane, SCRIPT_MARK: "1"}
    place = {"cwd": run.folder or Path.home(), "env": environment, "stdout": asyncio.subprocess.DEVNULL}
    try:
        async with asyncio.timeout(RUN_TIME_LIMIT):
            ended = await run_child(run.argv, stdin=b"", max_bytes=300, keeps_background=True, **place)
    except TimeoutError:
        return f"{run.argv[0]} was stopped after {RUN_TIME_LIMIT} s; start long jobs in the background"
    except (OSError, ValueError) as error:
        return f"cannot run {run.argv[0]}: {error}; check its name, the daemon's PATH and the pane's folder"
    said = ended.stderr.decode(errors="replace").strip()
    return f"{run.argv[0]} ended with status {ended.status}{': ' + said if said else ''}" if ended.status else ""


def write_signal(folder: str, declared: Signal) -> None:
    content = {
        "type": "state",
        "state": declared.state,
        "tmux_session": declared.session,
        "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "data": orjson.loads(declared.data),
    }
    name = re.sub(r"[/\x00]", "_", declared.session)
    path = Path(folder).expanduser() / f"jat-signal-tmux-{name}.json"
    if path.is_symlink():  # JAT's folder is /tmp, where anyone can plant a link
        path.unlink()
    write_atomically(path, orjson.dumps(content), durable=False)
