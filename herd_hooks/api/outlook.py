"""The answer with which `why` begins: what a pane waits for, and what would move it."""

import shlex
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from herd_hooks.text.naming import address

Report = Mapping[str, Any]


def outlook_rows(report: Report) -> list[tuple[str, str]]:
    """Rows with their labels. A reading from `test` has none, since no daemon has made it."""
    if "pending" not in report:
        return []
    waits_for, remedy = _main_wait(report)
    rows = [("waits for", waits_for), ("to move it", remedy), *_task_rows(report)]
    return [(label, text) for label, text in rows if text]


def _main_wait(report: Report) -> tuple[str, str]:
    pane, state, task = address(report), report["state"], report.get("task")
    if report["mode"] == "off":
        return "nothing, because its mode is off", f"herd-hooks mode recover -t {pane}"
    if question := report.get("open_question"):
        return f"your answer to {question['id']}: {question['text']}", _answer_command(question)
    if report["pending"]:
        return _pending_wait(report["pending"][0], report)
    if task and task["state"] == "checking":
        return f"the check of {task['id']} to end", ""
    if state in ("working", "starting"):
        return f"nothing; it is {state}", ""
    if report["limit"]["cause"] == "automatic":
        return "its usage limit to reset; the agent then goes on by itself", ""
    if state in ("needs-input", "error", "rate-limited"):
        return f"you, because no rule acts on this: {report['reason']}", _remedy_at_pane(report)
    if report["ending"] == "background":
        return "background work that the agent has started", ""
    if task and report["ending"] == "interrupted":
        return "your next word, since its turn was interrupted", f"tell it what to do, or run `herd-hooks rearm {pane}`"
    if task and task["state"] == "running":
        return f"the outcome of {task['id']}, whose turn has ended", _resume_command(report) if report["paused"] else ""
    if queued := report.get("next_task"):
        return f"its next task, {queued['id']}, to be sent", ""
    if report["agent"] and report["input_box"]:
        return "a task; none is queued", f"herd-hooks send -t {pane} TEXT"
    return f"nothing that herd-hooks can see; it is {state}", ""


def _answer_command(question: Report) -> str:
    replies = ["yes --force" if question["needs_force"] else "yes", "no"] if question["takes_yes"] else []
    replies = replies or [f"--option {shlex.quote(label)}" for label in question["options"][:4]]
    replies += ["--text REPLY"] if question["takes_text"] else []
    return f"herd-hooks answer {question['id']} {' | '.join(replies)}" if replies else "answer it at the pane"


def _pending_wait(job: Report, report: Report) -> tuple[str, str]:
    action = f"{job['action']} by {job['rule']}"
    if report["paused"]:
        return f"the pause to end; then comes {action}", _resume_command(report)
    if job["held"]:
        return f"{action}, which is held back: {job['held']}", "it goes on by itself once that has ended"
    when = f", at {datetime.fromisoformat(job['due']):%a %H:%M:%S}" if job["due"] else ""
    return action + when, f"it goes on by itself; `herd-hooks cancel {address(report)}` would call that off"


def _remedy_at_pane(report: Report) -> str:
    return f"go to the pane, or run `{_resume_command(report)}`" if report["paused"] else "go to the pane"


def _resume_command(report: Report) -> str:
    return f"herd-hooks resume -t {report['host']}/" if report.get("host") else "herd-hooks resume"


def _task_rows(report: Report) -> Iterator[tuple[str, str]]:
    if task := report.get("task"):
        tries = f", after {task['tries']} tries" if task["tries"] > 1 else ""
        yield "task", f'{task["id"]} "{task["title"]}" ({task["state"]}{tries})'
    if queued := report.get("next_task"):
        place = "in its project's pool" if queued["is_pooled"] else "for this pane"
        yield "queue", f'{queued["waiting"]} {place}; the next is {queued["id"]} "{queued["title"]}"'
        yield "not sent yet", queued["held"]
