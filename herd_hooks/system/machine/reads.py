"""Read without fragmenting the heap, and without hanging on a FIFO."""

import os
import threading


class _Scratch(threading.local):
    def __init__(self) -> None:
        self.buffer = memoryview(bytearray(65_536))


_SCRATCH = _Scratch()


def read_up_to(descriptor: int, size: int) -> bytes:
    """`os.read` shrinks its buffer in place. The stubs that this leaves all over the heap cost the daemon 3 MB."""
    buffer = _SCRATCH.buffer[:size]
    return buffer[: os.readv(descriptor, (buffer,))].tobytes()


def open_nonblocking(name: str, flags: int) -> int:
    """An `opener` for `open`, which would else wait for ever on a FIFO in a file's place."""
    return os.open(name, flags | os.O_NONBLOCK)


def read_start(path: str | os.PathLike[str], size: int) -> bytes:
    """Read at most `size` bytes of a file, and wait for no FIFO's writer. Raises OSError."""
    with open(path, "rb", opener=open_nonblocking) as file:
        return file.read(size) or b""
