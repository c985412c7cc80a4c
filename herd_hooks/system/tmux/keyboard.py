"""Check a pane and type into it in one tmux command, so that nothing can change in between."""

import asyncio
import os
import re
from collections.abc import Callable, Iterator

from herd_hooks.engine.effects import Send
from herd_hooks.engine.events import Sent
from herd_hooks.guard.paths import judge_edit
from herd_hooks.rules.steps import LITERAL
from herd_hooks.system.host.programs import Programs
from herd_hooks.system.host.terminal import discard_input, read_terminal
from herd_hooks.system.host.waiting import await_for
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import Server, TmuxError, quote
from herd_hooks.system.tmux.conditions import only_if

_BYTES_PER_COMMAND = 256
_READS_WITHIN = 0.06


async def send(batches: Batches, programs: Programs, request: Send, save: Callable[[], None]) -> Sent:
    """`save` runs before any key can leave."""
    pane, facts = request.pane, request.facts
    if request.edit is not None:
        judgement = judge_edit(os.path.realpath(request.edit), os.path.realpath(facts.path))
        if judgement.verdict != "allow":
            return Sent(pane, "forbidden", f"the guard says {judgement.verdict}: {judgement.reason}")
    has_begun = False

    def script() -> str:
        nonlocal has_begun
        save()
        # tmux cannot check these two, so they are checked last.
        if programs.in_front(facts.pid).identity != facts.program.identity or read_terminal(facts.tty).hides_input:
            return ""
        has_begun = True
        return guarded_command(batches.server, request)

    try:
        answer = await batches.run(script)
    except TmuxError as error:
        return Sent(pane, "unknown" if has_begun else "refused", str(error))
    if request.token not in answer:
        return Sent(pane, "refused", "the pane changed just before the keys were sent")
    if request.take_back and not await _is_read(facts.tty):
        discard_input(facts.tty)
        return Sent(pane, "taken-back", "the program did not read the text, so it was taken back before a shell could")
    return Sent(pane, "sent")


def guarded_command(server: Server, request: Send) -> str:
    pane, facts = request.pane, request.facts
    actual = (
        "#{pane_pid} #{pane_dead}#{pane_in_mode}#{pane_synchronized}#{pane_input_off}"
        f"{'0' if request.is_persons else '#{?@herd-paused,1,0}'} #{{alternate_on}} #{{@herd-mode}}"
    )
    mode = re.sub("[#,}]", r"#\g<0>", facts.mode_option)
    expected = f"{facts.pid} 00000 {facts.alternate:d} {mode}"
    if request.cursor is not None:
        actual += " #{cursor_x} #{cursor_y} #{history_size}"
        expected += f" {request.cursor[0]} {request.cursor[1]} {facts.history}"
    typing = [f"send-keys -t {pane} {arguments}" for arguments in _key_arguments(request.keys)]
    receipt = [f"set -pt {pane} @herd-sent {request.token}", f"display -p {request.token}"]
    return only_if(server, pane, f"#{{==:{actual},{expected}}}", typing + receipt)


def _key_arguments(keys: tuple[str, ...]) -> Iterator[str]:
    """Text goes as hexadecimal bytes, which no version of tmux can take for a flag, a key or a command."""
    for key in keys:
        if len(key) > 1 and not key.startswith(LITERAL):
            yield f"-- {quote(key)}"
            continue
        data = (key[1:] or key).encode(errors="replace")
        for start in range(0, len(data), _BYTES_PER_COMMAND):
            yield "-H " + data[start : start + _BYTES_PER_COMMAND].hex(" ")


async def _is_read(tty: str) -> bool | None:
    await asyncio.sleep(0.02)  # tmux writes the keys only after it has replied
    return await await_for(lambda: not read_terminal(tty).has_unread_input, _READS_WITHIN)
