"""See work by its moving text, where an agent shows no other sign of it, as without colour."""

from herd_hooks.engine.observe.capture_schedule import capture_at
from herd_hooks.engine.observe.states import PERSON_TYPING, person_used
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import NEVER, Pane
from herd_hooks.screen.model import Reading

_STILL_AFTER = 2.5  # a pane that never falls quiet is captured once a second
_COMPARED = 200


def follow_motion(ctx: Context, pane: Pane, reading: Reading) -> Reading:
    """One change may be a turn's last frame or a resize, so it takes two in a row."""
    motion, now = pane.motion, ctx.now.steady
    letters = "".join(filter(str.isalnum, reading.last_message))[-_COMPARED:] if reading.state == "idle" else ""
    if letters and motion.letters and letters != motion.letters and not person_used(pane, PERSON_TYPING):
        motion.is_moving, motion.changed_at = now < motion.changed_at + _STILL_AFTER, now
    elif reading.state == "working":  # a change on each side of a short turn is no movement
        motion.changed_at = NEVER
    motion.letters = letters
    if not (letters and motion.is_moving and now < motion.changed_at + _STILL_AFTER):
        return reading
    capture_at(ctx, pane, motion.changed_at + _STILL_AFTER)
    return reading._replace(state="working", confidence=70, reason="its text keeps moving")
