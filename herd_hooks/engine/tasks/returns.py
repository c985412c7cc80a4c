"""A lost conversation is in a pane again, whoever has started it. It takes up its tasks, and a cut turn goes on."""

from dataclasses import replace

from herd_hooks.engine.act import jobs
from herd_hooks.engine.act.cancelling import CANCELLED
from herd_hooks.engine.launch import Return
from herd_hooks.engine.observe import stops
from herd_hooks.engine.observe.capture_schedule import capture_at
from herd_hooks.engine.state.context import Context, Resume
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Job
from herd_hooks.engine.tasks import holds, life, losses, queue
from herd_hooks.engine.work import Conversation, Lost, Task

GO_ON = (
    "Your last turn was cut short by a crash or a restart. "
    "Check which of your last steps took effect, and then go on from where you stopped."
)
_CAPTURE_AGAIN = 2
_SETTLES = 2  # an agent may draw its input box before its history or a dialog


def adopt(ctx: Context, pane: Pane, current: Conversation, lost: Lost, found: Return) -> Conversation:
    """Move the tasks into the pane, ahead of its own. Returns the pane's conversation as that makes it."""
    before = lost.conversation
    losses.release(ctx, lost)
    lost.back_in = pane.id
    tasks = [replace(_settled(task), conversation=current.id, pane=pane.id) for task in lost.tasks]
    was_sent = any(
        old.state == "in_flight" and new.state == "running" for old, new in zip(lost.tasks, tasks, strict=True)
    )
    if tasks and (begun := pane.work.current) and begun.state != "in_flight" and begun.is_with_agent:
        life.drop(ctx, pane, begun, "another conversation was resumed in its pane")
    last = max((task.position for task in tasks), default=0)
    own = [replace(task, position=last + 1 + at) for at, task in enumerate(pane.work.tasks.values())]
    if tasks:
        life.place(ctx, pane, [*tasks, *own])
        queue.call_off_overtaken(ctx, pane)
    pane.memory.is_queue_cancelled |= before.seat.is_cancelled
    first = next(iter(tasks), None)
    is_running = first is not None and first.state == "running"
    is_unheard = was_sent and found.has_task is False and first is not None and first.step != "feedback"
    ctx.resumes[current.id] = Resume(repeats_task=not found.has_task, sends_task=is_unheard or not found.has_history)
    left_out = f"; {', '.join(before.launch.left_out)} was left out" if before.launch.left_out and found.is_ours else ""
    losses.log(ctx, before, "back", f"{before.ended_because}, and it is back{left_out}", pane)
    losses.review(ctx)
    is_cut = (before.is_in_turn or was_sent) if found.has_history else is_running
    if found.has_history:
        current = replace(current, session=before.session, transcript=before.transcript)
    return replace(current, is_resuming=True, is_in_turn=is_cut, deaths=before.deaths)


def _settled(task: Task) -> Task:
    """A task that was being typed stays with this agent, which may have had it. A command is harmless to repeat."""
    if task.state != "in_flight":
        return task
    if task.step != "feedback" and (task.is_command or (task.is_fresh and task.step == "begin")):
        return replace(task, state="waiting", began_at=None)
    return replace(task, state="running")


def go_on(ctx: Context, pane: Pane, conversation: Conversation) -> bool:
    """Give a cut turn its one message, once the agent is ready. True when the resume is over."""
    resume = ctx.resumes.setdefault(conversation.id, Resume())
    memory, turn, job = pane.memory, pane.memory.turn, resume.job
    if turn.began is not None and (turn.is_ours or resume.was_ready or conversation.launch.has_prompt):
        return job is None or job.phase == "ended" or not job.has_typed
    if job and job.phase != "ended":
        return False
    if job and job.has_typed:
        _give_back_cut_task(ctx, pane, job)
        return True
    if job and job.ended_because == CANCELLED and not memory.is_queue_cancelled:  # with tasks, it waits for `rearm`
        return True
    idle = pane.idle_period
    if idle and ctx.now.steady < idle.opened + _SETTLES:
        capture_at(ctx, pane, idle.opened + _SETTLES)
        return False
    resume.was_ready |= idle is not None
    if idle and not conversation.is_in_turn:
        return True
    is_held = memory.is_queue_cancelled or stops.holding(pane) or holds.keyboard_blocker(pane)
    if idle and not is_held and not memory.will_type:
        resume.job = jobs.start_message(ctx, pane, idle, _message(pane, resume))
    elif idle:
        capture_at(ctx, pane, ctx.now.steady + _CAPTURE_AGAIN)
    return False


def _give_back_cut_task(ctx: Context, pane: Pane, job: Job) -> None:
    """If the message to go on has failed, the agent is idle in mid-task, which would read as the task's end."""
    if job.ended_because and (task := pane.work.current) and task.state == "running":
        life.drop(ctx, pane, task, "its agent could not be told to go on")
        holds.note_dropped(pane)
        ctx.remember(pane)


def _message(pane: Pane, resume: Resume) -> str:
    """A power cut may have taken the task out of the agent's history."""
    task = pane.work.current
    if resume.repeats_task and task and task.state == "running" and not task.is_command:
        return task.text if resume.sends_task else f"{GO_ON} The task is:\n\n{task.text}"
    return GO_ON
