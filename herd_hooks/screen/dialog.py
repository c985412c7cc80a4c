"""Finds the live dialog of an agent that draws menus."""

import re
from collections.abc import Sequence
from dataclasses import replace
from textwrap import dedent
from typing import NamedTuple

from herd_hooks.screen.menu import NUMBER, Menu, inside, read_menu
from herd_hooks.screen.messages import role_of
from herd_hooks.screen.model import Dialog, Option, TextField
from herd_hooks.screen.page import Page, context
from herd_hooks.screen.profile import NEVER, DialogShape, Profile, SubjectShape
from herd_hooks.screen.subject import Subject, Witness, agrees, read_subject

_UNKNOWN = DialogShape(kind="unknown")
_ENDS_A_DIALOG = ("user", "reply", "notice")
_MOST_HEAD_ROWS = 8  # of a dialog with neither frame nor known heading
_MOST_FOOT_ROWS = 6
_MOST_QUESTION_ROWS = 4
_UNENDED = re.compile(r"(?:^|(?<=[.!?] ))[A-Z](?:(?![.!?:]\s|\n[A-Z])[^─-▟])*\Z", re.MULTILINE)
_SENTENCE = re.compile(r"[A-Z][a-z]+(?: [A-Za-z]+)+")


class Found(NamedTuple):
    dialog: Dialog
    top: int
    head: str = ""  # the text over the options
    numbered: bool = False


def shape_of(profile: Profile, head: str, options: Sequence[Option]) -> DialogShape:
    labels = "\n".join(option.label for option in options)
    for shape in profile.dialogs:
        if (not shape.text or shape.text.search(head)) and (not shape.option or shape.option.search(labels)):
            return shape
    return _UNKNOWN


def with_meaning(profile: Profile, shape: DialogShape, head: str, dialog: Dialog) -> Dialog:
    """Add what the wording says: the plain yes and no, the option that takes text, and what else is at stake."""

    def only(wording: re.Pattern[str]) -> int | None:
        fitting = [n for n, option in enumerate(dialog.options) if wording.fullmatch(option.label.replace("’", "'"))]
        return fitting[0] if len(fitting) == 1 else None

    words = " ".join(head.replace("│", " ").split())
    widens, reserved = (bool(each.search(words)) for each in (profile.wordings.sandbox, profile.wordings.reserved))
    at = only(shape.field.label) if shape.field and profile.paste else None  # a menu ignores only what is pasted
    field = TextField(at, shape.field.keys, shape.field.optional) if shape.field and at is not None else None
    no = only(shape.no)
    if shape.no_keys:
        options = (replace(each, keys=shape.no_keys) if n == no else each for n, each in enumerate(dialog.options))
        dialog = replace(dialog, options=tuple(options))
    return replace(dialog, yes=only(shape.yes), no=no, field=field, widens_sandbox=widens, is_reserved=reserved)


def find_dialog(profile: Profile, page: Page, start: int) -> Found | None:
    """The last menu with a selector, from row `start` on, unless a message follows it."""
    for row in range(len(page.rows) - 1, start - 1, -1):
        is_selected = profile.menus.selector.match(inside(profile.menus, page.rows[row]))
        if is_selected and not page.follows(row, profile.menus.over_field):
            menu = read_menu(profile.menus, page.rows, row, page.width)
            return _dialog(profile, page, menu, row, len(page.rows)) if menu else None
        if role_of(profile, page, row) in _ENDS_A_DIALOG:
            break
    return None


def find_unfocused(profile: Profile, page: Page, end: int) -> Found | None:
    """A framed menu of a known kind just over the input box, which waits for a draft to be sent."""
    for row in range(end - 1, max(end - 2 * _MOST_FOOT_ROWS, 0) - 1, -1):
        if role_of(profile, page, row) in _ENDS_A_DIALOG:
            break
        if NUMBER.match(page.rows[row]):
            menu = read_menu(profile.menus, page.rows[:end], row, page.width)
            if not menu or _frame_top(profile, page, menu.first)[1] == "message":
                break
            found = _dialog(profile, page, menu._replace(highlight=None), row, end)
            return found if found and found.dialog.kind != "unknown" else None
    return None


def find_unreadable(profile: Profile, page: Page) -> Found | None:
    """A dialog that shows which keys to press, but no options that can be read."""
    end = len(page.rows)
    for row in range(end - 1, max(end - _MOST_FOOT_ROWS, 0) - 1, -1):
        if role_of(profile, page, row) and not profile.menus.side.match(page.rows[row]):
            break
        if profile.menus.hint.search(page.rows[row]):
            top, edge = _frame_top(profile, page, row)
            if edge == "message" and profile.menus.top is not NEVER:
                break
            top = top if edge in ("frame", "first") else max(top, row - _MOST_HEAD_ROWS)
            text = text_of([inside(profile.menus, line) for line in page.rows[top:]])
            return Found(Dialog("unknown", question_in(text), text, truncated=True, above=context(page.rows, top)), top)
    return None


def find_overflowing(profile: Profile, page: Page) -> Found | None:
    """A dialog so tall that its options are below the screen."""
    for row in range(len(page.rows)) if profile.menus.opening is not NEVER else ():
        if profile.menus.opening.match(page.rows[row]):
            top, edge = _frame_top(profile, page, row)
            if edge == "frame" and not any(page.rows[top:row]):
                head = "".join(line + "\n" for line in page.rows[top:])
                kind, above = shape_of(profile, head, ()).kind, context(page.rows, top - 1)
                return Found(
                    Dialog(kind, question_in(head), text_of(page.rows[top:]), truncated=True, above=above), top
                )
    return None


def _frame_top(profile: Profile, page: Page, row: int) -> tuple[int, str]:
    """The first row under the nearest frame, message or edge of the screen above, and which of these it is."""
    for above in range(row - 1, -1, -1):
        line = page.rows[above]
        if profile.menus.top.match(line):
            return above + 1, "frame"
        if profile.menus.first.match(line):
            return above, "first"
        # An indented row may be part of the command, whatever it looks like.
        if line[:1] not in ("", " ") and role_of(profile, page, above) and not profile.menus.side.match(line):
            return above + 1, "message"
    return 0, "screen"


def _unframed_top(profile: Profile, page: Page, first: int, end: int) -> tuple[int, bool]:
    # The highest heading, because a command can hold a copy of it.
    for row in range(first, end):
        if profile.menus.heading.match(page.rows[row]):
            return row, True
    top, seen = end, False
    while top > max(first, end - _MOST_HEAD_ROWS) and not (seen and not any(page.rows[max(top - 2, 0) : top])):
        top -= 1
        seen = seen or bool(page.rows[top])
    return top, False


def _dialog(profile: Profile, page: Page, menu: Menu, row: int, end: int) -> Found | None:
    menus, rows = profile.menus, page.rows
    foot = range(menu.end, min(menu.end + _MOST_FOOT_ROWS, end))
    hint = next((n for n in foot if menus.hint.search(rows[n])), None)
    top, edge = _frame_top(profile, page, menu.first)
    topped = edge in ("frame", "first")
    if not topped:
        if (edge == "message" and menus.quoted.match(rows[row])) or not (menu.numbered or hint):
            return None
        if edge == "message" or menus.top is NEVER:
            top, topped = _unframed_top(profile, page, top, menu.first)
            topped = topped and not menus.quoted.match(rows[row])
    lines = [inside(menus, line) for line in rows[top : hint + 1 if hint else menu.end]]
    head = "".join(line + "\n" for line in lines[: menu.first - top])
    shape = shape_of(profile, head, menu.options)
    subject = subject_in(page, shape, head, top, menu.end)
    cut = bool(menus.cut.search("\n".join([*lines, *rows[top + len(lines) : foot.stop]])))
    if shape.subjects:
        # A cursor between the top and the options is still writing there.
        is_half_drawn = page.cursor_within(top, menu.first) and not menus.cursor_strays
        is_closed = menus.bottom is None or any(menus.bottom.match(rows[n]) for n in foot)
        truncated = cut or is_half_drawn or not (subject.whole and is_closed and (topped or subject.proves_top))
    else:
        truncated = shape.kind == "unknown" and (cut or (edge == "screen" and menus.top is not NEVER))
    top -= edge == "frame"
    dialog = Dialog(
        kind=shape.kind,
        question=question_in(head, shape.text or NEVER),
        text=text_of(lines),
        options=menu.options,
        highlight=menu.highlight,
        subject=subject.text,
        readings=subject.readings,
        folder=subject.folder,
        truncated=truncated,
        has_focus=end == len(rows),
        may_remove_file=not keeps_files(shape, rows[:top], subject.text),
        above=context(rows, top),
    )
    return Found(with_meaning(profile, shape, head, dialog), top, head, menu.numbered)


def keeps_files(shape: DialogShape, above: Sequence[str], subject: str) -> bool:
    """Whether the rows over a dialog prove that its edit deletes and moves no file."""
    if shape.keeps_files is None:
        return True
    found = shape.keeps_files.search("".join(row + "\n" for row in above))
    return found is not None and found.groupdict().get("subject", "") in subject.replace("\n", "")


def subject_in(page: Page, shape: DialogShape, head: str, top: int, end: int) -> Subject:
    for field in shape.subjects:
        if (found := field.regex.search(head)) and found["subject"]:
            lines = found["subject"].rstrip("\n").split("\n")
            shown = len(lines)
            if field.described and page.styled:
                lines = _without_description(page, lines, top + head.count("\n", 0, found.start("subject")))
            lines = [field.trim.sub("", line).rstrip(" ") for line in lines]
            if len(lines) == shown == 2 and _is_echoed(field, context(page.rows, top - 1), *lines):
                lines.pop()
            fits = end - top + field.spare_rows <= (page.capture.height or len(page.lines)) * field.most_share
            fits = fits and end - top <= (field.most_rows or end)
            if field.repeated is not NEVER:
                copy = field.repeated.search(head)
                fits = fits and copy is not None and agrees(lines, field.trim.sub("", copy["subject"]))
            witness = _witness(field, "\n".join([context(page.rows, top), *page.rows[top:end]]))
            subject = read_subject(lines, page.width - field.margin, whole=field.whole and fits, witness=witness)
            return subject._replace(proves_top=field.proves_top, folder=found.groupdict().get("folder") or "")
    return Subject()


def _witness(field: SubjectShape, text: str) -> Witness:
    copies = [found["subject"] for shape in field.one_line if (found := shape.search(text))]
    command = field.one_command.search(text)
    return Witness(copies, command["subject"] if command else "")


def _is_echoed(field: SubjectShape, above: str, command: str, description: str) -> bool:
    """Whether the call over the dialog is just the first row, and the second reads as a sentence."""
    echo = field.echo.search(above)
    return bool(echo and echo["subject"] == command and _SENTENCE.fullmatch(description))


def _without_description(page: Page, lines: list[str], first: int) -> list[str]:
    def faint(n: int) -> bool:
        return all(style.faint for style in page.styles(first + n, 1, len(lines[n])))

    end = len(lines)
    if not faint(0):  # where the command is faint too, nothing tells the two apart
        while end > 1 and lines[end - 1] and faint(end - 1):
            end -= 1
    return lines[:end]


def _is_drawing(line: str) -> bool:
    return bool(line.strip()) and all("─" <= character <= "▟" for character in set(line) - {" "})


def text_of(lines: Sequence[str]) -> str:
    return dedent("\n".join(line for line in lines if not _is_drawing(line))).strip("\n")


def question_in(head: str, wording: re.Pattern[str] = NEVER) -> str:
    """The agent's own question, in preference to one in the model's description or in the command."""
    lines = [line.strip() for line in head.split("\n") if line.strip() and not _is_drawing(line)]
    asking = [line for line in lines if line.endswith("?")] or [line for line in lines if "? " in line]
    asking = [line for line in asking if wording.search(line)] or asking
    return _from_its_start(head, asking[-1]) if asking else lines[0] if lines else ""


def _from_its_start(head: str, row: str) -> str:
    """A question whose last row begins in lower case was wrapped, if a sentence begins in the rows just above."""
    if not row[0].islower():
        return row
    paragraph = re.split(r"\n *\n", head.rpartition(row)[0])[-1]
    start = _UNENDED.search("\n".join(line.strip() for line in paragraph.split("\n")[-_MOST_QUESTION_ROWS:]))
    return " ".join([*start[0].split(), row]) if start else row
