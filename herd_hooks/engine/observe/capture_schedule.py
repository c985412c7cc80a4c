"""When to capture a pane: at once on a hint, soon after it falls quiet, and once a second while it never does.

`animation` says which of an agent's routine captures can be left out.
"""

import math
import re

from herd_hooks.engine.effects import TakeCapture
from herd_hooks.engine.observe import animation
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane

BRIEFLY = 0.04
QUIET = 0.3
FRAME = 0.02  # two captures this far apart do not both show the same half-drawn frame
ALERT = 0.15
HASTE_BURST = 12
HASTE_PER_SECOND = 2
ANIMATION_CAPTURE = 4
FRAMES_CAPTURE = 60
_ANIMATION_CHARACTERS = 4000
_AGENT_CHARACTERS = 4000
_WORD = re.compile(r"[^\W\d]+")


def notice(ctx: Context, pane: Pane, streamed: bool | None) -> None:
    pane.attention.streamed = pane.attention.streamed if streamed is None else streamed
    if not pane.attention.streamed:
        plan_routine(ctx, pane)
    capture_now(ctx, pane)


def note_output(ctx: Context, pane: Pane, repeats_for: float | None = None) -> None:
    pane.attention.last_output = ctx.now.steady + (repeats_for or 0)
    if repeats_for is None:
        pane.attention.novel_up_to = pane.stream.ring.end
    if not pane.attention.has_routine and pane.view.mode is not None:
        plan_routine(ctx, pane)


def alert(ctx: Context, pane: Pane, *, is_hinted: bool) -> None:
    """After a hint that a dialog is being drawn, all output brings a capture for a moment."""
    if is_hinted:
        pane.attention.alert_until = ctx.now.steady + ALERT
    if ctx.now.steady < pane.attention.alert_until:
        hurry(ctx, pane, after=FRAME / 4)


def plan_next_capture(ctx: Context, pane: Pane) -> None:
    attention = pane.attention
    if attention.again:
        capture_now(ctx, pane, out_of_turn=True)
    if not (pane.view.is_quiet and attention.streamed) and not attention.has_routine and not is_unwatched(pane):
        plan_routine(ctx, pane)


def on_grid(time: float) -> float:
    """The next tenth of a second. Captures that can wait for it share one tmux call, which costs more than each."""
    return math.ceil(time * 10 + 0.01) / 10


def plan_routine(ctx: Context, pane: Pane) -> None:
    attention, second = pane.attention, math.floor(ctx.now.steady)
    due: float = second + 1
    if pane.attention.streamed and attention.routine_second != second:
        due = min(due, on_grid(attention.last_output + QUIET))
    attention.has_routine = True
    ctx.timers.set(pane.id, "routine", due)


def is_unwatched(pane: Pane) -> bool:
    return pane.is_off or (pane.facts.dead and pane.view.is_quiet)


def do_routine(ctx: Context, pane: Pane) -> None:
    attention, now = pane.attention, ctx.now.steady
    attention.has_routine = False
    if is_unwatched(pane):
        return
    is_quiet = now >= attention.last_output + QUIET
    is_under_way = attention.capturing and attention.began == now
    if (is_quiet or now % 1 < 0.1 or now - attention.checked_at > 1) and not is_under_way:
        if not is_quiet:
            pane.stream.judge_burst(open_ended=True)
        if not (is_quiet or now - attention.began > _patience(pane, now) - 0.5):
            attention.routine_second = math.floor(now)
        elif animation.is_unchanged(pane) or (not is_quiet and animation.only_spins(ctx, pane)):
            _note_checked(ctx, pane)  # this second's capture is still to be had, should the agent fall quiet
        else:
            may_glance = not is_quiet and now >= attention.glances_from and animation.is_in_mid_turn(ctx, pane)
            if is_quiet or not _is_agent_at_work(pane):  # or a turn that ends now would wait for the next second
                attention.routine_second = math.floor(now)
            capture_now(ctx, pane, may_glance=may_glance)
    if not is_quiet or not pane.attention.streamed:
        plan_routine(ctx, pane)


def _is_agent_at_work(pane: Pane) -> bool:
    return pane.view.interface is not None and pane.reading.state == "working"


def _note_checked(ctx: Context, pane: Pane) -> None:
    pane.attention.checked_at, pane.attention.checked_up_to = ctx.now.steady, pane.stream.ring.end
    if pane.view.interface:  # rules read its screen, and not its bytes
        pane.stream.ring.keep_last(_AGENT_CHARACTERS)


def _patience(pane: Pane, now: float) -> float:
    """How long a capture can wait: a while for an ordinary program that has printed no new word since the last."""
    ring, attention = pane.stream.ring, pane.attention
    if pane.view.agent or pane.facts.alternate or not attention.streamed or pane.stream.rule_matches:
        return 0
    has_frames = attention.seen_up_to < ring.end or attention.last_output > now  # passed on, or still held
    if has_frames and attention.novel_up_to <= attention.seen_up_to:
        return FRAMES_CAPTURE
    if not 0 < (fresh := ring.end - attention.seen_up_to) <= _ANIMATION_CHARACTERS:
        return 0
    text = ring.since(attention.seen_up_to - fresh)
    return ANIMATION_CAPTURE if set(_WORD.findall(text[-fresh:])) <= set(_WORD.findall(text[:-fresh])) else 0


def hurry(
    ctx: Context,
    pane: Pane,
    *,
    after: float = 0,
    slack: float = FRAME / 4,
    at_most: float = 1,
    expects_send: bool = False,
) -> None:
    """Capture out of turn, or on the grid if that is within `slack`. A pane whose hints keep failing has to wait."""
    attention, now = pane.attention, ctx.now.steady
    attention.haste = max(0, attention.haste - (now - attention.haste_at) * HASTE_PER_SECOND)
    attention.haste_at = now
    if attention.haste >= HASTE_BURST:
        step = min(at_most, 1 / HASTE_PER_SECOND)
        ctx.timers.set(pane.id, "capture", (now // step + 1.001) * step)
    elif after:
        due = max(now + after, attention.began + FRAME)
        ctx.timers.set(pane.id, "capture", on_grid(due) if on_grid(due) < due + slack else due)
    else:
        capture_now(ctx, pane, out_of_turn=True, expects_send=expects_send)


def capture_soon(ctx: Context, pane: Pane) -> None:
    """Capture on the grid, for a change that nothing waits for."""
    hurry(ctx, pane, after=FRAME / 4, slack=0.11, at_most=0.25)


def capture_now(
    ctx: Context, pane: Pane, *, out_of_turn: bool = False, expects_send: bool = False, may_glance: bool = False
) -> None:
    attention = pane.attention
    if attention.capturing or pane.is_closed:
        attention.again = True
        return
    attention.capturing, attention.again, attention.began = True, False, ctx.now.steady
    _note_checked(ctx, pane)
    attention.haste = min(attention.haste + out_of_turn, HASTE_BURST + 1)
    attention.styled = pane.view.interface is not None
    may_approve = pane.reading.dialog is not None or pane.hooks.waiting is not None
    with_buffer = attention.wants_buffer
    ctx.effects.append(TakeCapture(pane.id, attention.styled, with_buffer, expects_send, may_approve, may_glance))


def capture_after_glance(ctx: Context, pane: Pane) -> None:
    """Some agents show their work only by a colour, so a glance that has failed is not tried again at once."""
    pane.attention.glances_from = ctx.now.steady + animation.CAPTURE_ANYWAY_AFTER
    capture_now(ctx, pane)


def end_capture(pane: Pane) -> None:
    pane.attention.capturing = False


def note_seen(pane: Pane, *, has_buffer: bool) -> None:
    pane.attention.seen_up_to, pane.attention.read_at = pane.stream.ring.end, pane.attention.began
    pane.attention.wants_buffer &= not has_buffer


def reward_haste(pane: Pane) -> None:
    pane.attention.haste = 0


def capture_buffer(ctx: Context, pane: Pane) -> None:
    pane.attention.wants_buffer = True
    capture_now(ctx, pane)


def capture_at(ctx: Context, pane: Pane, when: float) -> None:
    ctx.timers.set(pane.id, "capture", when)
