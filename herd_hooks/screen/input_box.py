"""Finds the live input box, and tells a draft from a placeholder."""

import re
from dataclasses import replace
from typing import NamedTuple

from herd_hooks.screen.messages import role_of
from herd_hooks.screen.model import InputBox
from herd_hooks.screen.page import Page
from herd_hooks.screen.profile import BoxShape, Profile
from herd_hooks.screen.slash_commands import without_hint


class Box(NamedTuple):
    content: InputBox
    top: int  # the first row that is not transcript
    row: int  # the prompt's row
    end: int  # the footer's first row
    framed: bool
    busy: bool = False
    shape: BoxShape | None = None


def find_box(profile: Profile, page: Page) -> Box | None:
    """The last box on the screen, unless a message follows it, which makes it an echo."""
    for row in range(len(page.rows) - 1, -1, -1):
        if not page.rows[row] and not (row and page.rows[row - 1]):
            continue  # only a box without a sign is blank, and it has a rule above
        role = role_of(profile, page, row)
        for shape in profile.input.shapes if role != "spinner" else ():
            if (prompt := shape.prompt.match(page.rows[row])) and (box := _box_at(profile, page, shape, prompt, row)):
                return box
        if role in ("reply", "notice", "tool") and not _may_be_in_box(profile, page, row):
            break
    return None


def _may_be_in_box(profile: Profile, page: Page, row: int) -> bool:
    """A box that only its cursor proves has no margin, so a row of a draft can look like a message."""
    return all(shape.holds_cursor for shape in profile.input.shapes) and page.cursor_within(row, len(page.rows))


def _box_at(profile: Profile, page: Page, shape: BoxShape, prompt: re.Match[str], row: int) -> Box | None:
    rows = page.rows
    if shape.top and not shape.top.match(rows[row - 1] if row else ""):
        return None
    if (shape.after and not page.follows(row, shape.after)) or page.follows(row, profile.menus.over_field):
        return None
    starts = [prompt.end()]
    end = row + 1
    while end < len(rows) and not (shape.bottom and shape.bottom.match(rows[end])):
        if not (more := shape.more.match(rows[end])):
            break
        starts.append(more.end())
        end += 1
    framed = shape.bottom is not None
    if not framed and (page.capture.cursor_visible or shape.hides_cursor):
        starts += _paragraphs(page, shape, end)
        end = row + len(starts)
    if shape.bottom and not (end < len(rows) and shape.bottom.match(rows[end])):
        return None
    if shape.holds_cursor and page.cursor and not page.cursor_within(row, end):
        return None
    if len(starts) <= shape.status_rows:
        return None
    content = _content(profile, page, row, starts[: len(starts) - shape.status_rows])
    if prompt.groupdict().get("mode"):
        content = InputBox("draft", prompt["mode"] + content.text)
    if not framed:
        if end == len(rows) and content.content == "draft" and not page.cursor_within(row, end):
            return None  # the echo of a message, before the box is drawn under it
        if content.content == "empty" and page.capture.cursor_visible and page.cursor_within(end, len(rows) - 1):
            content = InputBox("draft", "\n")  # it begins with blank rows
        is_typing = page.cursor_within(row, end) and (page.capture.cursor_visible is not False or shape.hides_cursor)
        if not is_typing and any(profile.menus.hint.search(line) for line in rows[row:]):
            return None  # the selected row of a list
    top = max(row - framed, 0)
    while top and profile.input.hints.match(rows[top - 1]):
        top -= 1
    busy = shape.faint_when_working and page.styled and any(s.faint for s in page.styles(row, 0, prompt.end()))
    shown = "\n".join(rows[top:])
    keys = next((mode.keys for mode in profile.input.modes if mode.shows.search(shown)), ())
    return Box(replace(content, opening_keys=keys) if keys else content, top, row, end + framed, framed, busy, shape)


def _paragraphs(page: Page, shape: BoxShape, end: int) -> list[int]:
    """The starts of a draft's rows after a blank one. With no frame, only the cursor shows that the box goes on."""
    if page.cursor is None or not page.cursor_within(end, len(page.rows) - 1):
        return []
    starts: list[int] = []
    for row in range(end, len(page.rows)):
        more = shape.more.match(page.rows[row])
        if not more and (page.rows[row] or row > page.cursor[1]):
            return starts if row > page.cursor[1] else []
        starts.append(more.end() if more else 0)
    return []


def _content(profile: Profile, page: Page, row: int, starts: list[int]) -> InputBox:
    lines = []
    for line, start in zip(page.rows[row:], starts, strict=False):
        side = profile.menus.side.match(line)
        lines.append(line[start : side.end("inside") if side else None].rstrip())
    lines[0] = without_hint(profile, page, row, starts[0], lines[0])
    text = "\n".join(lines).replace("\u200b", "").strip()  # a zero-width space may carry the cursor
    if not text:
        return InputBox("draft", "\n") if page.cursor_within(row + 1, row + len(lines)) else InputBox("empty")
    typed_past_start = (
        page.cursor is not None
        and page.cursor_within(row, row + len(lines))
        and (page.cursor[1] > row or starts[0] + 1 < page.cursor[0] < page.width)
    )
    if not typed_past_start:
        if profile.input.placeholders.fullmatch(" ".join(text.split())):
            return InputBox("placeholder")
        # An agent may draw its own cursor, as one inverse or underlined character.
        styles = page.styles(row, starts[0], starts[0] + len(lines[0])) if page.styled else []
        styles = styles[1:] if styles and (styles[0].inverse or styles[0].underlined) else styles
        if styles and all(style.faint and not style.inverse for style in styles):
            return InputBox("placeholder")
    return InputBox("draft", profile.input.scroll_marks.sub("", text))
