"""How long a `wait` step lasts."""

from herd_hooks.engine.act import jobs
from herd_hooks.engine.observe.capture_schedule import capture_at, capture_now
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Job
from herd_hooks.log import events as logged
from herd_hooks.rules.values import format_duration

NOTIFY_AFTER_FAILURES = 5
_LIMIT_FACTOR = 4  # a limit that names no time is tried more slowly than an error
_LONGEST_SELF_RESUME = 5 * 3600
_CLOCK_CHECK = 5
_SHOWS_WITHIN = 5  # an agent has shown by then what it makes of our keys


def begin_wait(ctx: Context, pane: Pane, job: Job, how: str) -> None:
    incident = pane.memory.incidents.get("state")
    reset_at = incident.reset_at if incident and how == "reset" else None
    if how == "idle":
        jobs.wait(ctx, pane, job, _SHOWS_WITHIN, until_wall=None, is_retry=False)
        return
    if how not in ("backoff", "reset"):
        seconds = float(how)
    elif reset_at is None and how == "reset" and pane.reading.limit.cause == "automatic":
        seconds = _LONGEST_SELF_RESUME
    elif reset_at is not None and not pane.memory.failures:
        seconds = 0
    else:
        seconds = _backoff(ctx, pane, _LIMIT_FACTOR if how == "reset" else 1)
    until_wall = reset_at + ctx.config.settings.reset_margin if reset_at else 0 if how == "reset" else None
    jobs.wait(ctx, pane, job, seconds, until_wall=until_wall, is_retry=how in ("backoff", "reset"))
    cause = {"backoff": ", then trying again", "reset": " for the limit to reset"}.get(how, "")
    reason = f"waiting {format_duration(time_left(ctx, job))}{cause}"
    ctx.log(pane, logged.Wait(reason, rule=job.rule, job=job.serial, trigger=job.trigger))
    if cause and pane.memory.failures == NOTIFY_AFTER_FAILURES:
        ctx.notify(pane, job.rule, f"{NOTIFY_AFTER_FAILURES} attempts to resume have failed; still trying")


def _backoff(ctx: Context, pane: Pane, factor: int) -> float:
    settings = ctx.config.settings
    grown = settings.first_retry * factor * 2.0 ** min(pane.memory.failures, 30)
    return min(grown, settings.longest_retry) * ctx.random.uniform(0.7, 1)


def time_left(ctx: Context, job: Job) -> float:
    return max(0, (job.due or 0) - ctx.now.steady, (job.due_on_wall or 0) - ctx.now.wall)


def is_idle_again(ctx: Context, pane: Pane, job: Job) -> bool:
    """For `wait: idle`, at a steady capture. The job ends if the agent has stopped at something else instead."""
    state, left = pane.reading.state, time_left(ctx, job)
    if state == "idle" and (pane.memory.turn.has_worked or not left):
        return True
    if left:
        capture_at(ctx, pane, ctx.now.steady + left + 1e-4)
    elif state in ("needs-input", "error", "rate-limited"):
        jobs.end(ctx, pane, job, f"the agent has not come back to its input box: {pane.reading.reason}")
        capture_now(ctx, pane)
    return False


def is_over(ctx: Context, pane: Pane, job: Job) -> bool:
    """If not, the pane's job timer is set."""
    now, left = ctx.now.steady, time_left(ctx, job)
    if not left and job.due_on_wall is not None and ctx.shared.last_resume is not None:
        # A fleet that shares one limit must not come back all at once.
        left = max(0, ctx.shared.last_resume + ctx.config.settings.stagger - now)
    if left:
        # The wall clock can be set at any time, so a wait for it is checked often.
        ctx.timers.set(pane.id, "job", now + (min(left, _CLOCK_CHECK) if job.due_on_wall else left) + 1e-4)
        return False
    if job.due_on_wall is not None:
        ctx.shared.last_resume = now
    return True
