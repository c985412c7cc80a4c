"""What `status` and the inbox say about one pane, as JSON values of the types in `status_types.py`."""

from herd_hooks.engine.act.answers import needs_force, why_not_always
from herd_hooks.engine.act.clearance import judge_dialog, judge_question
from herd_hooks.engine.act.replies import text_option, yes_and_no
from herd_hooks.engine.act.waits import time_left
from herd_hooks.engine.config import OFF
from herd_hooks.engine.hold import Hold
from herd_hooks.engine.observe.question_context import dialog_text, last_words
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Job, Question
from herd_hooks.engine.status_types import (
    CurrentTask,
    DialogStatus,
    Identity,
    PaneStatus,
    PendingAction,
    QuestionStatus,
    QueuedTask,
    ScreenReading,
)
from herd_hooks.engine.summary import SUMMARY_WORDS
from herd_hooks.engine.tasks import pool, queue
from herd_hooks.engine.usage_status import describe_gaps, describe_quota, describe_usage
from herd_hooks.engine.work import Task
from herd_hooks.guard.secrets import redact
from herd_hooks.rules.steps import WaitStep
from herd_hooks.rules.templates import without_controls
from herd_hooks.screen.model import Dialog


def shown(text: str) -> str:
    return without_controls(redact(text))[:500]


def waiting_questions(pane: Pane) -> list[Question]:
    """Without those that a rule or a person is answering just now."""
    answering = {job.incident for job in pane.memory.jobs if job.steps and job.steps[0].types and not job.held_because}
    answering.discard(None)
    return [each for each in pane.memory.questions if not each.claim and (each.asker or each.incident not in answering)]


def is_counted(pane: Pane) -> bool:
    """Shells, editors and ssh stay out of summaries unless they have a question or a declared state."""
    is_of_note = pane.view.agent or pane.memory.declared or waiting_questions(pane)
    return bool(is_of_note) and pane.is_on


def needs_person(pane: Pane) -> bool:
    is_handled = any(job.types and not job.held_because for job in pane.memory.jobs)
    is_waiting = pane.status.state in (*SUMMARY_WORDS, "ready-for-review") and pane.reading.limit.cause != "automatic"
    is_left_to_them = any(question.asker for question in waiting_questions(pane))
    return (
        is_left_to_them
        or pane.memory.turn.is_unread
        or (is_counted(pane) and not is_handled and bool(is_waiting or waiting_questions(pane)))
    )


def identify(pane: Pane) -> Identity:
    facts = pane.facts
    return {
        "pane": pane.id,
        "session": shown(facts.session),
        "window": shown(facts.window),
        "index": facts.index,
        "command": shown(facts.command),
        "agent": pane.view.agent and shown(pane.view.agent),
        "folder": facts.path,
        "branch": shown(facts.checkout.branch) or None,
        "last_message": (pane.view.agent and shown(pane.view.last_message)) or None,
    }


def describe(ctx: Context, pane: Pane) -> PaneStatus:
    status, last = pane.status, pane.memory.last_action
    is_asking = status.state == "needs-input" or pane.reading.dialog is not None
    return {
        **identify(pane),
        "conversation": pane.work.conversation.session if pane.work.conversation else None,
        "project": ctx.config.project_root(pane.facts.path, pane.facts.checkout),
        "attached": pane.attention.streamed,
        "mode": pane.mode.name if pane.mode else OFF,
        "paused": pane.facts.paused,
        "state": status.state,
        "declared": bool(pane.memory.declared),
        "confidence": status.confidence,
        "reason": shown(status.reason),
        "since": ctx.iso(ctx.now.wall - (ctx.now.steady - status.since)) if status.confidence else None,
        "needs_person": needs_person(pane),
        "ending": pane.memory.turn.ending,
        "unread": pane.memory.turn.is_unread,
        "queued": queue.count_waiting(pane),
        "task": _describe_current(pane.work.current),
        "question": shown(f"{pane.question} {pane.subject}".strip()) if is_asking else None,
        "last_action": {"time": ctx.iso(last.time), "rule": last.rule, "action": shown(last.action), "ok": last.ok}
        if last
        else None,
        "pending": [describe_job(ctx, job) for job in pane.memory.jobs if job.steps],
        "usage": describe_usage(pane),
        "usage_gaps": describe_gaps(pane),
        "quota": describe_quota(ctx, pane),
        "unwatched": None,
        "stale": False,
    }


def describe_job(ctx: Context, job: Job) -> PendingAction:
    step = next((step for step in job.steps if not isinstance(step, WaitStep)), job.steps[0])
    return {
        "rule": job.author,
        "action": shown(str(step)),
        "due": ctx.iso(ctx.now.wall + time_left(ctx, job)) if job.due is not None else None,
        "held": job.held_because or None,
    }


def _describe_current(task: Task | None) -> CurrentTask | None:
    if task is None or task.is_queued:
        return None
    state = "checking" if task.state == "checking" else task.outcome
    return {"id": task.id, "title": task.title, "state": state, "tries": task.tries, "max_tries": task.max_tries}


def describe_queue(ctx: Context, pane: Pane) -> list[QueuedTask]:
    tasks = queue.waiting(pane)
    held = queue.why_held(ctx, pane) if tasks else None
    if held == queue.NEXT:
        return [describe_task(ctx, each, at, queue.BEHIND if at > 1 else held) for at, each in enumerate(tasks, 1)]
    return [describe_task(ctx, each, place, held) for place, each in enumerate(tasks, 1)]


def describe_pool(ctx: Context) -> list[QueuedTask]:
    described = []
    for project, tasks in ctx.pool.items():
        held = pool.why_held(ctx, project)
        described += [describe_task(ctx, each, place, held) for place, each in enumerate(tasks.values(), 1)]
    return described


def describe_task(ctx: Context, task: Task, place: int, held: Hold | None) -> QueuedTask:
    return {
        "id": task.id,
        "pane": task.pane or None,
        "project": task.project,
        "text": task.text,
        "check": task.check,
        "since": ctx.iso(task.queued_at),
        "place": place,
        "held": str(held) if held else None,
        "hold": {"reason": held.reason, "command": held.command, "question": held.question} if held else None,
    }


def describe_question(ctx: Context, pane: Pane, question: Question) -> QuestionStatus:
    """Its words are whole and not redacted, since the person must judge them."""
    judgement = judge_question(ctx, pane, question)
    yes, no = (None if at is None else question.options[at] for at in yes_and_no(pane, question))
    return {
        **describe_stop(ctx, question),
        **identify(pane),
        "dialog_text": dialog_text(pane, question),
        "last_words": last_words(pane, question),
        "verdict": judgement.verdict,
        "reason": judgement.reason,
        "needs_force": needs_force(question, judgement),
        "project": ctx.config.project_root(pane.facts.path, pane.facts.checkout),
        "takes_always": yes is not None and why_not_always(ctx, pane, question) is None,
        "yes": yes,
        "no": no,
        "text_option": text_option(pane, question),
    }


def describe_stop(ctx: Context, question: Question) -> QuestionStatus:
    """Describe what a question is without its pane, which is all there is to a stop that has none."""
    stop = question.stop
    return {
        "id": question.id,
        "host": None,
        "pane": "",
        "session": "",
        "window": "",
        "index": "",
        "command": "herd-hooks",
        "agent": (stop and shown(stop.agent)) or None,
        "folder": stop.folder if stop else "",
        "branch": None,
        "last_message": None,
        "kind": question.kind,
        "cause": stop.cause if stop else None,
        "text": question.text,
        "subject": question.subject or None,
        "truncated": question.truncated,
        "verdict": "ask",
        "reason": "only you can mend this",
        "needs_force": False,
        "project": None,
        "takes_always": False,
        "options": list(question.options),
        "yes": None,
        "no": None,
        "takes_text": question.takes_text,
        "text_option": None,
        "dialog_text": None,
        "last_words": None,
        "since": ctx.iso(question.since),
        "waited": round(max(0, ctx.now.wall - question.since), 3),
        "is_cut": False,
    }


def describe_reading(ctx: Context, pane: Pane) -> ScreenReading:
    reading, dialog, limit = pane.reading, pane.reading.dialog, pane.reading.limit
    return {
        "prompt": shown(reading.prompt) or None,
        "dialog": _describe_dialog(ctx, pane, dialog) if dialog else None,
        "input_box": reading.input_box.content if reading.input_box else None,
        "last_message": shown(reading.last_message) or None,
        "limit": {
            "kind": limit.kind,
            "cause": limit.cause or None,
            "reset_at": limit.reset_at.isoformat() if limit.reset_at else None,
        },
    }


def _describe_dialog(ctx: Context, pane: Pane, dialog: Dialog) -> DialogStatus:
    judgement = judge_dialog(ctx, pane, dialog)
    return {
        "kind": dialog.kind,
        "question": shown(dialog.question),
        "options": [shown(option.label) for option in dialog.options],
        "highlight": dialog.highlight,
        "subject": shown(dialog.subject) or None,
        "truncated": dialog.truncated,
        "guard": {"verdict": judgement.verdict, "reason": judgement.reason},
    }
