"""Which agent started a hook."""

import os
from collections.abc import Container, Iterable

from herd_hooks.screen.profile import Profile, identify
from herd_hooks.system.machine.programs import is_shell


def agent_behind(hook: int, agent: str, known: Container[int], profiles: Iterable[Profile]) -> int | None:
    """The known process whose own hook this is, as opposed to that of an agent or daemon that it started.

    Only the hook's shells may stand between them, and then the agent itself where a launcher is what is known.
    """
    import psutil

    groups = set()
    try:
        process = psutil.Process(hook)
        while (pid := process.ppid()) not in known:
            argv = (process := psutil.Process(pid)).cmdline()
            if identify(profiles, argv) == agent:
                groups.add(os.getpgid(pid))
            elif groups or not (argv and is_shell(argv)):
                return None
        return pid if groups <= {os.getpgid(pid)} else None
    except (psutil.Error, OSError):
        return None
