"""Check a pane and type into it in one tmux command, so that nothing can change in between."""

import asyncio
from collections.abc import Callable, Iterator

from herd_hooks.engine.effects import Send
from herd_hooks.engine.events import Sent
from herd_hooks.errors import HerdError
from herd_hooks.rules.steps import LITERAL
from herd_hooks.system.machine.links import judge_real_paths
from herd_hooks.system.machine.programs import Programs
from herd_hooks.system.machine.terminal import LONGEST_LINE, read_terminal
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import Server, in_format, quote
from herd_hooks.system.tmux.conditions import only_if
from herd_hooks.system.tmux.unread_input import take_back_unread

_BYTES_PER_COMMAND = 256
_ENDS_LINE = ("Enter", "C-m", "C-j", "KPEnter")


async def send(batches: Batches, programs: Programs, request: Send, save: Callable[[], None]) -> Sent:
    """`save` runs before any key can leave."""
    pane, facts = request.pane, request.facts
    if request.edit is not None or request.reach:
        judgement = await asyncio.to_thread(judge_real_paths, request)  # a network mount may hang
        if judgement.verdict != "allow":
            return Sent(pane, "forbidden", f"the guard says {judgement.verdict}: {judgement.reason}")
    if reason := _would_be_cut(request):
        return Sent(pane, "forbidden", reason)
    has_begun = False

    async def script() -> str:
        nonlocal has_begun
        save()
        # tmux cannot check these two, so they are checked last.
        program = (await programs.in_front_of([facts.pid]))[facts.pid]
        if program.identity != facts.program.identity or read_terminal(facts.tty).hides_input:
            return ""
        has_begun = True
        return guarded_command(batches.server, request)

    try:
        answer = await batches.run(script)
    except HerdError as error:
        return Sent(pane, "unknown" if has_begun else "refused", str(error))
    if request.token not in answer:
        return Sent(pane, "refused", "the pane changed just before the keys were sent")
    return await take_back_unread(request) if request.take_back else Sent(pane, "sent")


def _would_be_cut(request: Send) -> str | None:
    """A terminal that reads whole lines drops what is beyond its limit, and still delivers the Enter."""
    facts = request.facts
    text = "".join("\n" if key in _ENDS_LINE else key.removeprefix(LITERAL) or key for key in request.keys)
    if (longest := max(map(len, text.encode(errors="replace").splitlines()), default=0)) <= LONGEST_LINE:
        return None
    if read_terminal(facts.tty).reads_lines:
        cause = "the terminal would cut it"
    elif facts.program.kind == "relay" and not facts.agent_option:
        cause = f"a terminal behind {facts.program.name} may cut it"
    else:
        return None
    return f"a line has {longest:,} bytes, and {cause} at {LONGEST_LINE:,}; shorten it"


def guarded_command(server: Server, request: Send) -> str:
    pane, facts = request.pane, request.facts
    actual = "#{pane_pid} #{pane_dead}#{pane_in_mode}#{pane_synchronized}#{pane_input_off} #{alternate_on}"
    expected = f"{facts.pid} 0000 {facts.alternate:d}"
    if request.cursor is not None:
        actual += " #{cursor_x} #{cursor_y} #{history_size}"
        expected += f" {request.cursor[0]} {request.cursor[1]} {facts.history}"
    steering = f"{'0' if request.is_persons else '#{?@herd-paused,1,0}'} #{{@herd-mode}}"
    in_sessions = {session: f"#{{==:{steering},0 {in_format(mode)}}}" for session, mode in facts.session_modes}
    if not in_sessions:
        actual += f" {steering}"
        expected += f" 0 {in_format(facts.mode_option)}"
    # -F changes nothing here, but tells our hook that no person is typing. 3.7 refuses keys while its current client
    # is read-only, unless -c names another or none.
    flags = "-F -c none" if server.version >= (3, 7) else "-F"
    typing = [f"send-keys {flags} -t {pane} {arguments}" for arguments in _key_arguments(request.keys)]
    receipt = [f"set -pt {pane} @herd-sent {request.token}", f"display -p {request.token}"]
    return only_if(server, pane, f"#{{==:{actual},{expected}}}", typing + receipt, in_sessions)


def _key_arguments(keys: tuple[str, ...]) -> Iterator[str]:
    """Text goes as hexadecimal bytes, which no version of tmux can take for a flag, a key or a command."""
    for key in keys:
        if len(key) > 1 and not key.startswith(LITERAL):
            yield f"-- {quote(key)}"
            continue
        data = (key[1:] or key).encode(errors="replace")
        for start in range(0, len(data), _BYTES_PER_COMMAND):
            yield "-H " + data[start : start + _BYTES_PER_COMMAND].hex(" ")
