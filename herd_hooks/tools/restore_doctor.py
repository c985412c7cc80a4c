"""What `doctor` says about restoring: which agents could not come back, and whether anything starts tmux at boot."""

import contextlib
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from platformdirs.unix import Unix

from herd_hooks.engine.config import OFF, Config
from herd_hooks.errors import HerdError
from herd_hooks.tools.agent_settings import agents_in_use

_STARTS_TMUX = re.compile(r"(?m)^[^#\n]*\btmux\b")
_LINGERING, _SYSTEM_UNITS = Path("/var/lib/systemd/linger"), Path("/etc/systemd/system")


def unrestorable(config: Config, panes: Sequence[Mapping[str, Any]]) -> Iterator[tuple[bool, str]]:
    """For each kind of agent whose conversation is unknown in some pane: whether that can be mended, and the words."""
    unknown: dict[str, list[str]] = {}
    for pane in panes:
        if pane["agent"] and not pane.get("conversation") and pane["mode"] != OFF:  # that is never restored
            unknown.setdefault(pane["agent"], []).append(pane["pane"])
    for agent, ids in unknown.items():
        shape = config.profile(agent).conversation
        text = f"the conversation of {agent} in {', '.join(ids)} is unknown, so a crash would give its tasks back"
        if shape.advice:
            yield True, f"{text}; {shape.advice}"
        elif shape.by_hook and not shape.process_file and not _is_connected(agent):
            yield True, f"{text}; `herd-hooks connect {agent}` would make it restorable from its next start"
        else:
            yield False, text


def _is_connected(agent: str) -> bool:
    with contextlib.suppress(HerdError, OSError):  # the check of the agents names the cause
        return any(each.name == agent and each.is_connected for each in agents_in_use())
    return False


def boot_fault(user: str) -> str | None:
    """Why `restore: auto` would wait for the person after a reboot."""
    units = _naming_tmux(Path(Unix().user_config_dir, "systemd/user").glob("*.wants/*.service"))
    others = [*_SYSTEM_UNITS.glob("*.wants/*.service"), *Path.home().glob("Library/LaunchAgents/*.plist")]
    if _naming_tmux(others) or re.search(r"(?m)^@reboot\b.*\btmux\b", _crontab()):
        return None
    if units and not (_LINGERING / user).exists():
        return f"{units[0].name} starts tmux only once you log in; run `loginctl enable-linger`"
    if units:
        return None
    return "`restore` is auto, but nothing starts tmux at boot; add the systemd unit or launchd file of docs/restore.md"


def _naming_tmux(paths: Iterable[Path]) -> list[Path]:
    found = []
    for path in paths:
        with contextlib.suppress(OSError):
            if _STARTS_TMUX.search(path.read_text(errors="replace")):
                found.append(path)
    return found


def _crontab() -> str:
    try:
        return subprocess.run(["crontab", "-l"], capture_output=True, errors="replace", timeout=5).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
