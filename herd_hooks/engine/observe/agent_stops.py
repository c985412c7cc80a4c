"""The stops that a pane's state stands for: a login, a full context, and whatever else no rule is about to mend."""

from herd_hooks.engine.observe import questions, stops, turns
from herd_hooks.engine.observe.capture_schedule import capture_at
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.stop import Remedy, Stop
from herd_hooks.engine.work import DEAD_AGENT
from herd_hooks.text.naming import window_label

_GO_ON = "continue"
_TAKES_EFFECT = 3  # after a message, the screen may still show the state that it mends
_BRIEF_HOLD = 10
_WHAT = {
    "login": "needs a login",
    "context": "has a full context",
    "billing": "has stopped",
    "error": "has stopped after an error",
    "attention": "needs you",
}


def follow_state(ctx: Context, pane: Pane) -> None:
    """Called with each steady capture, once the rules have had their turn."""
    stops.follow_agent(ctx, pane)
    incident, known, cause = pane.memory.incidents.get("state"), questions.at_state(pane), _cause(pane)
    if known and known.stop and known.stop.cause != cause:
        stops.close_stop(ctx, pane, known.stop.cause)
    if cause is None or incident is None or (known is None and _is_being_mended(ctx, pane)):
        return
    # The preset `notify` has a rule for each of the others, and a job that is held back says so itself.
    notifies = cause == "error" and not pane.memory.will_type and not turns.is_watched(pane)
    stops.open_stop(ctx, pane, _stop(pane, cause), notifies=notifies, incident=incident.serial)


def _cause(pane: Pane) -> str | None:
    state, reading = pane.status.state, pane.reading
    if state not in ("needs-input", "error", "rate-limited") or not (pane.view.agent or pane.memory.declared):
        return None
    if reading.dialog or questions.at_prompt(pane) or questions.closing(pane):
        return None
    if state == "rate-limited":
        return "billing" if reading.limit.kind == "human" and reading.limit.cause != "cancelled" else None
    return "error" if state == "error" else reading.cause or "attention"


def _is_being_mended(ctx: Context, pane: Pane) -> bool:
    """Whether something of ours is about to type, or has just typed. If so, the pane is captured again."""
    turn, now = pane.memory.turn, ctx.now.steady
    if pane.status.state != pane.reading.state and turn.is_ours and turn.began and now < turn.began + _TAKES_EFFECT:
        capture_at(ctx, pane, turn.began + _TAKES_EFFECT)
        return True
    return any(job.types and (job.held_since is None or now < job.held_since + _BRIEF_HOLD) for job in pane.memory.jobs)


def _stop(pane: Pane, cause: str) -> Stop:
    profile, who = pane.view.interface, pane.view.agent or pane.facts.program.name
    has_box = profile is not None and pane.reading.input_box is not None and not pane.facts.hides_input
    remedies = [Remedy("Try again", (_GO_ON,))] if has_box and pane.status.state == pane.reading.state else []
    if has_box and cause == "context" and profile and profile.compact:
        remedies = [Remedy("Compact and go on", (profile.compact, _GO_ON))]
    advice = "; log in at its pane, and then try again" if cause == "login" else ""
    return Stop(cause, f"{who} {_WHAT[cause]}{advice}", tuple(remedies), details=pane.status.reason, takes_text=has_box)


def note_death(ctx: Context, pane: Pane, how: str) -> None:
    """Call it when the pane's program has gone, before its turn is forgotten. The stop outlives the pane."""
    if not turns.is_cut_short(pane):
        return
    agent, known = pane.memory.turn.agent, pane.work.conversation
    folder, key = (known.folder, known.id) if known else (pane.facts.path, pane.id)
    details = f"It ran in {window_label(pane.facts.session, pane.facts.index)} {pane.id}."
    text = f"{agent} stopped in mid-turn: {how}"
    stop = Stop(DEAD_AGENT, text, (Remedy("Dismiss"),), key, details, agent=agent, folder=folder, last_pane=pane.id)
    stops.open_stop(ctx, None, stop, notifies=False)
    ctx.notify(pane, None, text, about="death", question=stops.find(ctx, None, DEAD_AGENT, key)[0].id)
