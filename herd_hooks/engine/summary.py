"""The status line, such as `3 waiting, build paused, gpu unreachable`, from the counts of each host."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from herd_hooks.engine.config import OFF
from herd_hooks.engine.status_types import PaneStatus

SUMMARY_WORDS = {"needs-input": "waiting", "rate-limited": "limited", "error": "failed", "stalled": "stalled"}


@dataclass(frozen=True, slots=True)
class Tally:
    """What the status line counts on one host."""

    words: Counter[str | None]  # each pane's `summary_word`
    pauses: Sequence[bool]  # of each pane whose mode is not off
    broken: Sequence[str]  # config files

    @property
    def is_paused(self) -> bool:
        return bool(self.pauses) and all(self.pauses)


def summary_word(state: str, *, is_counted: bool, is_asking: bool, is_unread: bool) -> str | None:
    word = SUMMARY_WORDS.get(state) if is_counted else None
    if word in (None, "stalled") and is_asking:
        return "waiting"
    return word or ("done" if is_unread else None)


def tally_status(panes: Iterable[PaneStatus], asking: Collection[str], broken: Sequence[str]) -> Tally:
    """Count another host's panes by their fields. `asking` holds each question's pane, which a stop may lack."""
    words, pauses = Counter[str | None]("waiting" for pane in asking if not pane), []
    for pane in panes:
        is_asking = pane["pane"] in asking
        is_counted = pane["mode"] != OFF and bool(
            pane["agent"] or pane["declared"] or pane["needs_person"] or is_asking
        )
        words[summary_word(pane["state"], is_counted=is_counted, is_asking=is_asking, is_unread=pane["unread"])] += 1
        if pane["mode"] != OFF:
            pauses.append(pane["paused"])
    return Tally(words, pauses, broken)


def summary_line(own: Tally, others: Mapping[str, Tally], unreachable: Sequence[str]) -> str:
    """No text of another host goes into the line, since tmux would read `#[` in it as a style."""
    parts = []
    if own.broken:
        name = re.sub(r"[^\w./ -]", "?", own.broken[0])[-40:]
        parts.append(f"{len(own.broken)} config files are broken" if own.broken[1:] else f"{name} is broken")
    if any(own.pauses):
        parts.append("paused" if own.is_paused else f"{sum(own.pauses)} paused")
    counts = sum((each.words for each in others.values()), own.words)
    parts += [f"{counts[word]} {word}" for word in (*SUMMARY_WORDS.values(), "done") if counts[word]]
    notes = {
        "paused": [host for host, each in others.items() if each.is_paused],
        "misconfigured": [host for host, each in others.items() if each.broken],
        "unreachable": unreachable,
    }
    parts += [
        f"{len(hosts)} hosts {word}" if hosts[1:] else f"{hosts[0]} {word}" for word, hosts in notes.items() if hosts
    ]
    return ", ".join(parts)
