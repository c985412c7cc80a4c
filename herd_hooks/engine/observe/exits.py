"""Notice that a command has ended, and keep the end of what it printed for `exit` rules."""

from herd_hooks.engine.observe.states import PERSON_TYPING, close_incident, keep_incident, person_used
from herd_hooks.engine.scan.stream_matches import as_lines
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane

EXIT_LINES = 50


def follow_commands(ctx: Context, pane: Pane) -> None:
    """A command may begin and end between two captures, so a shell's new line of output counts too."""
    trail, ring, facts = pane.command, pane.stream.ring, pane.facts
    if facts.program.kind != "shell" and not facts.dead:
        close_incident(ctx, pane, "exit")
        trail.was_running, trail.was_ours = True, facts.program.kind == "viewer"
        return
    if not pane.view.is_quiet:
        return
    printed = as_lines(ring.since(trail.rested_at)) if pane.attention.streamed else "\n".join(pane.reading.lines)
    has_run = trail.was_running or (trail.prompt is not None and pane.attention.streamed and "\n" in printed)
    prompt = (pane.reading.prompt.strip(), pane.view.capture.cursor)
    if has_run:
        close_incident(ctx, pane, "exit")
        # Without the command's own line, and the shell's new prompt.
        lines = printed.rstrip().split("\n")[trail.prompt is not None : None if facts.dead else -1]
        trail.output = "\n".join([line for line in lines if line.strip()][-EXIT_LINES:])
        if not trail.was_ours and "^C" not in printed and not (trail.was_running and _is_suspended(lines)):
            keep_incident(ctx, pane, "exit", "exit")
    elif trail.prompt and prompt != trail.prompt and _is_being_typed_at(pane, trail.prompt[0]):
        close_incident(ctx, pane, "exit")
    trail.was_running, trail.was_ours, trail.rested_at, trail.prompt = False, False, ring.end, prompt


def _is_suspended(lines: list[str]) -> bool:
    return any("^Z" in line for line in lines[-4:])


def _is_being_typed_at(pane: Pane, prompt: str) -> bool:
    """A prompt may also redraw itself, with a clock or the state of git."""
    line = pane.reading.prompt.strip()
    return person_used(pane, PERSON_TYPING) or (line != prompt and line.startswith(prompt))
