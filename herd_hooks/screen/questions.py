"""The prompt and the questions of an agent that prints line by line, as Aider does."""

import re

from herd_hooks.screen.dialog import Found, shape_of, with_meaning
from herd_hooks.screen.input_box import Box
from herd_hooks.screen.model import Dialog, InputBox, Option
from herd_hooks.screen.page import Page, context
from herd_hooks.screen.profile import Profile, Questions
from herd_hooks.screen.subject import Subject, read_subject

_MOST_QUESTION_ROWS = 6
_LONGEST_QUESTION = 600


def find_prompt(profile: Profile, page: Page) -> Box | None:
    """The prompt at the cursor. Once the cursor has left it, it is the echo of a message."""
    rows = page.rows
    last = page.cursor[1] if page.cursor else len(rows) - 1
    for shape in profile.input.shapes if 0 <= last < len(rows) else ():
        if not shape.prompt.match(rows[last]):
            continue
        first, end = last, last + 1
        while first and shape.prompt.match(rows[first - 1]):
            first -= 1
        while end < len(rows) and shape.prompt.match(rows[end]):
            end += 1
        top = first
        while shape.top and top and rows[top - 1] and not shape.top.match(rows[top - 1]):
            top -= 1  # the files in the chat
        framed = bool(shape.top and top and shape.top.match(rows[top - 1]))
        if shape.top and not framed and top != first and any(map(shape.top.match, rows)):
            continue  # the prompt of a program that the agent ran
        text = "".join(
            shape.prompt.sub("", row, count=1) + ("" if len(row) >= page.width else "\n") for row in rows[first:end]
        ).strip()
        content = InputBox("draft", text) if text or end - first > 1 else InputBox("empty")
        return Box(content, top - 1 if framed else first, first, end, framed)
    return None


def find_question(profile: Profile, questions: Questions, page: Page) -> Found | None:
    rows, line = page.rows, ""
    asked: list[tuple[int, re.Match[str]]] = []
    for row in range(len(rows) - 1, max(len(rows) - _MOST_QUESTION_ROWS, 0) - 1, -1):
        if line and len(rows[row]) < page.width - 1:
            break
        line = rows[row].ljust(page.width) + line if line else rows[row]
        if len(line) <= _LONGEST_QUESTION and (match := questions.line.fullmatch(line)):
            asked.append((row, match))
    if not asked:
        return None
    # A full row over the question may be its start, or the end of its subject.
    known = (each for each in asked if shape_of(profile, each[1]["question"], ()).kind != "unknown")
    row, match = next(known, asked[0])
    if page.cursor:
        offset = (page.cursor[1] - row) * page.width + page.cursor[0]
        if match["typed"] and not page.cursor_within(row, len(rows)):
            return None  # answered
        if not match["typed"] and offset != len(match.string) + 1:
            return None  # quoted, or still being drawn
    options = tuple(
        Option(option["key"] + option["rest"], (option["key"].lower(), "Enter"))
        for option in questions.option.finditer(match["options"])
    )
    shape = shape_of(profile, match["question"], options)
    has_subject = shape.kind in ("permission", "edit")
    top, subject = _subject(questions, page, row) if has_subject else (row, Subject())
    dialog = Dialog(
        kind=shape.kind,
        question=match["question"],
        text="\n".join((*rows[top:row], match.string)).strip("\n"),
        options=options,
        subject=subject.text,
        readings=subject.readings,
        truncated=has_subject and not subject.whole,
        has_focus=not match["typed"],
        above=context(rows, top),
    )
    return Found(with_meaning(profile, shape, match["question"], dialog), top)


def _subject(questions: Questions, page: Page, end: int) -> tuple[int, Subject]:
    """A blank row proves no start, since a command can hold one: only the agent's own text above does."""

    def marked(row: int) -> bool:
        return page.styled and any(style.inverse or style.bold for style in page.styles(row)[:1])

    rows, top = page.rows, end
    if end and marked(end - 1):
        while top and (not rows[top - 1] or marked(top - 1)):
            top -= 1
    else:
        while top and not (questions.after.match(rows[top - 1]) and not rows[top]):
            top -= 1
    whole = top > 0 and not rows[top]
    return top, read_subject(rows[top:end], page.width - questions.margin, whole=whole)
