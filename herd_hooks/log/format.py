"""One log entry as one line. Its text is only ever appended as plain text, so it cannot become markup or escapes."""

import orjson
from rich.cells import cell_len
from rich.text import Text

from herd_hooks.log.entries import Entry, entry_time
from herd_hooks.text.naming import age_label, folder_label, window_label, without_middle
from herd_hooks.text.printable import printable

EVENT_STYLES = {
    "match": "cyan",
    "sent": "bold green",
    "action": "green",
    "asked": "yellow",
    "answering": "dim",
    "answered": "green",
    "wait": "blue",
    "skip": "dim",
    "blocked": "bold red",
    "cancelled": "yellow",
    "state": "magenta",
    "turn": "magenta",
    "queued": "blue",
    "check": "blue",
    "task": "bold blue",
    "closed": "magenta",
    "restore": "bold magenta",
    "notify": "bold yellow",
    "log": "",
    "error": "bold red",
    "warning": "yellow",
    "gap": "yellow",
    "daemon": "blue",
    "expired": "blue",
    "cleared": "bold yellow",
    "start": "dim",
    "dispatch": "dim",
}

_PLACE_WIDTH = 30
_RULE_WIDTH = 18
_LONGEST_DETAIL = 2_000  # `--json` has all of a longer one


def format_json(entry: Entry) -> str:
    return printable(orjson.dumps(entry).decode())


def format_entry(entry: Entry, host_width: int = 0) -> Text:
    """Time, event, pane, who that is, and rule in columns, then what happened."""
    moment = entry_time(entry)
    line = Text.assemble(
        _column(f"{moment:%m-%d %H:%M:%S}.{moment.microsecond // 1000:03}" if moment else "", 18, "dim"),
        _event_column(entry, 9),
        _column(format_address(entry), 4 + host_width, "bold"),
        _column(_place(entry), _PLACE_WIDTH, ""),
        # Never cut, as it is what --rule takes.
        _column(_plain(entry.get("rule")), _RULE_WIDTH, "cyan"),
        format_details(entry),
    )
    line.rstrip()
    return line


def format_brief(entry: Entry, when: str) -> Text:
    """For a narrow view, or one of a single pane: no date and no place."""
    line = Text.assemble(
        (f"{when} ", "dim"),
        _event_column(entry, 7),
        _column(_plain(entry.get("rule")), 15, "cyan"),
        format_details(entry),
    )
    line.rstrip()
    return line


def format_address(entry: Entry) -> str:
    """Such as `%3`; `build/%3` or `build/` for an entry from another host."""
    return (f"{_plain(entry['host'])}/" if entry.get("host") else "") + _plain(entry.get("pane"))


def format_details(entry: Entry) -> Text:
    return Text("  ").join(
        Text(without_middle(text, _LONGEST_DETAIL), style) for text, style in _details(entry) if text
    )


def _event_column(entry: Entry, width: int) -> tuple[str, str]:
    event = _plain(entry.get("event"))
    return _column(event, width, "yellow" if _held_back(entry) else EVENT_STYLES.get(event, ""))


def _held_back(entry: Entry) -> bool:
    return entry.get("event") == "skip" and entry.get("ok") is False


def _place(entry: Entry) -> str:
    """Such as `work:2 claude shop (fix-cart)`. Routine entries, and those of the first release, know less."""
    session, window, index, agent, folder, branch = (
        without_middle(_plain(entry.get(key)).rpartition("/")[2] if key == "folder" else _plain(entry.get(key)), 18)
        for key in ("session", "window", "index", "agent", "folder", "branch")
    )
    if not index:
        return ":".join(filter(None, (session, window)))
    return f"{window_label(session, index)} {agent or window} {folder_label(folder, branch)}".strip()


def _details(entry: Entry) -> list[tuple[str, str]]:
    event, subject = entry.get("event"), _plain(entry.get("subject"))
    if event == "asked":
        return [(_plain(entry.get("text")), ""), (subject, "bold"), (_plain(entry.get("question")), "dim")]
    if event in ("answering", "answered"):
        return _answer_details(entry)
    if event in ("check", "task"):
        verdict = _plain(entry.get("outcome")) or ("passed" if entry.get("ok") else "failed")
        style = "bold red" if verdict == "failed" else "bold green"
        rest = [
            (_plain(entry.get(key)), style) for key, style in (("command", "bold"), ("reason", ""), ("message", "dim"))
        ]
        return [(verdict, style), *rest]
    failed = entry.get("ok") is False and event in ("sent", "action")
    return [
        ("not done" if _held_back(entry) else "failed" if failed else "", "bold red"),
        (_plain(entry.get("state")) if event != "closed" else "", "magenta"),
        (_plain(entry.get("sent")), "bold"),
        (f"for {_quoted(entry['subject'])}" if subject else "", "bold"),
        (_plain(entry.get("text")) if event != "sent" else "", ""),
        (_plain(entry.get("reason")) if entry.get("reason") != entry.get("text") else "", ""),
        (f"on {_quoted(entry['matched'])}" if entry.get("matched") and not subject else "", "dim"),
        (_plain(entry.get("data") or None), "dim"),
    ]


def _answer_details(entry: Entry) -> list[tuple[str, str]]:
    """Such as `"Yes" by cli after 12m  for "npm install"`."""
    answer, by, waited, reason = (entry.get(key) for key in ("answer", "by", "waited", "reason"))
    who = f"by {_plain(by)}" if by != "pane" else "unanswered" if reason and answer is None else "at the pane"
    after = f"after {age_label(waited)}" if isinstance(waited, int | float) else ""
    return [
        (" ".join(filter(None, (_quoted(answer), who, after))), "bold"),
        (f"for {_quoted(entry.get('subject') or entry.get('text') or '')}", ""),
        (_plain(reason), "dim"),
    ]


def _column(text: str, width: int, style: str) -> tuple[str, str]:
    text = text or "-"
    return text + " " * max(1, width + 1 - cell_len(text)), style


def _plain(value: object) -> str:
    if value is None:
        return ""
    return printable(value) if isinstance(value, str) else _quoted(value)


def _quoted(value: object) -> str:
    return "" if value is None else printable(orjson.dumps(value).decode())
