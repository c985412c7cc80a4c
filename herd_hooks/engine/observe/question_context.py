"""What a person must read to decide on a question: the diff or plan in its dialog, and the agent's last words."""

import re
from functools import lru_cache
from textwrap import dedent

from herd_hooks.engine.observe import questions
from herd_hooks.engine.state.pane import Pane, as_seen
from herd_hooks.engine.state.records import Question
from herd_hooks.guard.secrets import redact

_LONGEST = 20_000
_SIDES = re.compile(r"(?m)^ *│|│ *$")


def dialog_text(pane: Pane, question: Question) -> str | None:
    """The part of an edit's or a plan's dialog that is above its options, without the question."""
    if question.kind not in ("edit", "plan") or not pane.reading.dialog or questions.at_prompt(pane) is not question:
        return None
    dialog = as_seen(pane.reading.dialog)
    rows = dialog.text.split("\n")
    first_option = rf"\W*(?:1\.\s+)?{re.escape(dialog.options[0].label[:20])}" if dialog.options else "(?!)"
    end = max((at for at, row in enumerate(rows) if re.match(first_option, row)), default=len(rows))
    return _tidied("\n".join(row for row in rows[:end] if row.strip() != dialog.question))


def last_words(pane: Pane, question: Question) -> str | None:
    """The agent's message before the question. Codex and Aider put a diff or a plan there, and not in the dialog."""
    if question.kind not in ("edit", "plan", "question", "closing"):
        return None
    report = pane.memory.turn.report if question.kind == "closing" else None
    return _tidied((report and report[0]) or pane.reading.last_message)


@lru_cache(maxsize=256)  # each status describes every question again
def _tidied(text: str) -> str | None:
    rows = (row.rstrip(" ") for row in _SIDES.sub("", redact(text)).split("\n"))
    text = dedent(re.sub(r"\n{3,}", "\n\n", "\n".join(rows))).strip("\n")
    return (text if len(text) <= _LONGEST else f"…{text[-_LONGEST:]}") or None
