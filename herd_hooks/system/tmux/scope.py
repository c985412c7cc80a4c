"""Where a tmux option is set. It stands alone, so that a request can name it without loading tmux's client."""

from typing import Literal

Scope = Literal["pane", "window", "session", "server"]
