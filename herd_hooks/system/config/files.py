"""Find the files of the config folder, and read their bytes."""

import os
import re
import stat
from pathlib import Path

from herd_hooks.rules.files.problem import Problem, UnreadableError
from herd_hooks.rules.values import MAX_FILE_BYTES
from herd_hooks.system.machine.places import config_dir, shipped_dir
from herd_hooks.system.machine.reads import open_nonblocking

SETTINGS = "settings.json"
FOLDERS = ("rules", "modes", "presets", "agents")

# Hidden files, and what editors, merge tools and file synchronisers leave beside the real one.
_LEFTOVER = re.compile(
    r"^[.#~]|\.(?:bak|backup|orig|old|tmp|sw[a-p])\.json$|\.sync-conflict-|conflicted copy"
    r"|_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+\.json$",
    re.IGNORECASE,
)


def is_config_name(name: str) -> bool:
    return name.lower().endswith(".json") and not _LEFTOVER.search(name)


def is_absent(path: Path) -> bool:
    """Whether nothing is there for certain. Behind a dangling link or a closed folder, something may be."""
    try:
        path.lstat()
    except FileNotFoundError:
        return os.path.isdir(path.parent) or is_absent(path.parent)  # noqa: PTH112 (pathlib's raises)
    except OSError:
        pass
    return False


def json_files(folder: Path, problems: list[Problem] | None = None) -> list[Path]:
    problems = [] if problems is None else problems
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        if not is_absent(folder):
            problems.append(Problem(str(folder), 1, f"cannot be listed: {_cause(error)}; make it a readable folder"))
        return []
    for path in paths:
        if path.suffix in (".jsonc", ".json5", ".yaml", ".yml", ".toml") and not _LEFTOVER.search(path.name):
            problems.append(Problem(str(path), 1, "only .json files are read; save it as one", is_warning=True))
    return [path for path in paths if is_config_name(path.name)]


def named_files(folder: Path, problems: list[Problem] | None = None) -> dict[str, Path]:
    """Modes, presets and agents go by their file's name, whatever its case."""
    named: dict[str, Path] = {}
    for path in json_files(folder, problems):
        first = named.setdefault(path.stem.lower(), path)
        if first != path and problems is not None:
            problems.append(Problem(str(path), 1, f"names ignore case, so {first.name} hides this file; rename one"))
    return named


def builtin_files(kind: str) -> dict[str, Path]:
    return named_files(shipped_dir("rules") / kind)


def read_content(path: Path) -> bytes:
    """Reads no more than it takes to tell that the file is too large. Raises UnreadableError."""
    try:
        # Opening a FIFO would otherwise wait for a writer.
        with open(path, "rb", opener=open_nonblocking) as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                raise UnreadableError(str(path), 1, "this is not an ordinary file; save the text in one")
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        message = f"cannot be read: {_cause(error)}; check the path and its permissions"
        raise UnreadableError(str(path), 1, message) from None


def _cause(error: OSError) -> str | None:
    is_dangling = isinstance(error, FileNotFoundError) and not is_absent(Path(error.filename))
    return "a link on the way to it leads nowhere" if is_dangling else error.strerror


def watched_folders() -> list[Path]:
    """Real folders to watch, each without recursion. Ask again after a change, as links and folders come and go."""
    folder = config_dir()
    subfolders = [folder / name for name in FOLDERS]
    files = [folder / SETTINGS, *(path for subfolder in subfolders for path in json_files(subfolder))]
    wanted = [folder, *subfolders, *(Path(os.path.realpath(path)).parent for path in files)]
    if os.path.islink(folder):  # noqa: PTH114 (pathlib's tests raise where permission is lacking)
        wanted.append(folder.parent)
    return list(dict.fromkeys(map(_nearest_folder, wanted)))


def _nearest_folder(path: Path) -> Path:
    real = Path(os.path.realpath(path))
    return next(each for each in (real, *real.parents) if os.access(f"{each}/.", os.R_OK))
