"""Read from a descriptor without fragmenting the heap."""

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
