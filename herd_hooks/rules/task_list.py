"""Read a Markdown list of tasks, as people save one."""

import re
import textwrap
from dataclasses import dataclass, field

from herd_hooks.errors import HerdError
from herd_hooks.rules.task_text import clean_task, plain_text

MAX_TASKS = 2_000  # that are open on one tmux server
MAX_LIST_BYTES = 1_000_000
TOO_MANY = f"at most {MAX_TASKS:,} tasks can be open at once"
LIST_TOO_LONG = f"the list has over {MAX_LIST_BYTES // 10**6} MB, so nothing was queued; split it"

_ITEM = re.compile(
    r"\s*(?:[-*+•◦‣●▪\u2013\u2014]|\d{1,9}[.)])(?:\s+|$|(?=\[[ xX]?\]))"
    r"|\s*(?=\[[ xX]?\]\s|[☐☑☒])"  # a checkbox alone
)
_CHECKBOX = re.compile(r"\[\s?[xX✓✔]?\s?\](?:\s+|$)|\[[ xX]\](?=\w)|[☐☑☒]\ufe0f?\s*")
_TICKS = frozenset("xX✓✔☑☒")
_UNCLEAR_BOX = re.compile(r"\[[-~/>]\](?=\s)")  # cancelled in one editor, and half done in another
_STRUCK = re.compile(r"~~(?:(?!~~).)+~~")
_RULE_OR_HEADING = re.compile(r"\s{0,3}(?:(?:[-*_=]\s*){3,}|#{1,6}\s.*)$")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_FRONT_MATTER = re.compile(r"\A---\n\w[\w -]*:.*?\n---$", re.DOTALL | re.MULTILINE)
_UNSPACED = re.compile(r"[-*][^\W\d]|\d{1,3}[.)][^\W\d]")


@dataclass(slots=True)
class _Item:
    line: int
    indent: int
    head: str
    is_ticked: bool
    rest: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return f"{self.head}\n{textwrap.dedent(chr(10).join(self.rest))}"


def parse_list(content: str) -> list[str]:
    """Return a task for each top-level item that is not ticked, with its indented lines. Raises HerdError."""
    if len(content) > MAX_LIST_BYTES:
        raise HerdError(LIST_TOO_LONG)
    text = "\n".join(plain_text(line) for line in re.split(r"\r\n?|\n", content.removeprefix("\ufeff")))
    items = _read_items(_FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text).split("\n"))
    wanted = [item for item in items if not item.is_ticked and plain_text(item.text)]
    if not wanted:
        if any(item.is_ticked for item in items):
            raise HerdError("every item of the list is ticked, so nothing was queued")
        raise HerdError("the list has no items, so nothing was queued; begin each task with `- `, `* ` or `1. `")
    if len(wanted) > MAX_TASKS:
        raise HerdError(f"the list has {len(wanted):,} items, and {TOO_MANY}; split it")
    return list(map(_task_of, wanted))


def _task_of(item: _Item) -> str:
    try:
        return clean_task(item.text)
    except HerdError as error:
        raise HerdError(f"line {item.line}: {error}; nothing was queued") from None


def _read_items(lines: list[str]) -> list[_Item]:
    items: list[_Item] = []
    current: _Item | None = None
    fence, is_comment, after_gap, opened_at = "", False, True, 0
    for number, line in enumerate(lines, 1):
        indent, marker = _indent(line), _ITEM.match(line)
        is_inside = current is not None and indent >= current.indent + 2
        if fence:
            fence = "" if line.strip().startswith(fence) and not line.strip().lstrip(fence[0]) else fence
        elif is_comment or (line.lstrip().startswith("<!--") and not is_inside):
            is_comment, opened_at = "-->" not in line, opened_at if is_comment else number
            continue
        elif opening := _FENCE.match(line):
            fence, opened_at = opening[1], number
        elif is_inside or not line.strip():
            pass
        elif _RULE_OR_HEADING.match(line):
            current = None
        elif marker:
            items.append(current := _begin_item(number, indent, line[marker.end() :]))
            if opening := _FENCE.match(current.head):
                fence, opened_at = opening[1], number
            after_gap = False
            continue
        elif _UNSPACED.match(line.lstrip()) and not line.rstrip().endswith("*"):
            raise HerdError(f"line {number} looks like an item but has no space after its mark, so nothing was queued")
        elif current and after_gap and indent <= current.indent:
            current = None  # a paragraph between two lists
        if current:
            current.rest.append(line)
        after_gap = not line.strip()
    if fence or is_comment:
        what = "code block" if fence else "comment"
        raise HerdError(f"the {what} at line {opened_at} is never closed, so nothing was queued; close it")
    return items


def _begin_item(number: int, indent: int, text: str) -> _Item:
    if unclear := _UNCLEAR_BOX.match(text):
        raise HerdError(f"line {number} has the box {unclear[0]}, so nothing was queued; write [ ] or [x]")
    box = found[0] if (found := _CHECKBOX.match(text)) else ""
    head = text.removeprefix(box)
    return _Item(number, indent, head, is_ticked=not _TICKS.isdisjoint(box) or bool(_STRUCK.fullmatch(head)))


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))
