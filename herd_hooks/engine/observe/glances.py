"""Take in a glance at an agent in mid-turn: its screen alone, which costs a third of a capture.

A glance can only confirm that the agent works on. No rule fires on it, and anything else brings a capture at once.
"""

from dataclasses import replace

from herd_hooks.engine.observe import animation, capture_schedule, reading, repeats
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.screen.agent import read_agent
from herd_hooks.screen.model import Capture, Reading
from herd_hooks.screen.regexes import SlowProfileError


def take_glance(ctx: Context, pane: Pane, capture: Capture) -> None:
    capture_schedule.end_capture(pane)
    if pane.is_closed:
        return
    seen = _read(ctx, pane, capture)
    if seen and _is_as_before(pane, seen) and _matches_no_rule(pane, seen):
        reading.note_last_message(pane, seen.last_message)
        capture_schedule.plan_next_capture(ctx, pane)
    else:
        capture_schedule.capture_after_glance(ctx, pane)


def _read(ctx: Context, pane: Pane, capture: Capture) -> Reading | None:
    profile, last = pane.view.interface, pane.view.capture
    is_resized = (capture.width, capture.height) != (last.width, last.height)
    if profile is None or is_resized or not animation.is_in_mid_turn(ctx, pane):
        return None
    try:
        return read_agent(profile, replace(capture, announced=pane.intake.announced), ctx.local_time)
    except SlowProfileError:
        return None


def _is_as_before(pane: Pane, seen: Reading) -> bool:
    if seen.state != "working" or seen.dialog or seen.dialog_if_lasting or seen.limit != pane.reading.limit:
        return False
    return seen.confidence >= pane.reading.confidence and not repeats.shows_new_edit(pane, seen.transcript)


def _matches_no_rule(pane: Pane, seen: Reading) -> bool:
    mode, screen = pane.mode, pane.intake.screen
    if mode is None:
        return False
    return screen.pass_over(mode, seen.transcript) if screen else not mode.by_trigger["output"]
