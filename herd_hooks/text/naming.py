"""The words that tell panes apart, and say how long one has waited. No imports: `status` must start fast."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

HOST_NAME = "[A-Za-z0-9][A-Za-z0-9_.-]{0,31}"
SHELLS = (
    *(
        f"{prefix}sh"
        for prefix in ("", "ba", "da", "a", "z", "k", "mk", "pdk", "c", "tc", "ya", "o", "xon", "pw", "rba")
    ),
    *("fish", "nu", "elvish", "ion", "rc"),
)


def folder_label(folder: str, branch: str | None) -> str:
    """Such as `shop (fix-cart)`."""
    name = folder.rstrip("/").rpartition("/")[2] or folder
    return f"{name} ({branch})" if branch else name


def window_label(session: str, index: str) -> str:
    """Such as `work:2`, as tmux's bar numbers it, from the index `2.0`."""
    return f"{session}:{index.partition('.')[0]}"


def pane_label(program: str, folder: str, window: str, pane: str) -> str:
    """Such as `claude in shop (fix-cart), work:2 %3`. Any part may be empty."""
    return ", ".join(filter(None, [" in ".join(filter(None, [program, folder])), f"{window} {pane}".strip()]))


def address(pane: "Mapping[str, Any]") -> str:
    """`%3`, or `build/%3` on another host."""
    return "/".join(filter(None, [pane.get("host"), pane["pane"]]))


def on_host(item: "Mapping[str, Any]") -> str:
    """Such as ` on build`, to end a phrase with. It is empty for this host."""
    return f" on {item['host']}" if item.get("host") else ""


def split_address(address: str) -> tuple[str | None, str]:
    """The host, or None for this one, and the pane. `build/` stands for the whole host, and has an empty pane."""
    host, _, pane = address.rpartition("/")
    return host or None, pane


def counted(number: int, noun: str) -> str:
    """Such as `1 pane` or `3 panes`."""
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def age_label(seconds: float) -> str:
    """Such as `40s`, `12m`, `3h05m` or `2d04h`."""
    minutes, hours = int(seconds // 60), int(seconds // 3600)
    if hours >= 24:
        return f"{hours // 24}d{hours % 24:02}h"
    return f"{hours}h{minutes % 60:02}m" if hours else f"{minutes}m" if minutes > 0 else f"{max(0, int(seconds))}s"


def without_middle(name: str, limit: int) -> str:
    """Names of branches and worktrees often differ only at their ends."""
    head = (limit - 1) // 2
    return name if len(name) <= limit else f"{name[:head]}…{name[len(name) - (limit - 1 - head) :]}"
