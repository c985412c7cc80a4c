"""See that a dialog waits in an agent whose profile describes no interface.

A dialog is a list of choices, a row of key hints or a `[y/n]` at the foot of the screen, with no input box under it.
Nothing here proves what a key would do, so a menu gets no options and is answered at the pane.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from herd_hooks.screen.dialog import text_of
from herd_hooks.screen.model import Dialog, Option

_FOOT_ROWS = 40  # without blank ones
_MOST_HEAD_ROWS = 10
_MOST_FOOTER_ROWS = 4
_MOST_ROWS_PER_CHOICE = 4
_DEEPEST_MESSAGE = 12  # columns; further in is a sidebar
_LONGEST_ROW = 1000

_SIDES = re.compile(r"^[ │┃║▌|]+|(?<![ │┃║█])[ │┃║█]++$")
_RULE = re.compile(r"[─-▟ ]+$|[╭┌╔╰└╚]?[─━═]{3}|[-=_]{10,}$")
_BOX_EDGE = re.compile(r"[╭┌╔┏▄╹▀]")
_SELECTED = "❯›>→▸▶►➤➜⮕●◉•"
_CHOICE = re.compile(
    rf" *(?:(?P<selector>[{_SELECTED}])(?: +|(?=[●◉])))?(?:(?P<radio>[○◯◻☐●◉◼☑]|\[[ x✓]\]|\([ •●○*]\)) +)?"
    r"(?P<key>\d\d?[.)]? +|\[\w\] +)?(?:\((?P<dot>[ •●○*])\) +)?(?P<label>\S.*)"
)
_AGREES = r"(?:Yes|Allow|Always|Approve|Accept|Run|Proceed|Trust|Continue|Confirm|Apply|Keep|Grant)\b"
_DECLINES = r"(?:No|Deny|Reject|Decline|Skip|Cancel|Quit|Exit|Abort|Stop|Don['’]t|Do not)\b"
_AGREEING, _DECLINING = re.compile(_AGREES), re.compile(_DECLINES)
_BUTTON_GAP = r"(?: {2,}| [/|·] )(?:\[\w\] |[^\w]{0,6})"
_BUTTONS = re.compile(
    r"(?:\[\w\] |\W{0,200})"
    rf"(?:{_AGREES}.{{0,120}}{_BUTTON_GAP}{_DECLINES}|{_DECLINES}.{{0,120}}{_BUTTON_GAP}{_AGREES})"
)
_TO = r"[\]>)]?:? (?:keys )?(?:to )?"
_PICKING_HINT = re.compile(
    rf"(?:enter|return|↵|⏎)(?:/[\w–-]+)*{_TO}(?:select|confirm|choose|approve|accept|continue|toggle)\b"
    rf"|(?:[↑↓←→⇅⇆↕]|up/down|arrows?){_TO}(?:navigate|select|move|choose|options?)\b|space{_TO}(?:toggle|select)\b",
    re.IGNORECASE,
)
_LEAVING_HINT = re.compile(
    rf"esc(?:ape)?(?:/\S+)?{_TO}(?:cancel|close|skip|reject|deny|dismiss|exit|(?:go )?back)", re.I
)
_STARTS_AS_HINT = re.compile(r"\W*(?:press |use )?(?:[↑↓←→⇅⇆↕↵⏎]|enter|return|esc|space|tab|up/down|arrow|ctrl)", re.I)
_HINT_GAP = re.compile(r" [·•|] | {2,}\S")
_YES_OR_NO = re.compile(
    r"(?:[\[(]y(?:es)?/no?(?:/\w+)*[\])]|\(Y\)es/\(N\)o.{0,60}\[\w+\]|\(y\)es ?/ ?\(n\)o(?: ?/ ?\(\w\)\w+)*)"
    r"[ ?:>›❯]{0,4}$",
    re.IGNORECASE,
)
_BARE_PROMPT = re.compile(r"[>›❯]$")
_MOVED_ON = re.compile(r"(?:\( ?O\)|\w{0,20}|\[\w{1,20}\] ?(?:\d+% )?)[>›❯→](?: |$)|[●⏺✦⛬•◇] |\S{0,80}[$#%]$")
_ASKS = re.compile(r"[?？](?:$| )")
_ASKS_LEAVE = re.compile(r"\b(?:approv|permission|confirm|trust|allow|select|choose)", re.IGNORECASE)
_YES_AND_NO = (Option("Yes", ("y", "Enter")), Option("No", ("n", "Enter")))


class _Row(NamedTuple):
    text: str  # without its indent and the sides of a frame
    column: int
    is_rule: bool


class _Choice(NamedTuple):
    row: int
    column: int  # of its key, or else of its label
    label: str
    is_selected: bool
    has_key: bool  # a number, or a letter in brackets
    is_listed: bool  # it has that or a radio button


def find_waiting_dialog(lines: Sequence[str]) -> Dialog | None:
    """Find the dialog at the foot of a screen of plain text."""
    rows = [row for row in map(_row, [line for line in lines if line.strip()][-_FOOT_ROWS:]) if row.text]
    if asked := _typed_question(rows):
        return _dialog(rows, asked.start, " ".join(rows[n].text for n in asked), _YES_AND_NO)
    hint = next((n for n in reversed(range(len(rows))) if _is_hint(rows[n].text) and _is_live(rows, n + 1)), None)
    first = _first_choice(rows, len(rows) if hint is None else hint, has_hint=hint is not None)
    if first is None:
        first = hint
    return None if first is None else _dialog(rows, first, _question_over(rows, first), ())


def _row(line: str) -> _Row:
    line = line[:_LONGEST_ROW]
    text = _SIDES.sub("", line)
    return _Row(text, line.find(text), _RULE.match(text) is not None)


def _typed_question(rows: list[_Row]) -> range | None:
    """The rows of a question that takes `y` or `n`, at the end or over a bare prompt. It may be wrapped once."""
    end = len(rows) - 1 if rows and _BARE_PROMPT.fullmatch(rows[-1].text) else len(rows)
    for asked in (range(max(end - count, 0), end) for count in (1, 2)):
        if _YES_OR_NO.search("".join(rows[n].text for n in asked)):
            return asked
    return None


def _is_hint(text: str) -> bool:
    """Whether the row explains how to pick something, as a footer does and a sentence does not."""
    picking = len(_PICKING_HINT.findall(text))
    is_row_of_hints = _HINT_GAP.search(text) and (picking > 1 or _LEAVING_HINT.search(text))
    return bool(picking and (is_row_of_hints or _STARTS_AS_HINT.match(text)))


def _is_live(rows: list[_Row], end: int) -> bool:
    """Whether only a footer follows. An input box or a message shows that the dialog is quoted, or over."""
    below = rows[end:]
    words = [row for row in below if not row.is_rule]
    has_box = sum(row.is_rule for row in below) > 1 or any(row.is_rule and _BOX_EDGE.match(row.text) for row in below)
    has_moved_on = any(row.column < _DEEPEST_MESSAGE and _MOVED_ON.match(row.text) for row in below)
    return len(words) <= _MOST_FOOTER_ROWS and not has_box and not has_moved_on


def _first_choice(rows: list[_Row], end: int, *, has_hint: bool) -> int | None:
    """The first row of the last menu over row `end`."""
    choices = [_choice(n, row) for n, row in enumerate(rows[:end]) if not row.is_rule]
    for choice in reversed(choices):
        if _BUTTONS.match(rows[choice.row].text) and _is_live(rows, choice.row + 1):
            return choice.row
        menu = _menu_around(rows, choices, choice)
        if len(menu) < 2 or not (choice.is_selected or has_hint):
            continue
        labels = [each.label for each in menu]
        is_consent = any(map(_AGREEING.match, labels)) and any(map(_DECLINING.match, labels))
        is_listed = all(each.is_listed for each in menu if not each.is_selected)
        if has_hint and (is_consent or is_listed or choice.is_selected):
            return menu[0].row
        question = _question_over(rows, menu[0].row)
        is_asked = _ASKS.search(question) or _ASKS_LEAVE.search(question)
        is_only_selected = sum(each.is_selected for each in menu) == 1
        is_menu = is_consent or (is_listed and is_asked) or question.endswith("(Use arrow keys)")
        if is_only_selected and is_menu and _is_live(rows, menu[-1].row + 1):
            return menu[0].row
    return None


def _choice(number: int, row: _Row) -> _Choice:
    parts = _CHOICE.fullmatch(row.text)
    if parts is None:
        return _Choice(number, row.column, row.text, False, False, False)
    column = row.column + parts.start("key" if parts["key"] else "label")
    is_selected = bool(parts["selector"]) or (parts["dot"] or " ") in "•●*" or parts["radio"] in ("(•)", "(●)", "(*)")
    return _Choice(
        number, column, parts["label"], is_selected, bool(parts["key"]), bool(parts["key"] or parts["radio"])
    )


def _menu_around(rows: list[_Row], choices: list[_Choice], own: _Choice) -> list[_Choice]:
    """The choices that line up with this one. Between listed ones, other rows may wrap or describe them."""
    menu = [own]
    reach = _MOST_ROWS_PER_CHOICE if own.is_listed else 1
    at = choices.index(own)
    for others in (choices[at + 1 :], reversed(choices[:at])):
        last = own.row
        for other in others:
            if abs(other.row - last) > reach:
                break
            is_alike = other.is_listed or not own.is_listed or other.is_selected
            if other.column == own.column and other.has_key == own.has_key and is_alike:
                if other.row < own.row and not other.is_listed and _ASKS.search(rows[other.row].text):
                    break
                menu.append(other)
                last = other.row
            elif other.column > own.column:
                last = other.row
    return sorted(menu)


def _question_over(rows: list[_Row], first: int) -> str:
    head = [row.text.lstrip("◆△⚠?!> ") for row in rows[max(first - _MOST_HEAD_ROWS, 0) : first] if not row.is_rule]
    nearest = head[::-1]
    asking = [*filter(_ASKS.search, nearest[:4]), *filter(_ASKS_LEAVE.search, nearest), *filter(_ASKS.search, nearest)]
    return next(filter(None, [*asking, *nearest]), "a dialog waits")


def _dialog(rows: list[_Row], first: int, question: str, options: tuple[Option, ...]) -> Dialog:
    top = max(first - _MOST_HEAD_ROWS, 0)
    text = text_of([" " * row.column + row.text for row in rows[top:]])
    above = "\n".join(row.text for row in rows[top:first])
    yes, no = (0, 1) if options else (None, None)
    return Dialog("unknown", " ".join(question.split()), text, options, above=above, yes=yes, no=no)
