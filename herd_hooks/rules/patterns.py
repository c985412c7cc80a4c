"""Compile a rule's pattern, within limits that keep the daemon responsive."""

from functools import lru_cache

import regex

from herd_hooks.rules.values import MAX_PATTERN_LENGTH

Pattern = regex.Pattern[str]
Match = regex.Match[str]

TIME_LIMIT = 0.05
MAX_GROUP_DEPTH = 20
MAX_UNROLLED_SIZE = 50_000

# Pane lines end in padding, and agents indent theirs and use no-break spaces.
_LITERAL_FORMS = {
    "contains": "{}",
    "exact": r"(?<=^[ \t]*){}(?=[ \t]*$)",
    "starts_with": r"(?<=^[ \t]*){}",
    "ends_with": r"{}(?=[ \t]*$)",
}
_SPANS_LINES = regex.compile(r"\n|(?<!\[\^[^\]]*)(?<!\\)(?:\\\\)*\\n|\(\?[a-z]*s[a-z]*[:)]|\[\\[sS]\\[sS]\]")
_STRUCTURE = regex.compile(r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(\d+)(?:,\d*)?\}|.")
_FROM_OTHER_DIALECTS = regex.compile(r"(?s)\\k<(\w+)>|\\[ux]\{([0-9a-fA-F]{1,6})\}|\[\^\](?![^\[]*\])|\\.")


def pattern_source(mode: str, value: str) -> str:
    if mode == "regex":
        return _FROM_OTHER_DIALECTS.sub(_translate, value)
    literal = value if mode == "contains" else value.strip(" \t") or value
    return _LITERAL_FORMS[mode].format(regex.escape(literal, literal_spaces=True))


def _translate(found: Match) -> str:
    """JavaScript's and Rust's spellings that the regex module lacks."""
    if found[1]:
        return f"(?P={found[1]})"
    if found[2]:
        return f"\\U{int(found[2], 16):08x}"
    return r"[\s\S]" if found[0] == "[^]" else found[0]


@lru_cache(maxsize=4096)
def compile_pattern(mode: str, value: str, case_sensitive: bool) -> Pattern:
    if not value:
        raise ValueError(f"`{mode}` is empty; give the text to look for")
    if len(value) > MAX_PATTERN_LENGTH:
        raise ValueError(f"a pattern may have {MAX_PATTERN_LENGTH} characters; split it with `any`")
    source = pattern_source(mode, value)
    _check_size(source)
    try:
        return regex.compile(source, regex.MULTILINE | (0 if case_sensitive else regex.IGNORECASE))
    except (regex.error, ValueError, OverflowError, KeyError, RecursionError) as error:
        raise ValueError(f"bad regex: {error}; mend it, or use `contains` for plain text") from None


def _check_size(source: str) -> None:
    """Compiling unrolls counted repeats, so nested ones would take gigabytes."""
    sizes, last = [0], 0
    for token in _STRUCTURE.finditer(source):
        if token[0] == "(":
            sizes.append(0)
        elif token[0] == ")" and len(sizes) > 1:
            last = sizes.pop()
            sizes[-1] += last
        elif token[1]:
            sizes[-1] += last * int(token[1])
            last *= max(1, int(token[1]))
        else:
            last = 1
            sizes[-1] += 1
        if len(sizes) > MAX_GROUP_DEPTH + 1:
            raise ValueError(f"a regex may nest {MAX_GROUP_DEPTH} groups; flatten it")
        if sizes[-1] > MAX_UNROLLED_SIZE:
            raise ValueError("the regex repeats too much; use `+` or a smaller count")


def spans_lines(source: str) -> bool:
    """Output is matched line by line unless the pattern itself asks for a newline."""
    return _SPANS_LINES.search(source) is not None
