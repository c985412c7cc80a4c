"""Warn when two agents edit in one checkout, where each can overwrite or commit the other's work."""

from herd_hooks.engine.observe.repeats import last_edit
from herd_hooks.engine.state.context import Context, Editor
from herd_hooks.engine.state.pane import Pane

_TOGETHER_WITHIN = 600
_WARNS_EVERY = 6 * 3600


def follow_edits(ctx: Context, pane: Pane) -> None:
    """Called with each steady capture. An edit shows as its dialog, or as a new row of the transcript."""
    root = pane.facts.checkout.root if pane.view.interface and not pane.facts.dead else ""
    if not root:
        forget(ctx, pane)
        return
    own, dialog, now = ctx.editors.get(pane.id), pane.reading.dialog, ctx.now.steady
    if own is None or own.root != root:
        ctx.editors[pane.id] = own = Editor(root)
    others = {other: each for other, each in ctx.editors.items() if each.root == root and each is not own}
    # Reading the rows is for shared checkouts only. What they hold at first may be old.
    shown = last_edit(pane) if others else None
    has_new_row = bool(shown) and own.last_row not in (None, shown) and pane.memory.turn.began is not None
    own.last_row = (shown or own.last_row or "") if others else None
    if not (has_new_row or (dialog and dialog.kind == "edit")):
        return
    own.edited_at = now
    rivals = sorted(other for other, each in others.items() if now < each.edited_at + _TOGETHER_WITHIN)
    if rivals and now >= own.warned_at + _WARNS_EVERY:
        for each in (own, *(others[other] for other in rivals)):
            each.warned_at = now
        who = f"the agents in {', '.join(rivals)} and {pane.id}"
        text = f"{who} edit in one checkout, {root}, so an edit can be lost; give each its own with `git worktree add`"
        ctx.notify(pane, None, text, about="stop", quotes_pane=False)


def forget(ctx: Context, pane: Pane) -> None:
    ctx.editors.pop(pane.id, None)
