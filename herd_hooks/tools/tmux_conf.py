"""Find the user's tmux.conf, and add or remove our one line in its bytes."""

import contextlib
import os
import re
from pathlib import Path

from herd_hooks.system.tmux.client import Tmux, TmuxError, quote

_COMMENT = " # added by herd-hooks install"
_OURS = rb"^source-file -q [^\n]*" + re.escape(_COMMENT.encode())
_MENTION = re.compile(rb"^[^#\n]*herd-hooks", re.MULTILINE)


def user_files(tmux: Tmux) -> list[Path]:
    """Those that exist, in the order in which tmux reads them. A running server may have been given one with -f."""
    home = Path.home()
    xdg = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    usual = [home / ".tmux.conf", xdg / "tmux/tmux.conf", home / ".config/tmux/tmux.conf"]
    loaded: list[Path] = []
    with contextlib.suppress(TmuxError):
        loaded = [Path(name) for name in tmux.run("display", "-p", "#{config_files}").rstrip("\n").split(",")]
    own = [path for path in loaded if path.is_absolute() and path.parts[-2:] != ("etc", "tmux.conf")]
    return [path for path in own if path.is_file()] or [path for path in dict.fromkeys(usual) if path.is_file()]


def loading_file(tmux: Tmux) -> Path | None:
    """A file that loads herd-hooks in any way: by our line, by the user's own, or as a plugin."""
    for path in user_files(tmux):
        with contextlib.suppress(OSError):
            if _MENTION.search(path.read_bytes()):
                return path
    return None


def as_pattern(path: Path) -> str:
    """`source-file` takes a glob."""
    return re.sub(r"[*?[\\]", r"\\\g<0>", str(path))


def source_line(loader: Path) -> str:
    """With `~` and -q, a tmux.conf that is shared between machines works on all of them."""
    argument = quote(as_pattern(loader))
    if loader.is_relative_to(Path.home()):
        relative = as_pattern(loader.relative_to(Path.home()))
        argument = f"~/{relative}" if quote(relative) == relative else argument
    return f"source-file -q {argument}{_COMMENT}"


def has_line(content: bytes) -> bool:
    return without_line(content) != content


def with_line(content: bytes, line: str) -> bytes:
    """A file that has no final newline still has none, so that `without_line` can restore it."""
    ours = os.fsencode(line)
    if has_line(content):
        return re.sub(_OURS + rb"(?=\r?$)", lambda _: ours, content, flags=re.MULTILINE)
    return content + (ours + b"\n" if not content or content.endswith(b"\n") else b"\n" + ours)


def without_line(content: bytes) -> bytes:
    return re.sub(rb"%b\r?\n|\n?%b\Z" % (_OURS, _OURS), b"", content, flags=re.MULTILINE)
