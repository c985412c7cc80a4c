"""What `install` puts on disk, and `uninstall` takes away.

tmux.conf sources a loader in the data folder. That asks the installed command where the snippet is, because the
snippet moves with every change of Python's version, and the command does not.
"""

import contextlib
import os
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

import orjson

from herd_hooks.errors import HerdError
from herd_hooks.system.machine.files import write_atomically
from herd_hooks.system.machine.places import data_dir
from herd_hooks.system.tmux.client import Tmux, command
from herd_hooks.tools import tmux_conf as conf

_LOADER, _LAUNCHER, _RECEIPT = "load.conf", "launch", "installed.json"
_NOTE = "# Written by `herd-hooks install`, and removed by `herd-hooks uninstall`."
_LOAD = (
    'snippet=$(#{q:@herd-command} snippet) && tmux -S #{q:socket_path} source-file "$snippet" || '
    "tmux -S #{q:socket_path} set -g @herd-summary 'herd-hooks is not running' \\; "
    "display-message -d 8000 'herd-hooks cannot be run; reinstall it, then run: herd-hooks install'"
)


@dataclass(frozen=True, slots=True)
class Installed:
    file: Path
    line: str
    is_new: bool


def install(tmux: Tmux, file: Path | None) -> Installed:
    receipt, line = _read_receipt(), conf.source_line(data_dir() / _LOADER)
    path = file.absolute() if file else _choose_file(tmux, receipt)
    before = _read(path)
    after = conf.with_line(before, line)
    if not conf.has_line(before) and before.removesuffix(b"\n").endswith(b"\\"):
        raise HerdError(f"{path} ends in a backslash, which would swallow a new line; remove it and install again")
    data_dir().mkdir(parents=True, exist_ok=True)
    write_launcher(data_dir() / _LAUNCHER, tmux)
    write_atomically(data_dir() / _LOADER, os.fsencode(_loader(tmux)))
    receipt.setdefault(str(path), not path.exists())
    write_atomically(data_dir() / _RECEIPT, orjson.dumps({"version": 1, "created": receipt}))
    if after != before:
        write_users_file(path, after, fix=f"add this line where it comes from: {line}")
    return Installed(path, line, after != before)


def load_into(tmux: Tmux) -> None:
    tmux.script(command("source-file", conf.as_pattern(data_dir() / _LOADER)))


def uninstall(tmux: Tmux, file: Path | None) -> list[Path]:
    """The files that had our line. One that `install` created goes too, unless it has gained other lines."""
    receipt, changed = _read_receipt(), []
    for path in dict.fromkeys([*map(Path, receipt), *conf.user_files(tmux), *([file.absolute()] if file else [])]):
        if conf.has_line(before := _read(path)):
            changed.append(path)
            if (after := conf.without_line(before)) or not receipt.get(str(path)):
                write_users_file(path, after, fix="remove our line where it comes from, and uninstall again")
            else:
                path.resolve().unlink()
    for name in (_LOADER, _LAUNCHER, _RECEIPT):
        (data_dir() / name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        data_dir().rmdir()
    return changed


def unload_from(tmux: Tmux) -> None:
    if tmux.run("show-options", "-gqv", "@herd-command").rstrip("\n") == str(data_dir() / _LAUNCHER):
        tmux.run("set", "-gu", "@herd-command")


def own_command() -> list[str]:
    # Not resolved: pipx and uv keep this link, but may move what it points to.
    script = Path(sys.argv[0]).absolute()
    return [str(script)] if script.name == "herd-hooks" else [sys.executable, "-P", "-m", "herd_hooks"]


def write_launcher(path: Path, tmux: Tmux) -> None:
    """A program that runs this installation, whatever is on tmux's PATH; or, once that has gone, the one on PATH."""
    own = own_command()
    lines = [
        "#!/bin/sh",
        _NOTE,
        _extend_path(tmux),
        f'[ -x {shlex.quote(own[0])} ] && exec {shlex.join(own)} "$@"',
        'exec herd-hooks "$@"',
    ]
    write_atomically(path, os.fsencode("\n".join(lines) + "\n"))
    path.chmod(0o700)


def _extend_path(tmux: Tmux) -> str:
    return f'export PATH="$PATH":{shlex.quote(str(Path(tmux.argv[0]).absolute().parent))}'


def _loader(tmux: Tmux) -> str:
    script = f"{_extend_path(tmux).replace('#', '##')}; {{ {_LOAD}; }} >/dev/null 2>&1; true"
    lines = [_NOTE, command("set", "-gqo", "@herd-command", str(data_dir() / _LAUNCHER)), command("run-shell", script)]
    return "\n".join(lines) + "\n"


def _choose_file(tmux: Tmux, receipt: dict[str, bool]) -> Path:
    """tmux reads every file that it finds. In the last, no later `set-hook` can wipe ours."""
    files = conf.user_files(tmux)
    installed = [path for path in (*files, *map(Path, receipt)) if conf.has_line(_read(path))]
    return (installed[:1] or files[-1:] or [Path.home() / ".tmux.conf"])[0]


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def write_users_file(path: Path, content: bytes, *, fix: str) -> None:
    try:
        if path.exists() and not (path.is_file() and path.stat().st_mode & 0o200 and os.access(path, os.W_OK)):
            raise PermissionError(None, "it is read-only")
        write_atomically(path, content)
    except OSError as error:
        raise HerdError(f"cannot change {path} ({error.strerror}); {fix}") from None


def _read_receipt() -> dict[str, bool]:
    """Each file that was given our line, and whether `install` created it."""
    try:
        return {name: made is True for name, made in orjson.loads(_read(data_dir() / _RECEIPT))["created"].items()}
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}
