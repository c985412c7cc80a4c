"""A resumed agent's old history. Nothing is typed before it has loaded, and nothing acts on a failure that ends it."""

from dataclasses import replace

from herd_hooks.engine.observe.capture_schedule import capture_at
from herd_hooks.engine.observe.intake import forget_screen
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import History
from herd_hooks.screen.model import Limit, Reading
from herd_hooks.text.checksum import checksum

_STARTS_WITHIN = 60  # one that has run for longer may have had turns that we did not see
_DRAWN_WITHIN = 3
_LETTERS_COMPARED = 200
_FAILURES = ("error", "rate-limited", "needs-input")


def until_loaded(ctx: Context, pane: Pane, reading: Reading) -> Reading:
    """An agent that only its hooks name is starting until the first of them, whatever its input box says.

    Gemini CLI draws a box before it loads the history, and sends what is typed there to the model without that.
    """
    identity, known = pane.facts.identity, pane.work.conversation
    if reading.state != "idle" or identity is None or identity.launch.resumed is None or identity.session:
        return reading
    shape = ctx.config.profile(pane.view.agent or "").conversation
    if not shape.by_hook or shape.process_file or shape.open_file or shape.title:
        return reading
    # Without hooks, only the screen tells. After a crash, it may still show the messages of the last run.
    has_hooks = known is not None and known.is_resuming
    if ctx.now.wall > identity.launch.started_at + _STARTS_WITHIN or (
        not has_hooks and reading.conversation.view == "whole"
    ):
        return reading
    capture_at(ctx, pane, ctx.now.steady + 1)
    return reading._replace(state="starting", reason="it has not loaded its history yet")


def without_old_failure(ctx: Context, pane: Pane, reading: Reading) -> Reading:
    identity, memory = pane.facts.identity, pane.memory
    if identity is None or identity.launch.resumed is None:
        return reading
    if memory.history is None or memory.history.program != pane.facts.program.identity:
        is_over = identity.launch.has_prompt or ctx.now.wall > identity.launch.started_at + _STARTS_WITHIN
        memory.history = History(pane.facts.program.identity, is_over)
        ctx.remember(pane)
    if not memory.history.is_over:
        _follow(ctx, pane, memory.history, reading)
    if memory.history.is_over or reading.state not in _FAILURES or reading.dialog or reading.input_box is None:
        return reading
    reason = "it shows the history of its last run"
    return reading._replace(
        state="idle", reason=reason, limit=Limit(), cause="", is_unplaced=False, is_unexplained=False
    )


def _follow(ctx: Context, pane: Pane, history: History, reading: Reading) -> None:
    """The history is over once the agent gets a draft or a message, works, or shows anything new."""
    if reading.input_box is None:
        if history.drawn_at is None:
            forget_screen(pane)
        return
    letters = "".join(filter(str.isalnum, "".join(reading.transcript)))[-_LETTERS_COMPARED:]
    before, digest = replace(history), checksum(letters)
    history.drawn_at = history.drawn_at or ctx.now.wall + _DRAWN_WITHIN
    is_ours = pane.memory.turn.is_ours and pane.memory.program == history.program
    is_loading = reading.state == "working" and ctx.now.wall < history.drawn_at  # Codex looks busy meanwhile
    is_loading |= reading.state == "starting"
    if is_ours or reading.input_box.content == "draft" or (reading.state == "working" and not is_loading):
        history.is_over = True
    elif is_loading:
        history.drawn_at = None
        forget_screen(pane)
    elif ctx.now.wall < history.drawn_at:
        history.digest = digest
        forget_screen(pane)  # for `output` rules
    else:
        history.is_over = digest != history.digest
    if history != before:
        ctx.remember(pane)
