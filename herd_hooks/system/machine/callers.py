"""Tell the commands that a program has run from those that the person has typed.

It keeps the log true, and is no defence: any process of the user can pass for the person.
"""

import socket
import struct
import sys

SCRIPT_MARK = "HERD_HOOKS_SCRIPT"  # in the environment of `run` actions and checks, and so of all that they start

_SOL_LOCAL, _LOCAL_PEERPID = 0, 2  # macOS's, which Python does not name


def ancestors_of_peer(connection: socket.socket) -> set[int]:
    """The processes above the one at the other end of a Unix socket. It belongs in a thread."""
    import psutil

    try:
        if sys.platform == "linux":
            about = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("3i"))
            pid = struct.unpack("3i", about)[0]
        else:
            pid = connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID)
        return {each.pid for each in psutil.Process(pid).parents()}
    except (psutil.Error, OSError):
        return set()
