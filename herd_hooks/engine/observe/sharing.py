"""The mode of a pane whose window is in several sessions, grouped or linked, each with its own `@herd-mode`."""

from collections.abc import Set
from dataclasses import replace

from herd_hooks.engine.config import FALLBACK_MODE, OFF, Config
from herd_hooks.engine.facts import PaneFacts
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.log import events as logged

# Each mode does all that the one before it does.
_LADDERS = (("recover", "auto", "drive", "overnight"), ("recover", "auto", "edit", "overnight"))


def with_shared_mode(ctx: Context, pane: Pane, facts: PaneFacts) -> PaneFacts:
    """The facts with the strictest of the sessions' modes as their `mode_option`. A difference is logged once."""
    if not facts.session_modes:
        return facts
    names = {ctx.config.mode_name(option, facts.path, facts.checkout) for _, option in facts.session_modes}
    holds = _strictest(ctx.config, names)
    if len(names) > 1 and facts.session_modes != pane.facts.session_modes:
        text = f"its window is in sessions with the modes {' and '.join(sorted(names))}, so {holds} holds"
        ctx.log(pane, logged.Warning(f"{text}; choose one with `herd-hooks mode NAME --window`"))
    return replace(facts, mode_option=holds)


def _strictest(config: Config, names: Set[str]) -> str:
    """Where neither of two modes is known to be the stricter, the pane is only watched."""
    if len(names) == 1:
        return min(names)
    if OFF in names:
        return OFF
    for ladder in _LADDERS:
        if names <= set(ladder):
            return min(names, key=ladder.index)
    return min((name for name in names if config.mode(name).dry_run), default=FALLBACK_MODE)
