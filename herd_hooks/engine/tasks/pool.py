"""Deal out the tasks that wait for any agent of a project. A checkout has one of them at a time."""

from collections.abc import Iterator
from dataclasses import replace

from herd_hooks.engine.act import spending
from herd_hooks.engine.act.clearance import find_keyboard_blocker
from herd_hooks.engine.hold import Hold
from herd_hooks.engine.observe.capture_schedule import capture_at, capture_now
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.tasks import holds, life
from herd_hooks.engine.work import Lost, Task
from herd_hooks.rules.projects import is_within

BEING_COUNTED = Hold(spending.BEING_COUNTED)
NO_FOLDER = Hold("it has not shown which folder it works in")
# What keeps an idle agent from a task can end without any output. Only a person's presence and a count are brief.
_CAPTURE_AGAIN, _CAPTURE_AGAIN_IF_HELD = 0.8, 10


def agents_of(ctx: Context, project: str) -> Iterator[Pane]:
    return (pane for pane in ctx.panes.values() if belongs_to(pane, project) and holds.refusal(pane) is None)


def belongs_to(pane: Pane, project: str) -> bool:
    """Whether the agent works in the project's folder, or in that folder's counterpart in a worktree."""
    folder, checkout = pane.facts.path, pane.facts.checkout
    in_main = checkout.main + folder[len(checkout.root) :] if is_within(folder, checkout.root) else folder
    return is_within(folder, project) or is_within(in_main, project)


def offer(ctx: Context, pane: Pane) -> None:
    """Give an idle agent with an empty queue the next task of its projects."""
    firsts = [next(iter(tasks.values())) for project, tasks in ctx.pool.items() if belongs_to(pane, project)]
    firsts = [task for task in firsts if not task.is_fresh or can_begin_anew(pane)]
    if not firsts or holds.refusal(pane):
        return
    if hold := why_not_free(ctx, pane):
        is_held = pane.facts.paused or holds.held_because(pane) or _shut_out(ctx, pane)
        is_brief = not is_held and (hold == BEING_COUNTED or find_keyboard_blocker(pane, is_persons=False))
        capture_at(ctx, pane, ctx.now.steady + (_CAPTURE_AGAIN if is_brief else _CAPTURE_AGAIN_IF_HELD))
        return
    life.take_from_pool(ctx, pane, replace(min(firsts, key=lambda task: task.position), checkout=checkout_of(pane)))


def can_begin_anew(pane: Pane) -> bool:
    return bool(pane.view.interface and pane.view.interface.new_conversation)


def checkout_of(pane: Pane) -> str:
    return pane.facts.checkout.root or pane.facts.path


def why_not_free(ctx: Context, pane: Pane) -> Hold | None:
    """What keeps an agent from beginning a pool task, beyond its own work."""
    if hold := holds.held_because(pane):
        return hold
    if reason := holds.keyboard_blocker(pane):
        return Hold(reason)
    if blocker := spending.hold_of(ctx, pane):
        return Hold(blocker.reason)
    if not pane.facts.is_path_certain:
        return NO_FOLDER
    return _shut_out(ctx, pane)


def _shut_out(ctx: Context, pane: Pane) -> Hold | None:
    if lost_occupant(ctx, pane):
        return Hold("a lost agent has a pool task in the same checkout", "; see {}", "restore")
    if other := occupant(ctx, pane):
        return Hold(f"{other.id} has a pool task in the same checkout")
    return None


def occupant(ctx: Context, pane: Pane) -> Pane | None:
    others = (each for each in ctx.panes.values() if each is not pane)
    return next((each for each in others if _occupies(each.work.current, pane)), None)


def lost_occupant(ctx: Context, pane: Pane) -> Lost | None:
    return next((lost for lost in ctx.lost.values() if any(_occupies(task, pane) for task in lost.tasks)), None)


def _occupies(task: Task | None, pane: Pane) -> bool:
    """Whether it is a pool task that is at work in the pane's checkout."""
    return bool(task and task.project and task.state != "stopped" and task.checkout == checkout_of(pane))


def wake(ctx: Context) -> None:
    """Capture each pool's idle agents, so that one takes the next task. A silent pane is not captured otherwise."""
    for pane in dict.fromkeys(pane for project in ctx.pool for pane in agents_of(ctx, project)):
        if not pane.work.tasks and pane.reading.state == "idle":
            capture_now(ctx, pane)


def why_held(ctx: Context, project: str) -> Hold:
    agents = list(agents_of(ctx, project))
    if not agents:
        return Hold(f"no agent runs in {project} or its worktrees; start one")
    if next(iter(ctx.pool[project].values())).is_fresh and not any(map(can_begin_anew, agents)):
        return Hold("the first task is --fresh, and no agent's profile there has a `new_conversation` command")
    panes_by_hold: dict[Hold, list[str]] = {}
    for pane in agents:
        if pane.work.is_typing or not (hold := why_not_free(ctx, pane)):
            return Hold("it waits for one of the project's agents to be free")
        panes_by_hold.setdefault(hold, []).append(pane.id)
    in_order = sorted(panes_by_hold, key=lambda hold: bool(hold.advice))  # the advice must follow its own reason
    reasons = "; ".join(f"in {' and '.join(panes_by_hold[hold])}, {hold.reason}" for hold in in_order)
    return replace(in_order[-1], reason=f"no agent of the project is free; {reasons}")
