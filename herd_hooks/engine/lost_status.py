"""What `restore` and `queue` say about a lost agent. Its command line may hold a secret, so that is redacted."""

import re
import shlex
from dataclasses import replace
from itertools import pairwise

from herd_hooks.engine.hold import Hold
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.status import describe_task
from herd_hooks.engine.status_types import LostAgent, QueuedTask
from herd_hooks.engine.tasks import losses
from herd_hooks.engine.work import Lost
from herd_hooks.guard.secrets import redact
from herd_hooks.screen.resuming import resume_command
from herd_hooks.text.printable import without_surrogates

_SECRET_NAME = r"(?i:key|token|secret|passw|credential|auth|header|\benv\b)"
_SECRET_FLAG = re.compile(rf"--?[\w-]*{_SECRET_NAME}[\w-]*")
_SECRET_PAIR = re.compile(rf"(?s)({_SECRET_NAME}[\w.-]*['\"]?\s*[=:]).*")
_STRUCTURE = re.compile(r"(?s)(^|=)\s*[{\[].*")  # JSON or TOML, in which any name may hold one
_HIDDEN = "[redacted]"


def describe_lost(ctx: Context, lost: Lost) -> LostAgent:
    conversation, launch, seat = lost.conversation, lost.conversation.launch, lost.conversation.seat
    profile = ctx.config.profile(conversation.agent)
    flags = [_shown(word, before, profile.conversation.flags.secret) for before, word in pairwise(("", *launch.flags))]
    words = resume_command(profile, launch.program, flags, conversation.session or "")
    return {
        "id": conversation.id,
        "agent": conversation.agent,
        "conversation": conversation.session or "",
        "folder": conversation.folder,
        "session": redact(seat.session),
        "window": redact(seat.window),
        "index": seat.index,
        "command": without_surrogates(shlex.join(words)),
        "left_out": list(map(without_surrogates, launch.left_out)),
        "queued": sum(task.is_queued for task in lost.tasks),
        "tasks": len(lost.tasks),
        "since": ctx.iso(conversation.ended_at or 0),
        "reason": conversation.ended_because,
        "trouble": conversation.trouble or None,
        "pane": None,
    }


def describe_tasks(ctx: Context) -> list[QueuedTask]:
    described = []
    for lost in ctx.lost.values():
        held = losses.need_of(ctx, lost) or Hold("its agent is being restored")
        waiting = (replace(task, pane="") for task in lost.tasks if task.is_queued)
        described += [describe_task(ctx, task, place, held) for place, task in enumerate(waiting, 1)]
    return described


def _shown(word: str, before: str, secret: tuple[str, ...]) -> str:
    """A value is hidden by its flag's or its key's name too, since a key need not look like one."""
    if before in secret or (word.startswith(secret) and word not in secret):
        return _HIDDEN
    if _SECRET_FLAG.fullmatch(before) and not word.startswith("--"):
        return _HIDDEN
    return redact(_SECRET_PAIR.sub(rf"\1{_HIDDEN}", _STRUCTURE.sub(rf"\1{_HIDDEN}", word)))
