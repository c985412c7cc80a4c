"""Follow which conversation is in a pane, and record it as things happen. Its tasks never go to the next program."""

import re
from dataclasses import replace

from herd_hooks.engine.act import sending
from herd_hooks.engine.effects import Changed, SaveWork
from herd_hooks.engine.facts import process_of
from herd_hooks.engine.observe.capture_schedule import capture_at
from herd_hooks.engine.observe.turns import PERSON_ENDED_IT
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Turn
from herd_hooks.engine.tasks import life, losses, outcomes, queue, returns
from herd_hooks.engine.work import SERVER_ENDED, Conversation

_NAMES_ITSELF_WITHIN = 10  # an agent may write its id, or its transcript, a moment after it has drawn its screen
_QUIT_SHOWS_WITHIN = 2
_LAST_WORDS = 600


def follow(ctx: Context, pane: Pane, last_turn: Turn) -> None:
    """Begin or end the pane's conversation, by what the latest capture shows."""
    agent, program = None if pane.facts.dead else pane.view.agent, pane.facts.program.identity
    if (known := pane.work.conversation) and not (agent and _goes_on(pane, known, last_turn)):
        end(ctx, pane, "its agent has gone", last_turn)
    ctx.unseen.discard(known.id if known else "")
    if not agent:
        return
    known = pane.work.conversation
    current = known or Conversation(f"c{ctx.new_token()}", agent, pane.facts.path, pane.id, program, ctx.now.wall)
    if (current.agent, current.program, current.folder) != (agent, program, pane.facts.path):
        current = replace(current, agent=agent, program=program, folder=pane.facts.path)
    current = _identified(ctx, pane, current)
    if (found := pane.facts.identity and pane.facts.identity.returns) and found.conversation in ctx.lost:
        _keep(ctx, pane, current)  # a task's row names its conversation's
        current = returns.adopt(ctx, pane, current, ctx.lost[found.conversation], found)
    if known and known.session not in (None, current.session):
        pane.session_changed_at = ctx.now.steady
    if current != known:
        _keep(ctx, pane, current)
    if pane.view.interface is None:
        queue.give_back(ctx, pane, f"there is no profile for {agent} any more")


def _identified(ctx: Context, pane: Pane, conversation: Conversation) -> Conversation:
    """Take up what is known of its process. An id gives way only to another, and not to that of a failed resume."""
    if (identity := pane.facts.identity) is None:
        return conversation
    is_new = identity.session is None and ctx.now.wall < conversation.began_at + _NAMES_ITSELF_WITHIN
    began = pane.memory.turn.began or ctx.now.steady
    is_writing = pane.reading.state == "working" and ctx.now.steady < began + _NAMES_ITSELF_WITHIN
    if ctx.config.profile(conversation.agent).conversation.resume and (
        is_new or (is_writing and not identity.transcript)
    ):
        capture_at(ctx, pane, ctx.now.steady + 1)
    session = (conversation.is_resuming and conversation.session) or identity.session or conversation.session
    transcript = identity.transcript if identity.session == session else None
    transcript = transcript or (conversation.transcript if session == conversation.session else None)
    is_off, is_cancelled = not pane.is_on, pane.memory.is_queue_cancelled
    seat = replace(identity.seat, is_all_paused=ctx.is_all_paused, is_off=is_off, is_cancelled=is_cancelled)
    return replace(conversation, launch=identity.launch, session=session, transcript=transcript, seat=seat)


def follow_turn(ctx: Context, pane: Pane) -> None:
    """Record whether a crash would cut a turn short. The engine does so after every event."""
    known, turn = pane.work.conversation, pane.memory.turn
    if known is None or known.is_resuming or known.id in ctx.unseen or not known.can_resume:
        return
    is_in_turn = turn.began is not None and (turn.idle_since is None or not turn.has_worked)
    is_in_turn |= turn.ending == "background" and pane.work.current is not None and pane.work.current.state == "running"
    has_ended = turn.began is None and turn.has_worked
    if is_in_turn != known.is_in_turn or (has_ended and known.deaths):
        _keep(ctx, pane, replace(known, is_in_turn=is_in_turn, deaths=0 if has_ended else known.deaths))


def follow_resume(ctx: Context, pane: Pane) -> None:
    """See a resume through. Called with each steady capture, before any task or rule."""
    known, identity = pane.work.conversation, pane.facts.identity
    if known is None or not known.is_resuming:
        return
    if identity and identity.session not in (None, known.session):
        if ctx.now.wall < known.began_at + _NAMES_ITSELF_WITHIN or pane.reading.state != "idle":
            capture_at(ctx, pane, ctx.now.steady + 2)
            return
        _lose(ctx, pane, replace(known, trouble=f"it began another conversation in {pane.id}"), losses.DID_NOT_RESUME)
        capture_at(ctx, pane, ctx.now.steady)
    elif returns.go_on(ctx, pane, known):
        ctx.resumes.pop(known.id, None)
        _keep(ctx, pane, replace(known, is_resuming=False))


def is_kept_if_lost(ctx: Context, pane: Pane) -> bool:
    """Whether `losses` would notify the person of this agent's death."""
    known = pane.work.conversation
    is_restorable = known and losses.is_restorable(ctx.config, known, has_tasks=bool(pane.work.tasks))
    return bool(is_restorable) and ctx.config.settings.restore != "off"


def end(ctx: Context, pane: Pane, reason: str, last_turn: Turn) -> None:
    if (known := pane.work.conversation) is None:
        return
    is_restorable = losses.is_restorable(ctx.config, known, has_tasks=bool(pane.work.tasks))
    task, delivery = pane.work.current, pane.delivery
    is_typed_to = task.state == "in_flight" and not task.is_command if task and pane.work.job else bool(delivery)
    if is_restorable and (loss := _why_lost(ctx, pane, known, reason, last_turn, is_typed_to)):
        is_unseen = known.id in ctx.unseen and loss in (losses.DIED, losses.DID_NOT_RESUME)
        _lose(ctx, pane, known, losses.MAY_HAVE_QUIT if is_unseen else loss)
    else:
        _keep(ctx, pane, replace(known, ended_at=ctx.now.wall, ended_because=reason))
        queue.give_back(ctx, pane, reason)


def _why_lost(
    ctx: Context, pane: Pane, known: Conversation, reason: str, last_turn: Turn, is_typed_to: bool
) -> str | None:
    """None if the person has quit it. The plain `reason` if that is likely, unless tmux ends next."""
    idle, ring = pane.facts.person_idle, pane.stream.ring
    is_person_there = idle is not None and idle <= PERSON_ENDED_IT
    # A program gets no last word to the screen when tmux hangs up on it.
    has_just_printed = ctx.now.steady < pane.attention.last_output + _QUIT_SHOWS_WITHIN
    last_words = ring.since(max(ring.start, ring.end - _LAST_WORDS))
    has_said_goodbye = re.search(rf"resume\W+{re.escape(known.session or '')}", last_words) is not None
    if reason == SERVER_ENDED:
        return reason
    if known.is_resuming and not (last_turn.ending and (is_person_there or has_said_goodbye)):
        return losses.DID_NOT_RESUME
    if is_person_there and not pane.is_closed:
        return None
    was_killed_with_pane = pane.is_closed and pane.facts.program.has_shell_behind
    is_cut = known.is_in_turn or is_typed_to  # it may die of a message before it has shown any work
    if is_cut and not (is_person_there or has_said_goodbye or was_killed_with_pane):
        return losses.DIED
    was_last = pane.is_closed and len(ctx.panes) == 1 and not pane.facts.program.has_shell_behind
    return None if was_last and has_just_printed and not is_cut else reason


def _lose(ctx: Context, pane: Pane, known: Conversation, reason: str) -> None:
    for task in [each for each in pane.work.tasks.values() if each.project and each.is_queued]:
        life.return_to_pool(ctx, pane, task)
    tasks, work = list(pane.work.tasks.values()), pane.work
    work.conversation, work.tasks, work.was_interrupted = None, {}, False
    if work.job:
        queue.call_off(ctx, pane, reason, work.job.task)
    outcomes.tidy(ctx, pane)
    if (resume := ctx.resumes.pop(known.id, None)) and resume.job and resume.job.phase != "ended":
        sending.cancel(ctx, pane, resume.job, reason)
    ctx.effects.append(Changed(pane.id))
    losses.lose(ctx, known, tasks, reason)


def _goes_on(pane: Pane, conversation: Conversation, last_turn: Turn) -> bool:
    """Whether it is the same agent, or a launcher has become its agent by `exec`, as Codex's does."""
    program = pane.facts.program
    if program.identity == conversation.program:
        return True
    has_begun = last_turn != Turn()
    return bool(program.agent) and not has_begun and process_of(program.identity) == process_of(conversation.program)


def _keep(ctx: Context, pane: Pane, conversation: Conversation) -> None:
    pane.work.conversation = conversation if conversation.ended_at is None else None
    ctx.effects += (SaveWork(conversation), Changed(pane.id))
