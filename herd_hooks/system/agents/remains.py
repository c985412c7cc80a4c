"""What is left of a lost agent: its folder, its program, its transcript, and perhaps its process."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import orjson
import psutil

from herd_hooks.engine.launch import Launch, Process
from herd_hooks.engine.work import Conversation
from herd_hooks.screen.profile import Profile, identify
from herd_hooks.screen.resuming import resume_command
from herd_hooks.system.agents.launches import read_launch
from herd_hooks.system.agents.sessions import find_session, find_transcript

_TAIL_BYTES = 32 << 20
_LETTERS_COMPARED = 80


def start_folder(conversation: Conversation) -> str:
    return conversation.launch.folder or conversation.seat.folder


def transcript_of(profile: Profile, conversation: Conversation) -> str | None:
    if conversation.transcript and os.access(conversation.transcript, os.F_OK):
        return conversation.transcript
    return find_transcript(profile.conversation, conversation.launch, conversation.session or "")


def command_of(profile: Profile, conversation: Conversation) -> tuple[str, ...]:
    """One that never had a prompt has nothing to resume, and starts as it did."""
    launch = conversation.launch
    if conversation.transcript or transcript_of(profile, conversation):
        return resume_command(profile, launch.program, launch.flags, conversation.session or "")
    return (*launch.program, *launch.flags)


def what_is_gone(profile: Profile, conversation: Conversation) -> str | None:
    """Whether its program is there depends on a shell's PATH, so `find_program` tells that."""
    if not all(map(os.path.isdir, (conversation.seat.folder, start_folder(conversation)))):
        return "its folder is gone"
    if conversation.transcript and transcript_of(profile, conversation) is None:
        return "its conversation is gone"
    return None


def find_program(launch: Launch, agent: str, path: str) -> tuple[str, tuple[str, ...]] | None:
    """The file to run, and the words before its own arguments. An upgrade may have moved it to another on `path`."""
    first, *rest = launch.program
    if not rest or os.access(rest[-1], os.F_OK):
        is_its_own = rest or agent in launch.executable  # and not the interpreter of one that has renamed itself
        if found := shutil.which(first, path=path) or (is_its_own and shutil.which(launch.executable)):
            return found, launch.program
    return (found, (agent,)) if (found := shutil.which(agent, path=path)) else None


def find_process(profile: Profile, conversation: Conversation) -> int | None:
    """A process that is in this conversation, anywhere on the machine. An id from before a boot proves nothing."""
    for process in psutil.process_iter(["cmdline", "uids", "status"]):
        about = process.info
        is_alive = about["status"] != psutil.STATUS_ZOMBIE and about["uids"] and about["uids"].real == os.getuid()
        if not is_alive or identify([profile], about["cmdline"] or ()) is None:
            continue
        with contextlib.suppress(psutil.Error, OSError):
            launch = read_launch(profile, process)
            is_same = launch.process.is_same(conversation.launch.process)
            if is_same or (find_session(profile.conversation, launch) or launch.resumed) == conversation.session:
                return process.pid
    return None


def running_process(pid: int) -> Process | None:
    with contextlib.suppress(psutil.Error, ValueError):
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return Process(pid, process.create_time())
    return None


def is_being_started(conversation: Conversation) -> bool:
    """Whether the process that was to become its agent still runs."""
    return (starter := conversation.starter) is not None and starter.is_same(running_process(starter.pid))


def has_message(transcript: str, text: str, since: float) -> bool | None:
    """Whether a row from that time on holds the text, whatever the agent has done to its spaces.

    None if the file cannot be read, or is not made of dated rows.
    """
    wanted = _letters(text)[:_LETTERS_COMPARED]
    try:
        with Path(transcript).open("rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
            lines = file.read().splitlines()
    except OSError:
        return None
    has_dated_rows = False
    for line in reversed(lines):
        with contextlib.suppress(ValueError):
            row = orjson.loads(line)
            has_dated_rows |= (written := _time_of(row)) > 0
            # No more than the stamp's own rounding, as the last reply comes just before and may hold the same words.
            is_since = written + (0.001 if written % 1 else 1) > since
            if is_since and any(wanted in _letters(each) for each in _said_in(row)):
                return True
    return False if has_dated_rows else None


def _time_of(row: object) -> float:
    stamp = row.get("timestamp") if isinstance(row, dict) else None
    return datetime.fromisoformat(stamp).timestamp() if isinstance(stamp, str) else 0


def _said_in(value: object, key: str = "") -> Iterator[str]:
    """The texts of messages, and not a folder's or a branch's name."""
    if isinstance(value, str) and key in ("content", "text", "message"):
        yield value
    elif isinstance(value, dict):
        for name, each in value.items():
            yield from _said_in(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from _said_in(each, key)


def _letters(text: str) -> str:
    return "".join(text.split())
