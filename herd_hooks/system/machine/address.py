"""Find a tmux server's socket, and the daemon's folder beside it.

`status` and `signal` import this on their fast path, so it uses os.path: pathlib alone costs a third of their budget.
"""

import os


def find_socket(path: str | None = None, name: str | None = None) -> str:
    """The same choice as tmux makes from -S, -L and its environment."""
    if not path and not name:
        path = os.environ.get("TMUX", "").rsplit(",", 2)[0]
    if not path:
        path = os.path.join(os.environ.get("TMUX_TMPDIR") or "/tmp", f"tmux-{os.getuid()}", name or "default")
    return os.path.realpath(path)


def runtime_dir(socket: str) -> str:
    """Not under XDG_RUNTIME_DIR: that is deleted at logout while tmux lives on, and differs between panes."""
    folder, name = os.path.split(socket)
    return os.path.join(folder, f".{name}.herd")


def own_pane(socket: str) -> str | None:
    """The pane that this process runs in, if that belongs to the server on `socket`."""
    is_inside = os.environ.get("TMUX") and find_socket() == socket
    return os.environ.get("TMUX_PANE") if is_inside else None


def environment_outside_tmux() -> dict[str, str]:
    """Our own variables for a child, without those by which it would take itself to run in a pane."""
    return {name: value for name, value in os.environ.items() if name not in ("TMUX", "TMUX_PANE")}
