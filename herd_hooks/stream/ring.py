"""The latest text of a pane, addressed by its position in all that the pane has printed."""

from collections import deque

_PIECE = 1024


class Ring:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._pieces: deque[str] = deque()
        self.start = 0
        self.end = 0

    def append(self, text: str) -> None:
        """Keeps all of `text` and `capacity` characters before it, so that a reader who keeps up misses nothing."""
        pieces = self._pieces
        while pieces and self.end - self.start - len(pieces[0]) >= self._capacity:
            self.start += len(pieces.popleft())
        if pieces and len(pieces[-1]) + len(text) <= _PIECE:
            pieces[-1] += text
        else:
            pieces.append(text)
        self.end += len(text)

    def keep_last(self, size: int) -> None:
        """Forget the pieces that lie before the last `size` characters."""
        while self._pieces and self.end - self.start - len(self._pieces[0]) >= size:
            self.start += len(self._pieces.popleft())

    def since(self, position: int) -> str:
        """From `position`, or from the oldest text that is left."""
        missing, parts = self.end - position, []
        if self._pieces and 0 < missing <= len(self._pieces[-1]):
            return self._pieces[-1][-missing:]
        for piece in reversed(self._pieces):
            if missing <= 0:
                break
            parts.append(piece[-missing:])
            missing -= len(piece)
        return "".join(reversed(parts))
