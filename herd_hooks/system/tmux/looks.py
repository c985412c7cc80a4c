"""Capture panes, together with everything that decides whether they may be typed into."""

import time
from collections.abc import Sequence

from herd_hooks.engine.effects import Look
from herd_hooks.engine.events import Gone, Looked
from herd_hooks.engine.facts import PaneFacts, Program
from herd_hooks.screen.model import Capture
from herd_hooks.system.host.programs import Programs
from herd_hooks.system.host.terminal import read_terminal
from herd_hooks.system.tmux.batch import MARK, Batches

BUFFER_LINES = 2000

_NUMBERS = (
    "#{pane_pid} #{pane_width} #{pane_height} #{cursor_x} #{cursor_y} #{history_size} #{cursor_flag} #{alternate_on} "
    "#{pane_dead} #{pane_in_mode} #{pane_synchronized} #{pane_input_off} #{?@herd-paused,1,0}"
)
_TEXTS = (
    "#{pane_id}",
    "#{pane_tty}",
    "#{session_name}",
    "#{window_name}",
    "#{window_index}.#{pane_index}",
    "#{pane_current_command}",
    "#{pane_current_path}",
    "#{@herd-mode}",
    "#{@herd-agent}",
    "#{@herd-sent}",
    "#{pane_title}",
)
_NEXT_PANE, _FIELD, _BUFFER = f"{MARK}P", f"{MARK}F", f"{MARK}B"
_HEADER = _NEXT_PANE + _FIELD.join([_NUMBERS, *_TEXTS, ""])


async def look_at_panes(batches: Batches, programs: Programs, looks: Sequence[Look]) -> list[Looked | Gone]:
    lines = [["list-clients", "-F", "#{pane_id} #{client_activity}"]]
    for look in looks:
        line = ["display", "-pt", look.pane, _HEADER, ";", "capture-pane", "-pet" if look.styled else "-pJt", look.pane]
        if look.with_buffer:
            # Both, because tmux would leak an `if-shell` that chose between them.
            for start in ("0", f"-{BUFFER_LINES}"):
                line += [";", "display", "-p", _BUFFER, ";", "capture-pane", "-pJt", look.pane, "-S", start]
        lines.append(line)
    clients, *answers = (await batches.query(lines)).split(_NEXT_PANE)
    idle: dict[str, float] = {}
    for pane, _, activity in (line.partition(" ") for line in clients.splitlines()):
        if activity.isdigit():
            idle[pane] = min(idle.get(pane, float("inf")), abs(time.time() - int(activity)))
    found = {looked.pane: looked for answer in answers if (looked := _parse(answer, programs, idle))}
    return [found.get(look.pane) or Gone(look.pane) for look in looks]


def _parse(answer: str, programs: Programs, idle: dict[str, float]) -> Looked | None:
    numbers, pane, tty, session, window, index, command, path, mode, agent, sent, title, text = answer.split(_FIELD)
    if not pane or len(text) < 2:
        return None
    pid, width, height, x, y, history, visible, alternate, dead, in_mode, synchronized, input_off, paused = (
        int(number or 0) for number in numbers.split(" ")
    )
    screen, *buffers = text[1:].split(_BUFFER + "\n")
    terminal = read_terminal("" if dead else tty)
    facts = PaneFacts(
        pid=pid,
        tty=tty,
        session=session,
        window=window,
        index=index,
        command=command,
        path=path,
        mode_option=mode,
        agent_option=agent,
        last_send=sent,
        paused=bool(paused),
        dead=bool(dead),
        in_mode=bool(in_mode),
        synchronized=bool(synchronized),
        input_off=bool(input_off),
        alternate=bool(alternate),
        history=history,
        program=Program("dead") if dead else programs.in_front(pid),
        hides_input=terminal.hides_input,
        echoes=terminal.echoes,
        has_unread_input=terminal.has_unread_input,
        person_idle=idle.get(pane),
        has_clients=bool(idle),
    )
    capture = Capture(screen, width, height, (x, y), bool(visible), title)
    # On the alternate screen, history belongs to the program underneath.
    return Looked(pane, facts, capture, buffers[0 if alternate else -1] if buffers else None)
