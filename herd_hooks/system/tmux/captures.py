"""Capture panes, together with everything that decides whether they may be typed into."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from herd_hooks.engine.effects import TakeCapture
from herd_hooks.engine.events import Captured, Glanced, Gone
from herd_hooks.engine.facts import PaneFacts, Program
from herd_hooks.screen.model import Capture
from herd_hooks.system.machine.programs import Programs
from herd_hooks.system.machine.terminal import read_terminal
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import MARK

BUFFER_LINES = 2000

_NUMBERS = (
    "#{pane_pid} #{pane_width} #{pane_height} #{cursor_x} #{cursor_y} #{history_size} #{cursor_flag} #{alternate_on} "
    "#{pane_dead} #{pane_in_mode} #{pane_synchronized} #{pane_input_off} #{?@herd-paused,1,0}"
)
_TEXTS = (
    "#{pane_id}",
    "#{pane_tty}",
    "#{session_name}",
    "#{window_linked_sessions_list}",
    "#{window_name}",
    "#{window_index}.#{pane_index}",
    "#{pane_current_command}",
    "#{@herd-mode}",
    "#{@herd-agent}",
    "#{@herd-sent}",
    "#{pane_title}",
)
_NEXT_PANE, _FIELD, _BUFFER = f"{MARK}P", f"{MARK}F", f"{MARK}B"
_HEADER = _NEXT_PANE + _FIELD.join(["#{pane_current_path}", _NUMBERS, *_TEXTS, ""])
_IS_GLANCE = f"{MARK}G"
_GLANCE = "#{pane_id} #{pane_width} #{pane_height} #{cursor_x} #{cursor_y} #{cursor_flag} #{pane_title}"
_GLANCE_HEADER = _NEXT_PANE + _IS_GLANCE + _GLANCE + _FIELD
_CLIENT = (
    "#{client_control_mode}#{client_readonly} #{pane_id}=#{client_activity} #{?client_control_mode,#{herd_typed},}"
)
_IN_SESSION = (
    "#{pane_id}",
    "#{session_id}",
    "#{session_name}",
    "#{@herd-mode}",
    "#{?@herd-paused,1,}",
    "#{@herd-agent}",
)


class _People(NamedTuple):
    idle: dict[str, float]  # by pane
    can_use_menus: bool


class _Seen(NamedTuple):
    pane: str
    facts: PaneFacts
    capture: Capture
    buffer: str | None
    is_shared: bool


async def capture_panes(
    batches: Batches, programs: Programs, captures: Sequence[TakeCapture]
) -> list[Captured | Glanced | Gone]:
    lines = [["list-clients", "-F", _CLIENT]]
    for wanted in captures:
        if wanted.may_glance:
            lines.append(["display", "-pt", wanted.pane, _GLANCE_HEADER, ";", "capture-pane", "-pt", wanted.pane])
            continue
        line = [
            "display",
            "-pt",
            wanted.pane,
            _HEADER,
            ";",
            "capture-pane",
            "-pet" if wanted.styled else "-pJt",
            wanted.pane,
        ]
        if wanted.with_buffer:
            # Both, because tmux would leak an `if-shell` that chose between them.
            for start in ("0", f"-{BUFFER_LINES}"):
                line += [";", "display", "-p", _BUFFER, ";", "capture-pane", "-pJt", wanted.pane, "-S", start]
        lines.append(line)
    if not any(wanted.expects_send for wanted in captures):
        await programs.rest()
    clients, *answers = (await batches.query_bytes(lines, takes_riders=True)).split(_NEXT_PANE.encode())
    people = _parse_people(clients.decode(errors="replace"))
    glanced = (_parse_glance(answer) for answer in answers if answer.startswith(_IS_GLANCE.encode()))
    found: dict[str, Captured | Glanced] = {each.pane: each for each in glanced if each}
    full = (answer for answer in answers if not answer.startswith(_IS_GLANCE.encode()))
    seen = [each for answer in full if (each := _parse(answer, people))]
    in_front = await programs.in_front_of([each.facts.pid for each in seen if not each.facts.dead])
    sessions = await _sessions_by_pane(batches) if any(each.is_shared for each in seen) else {}
    for pane, facts, capture, buffer, _ in seen:
        facts = facts.amended(program=Program("dead") if facts.dead else in_front[facts.pid])
        if len(sessions.get(pane, ())) > 1:
            facts = _as_shared(facts, sessions[pane])
        found[pane] = Captured(pane, facts, capture, buffer)
    return [found.get(wanted.pane) or Gone(wanted.pane) for wanted in captures]


def _parse_people(clients: str) -> _People:
    """Each client gives its pane and last activity; a control-mode one adds what the send-keys hook has noted."""
    idle: dict[str, float] = {}
    for pane, _, used in (word.partition("=") for word in clients.split()):
        if used.isdigit():
            idle[pane] = min(idle.get(pane, float("inf")), abs(time.time() - int(used)))
    return _People(idle, any(line.startswith("00") for line in clients.splitlines()))


def _parse_glance(answer: bytes) -> Glanced | None:
    header, _, text = answer.decode(errors="replace").removeprefix(_IS_GLANCE).partition(_FIELD)
    pane, *numbers, title = header.split(" ", 6)
    if not pane or len(text) < 2:
        return None
    width, height, x, y, visible = (int(number or 0) for number in numbers)
    return Glanced(pane, Capture(text[1:], width, height, (x, y), bool(visible), title))


def _parse(answer: bytes, people: _People) -> _Seen | None:
    folder, _, rest = answer.partition(_FIELD.encode())
    fields = rest.decode(errors="replace").split(_FIELD)
    numbers, pane, tty, session, sessions, window, index, command, mode, agent, sent, title, text = fields
    if not pane or len(text) < 2:
        return None
    pid, width, height, x, y, history, visible, alternate, dead, in_mode, synchronized, input_off, paused = (
        int(number or 0) for number in numbers.split(" ")
    )
    screen, *buffers = text[1:].split(_BUFFER + "\n")
    terminal, path = read_terminal("" if dead else tty), folder.decode(errors="backslashreplace")
    facts = PaneFacts(
        pid=pid,
        tty=tty,
        session=session,
        window=window,
        index=index,
        command=command,
        path=path,
        raw_path=None if path.encode() == folder else folder,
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
        hides_input=terminal.hides_input,
        echoes=terminal.echoes,
        has_unread_input=terminal.has_unread_input,
        person_idle=people.idle.get(pane),
        has_clients=bool(people.idle),
        can_use_menus=people.can_use_menus,
    )
    capture = Capture(screen, width, height, (x, y), bool(visible), title)
    # On the alternate screen, history belongs to the program underneath.
    return _Seen(pane, facts, capture, buffers[0 if alternate else -1] if buffers else None, sessions != session)


async def _sessions_by_pane(batches: Batches) -> dict[str, list[list[str]]]:
    """A pane as each of its sessions has it. Aimed at the pane alone, tmux picks whichever was used last."""
    rows = await batches.query([["list-panes", "-aF", _NEXT_PANE + _FIELD.join([*_IN_SESSION, ""])]])
    found: dict[str, list[list[str]]] = {}
    for pane, *fields, _ in (row.split(_FIELD) for row in rows.split(_NEXT_PANE)[1:]):
        found.setdefault(pane, []).append(fields)
    return found


def _as_shared(facts: PaneFacts, sessions: list[list[str]]) -> PaneFacts:
    """The oldest session gives its name, so that a second screen changes nothing for a rule's `panes.session`."""
    ids, names, modes, pauses, agents = zip(*sorted(sessions, key=lambda fields: int(fields[0][1:])), strict=True)
    return replace(
        facts,
        session=names[0],
        session_modes=tuple(zip(ids, modes, strict=True)),
        paused=any(pauses),
        agent_option=next(filter(None, agents), ""),
    )
