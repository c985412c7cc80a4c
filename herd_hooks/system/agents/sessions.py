"""Find which conversation an agent's process is in, by its own files, its descriptors, its title or its hooks.

Nothing here guesses. What cannot be tied to that very process is not used. It all belongs in a thread.
"""

import contextlib
import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

import orjson
import psutil

from herd_hooks.engine.launch import Launch
from herd_hooks.screen.argv import program_of
from herd_hooks.screen.conversation_profile import ConversationProfile, ProcessFile, is_session
from herd_hooks.system.machine.processes import HAS_PROC, ProcTable
from herd_hooks.system.machine.reads import read_start
from herd_hooks.text.variables import VARIABLE

_FIRST_BYTES = 1 << 20
_CLOCKS_DIFFER = 2  # a process's start is known only to about a second
_PLACEHOLDER = re.compile(rf"\A~(?=/|\Z)|{VARIABLE.pattern}|\{{(\w+)\}}")


def find_files(pattern: str, launch: Launch, **words: str) -> list[str]:
    """The files that a path of the profile stands for. `words` are globs."""
    variables = dict(launch.variables)

    def expand(found: re.Match[str]) -> str:
        if found[3]:
            return words.get(found[3], "*")
        value = variables.get(found[1] or "HOME")
        return glob.escape(value) if value else _PLACEHOLDER.sub(expand, found[2] or "")

    return glob.glob(_PLACEHOLDER.sub(expand, pattern)) if pattern else []  # noqa: PTH207


def find_transcript(shape: ConversationProfile, launch: Launch, session: str) -> str | None:
    found = find_files(shape.transcript, launch, id=session, short_id=session[:8])
    return max(found, key=_changed_at, default=None)


def find_session(shape: ConversationProfile, launch: Launch, title: str = "") -> str | None:
    """Raises psutil.Error. Of several that the process has open, its turns go into the one that it wrote last."""
    if len(found := _open_sessions(shape, launch, title)) < 2:
        return next(iter(found), None)
    transcripts = {each: path for each in found if (path := find_transcript(shape, launch, each))}
    own = [each for each, path in transcripts.items() if not _is_child(shape, path)]
    return max(own, key=lambda each: _changed_at(transcripts[each]), default=None)


def _open_sessions(shape: ConversationProfile, launch: Launch, title: str) -> set[str]:
    found = _by_title(shape, launch, title)
    if found or not (shape.process_file or shape.open_file):
        return found
    top = psutil.Process(launch.pid)
    if shape.process_file and (found := _by_file(shape.process_file, launch, top)):
        return found
    for process in _own_processes(top, shape.helper):
        with contextlib.suppress(psutil.Error):
            if shape.process_file and process is not top:
                found = _by_file(shape.process_file, launch, process)
            if shape.open_file and not found:
                found = _by_descriptors(shape.open_file, process)
        if found:
            break
    return found


def _own_processes(top: psutil.Process, helper: re.Pattern[str] | None) -> Iterable[psutil.Process]:
    """The agent's process, and those that a launcher has started with the same arguments, as no nested agent has."""
    yield top
    arguments = list(program_of(top.cmdline())[1])
    children = ProcTable().children(top.pid) if HAS_PROC else [each.pid for each in top.children()]
    for pid in children:
        with contextlib.suppress(psutil.Error, OSError):
            child = psutil.Process(pid)
            if helper and helper.search(" ".join(child.cmdline()[:2])):
                yield child
            elif os.getpgid(pid) == os.getpgid(top.pid) and list(program_of(child.cmdline())[1]) == arguments:
                yield from _own_processes(child, helper)


def _by_file(shape: ProcessFile, launch: Launch, process: psutil.Process) -> set[str]:
    """A file that is older than the process was left by another with the same id, as before a reboot."""
    paths = find_files(shape.path, launch, pid=str(process.pid))
    for changed_at, path in sorted(((_changed_at(each), each) for each in paths), reverse=True):
        if changed_at < launch.started_at - _CLOCKS_DIFFER:
            break
        with contextlib.suppress(OSError, ValueError, AttributeError):
            about = orjson.loads(read_start(path, _FIRST_BYTES))
            is_its_own = about.get(shape.pid_key) == process.pid and _began(process, about.get(shape.start_key))
            if is_its_own and is_session(about.get(shape.id_key)):
                return {about[shape.id_key]}
    return set()


def _began(process: psutil.Process, start: object) -> bool:
    stat, ticks = Path(f"/proc/{process.pid}/stat"), str(start).rpartition(":")[2]
    if not (ticks.isdigit() and stat.exists()):
        return True
    return stat.read_bytes().rpartition(b")")[2].split()[19].decode() == ticks


def _by_descriptors(pattern: re.Pattern[str], process: psutil.Process) -> set[str]:
    matches = (pattern.search(each.path) for each in process.open_files())
    return {found["id"] for found in matches if found and is_session(found["id"])}


def _by_title(shape: ConversationProfile, launch: Launch, title: str) -> set[str]:
    shown = shape.title.search(title) if shape.title else None
    if shown is None or not is_session(start := shown["id"]):
        return set()
    found = {Path(path).stem for path in find_files(shape.id_file, launch, id=f"{start}*")}
    return set(filter(is_session, found)) if len(found) == 1 else set()


def _is_child(shape: ConversationProfile, transcript: str) -> bool:
    """Also while its first line is not written yet."""
    with contextlib.suppress(OSError):
        first_line = read_start(transcript, _FIRST_BYTES).partition(b"\n")[0].decode(errors="replace")
        return not first_line or bool(shape.child and shape.child.search(first_line))
    return True


def _changed_at(path: str) -> float:
    try:
        return Path(path).stat().st_mtime
    except OSError:
        return 0
