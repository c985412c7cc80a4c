"""A pane's state, from its screen, the time and what was declared; and the incidents that states open."""

from typing import NamedTuple

import orjson

from herd_hooks.engine.effects import Changed, Signal
from herd_hooks.engine.observe import repeats, turns
from herd_hooks.engine.observe.capture_schedule import capture_at
from herd_hooks.engine.observe.intake import forget_announcement
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Incident, Job, Slot
from herd_hooks.log import events as logged
from herd_hooks.rules.values import State, format_duration

PERSON_TYPING = 3  # tmux reports a client's activity to the second
_ANNOUNCE_AFTER = 0.25
_EXIT_SHOWN_FOR = 3
_REAL_IDLE = 5
_SAME_RESET = 2
_WORK_THAT_PROVES_HEALTH = 600
_BUSY: frozenset[State] = frozenset({"starting", "working", "completing"})
_EVERYDAY = frozenset({"idle", "working", "unknown", None})
_NEEDS_HELP = frozenset({"error", "rate-limited"})
_IDLE_REASONS = {
    "asking": "its turn ended with a question",
    "interrupted": "its turn was interrupted or refused",
    "background": "it waits for background work",
}


class Finding(NamedTuple):
    state: State
    confidence: int
    reason: str


def person_used(pane: Pane, within: float) -> bool:
    return pane.facts.person_idle is not None and pane.facts.person_idle < within


def take_program(ctx: Context, pane: Pane) -> None:
    """A new process starts with a clean slate."""
    memory, program = pane.memory, pane.facts.program
    if program.identity == memory.program:
        return
    is_same_command = program.identity.partition("/")[0] == memory.program.partition("/")[0]
    memory.program = program.identity
    turns.end_of_agent(ctx, pane)
    repeats.forget_repeats(pane)
    if is_same_command:
        return  # a script has moved on to its next program
    close_incidents(pane)
    memory.nudges = memory.failures = 0
    memory.expects_reply = False
    resume_activity(pane, "", ctx.now.steady)
    if not pane.view.agent:
        forget_announcement(pane)
    if program.kind in ("program", "relay") and ctx.now.steady > memory.declared_at + 1:
        memory.declared = None
    if memory.firings:
        ctx.remember(pane)


def reset_task_caps(ctx: Context, pane: Pane) -> None:
    """Let `max_per_task` count anew."""
    for firings in pane.memory.firings.values():
        if firings.in_task:
            firings.in_task = 0
            ctx.remember(pane)


def resume_activity(pane: Pane, activity: str, since: float) -> None:
    pane.status.activity, pane.status.active_at = activity, since


def note_typing(ctx: Context, pane: Pane, job: Job) -> None:
    """A job's first keys have reached the pane."""
    memory = pane.memory
    memory.expects_reply, memory.failures = bool(job.rule), memory.failures + job.is_retry
    if job.trigger == "stall":
        memory.nudges, memory.last_nudge = memory.nudges + 1, ctx.now.steady


def note_step_typed(ctx: Context, pane: Pane, job: Job, *, is_message: bool) -> None:
    if job.trigger == "stall":
        pane.status.active_at = ctx.now.steady
        close_incident(ctx, pane, "stall")
    if is_message and pane.view.interface:
        turns.note_message(ctx, pane)
        close_incident(ctx, pane, "turn")
    if is_message and not job.rule:
        repeats.forget_repeats(pane)
    if is_message and pane.view.agent and pane.status.state in _NEEDS_HELP:
        close_incident(ctx, pane, "state")  # it may fail again faster than we can see it work


def declare(ctx: Context, pane: Pane, state: State, data: str, rule: str | None = None) -> None:
    pane.memory.declared, pane.memory.declared_at = state, ctx.now.steady
    step = f"signal {state}"
    ctx.log(pane, logged.Action("declared", rule=rule, sent=step, ok=True, subject=None, data=orjson.loads(data)))
    ctx.effects.append(Signal(pane.facts.session, state, data))
    ctx.remember(pane)
    _set_status(ctx, pane, Finding(state, 100, "it was declared"))
    capture_at(ctx, pane, ctx.now.steady)


def update_state(ctx: Context, pane: Pane) -> None:
    _follow_activity(ctx, pane)
    if pane.view.interface:
        had_ended = pane.memory.turn.began is None
        turns.follow_turn(ctx, pane)
        keep_incident(ctx, pane, "turn", turns.idle_key(pane))
        if had_ended and pane.memory.turn.began is not None:  # the person has said something at the pane
            repeats.forget_repeats(pane)
        repeats.follow_edits(pane)
    status = _read_status(ctx, pane)
    declared = pane.memory.declared
    screen_wins = pane.reading.dialog or status.state in _NEEDS_HELP or pane.facts.dead
    if declared and not screen_wins and not (declared in _BUSY and status.state == "stalled"):
        status = Finding(declared, 100, "it was declared")
    _set_status(ctx, pane, status)
    limit = pane.reading.limit
    if status.state == "unknown":
        keep_incident(ctx, pane, "unknown", "unknown")
    else:
        keep_incident(ctx, pane, "unknown", None)
        _end_if_reset_moved(ctx, pane)
        cause = limit.cause if status.state == "rate-limited" else ""
        incident = keep_incident(ctx, pane, "state", f"{status.state} {cause}")
        if incident and incident.reset_at is None and (reset := limit.reset_at or limit.resumes_at):
            incident.reset_at = reset.timestamp()  # read once, or "in 5 hours" would slide
    stall = keep_incident(ctx, pane, "stall", "stall" if is_stalled(ctx, pane) else None)
    if stall and stall.opened == ctx.now.steady and _has_replied(pane):
        pane.memory.expects_reply = False


def _end_if_reset_moved(ctx: Context, pane: Pane) -> None:
    """A newer reset time makes it another incident, so that rules wait for that time and tell of it."""
    held, incident = pane.memory.limit, pane.memory.incidents.get("state")
    if not (held and held.reset_at and incident and incident.key.startswith("rate-limited")) or pane.delivery:
        return
    if abs(held.reset_at - (incident.reset_at or 0)) > _SAME_RESET:
        close_incident(ctx, pane, "state")
        if pane.reading.dialog:
            close_incident(ctx, pane, "prompt")


def is_stalled(ctx: Context, pane: Pane) -> bool:
    if pane.work.why_unproven and pane.memory.turn.ending in ("done", "drifted"):  # a nudge would disturb the check
        return False
    if pane.status.state == "needs-input" and pane.view.interface is None:
        return _has_lasted(ctx, pane, ctx.config.settings.waiting_grace)
    if pane.view.interface and pane.status.state in ("idle", "finished") and not pane.memory.declared:
        # However its turn ended; `conditions` says which rules may act on that.
        return pane.status.activity == "idle" and _has_lasted(ctx, pane, ctx.config.settings.stall_after)
    return pane.status.state == "stalled"


def keep_incident(ctx: Context, pane: Pane, slot: Slot, key: str | None) -> Incident | None:
    """Leave the slot's incident open while its key holds; else close it and open the next."""
    incidents = pane.memory.incidents
    if slot in incidents and incidents[slot].key != key:
        close_incident(ctx, pane, slot)
    if key is not None and slot not in incidents:
        incidents[slot] = Incident(pane.memory.next_serial(), key, ctx.now.steady)
    return incidents.get(slot)


def close_incident(ctx: Context, pane: Pane, slot: Slot) -> None:
    closed = pane.memory.incidents.pop(slot, None)
    if closed and closed.fired:
        ctx.remember(pane)


def close_incidents(pane: Pane) -> None:
    pane.memory.incidents.clear()


def announce_state(ctx: Context, pane: Pane) -> None:
    """A state is logged once it has lasted a moment, so that a busy pane does not fill the log."""
    status = pane.status
    if pane.is_off:  # it is not read any more, so the log must not leave it in its last state
        if pane.view.agent and status.logged_state:
            ctx.log(pane, logged.State("its mode is off", state="unknown"))
        status.logged_state = None
    elif ctx.now.steady < status.since + _ANNOUNCE_AFTER:
        ctx.timers.set(pane.id, "announce", status.since + _ANNOUNCE_AFTER)
    elif status.state != pane.status.logged_state:
        # A shell changes state with every command, which would push all else out of the log.
        if pane.view.agent or pane.memory.declared or not {status.state, pane.status.logged_state} <= _EVERYDAY:
            is_declared = status.state == pane.memory.declared
            ctx.log(pane, logged.State(status.reason, state=status.state, is_declared=is_declared or None))
        pane.status.logged_state = status.state
        ctx.effects.append(Changed(pane.id))


def _set_status(ctx: Context, pane: Pane, status: Finding) -> None:
    is_same = status.state == pane.status.state and pane.status.confidence > 0
    pane.status.state, pane.status.confidence, pane.status.reason = status
    if not is_same:
        pane.status.since = ctx.now.steady
        ctx.timers.set(pane.id, "announce", ctx.now.steady + _ANNOUNCE_AFTER)
    elif pane.is_off == (pane.status.logged_state is not None):
        ctx.timers.set(pane.id, "announce", max(ctx.now.steady, pane.status.since + _ANNOUNCE_AFTER))


def _follow_activity(ctx: Context, pane: Pane) -> None:
    """Track when the pane last did something, and whether that was new work or a reply to us."""
    memory = pane.memory
    began_work, is_new_work = _follow_agent(ctx, pane) if pane.view.interface else _follow_program(ctx, pane)
    if memory.nudges and (person_used(pane, PERSON_TYPING) or (is_new_work and not memory.expects_reply)):
        memory.nudges = 0
        ctx.remember(pane)
    if memory.firings and person_used(pane, PERSON_TYPING):
        reset_task_caps(ctx, pane)
    if memory.declared and ctx.now.steady > memory.declared_at + 1:
        has_rested_since = pane.status.activity == "idle" and pane.status.active_at > memory.declared_at
        if has_rested_since if memory.declared in _BUSY else began_work:
            memory.declared = None
            ctx.remember(pane)


def _follow_agent(ctx: Context, pane: Pane) -> tuple[bool, bool]:
    """Whether work has begun, and whether it came after a real rest rather than a pause within a turn."""
    memory, box, before = pane.memory, pane.reading.input_box, pane.status.activity
    activity = "typing" if pane.reading.state == "idle" and box and box.content == "draft" else pane.reading.state
    if activity == before == "idle":
        pane.status.active_at = max(pane.status.active_at, pane.motion.changed_at)  # text that moves is no stall
    if activity in ("unknown", before):
        return False, False
    lasted = ctx.now.steady - pane.status.active_at
    pane.status.activity, pane.status.active_at = activity, ctx.now.steady
    has_replied = activity == "idle" and bool(pane.reading.last_message)  # or our message has only just been taken
    if has_replied or (before == "working" and lasted > _WORK_THAT_PROVES_HEALTH):
        memory.failures = 0
    if activity == "idle":
        memory.expects_reply &= before != "working"
        ctx.remember(pane)
    began_work = activity == "working" and before in ("idle", "typing")
    return began_work, began_work and (before == "typing" or lasted >= min(_REAL_IDLE, ctx.config.settings.stall_after))


def _follow_program(ctx: Context, pane: Pane) -> tuple[bool, bool]:
    memory, before, was_stalled = pane.memory, pane.status.activity, "stall" in pane.memory.incidents
    has_printed = pane.attention.last_output > pane.status.active_at
    pane.status.activity, pane.status.active_at = (
        pane.reading.state,
        max(pane.status.active_at, pane.attention.last_output),
    )
    if was_stalled:
        memory.failures = 0
    began_work = has_printed and (was_stalled or (pane.status.activity == "working" and before not in ("working", "")))
    # Nothing shows where a plain program's reply ends, so only output long after our nudge is new work.
    reply_ends = (memory.last_nudge or 0) + max(_REAL_IDLE, 3 * ctx.config.settings.stall_after)
    return began_work, began_work and was_stalled and ctx.now.steady > reply_ends


def _has_replied(pane: Pane) -> bool:
    return pane.view.interface is not None or not any(
        pane.reading.last_message.endswith(echo.text[-20:]) for echo in pane.echoes if echo.text
    )


def _read_status(ctx: Context, pane: Pane) -> Finding:
    reading, settings, kind = pane.reading, ctx.config.settings, pane.facts.program.kind
    if pane.facts.dead:
        return Finding("exited", 100, "the pane is dead")
    if kind == "shell":
        if (
            pane.view.agent_left_at is not None
            and pane.attention.last_output < pane.view.agent_left_at + _EXIT_SHOWN_FOR
        ):
            return Finding("exited", 95, "the agent has left a shell behind")
        return Finding("idle", 95, "a shell is waiting for a command")
    if kind == "viewer":
        return Finding("idle", 95, "it shows herd-hooks itself")
    if pane.facts.hides_input:
        return Finding("needs-input", 95, "it is asking for a password")
    if pane.view.interface and reading.state == "idle":
        turn = pane.memory.turn
        if pane.work.why_unproven and turn.ending in ("done", "drifted"):
            return Finding("idle", reading.confidence, pane.work.why_unproven)
        if turn.ending == "done":
            return Finding("finished", min(reading.confidence, 85), f'its last message says "{turn.words[-120:]}"')
        if turn.ending in _IDLE_REASONS:
            return Finding("idle", reading.confidence, _IDLE_REASONS[turn.ending])
        can_stall = pane.status.activity == "idle" and turn.ending != "unbegun"
    else:
        can_stall = pane.view.interface is None and reading.state == "working"
    if can_stall and _has_lasted(ctx, pane, settings.stall_after):
        return Finding("stalled", 90, f"it has done nothing for {format_duration(settings.stall_after)}")
    return Finding(reading.state, reading.confidence, reading.reason)


def _has_lasted(ctx: Context, pane: Pane, seconds: float) -> bool:
    """If not, capture again when it has."""
    due = pane.status.active_at + seconds
    if ctx.now.steady < due:
        capture_at(ctx, pane, due)
    return ctx.now.steady >= due
