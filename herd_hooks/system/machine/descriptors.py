"""How many more pipes there is room for. tmux 3.2 and 3.3 crash when they run out of descriptors."""

import contextlib
import resource

import psutil

from herd_hooks.system.machine.platform import LIKE_LINUX

# Left for the user's next panes and clients.
SERVER_RESERVE = 40
OWN_RESERVE = 100


def raise_own_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 8192 if hard == resource.RLIM_INFINITY else min(hard, 8192)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


class PipeRoom:
    """Create it before `raise_own_limit`: where the server's limit cannot be read, ours was inherited from it."""

    def __init__(self, server_pid: int) -> None:
        self._server = psutil.Process(server_pid)
        self._inherited_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]

    def left(self, pipes: int) -> int:
        """Negative when pipes must be given back."""
        own_room = resource.getrlimit(resource.RLIMIT_NOFILE)[0] - OWN_RESERVE - pipes
        try:
            limit = self._server.rlimit(resource.RLIMIT_NOFILE)[0] if LIKE_LINUX else self._inherited_limit
            server_room = limit - SERVER_RESERVE - self._server.num_fds()
        except psutil.Error:
            return own_room
        return own_room if limit == resource.RLIM_INFINITY else min(own_room, server_room)
