import json
import unicodedata
from datetime import datetime

import pytest
from rich.cells import cell_len

from herd_hooks.log.format import format_entry, format_json

TIME = datetime(2026, 3, 1, 14, 30, 5, 120_000).astimezone().isoformat()
BASE = {"time": TIME, "pane": "%3", "session": "work", "window": "api", "rule": "retry", "reason": None}
COLUMNS = f"%3   {'work:api':30} retry              "
ASKED = {"question": "q1", "text": "Proceed?", "subject": "npm install"}

LINES = {
    "sent": ({"event": "sent", "sent": 'text "y"', "ok": True}, f'sent      {COLUMNS}text "y"'),
    "failed": (
        {"event": "action", "sent": ["make", "x"], "ok": False, "reason": "exit 2"},
        f'action    {COLUMNS}failed  ["make","x"]  exit 2',
    ),
    "match": ({"event": "match", "matched": "Retry?\n"}, f'match     {COLUMNS}on "Retry?\\n"'),
    "held back": ({"event": "skip", "ok": False, "reason": "paused"}, f"skip      {COLUMNS}not done  paused"),
    "state": ({"event": "state", "state": "idle", "data": {"n": 1}}, f'state     {COLUMNS}idle  {{"n":1}}'),
    "asked": ({"event": "asked", **ASKED}, f"asked     {COLUMNS}Proceed?  npm install  q1"),
    "answered": (
        {"event": "answered", **ASKED, "by": "cli", "answer": "No", "waited": 750.2},
        f'answered  {COLUMNS}"No" by cli after 12m  for "npm install"',
    ),
    "gone": (
        {"event": "answered", "text": "Go?", "by": "pane", "answer": None, "waited": 4, "reason": "the mode is off"},
        f'answered  {COLUMNS}unanswered after 4s  for "Go?"  the mode is off',
    ),
    "blocked": (
        {"event": "blocked", "subject": "rm -r x", "matched": "a whole dialog", "reason": "it deletes"},
        f'blocked   {COLUMNS}for "rm -r x"  it deletes',
    ),
    "markup": ({"event": "log", "text": "[red]x[/] :smile:"}, f"log       {COLUMNS}[red]x[/] :smile:"),
}


@pytest.mark.parametrize(("entry", "expected"), LINES.values(), ids=LINES)
def test_line(entry, expected):
    assert format_entry(BASE | entry).plain == f"03-01 14:30:05.120 {expected}"


@pytest.mark.parametrize("window", [None, "a", "日本語", "long" * 9])
def test_columns_line_up(window):
    line = format_entry(BASE | {"event": "log", "window": window}).plain
    assert cell_len(line.removesuffix("retry")) == 65


def test_an_agent_is_named_by_its_window_folder_and_branch():
    who = {"index": "2.0", "agent": "claude", "folder": "/srv/shop", "branch": "feature/a-long-name-second"}
    assert "work:2 claude shop (feature/…me-second) retry" in format_entry(BASE | who).plain


def test_an_entry_of_another_shape_still_prints():
    assert format_entry({"time": 5, "event": ["x"], "pane": 3}).plain.split() == ["-", '["x"]', "3", "-", "-"]


def test_no_control_survives_in_any_field():
    controls = "".join(map(chr, [*range(32), *range(0x7F, 0xA0), 0x61C, 0x200E, *range(0x2028, 0x202F), 0x2066]))
    entry = dict.fromkeys([*BASE, "event", "matched", "sent", "state", "text"], controls) | {"data": {controls: 1}}
    for line in (format_entry(entry).plain, format_json(entry)):
        assert not {unicodedata.category(character) for character in line} & {"Cc", "Cf", "Zl", "Zp"}
    assert json.loads(format_json(entry)) == entry
