"""The pane list's rows, and the lines above the live screen."""

from collections.abc import Iterable
from datetime import datetime

from rich.text import Text

from herd_hooks.rules.values import format_duration
from herd_hooks.ui.grouped_list import Row
from herd_hooks.ui.link import Message
from herd_hooks.ui.text import STATE_STYLES, lines_of, plain

_ONE_LINE_FROM = 54


def in_order(panes: Iterable[Message]) -> list[Message]:
    """By session. Sessions and panes that need the person come first, then agents, then the rest."""
    listed = list(panes)
    needy = {pane["session"] for pane in listed if pane["needs_person"]}

    def rank(pane: Message) -> tuple[object, ...]:
        session = pane["session"]
        return session not in needy, session, not pane["needs_person"], not pane["agent"], int(pane["pane"][1:])

    return sorted(listed, key=rank)


def pane_rows(panes: Iterable[Message], width: int, now: datetime) -> list[Row]:
    rows: list[Row] = []
    session = None
    for pane in in_order(panes):
        if pane["session"] != session:
            session = pane["session"]
            rows.append((None, plain(session, "bold")))
        rows.append((pane["pane"], _row(pane, width, now)))
    return rows


def place(pane: Message) -> str:
    return f"{pane['pane']} {pane['session']}:{pane['window']}"


def countdown(job: Message, now: datetime) -> str:
    if job["held"]:
        return "held"
    seconds = (datetime.fromisoformat(job["due"]) - now).total_seconds() if job["due"] else 0
    return format_duration(round(seconds)) if seconds >= 1 else "now"


def headline(pane: Message) -> Text:
    """What the pane asks, or else why it is in its state."""
    if (state := pane["state"]) is None:
        return plain("No state: the daemon is down", "dim")
    if pane["mode"] == "off":
        return plain("Not watched: its mode is off", "dim")
    return plain(f"{state} ", STATE_STYLES.get(state, "bold")) + plain(pane["question"] or pane["reason"])


def plan(pane: Message, now: datetime) -> Text:
    """What will be done in the pane, or else what last was."""
    for job in pane["pending"]:
        left = countdown(job, now)
        when = plain(f"{left}: " if left in ("held", "now") else f"in {left}: ", "bold cyan")
        return when + plain(job["action"]) + plain(f" · {job['held'] or job['rule']}", "dim")
    if last := pane["last_action"]:
        moment = datetime.fromisoformat(last["time"]).astimezone()
        return plain(f"at {moment:%H:%M}: {last['action']} · {last['rule']}", "dim")
    return Text()


def _row(pane: Message, width: int, now: datetime) -> Text:
    mark = plain("● " if pane["needs_person"] else "  ", "bold yellow")
    name = plain(f"{pane['pane']} ", "dim") + plain(pane["window"], "bold" if pane["needs_person"] else "")
    program = plain(pane["agent"]) if pane["agent"] else plain(pane["command"], "dim")
    state = plain(None if pane["mode"] == "off" else pane["state"], STATE_STYLES.get(pane["state"], "dim"))
    mode = plain(pane["mode"], "dim")
    timer = plain(countdown(pane["pending"][0], now), "bold cyan") if pane["pending"] else Text()
    if pane["paused"]:
        timer = plain("paused", "yellow")
    if width >= _ONE_LINE_FROM:
        cells = (_fit(name, width - 39), _fit(program, 7), _fit(state, 12), _fit(mode, 7), timer)
        return mark + Text(" ").join(cells)
    first = mark + _fit(name, width - 3 - state.cell_len) + " " + state
    second = _fit(Text("    ") + _fit(program, 7) + " " + mode, width - 1 - timer.cell_len) + " " + timer
    return lines_of([first, second])


def _fit(text: Text, width: int) -> Text:
    text.truncate(max(1, width), overflow="ellipsis", pad=True)
    return text
