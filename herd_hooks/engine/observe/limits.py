"""Remember a usage limit. It is a fact about the pane, and holds until new work or the person ends it.

The banner is only how we learn of it: an agent may clear it at the reset, or push it off the screen.
"""

from dataclasses import replace
from datetime import UTC, datetime

from herd_hooks.engine.observe.states import PERSON_TYPING, person_used
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import HeldLimit
from herd_hooks.screen.limits import limited
from herd_hooks.screen.model import Limit, Reading
from herd_hooks.text.checksum import hex_checksum

_FLICKER = 3  # as its limit menu closes, an agent may seem to work for so long


def follow_limit(ctx: Context, pane: Pane, reading: Reading) -> Reading:
    """Take in what an agent's screen says, and return it in the light of what is remembered."""
    held = pane.memory.limit
    if held and held.program != pane.facts.program.identity:
        held = None
    if held and not pane.view.capture.width:
        held = replace(held, has_gap=True)  # this is the first capture since a restart
    if pane.view.is_steady:
        held = _updated(ctx, pane, held, reading)
    if held != pane.memory.limit:
        pane.memory.limit = held
        ctx.remember(pane)
    if held is None or not (_is_banner(reading) or _is_unchanged(held, reading)):
        return reading
    at = None if held.reset_at is None else datetime.fromtimestamp(held.reset_at, UTC)
    limit = Limit("none", "automatic", resumes_at=at) if held.is_automatic else Limit("wait", "usage", at)
    if _is_banner(reading):
        return reading._replace(limit=limit) if reading.limit.cause == limit.cause else reading
    return reading._replace(state="rate-limited", confidence=85, reason=limited(limit).reason, limit=limit)


def _is_banner(reading: Reading) -> bool:
    return reading.state == "rate-limited" and reading.limit.cause in ("usage", "automatic")


def _is_unchanged(held: HeldLimit, reading: Reading) -> bool:
    """Whether the banner has gone, and nothing has taken its place."""
    return (reading.state == "idle" or reading.is_unexplained) and not _has_moved_on(held, reading)


def _updated(ctx: Context, pane: Pane, held: HeldLimit | None, reading: Reading) -> HeldLimit | None:
    if _is_banner(reading):
        return _from_banner(pane, None if held and _has_moved_on(held, reading) else held, reading)
    if held is None or reading.state in ("unknown", "starting") or reading.is_covered:
        return held
    if reading.state == "working":
        is_flicker = held.was_menu and ctx.now.steady < pane.view.signature_since + _FLICKER
        return replace(held, has_gap=True) if is_flicker else None
    if reading.dialog:  # the person may only be looking at a list of models
        return held if reading.dialog.kind in ("other", "unknown") else None
    # A key cancels an agent's own continuation, and may leave no word of that.
    is_cancelled = held.is_automatic and bool(held.banner) and person_used(pane, PERSON_TYPING)
    if is_cancelled or not _is_unchanged(held, reading):
        return None
    newest = tuple(mark for mark in reading.conversation.marks[:1] if mark not in held.marks)
    return replace(held, banner="", marks=(*held.marks, *newest)[-12:], has_gap=False)


def _has_moved_on(held: HeldLimit, reading: Reading) -> bool:
    """Text without a start may be a list that pushed the banner off, unless work could have gone by unseen."""
    view, marks = reading.conversation.view, reading.conversation.marks
    if view == "empty":
        return not _is_banner(reading)
    return bool(marks) and marks[0] not in held.marks and (view == "whole" or held.has_gap)


def _from_banner(pane: Pane, held: HeldLimit | None, reading: Reading) -> HeldLimit:
    """The newest time counts, but each banner is read once, or "in 5 hours" would slide."""
    limit, dialog = reading.limit, reading.dialog
    words = "".join(filter(str.isalnum, limit.cause + reading.last_message + (dialog.text if dialog else "")))
    banner = hex_checksum(words)
    named = limit.reset_at or limit.resumes_at
    reset_at = named.timestamp() if named else None
    incident = pane.memory.incidents.get("state")
    if held and (banner in (held.banner, held.read_from) or named is None):
        reset_at = held.reset_at
    elif pane.memory.limit is None and incident and incident.reset_at and incident.key.endswith(limit.cause):
        reset_at = incident.reset_at  # state that an earlier version saved has only this
    return HeldLimit(
        program=pane.facts.program.identity,
        is_automatic=limit.cause == "automatic",
        reset_at=reset_at,
        read_from=banner if named or not held else held.read_from,
        banner=banner,
        marks=reading.conversation.marks or (held.marks if held else ()),
        was_menu=dialog is not None,
    )
