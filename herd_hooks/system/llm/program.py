"""A model behind a local command, such as `claude -p`: the prompt on stdin, the verdict on stdout."""

from collections.abc import Sequence

from herd_hooks.system.llm.errors import LlmError, quote
from herd_hooks.system.llm.prompt import Prompt
from herd_hooks.system.machine.address import environment_outside_tmux
from herd_hooks.system.machine.child import run_child

MAX_OUTPUT_BYTES = 256_000


async def run_program(argv: Sequence[str], prompt: Prompt, key: str) -> str:
    words = f"{prompt.instructions(pairs=False)}\n\n{prompt.request}\n"
    # An agent's hooks would otherwise signal its states for the pane that started the daemon.
    env = environment_outside_tmux()
    name = quote(argv[0], key)
    try:
        finished = await run_child(argv, stdin=words.encode(), max_bytes=MAX_OUTPUT_BYTES, env=env)
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise LlmError(
            f"cannot run `{name}`: {reason}; give llm.command as the program's path, then each argument"
        ) from None
    if finished.overflowed:
        raise LlmError(f"`{name}` printed more than {MAX_OUTPUT_BYTES // 1000} kB; make it print only the reply")
    if finished.status:
        last_line = (finished.stderr.strip() or finished.stdout.strip()).rpartition(b"\n")[2]
        said = quote(last_line.decode(errors="replace"), key) or "no message"
        raise LlmError(f"`{name}` exited with {finished.status} ({said}); check that llm.command works in a shell")
    return finished.stdout.decode(errors="surrogateescape")
