"""Tell the person when an agent's state has been out of sight for long, since no rule can act on it meanwhile."""

from herd_hooks.engine.observe.capture_schedule import capture_at
from herd_hooks.engine.observe.turns import PERSON_WATCHING, is_watched
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane

UNREADABLE_FOR = 120
COVERED_FOR = 600


def notify_if_unreadable(ctx: Context, pane: Pane) -> None:
    """An unreadable screen is told once for each process, and a view that was left open once for each stay."""
    reading, memory, agent = pane.reading, pane.memory, pane.view.agent
    incident = memory.incidents.get("unknown")
    is_news = reading.is_covered or (reading.is_unreadable and memory.unreadable != memory.program)
    if incident is None or not is_news or not (pane.mode and pane.mode.rules):
        return
    due = incident.opened + (COVERED_FOR if reading.is_covered else UNREADABLE_FOR)
    if is_watched(pane):
        due = max(due, ctx.now.steady + PERSON_WATCHING)
    if ctx.now.steady < due:
        capture_at(ctx, pane, due)
    elif incident.is_first_notice():
        if reading.is_covered:
            ctx.notify(pane, None, f"{agent} is not watched while {reading.reason}")
        else:
            memory.unreadable = memory.program
            fix = f"`herd-hooks record -t {pane.id} --duration 10s screen.cast` saves it for a bug report"
            ctx.notify(pane, None, f"{agent}'s screen cannot be read, perhaps since an update; {fix}")
        ctx.remember(pane)
