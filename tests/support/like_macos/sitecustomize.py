"""On PYTHONPATH, this makes Linux keep a named FIFO's end from the event loop, as macOS's kqueue does."""

import os
import select
import selectors
import time


class _DeafEpoll:
    def __init__(self):
        self._epoll = select.epoll()

    def __getattr__(self, name):
        return getattr(self._epoll, name)

    def poll(self, timeout, most):
        ready = self._epoll.poll(timeout, most)
        heard = [(descriptor, events) for descriptor, events in ready if not _is_only_an_end(descriptor, events)]
        if ready and not heard and timeout:
            time.sleep(0.005)
        return heard


def _is_only_an_end(descriptor, events):
    return events == select.EPOLLHUP and os.path.isabs(os.readlink(f"/proc/self/fd/{descriptor}"))  # noqa: PTH115, PTH117


if hasattr(select, "epoll"):
    selectors.EpollSelector._selector_cls = _DeafEpoll
