"""Carry a pane's jobs through their steps. A step that follows a wait runs only once a new capture confirms it."""

from herd_hooks.engine.act import answers, jobs, sending, waits
from herd_hooks.engine.act.clearance import wrong_pane
from herd_hooks.engine.effects import Run
from herd_hooks.engine.events import Finished
from herd_hooks.engine.observe import questions
from herd_hooks.engine.observe.capture_schedule import capture_now
from herd_hooks.engine.observe.states import declare
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Job
from herd_hooks.log import events as logged
from herd_hooks.rules.quoting import notifies_with_pane_text
from herd_hooks.rules.steps import AskStep, LogStep, NotifyStep, RunStep, SignalStep, TmuxStep, WaitStep

# A step waits here for its turn, where `cancel`, `pause` and a new capture still reach it.
SHARED_PROGRAMS = 32
PROGRAMS_PER_PANE = 2  # of `run` and of `tmux` steps, however many the other panes have


def advance_jobs(ctx: Context, pane: Pane, *, has_captured: bool) -> None:
    """Jobs type one after the other. One that waits for the person holds up only those that began with it."""
    ahead: list[Job] = []
    for job in list(pane.memory.jobs):
        if job.phase not in ("typing", "running", "ended") and (stale := _staleness(ctx, pane, job)):
            jobs.end(ctx, pane, job, stale, reopen=True)
        elif not (job.types and any(_holds_up(earlier, job) for earlier in ahead)):
            _run_steps(ctx, pane, job, has_captured)
        if job.types and job.phase != "ended":
            ahead.append(job)
    questions.close_gone(ctx, pane)


def _holds_up(earlier: Job, job: Job) -> bool:
    return not isinstance(earlier.steps[0], AskStep) or earlier.started == job.started


def _staleness(ctx: Context, pane: Pane, job: Job) -> str | None:
    if not job.steps or (job.steps[0].is_instant and job.trigger == "output"):
        return None
    if pane.is_closed and (job.types or job.incident is not None):
        return "the pane has closed"
    if job.types and job.program != pane.memory.program:
        return "the process that it was meant for has gone"
    if job.rule and (reason := _change_of_rule(ctx, pane, job)):
        return reason
    if job.by != "rule" and not job.has_typed and not questions.claimed_by(pane, job):
        return answers.CLOSED
    if job.incident is not None and pane.memory.incident(job.incident) is None:
        gone = "the prompt has gone" if job.trigger in ("prompt", "output") else "the pane's state has changed"
        return gone if job.by == "rule" else answers.CLOSED
    if job.deadline is not None and ctx.now.steady >= job.deadline:
        return job.held_because or "the screen does not hold still"
    return None


def _change_of_rule(ctx: Context, pane: Pane, job: Job) -> str | None:
    active = pane.rule_of(job)
    if active is None or active.digest != job.digest:
        return "the rule has changed" if active else "the rule is no longer in force"
    if pane.mode and pane.mode.dry_run and not all(step.is_instant or isinstance(step, WaitStep) for step in job.steps):
        return "the mode now only watches"
    # The command may well have ended, or have been started by the job; clearance judges who would read the keys.
    panes = (
        active.rule.panes.model_copy(update={"command": ()}) if job.has_typed or not job.types else active.rule.panes
    )
    if not all(step.is_instant for step in job.steps) and (reason := wrong_pane(ctx, pane, panes)):
        return reason
    dialog = pane.reading.dialog if pane.view.is_steady and not job.has_typed else None
    if job.types and dialog and active.rule.dialogs and dialog.kind not in active.rule.dialogs:
        return "a dialog has opened"  # or the dialog's answer would queue behind a job that waits for it to close
    return None


def _run_steps(ctx: Context, pane: Pane, job: Job, has_captured: bool) -> None:
    if not job.steps and job.phase != "ended":
        jobs.end(ctx, pane, job, "")
    while job.phase in ("ready", "held", "waiting"):
        match step := job.steps[0]:
            case WaitStep(how):
                if job.due is None:
                    waits.begin_wait(ctx, pane, job, how)
                if how != "idle":
                    if not waits.is_over(ctx, pane, job):
                        return
                    has_captured = False
                elif not has_captured:
                    capture_now(ctx, pane)
                    return
                elif not waits.is_idle_again(ctx, pane, job):
                    return
            case _ if not has_captured and (job.incident is not None or not step.is_instant):
                capture_now(ctx, pane)
                return
            case NotifyStep(text):
                _notify(ctx, pane, job, text)
            case LogStep(text):
                ctx.log(pane, logged.Note(text, rule=job.rule, text=text))
            case SignalStep(state, data):
                declare(ctx, pane, state, data, job.rule)
            case TmuxStep() | RunStep():
                _run_outside(ctx, pane, job, step)
                return
            case _:
                sending.begin_typing(ctx, pane, job)
                return
        jobs.finish_step(ctx, pane, job)


def _notify(ctx: Context, pane: Pane, job: Job, text: str) -> None:
    is_about_it = job.trigger == "prompt" or (job.trigger != "output" and pane.status.state == "needs-input")
    question = questions.at_prompt(pane) if is_about_it else None
    question = question or (questions.at_state(pane) if job.trigger == "state" else None)
    about, question_id = ("question", question.id) if question else (None, None)
    active = pane.rule_of(job)
    quotes_pane = active is None or active.digest != job.digest or notifies_with_pane_text(active.rule)
    ctx.notify(pane, job.rule, text, about=about, question=question_id, quotes_pane=quotes_pane)


def _run_outside(ctx: Context, pane: Pane, job: Job, step: TmuxStep | RunStep) -> None:
    if pane.facts.paused:
        jobs.hold(ctx, pane, job, "actions are paused")
        return
    own = sum(other.phase == "running" and type(other.steps[0]) is type(step) for other in pane.memory.jobs)
    if own >= PROGRAMS_PER_PANE and len(ctx.programs) >= SHARED_PROGRAMS:
        jobs.hold(ctx, pane, job, "it waits for the pane's earlier programs")
        return
    jobs.move(ctx, pane, job, "running", ctx.new_token())
    ctx.log(pane, logged.Dispatch(str(step), rule=job.rule))
    folder = pane.facts.raw_path or pane.facts.path
    ctx.effects.append(Run(pane.id, job.underway, "run" if isinstance(step, RunStep) else "tmux", step.argv, folder))


def take_result(ctx: Context, pane: Pane, finished: Finished) -> None:
    job = next((job for job in pane.memory.jobs if job.underway == finished.token), None)
    if job and job.phase == "running":
        jobs.record_program(ctx, pane, job, finished.error)
        jobs.finish_step(ctx, pane, job, finished.error)
    elif job and finished.answer is not None:
        answers.take_menu_answer(ctx, pane, job, finished.answer)
    elif job:
        jobs.end(ctx, pane, job, finished.error or "the person closed the menu")
