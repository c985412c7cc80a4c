"""One status line for all hosts."""

import re
from collections import Counter
from collections.abc import Mapping

from herd_hooks.engine.summary import SUMMARY_WORDS

_WORDS = (*SUMMARY_WORDS.values(), "done")
_COUNT = re.compile(rf"([0-9]{{1,6}}) ({'|'.join(_WORDS)})")


def joint_summary(own: str, others: Mapping[str, str], unreachable: list[str]) -> str:
    """Such as `3 waiting, build paused, gpu unreachable`. Only numbers come from a host, as tmux would read styles."""
    parts = {host: summary.split(", ") for host, summary in {"": own, **others}.items()}
    counts: Counter[str] = Counter()
    for found in filter(None, (_COUNT.fullmatch(part) for each in parts.values() for part in each)):
        counts[found[2]] += int(found[1])
    own_notes = [part for part in parts.pop("") if part and not _COUNT.fullmatch(part)]
    notes = {
        "paused": [host for host, each in parts.items() if "paused" in each],
        "misconfigured": [host for host, each in parts.items() if each[0].endswith(" broken")],
        "unreachable": unreachable,
    }
    named = [
        f"{len(hosts)} hosts {word}" if hosts[1:] else f"{hosts[0]} {word}" for word, hosts in notes.items() if hosts
    ]
    return ", ".join([*own_notes, *(f"{counts[word]} {word}" for word in _WORDS if counts[word]), *named])
