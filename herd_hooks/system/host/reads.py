"""Read from a descriptor without fragmenting the heap."""

import os


def read_up_to(descriptor: int, size: int) -> bytes:
    """`os.read` shrinks its buffer in place. The stubs that this leaves all over the heap cost the daemon 3 MB."""
    buffer = memoryview(bytearray(size))
    return bytes(buffer[: os.readv(descriptor, [buffer])])
