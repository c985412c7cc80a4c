"""The conversations that ended against the person's will. Each keeps its tasks until it is back, or is forgotten."""

from dataclasses import replace

from herd_hooks.engine.config import Config
from herd_hooks.engine.effects import Changed, SaveWork
from herd_hooks.engine.events import AllPaused, Claimed, FoundLost, LossEvent, Restoring
from herd_hooks.engine.hold import Hold
from herd_hooks.engine.observe import stops
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.stop import Remedy, Stop
from herd_hooks.engine.tasks import life
from herd_hooks.engine.work import DEAD_AGENT, FORGOTTEN, SERVER_ENDED, Conversation, Lost, Task, given_back
from herd_hooks.log import events as logged
from herd_hooks.text.naming import counted, window_label

DIED, DID_NOT_RESUME = "it died in mid-turn", "it ended before it had resumed"
MAY_HAVE_QUIT = "it ended while no daemon ran, so it may have been quit"
_ENDED_ALONE = (DIED, DID_NOT_RESUME, MAY_HAVE_QUIT)
CAUSE_ALL, CAUSE_ONE = "lost", DEAD_AGENT  # of the stops
RESTORE, FORGET = "Restore", "Forget"
MOST_DEATHS = 3
# An idle agent that ends may have been quit, or be the first to go when tmux or the machine shuts down.
_TMUX_FOLLOWS_WITHIN = 2
_GATHER = 0.5  # those that go together get one question
_MOST_LISTED = 12


def is_restorable(config: Config, conversation: Conversation, *, has_tasks: bool) -> bool:
    """One that has had no first prompt has no history to resume, and comes back only for its tasks."""
    has_command = conversation.can_resume and config.profile(conversation.agent).conversation.resume
    return bool(has_command and (conversation.transcript or has_tasks))


def lose(ctx: Context, conversation: Conversation, tasks: list[Task], reason: str) -> None:
    """Keep a conversation that is in no pane any more. Unless it has died or tmux has ended, it is soon let go."""
    is_news = not conversation.is_lost or reason != conversation.ended_because
    deaths = conversation.deaths + (is_news and reason in _ENDED_ALONE)
    ended_at = conversation.ended_at or ctx.now.wall
    conversation = replace(conversation, ended_at=ended_at, ended_because=reason, is_lost=True, deaths=deaths)
    ctx.lost[conversation.id] = lost = Lost(conversation, tasks, ctx.now.steady + _TMUX_FOLLOWS_WITHIN)
    ctx.effects += (SaveWork(conversation), Changed(stops.NO_PANE))
    ctx.timers.set(stops.NO_PANE, "losses", ctx.now.steady + _GATHER)
    if is_news and not is_undecided(lost):
        log(ctx, conversation, "lost", reason)


def take_event(ctx: Context, event: LossEvent) -> None:
    match event:
        case FoundLost(conversation, tasks, has_server_ended):
            reason = conversation.ended_because
            has_died = reason in _ENDED_ALONE
            lose(ctx, conversation, tasks, SERVER_ENDED if has_server_ended and not has_died else reason)
        case AllPaused(is_paused):
            _pause_all(ctx, is_paused)
        case Restoring():
            _take_step(ctx, event)
        case Claimed(conversation_id, starter) if lost := ctx.lost.get(conversation_id):
            _keep(ctx, lost, replace(lost.conversation, starter=starter))


def _keep(ctx: Context, lost: Lost, conversation: Conversation) -> None:
    lost.conversation = conversation
    ctx.effects.append(SaveWork(conversation))


def is_undecided(lost: Lost) -> bool:
    return lost.conversation.ended_because not in (SERVER_ENDED, *_ENDED_ALONE)


def end_server(ctx: Context) -> None:
    for lost in [each for each in ctx.lost.values() if is_undecided(each)]:
        lose(ctx, lost.conversation, lost.tasks, SERVER_ENDED)


def is_automatic(ctx: Context, lost: Lost) -> bool:
    """Whether it comes back unasked. A pause in the same tmux holds that back, as it holds any key."""
    conversation = lost.conversation
    is_paused = ctx.is_all_paused or (conversation.seat.paused and conversation.ended_because != SERVER_ENDED)
    needs_person = (
        conversation.trouble or conversation.deaths >= MOST_DEATHS or conversation.ended_because == MAY_HAVE_QUIT
    )
    return ctx.config.settings.restore == "auto" and not (needs_person or is_paused or is_undecided(lost))


def need_of(ctx: Context, lost: Lost) -> Hold | None:
    """What it needs of the person. None if it is on its way back, or about to give its tasks back."""
    if lost.is_wanted or lost.is_starting or is_undecided(lost) or is_automatic(ctx, lost):
        return None
    return Hold(f"{name_of(lost.conversation)} is lost", "; run {}", "restore", lost.conversation.id)


def _take_step(ctx: Context, event: Restoring) -> None:
    if (lost := ctx.lost.get(event.conversation)) is None:
        return
    match event.step:
        case "wanted":
            _want(ctx, lost)
        case "starting":
            lost.is_starting = True
            log(ctx, lost.conversation, "starting", event.reason)
        case "failed":
            lost.is_wanted = lost.is_starting = False
            _keep(ctx, lost, replace(lost.conversation, trouble=event.reason))
            log(ctx, lost.conversation, "failed", event.reason)
        case "forgotten":
            forget(ctx, lost, event.reason)
        case "gone":
            count = forget(ctx, lost, event.reason)
            tasks = "; `herd-hooks queue --dropped` has its tasks" if count else ""
            text = f"{name_of(lost.conversation)} cannot be restored: {event.reason}{tasks}"
            ctx.notify(None, None, text, about="death")
    ctx.effects.append(Changed(stops.NO_PANE))
    review(ctx)


def take_remedy(ctx: Context, pane: Pane | None, stop: Stop, label: str) -> None:
    asked = (stop.cause, stop.key)
    for lost in [each for id_, each in ctx.lost.items() if id_ == stop.key or _stop_key(ctx, each) == asked]:
        if label == RESTORE:
            _want(ctx, lost)
        elif label == FORGET:
            forget(ctx, lost, FORGOTTEN)
    ctx.effects.append(Changed(stops.NO_PANE))


def _want(ctx: Context, lost: Lost) -> None:
    lost.is_wanted = True
    _keep(ctx, lost, replace(lost.conversation, trouble=""))


def forget(ctx: Context, lost: Lost, reason: str) -> int:
    """Give its tasks back, and never offer it again. Returns how many were dropped."""
    lost.conversation = replace(lost.conversation, trouble=reason)
    release(ctx, lost)
    if not is_undecided(lost):
        log(ctx, lost.conversation, "forgotten", reason)
    return _give_back(ctx, lost, reason)


def release(ctx: Context, lost: Lost) -> None:
    del ctx.lost[lost.conversation.id]
    ctx.effects += (SaveWork(replace(lost.conversation, is_lost=False)), Changed(stops.NO_PANE))
    stops.close_stop(ctx, None, CAUSE_ONE, lost.conversation.id)


def _give_back(ctx: Context, lost: Lost, reason: str) -> int:
    tasks, lost.tasks = lost.tasks, []
    after = [given_back(each, reason, ctx.now.wall, may_have_arrived=each.state == "in_flight") for each in tasks]
    if after:
        life.wake_pools(ctx)
    for task in after:
        if task.state == "waiting":
            life.place(ctx, None, [task])
        else:
            ctx.effects.append(SaveWork(task))
        if task.state == "dropped":
            text = f"a task was given back ({reason}); `herd-hooks queue --dropped` has it: {task.text}"
            ctx.notify(None, None, text, about="dropped", message=task.id)
    return sum(task.state == "dropped" for task in after)


def _pause_all(ctx: Context, is_paused: bool) -> None:
    """Resuming the server resumes every pane, and so every lost agent too."""
    was_paused, ctx.is_all_paused = ctx.is_all_paused, is_paused
    for lost in ctx.lost.values():
        seat = lost.conversation.seat
        if was_paused and not is_paused and seat.paused and seat.is_all_paused:
            _keep(ctx, lost, replace(lost.conversation, seat=replace(seat, paused=False)))
    ctx.effects.append(Changed(stops.NO_PANE))
    if ctx.lost:
        review(ctx)


def review(ctx: Context) -> None:
    """Let go of those that were quit, and keep the inbox in step with those that wait for the person."""
    for lost in list(ctx.lost.values()):
        if is_undecided(lost) and ctx.now.steady >= lost.decided_at:
            forget(ctx, lost, lost.conversation.ended_because)
        elif is_undecided(lost):
            ctx.timers.set(stops.NO_PANE, "losses", lost.decided_at)
        elif ctx.config.settings.restore == "off":
            _give_back(ctx, lost, lost.conversation.ended_because)
            # Nobody is asked about it, so nothing else would ever let it go.
            if ctx.now.wall > (lost.conversation.ended_at or 0) + ctx.config.settings.keep_history:
                forget(ctx, lost, "it is older than `keep_history`")
    together = []
    for lost in ctx.lost.values():
        key, conversation = _stop_key(ctx, lost), lost.conversation
        if key == (CAUSE_ALL, ""):
            together.append(lost)
        if key == (CAUSE_ONE, conversation.id):
            stops.open_stop(ctx, None, _stop_of_one(lost))
        elif ctx.config.settings.restore != "off":  # where it only tells of the death
            stops.close_stop(ctx, None, CAUSE_ONE, conversation.id)
    if together:
        stops.open_stop(ctx, None, _stop_of_all(together))
    else:
        stops.close_stop(ctx, None, CAUSE_ALL)


def _stop_key(ctx: Context, lost: Lost) -> tuple[str, str] | None:
    """The cause and the key of the stop that asks about it."""
    conversation = lost.conversation
    if need_of(ctx, lost) is None or ctx.config.settings.restore == "off":
        return None
    is_ordinary = conversation.ended_because == SERVER_ENDED and not conversation.trouble
    return (CAUSE_ALL, "") if is_ordinary else (CAUSE_ONE, conversation.id)


def _stop_of_one(lost: Lost) -> Stop:
    conversation, name = lost.conversation, name_of(lost.conversation)
    if conversation.trouble:
        text = f"{name} is not back: {conversation.trouble}."
    elif conversation.deaths >= MOST_DEATHS:
        text = f"{name} has died {conversation.deaths} times in a row, so it is left to you."
    else:
        text = f"{name} is lost: {conversation.ended_because}."
    remedies = (Remedy(RESTORE), Remedy(FORGET))
    return Stop(
        CAUSE_ONE, text, remedies, conversation.id, _details(lost), agent=conversation.agent, folder=conversation.folder
    )


def _stop_of_all(together: list[Lost]) -> Stop:
    if len(together) == 1:
        who, lines = f"{name_of(together[0].conversation)} was", [_details(together[0])]
    else:
        who = f"{len(together)} agents were"
        lines = [f"{name_of(each.conversation)}: {_details(each)}" for each in together[:_MOST_LISTED]]
    if more := len(together) - len(lines):
        lines.append(f"and {more} more; see `herd-hooks restore`")
    return Stop(CAUSE_ALL, f"{who} lost when tmux ended.", (Remedy(RESTORE), Remedy(FORGET)), details="\n".join(lines))


def _details(lost: Lost) -> str:
    seat, tasks = lost.conversation.seat, f", with {counted(len(lost.tasks), 'task')}" if lost.tasks else ""
    return f"It ran in {window_label(seat.session, seat.index)}{tasks}. Its id is {lost.conversation.id}."


def name_of(conversation: Conversation) -> str:
    return f"{conversation.agent} in {conversation.folder}"


def take_task(ctx: Context, task_id: str) -> Task | None:
    """Take a task away from the lost agent that has it, if one does. The caller stores what becomes of it."""
    for lost in ctx.lost.values():
        if task := next((each for each in lost.tasks if each.id == task_id), None):
            lost.tasks.remove(task)
            life.wake_pools(ctx)
            ctx.effects.append(Changed(stops.NO_PANE))
            ctx.timers.set(stops.NO_PANE, "losses", ctx.now.steady)
            return task
    return None


def move_task(ctx: Context, task_id: str, position: int) -> None:
    """Give a task that waits for a lost agent another place in its queue."""
    for lost in ctx.lost.values():
        if task := next((each for each in lost.tasks if each.id == task_id and each.is_queued), None):
            lost.tasks.remove(task)
            lost.tasks.append(moved := replace(task, position=position))
            lost.tasks.sort(key=lambda each: each.rank)
            ctx.effects += (SaveWork(moved), Changed(stops.NO_PANE))


def log(ctx: Context, about: Conversation, step: logged.RestoreStep, reason: str, pane: Pane | None = None) -> None:
    text = reason if pane else f"{name_of(about)}: {reason}"
    ctx.log(pane, logged.Restore(text, step=step, id=about.id, lost_agent=about.agent, lost_folder=about.folder))
