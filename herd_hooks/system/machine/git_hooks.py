"""Whether git would run a hook in a checkout, read from its own files (githooks(5), git-config(1)).

Every config file counts, whatever the condition of its `includeIf` and whichever has the last word. That can only err
towards "yes", as does anything that cannot be read.
"""

import os
import re
from pathlib import Path

from herd_hooks.system.machine.reads import read_start

_MOST_FILES, _MOST_BYTES = 50, 1_000_000
_NAMES_A_HOOK = re.compile(r"^\s*\[hook[ .\]]", re.IGNORECASE | re.MULTILINE)
_SECTION = re.compile(r'\s*\[([\w.-]+)(?: +"(?:[^"\\]|\\.)*")?\]')
_SETTING = re.compile(r"\s*(hookspath|path)\s*=(.*)", re.IGNORECASE)
_PLAIN_VALUE = re.compile(r'\s*(?:"([^"\\]*)"|([^"\\#;]*?))\s*(?:[#;].*)?')


def has_git_hooks(root: str, git: str, common: str) -> bool:
    """`git` is the working tree's own folder in the repository, and `common` the one that all worktrees share."""
    try:
        return any(map(_holds_a_hook, _hook_folders(root, git, common)))
    except (OSError, ValueError, RuntimeError):
        return True


def _hook_folders(root: str, git: str, common: str) -> list[Path]:
    """Raises ValueError if the config may name a hook in some other way."""
    home = Path.home()
    own = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    files = [Path(common, "config"), Path(git, "config.worktree"), home / ".gitconfig", own / "git/config"]
    files += [Path(f"{prefix}/etc/gitconfig") for prefix in ("", "/usr/local", "/opt/homebrew")]
    files += [Path(named) for key in ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM") if (named := os.environ.get(key))]
    folders = [Path(common, "hooks")]
    for file in files:  # it grows by what is included
        for name, value in _settings(file):
            if name == "core.hookspath":
                folders.append(root / value)
            elif name in ("include.path", "includeif.path"):
                files.append(file.parent / value)
        if len(files) > _MOST_FILES:
            raise ValueError("too many includes")
    return folders


def _settings(file: Path) -> list[tuple[str, Path]]:
    """The settings that name a path, as `section.key` and its value."""
    try:
        content = read_start(file, _MOST_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return []
    text = os.fsdecode(content).removeprefix("\ufeff")
    if len(content) >= _MOST_BYTES or _NAMES_A_HOOK.search(text):
        raise ValueError("it may name a hook")
    found, section = [], ""
    for line in text.splitlines():
        if header := _SECTION.match(line):
            section = header[1].lower()
        if setting := _SETTING.match(line, header.end() if header else 0):
            if (value := _PLAIN_VALUE.fullmatch(setting[2])) is None or "%(" in setting[2]:
                raise ValueError("a path that is not plain")
            found.append((f"{section}.{setting[1].lower()}", Path(value[1] or value[2] or "").expanduser()))
    return found


def _holds_a_hook(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return any(not each.name.endswith(".sample") and os.access(each, os.X_OK) for each in entries)
    except (FileNotFoundError, NotADirectoryError):
        return False
