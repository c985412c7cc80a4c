"""herd's rules: each becomes a `stall` rule that types one line."""

import re
from typing import Literal

from herd_hooks.rules.files.foreign import Foreign, Json, UnusableError, read_foreign
from herd_hooks.rules.files.validation import Fault
from herd_hooks.rules.templates import placeholders
from herd_hooks.rules.variables import CONTEXT_VARIABLES

EVERYTHING = "(?s).*"

_OURS_ONLY = {name for name in CONTEXT_VARIABLES if not name.startswith(("status_", "pane_id", "session_name", "$"))}
_ESCAPE_OR_CLASS = re.compile(r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]?")


class _Rule(Foreign):
    id: str
    type: Literal["regex", "llm"]
    enabled: bool = True
    input_scope: Literal["full_buffer", "visible_window"] = "full_buffer"
    pattern: str | None = None
    prompt: str | None = None
    command_template: str


def is_herd_rule(data: Json) -> bool:
    return ("command_template" in data or data.get("type") in ("regex", "llm")) and not {"do", "match"} & data.keys()


def convert_herd_rule(data: Json, notes: list[Fault]) -> Json:
    """Raises UnusableError. What is only partly honoured is added to `notes`."""
    rule = read_foreign(_Rule, data, notes)
    if not rule.command_template.strip():
        raise UnusableError(("command_template",), "`command_template` is empty; give the text to type")
    if re.search(r"\{\{\w+\}\}", rule.command_template):
        raise UnusableError(("command_template",), "a placeholder cannot stand in braces of its own; add a space")
    # herd has no numbered groups, so `{$1}` is plain text there.
    template = re.sub(r"\{\$\d+\}", r"{\g<0>}", rule.command_template)
    shadowed = sorted(placeholders(template) & _OURS_ONLY)
    match: Json
    if rule.type == "llm":
        if rule.prompt is None:
            raise UnusableError((), "an `llm` rule needs `prompt`; add it")
        if shadowed:
            message = f"{{{shadowed[0]}}} is a context variable here, which an LLM cannot set; rename it"
            raise UnusableError(("command_template",), message)
        match = {"llm": rule.prompt}
    elif rule.pattern is None:
        raise UnusableError((), "a `regex` rule needs `pattern`; add it")
    else:
        pattern = rule.pattern or EVERYTHING
        for name in shadowed:
            pattern, renamed = re.subn(rf"(\(\?P?<{name})>", r"\1_>", pattern)
            template = template.replace(f"{{{name}}}", f"{{{name}_}}") if renamed else template
        match = {"regex": _anchor_to_whole_text(pattern), "case_sensitive": True}
    return {
        "id": rule.id,
        "category": "stall",
        "enabled": rule.enabled,
        "on": "stall",
        "match": match,
        "scope": "buffer" if rule.input_scope == "full_buffer" else "screen",
        "do": [{"text": template}],
    }


def _anchor_to_whole_text(pattern: str) -> str:
    """In Rust `^` and `$` mean the ends of the text, unless the pattern says `(?m)`. Here they mean those of a line."""
    bare = _ESCAPE_OR_CLASS.sub("", pattern)
    return f"(?-m){pattern}" if "^" in bare or "$" in bare else pattern
