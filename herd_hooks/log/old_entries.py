"""Give the entries of the first two releases the fields that they lack. Only here is a fact read from a sentence."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from types import NoneType
from typing import Any, get_args

from herd_hooks.log.entries import Entry
from herd_hooks.log.events import KINDS, DaemonChange

_PLAIN_YES = re.compile(r'(?:choose "(?:yes|allow)\b.*|text "y(?:es)?"|keys \W?y(?:es)?(?: Enter)?)', re.IGNORECASE)
_NOTIFIED_COMMAND = re.compile(r"\S+ asks: ([^?]*\b(?:proceed|run|execution)\b[^?]*\?) (.+)", re.DOTALL)
_CHANGES = {change.replace("-", " "): change for change in get_args(DaemonChange)}
_TEXTS = ("event", "pane", "session", "window", "index", "agent", "folder", "branch", "server", "rule", "reason")


@dataclass(slots=True)
class _Pane:
    triggers: dict[str, str] = field(default_factory=dict)  # by rule, as are the jobs
    jobs: dict[str, int] = field(default_factory=dict)
    questions: dict[str, str] = field(default_factory=dict)  # the kinds of those that are open


def with_facts(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Add the fields to each entry of an old log, in order. No value changes, unless it has the wrong type."""
    panes: dict[str | None, _Pane] = {}
    for original in entries:
        entry = original | {key: None for key in _TEXTS if not isinstance(original.get(key), str | None)}
        if entry.get("event") in KINDS:
            _mend_types(entry)
            facts = _facts_in(entry, panes.setdefault(entry.get("pane"), _Pane()))
            entry |= {key: value for key, value in facts.items() if value is not None and entry.get(key) is None}
        yield entry


def _facts_in(entry: Entry, pane: _Pane) -> dict[str, Any]:
    rule, reason = entry.get("rule") or "", entry.get("reason") or ""
    firing = {"job": pane.jobs.get(rule), "trigger": pane.triggers.get(rule)}
    match entry["event"]:
        case "start" if reason.startswith("on "):
            pane.triggers[rule] = reason.removeprefix("on ")
        case "match":
            pane.jobs[rule] = pane.jobs.get(rule, 0) + 1
        case "wait" | "blocked":
            return firing
        case "sent" if entry.get("message"):
            return {"text": entry["sent"].removeprefix("text ")[1:-1]}
        case "sent" if pane.questions:
            return firing | {"question": next(iter(pane.questions))}
        case "sent":
            return firing | {"approves": bool(_PLAIN_YES.fullmatch(entry["sent"])) or None}
        case "asked":
            if entry["kind"] != "ask":  # a pane shows one dialog at a time
                pane.questions = {key: kind for key, kind in pane.questions.items() if kind == "ask"}
            pane.questions[entry["question"]] = entry["kind"]
        case "answered":
            pane.questions.pop(entry["question"], None)
            return {"job": firing["job"], "is_gone": bool(entry["by"] == "pane" and reason) or None}
        case "closed":
            pane.questions.clear()
        case "state":
            return {"is_declared": reason == "it was declared" or None}
        case "turn":
            return {"words": reason or None}
        case "notify" if rule and "folder" not in entry and (notified := _NOTIFIED_COMMAND.match(reason)):
            return {"prompt": notified[1], "subject": notified[2]}  # the first release has a command nowhere else
        case "daemon":
            return {"change": "restarted" if reason.startswith("restarted") else _CHANGES.get(reason)}
    return {}


def _mend_types(entry: Entry) -> None:
    for name, types, is_required in _field_types(entry["event"]):
        if (is_required or name in entry) and not isinstance(entry.get(name), types):
            entry[name] = None if NoneType in types else types[0]()


@cache
def _field_types(kind: str) -> list[tuple[str, tuple[type, ...], bool]]:
    """Each field's name, the types that it may have in JSON, and whether it must be there."""
    known: dict[Any, tuple[type, ...]] = {float: (float, int), Any: (object,), DaemonChange | None: (NoneType,)}
    return [
        (each.name, known.get(each.type) or get_args(each.type) or (each.type,), each.default is MISSING)
        for each in fields(KINDS[kind])
    ]
