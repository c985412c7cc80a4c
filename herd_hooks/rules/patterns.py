"""Compile a rule's pattern, within limits that keep the daemon responsive."""

from functools import lru_cache

import regex

from herd_hooks.rules.values import MAX_PATTERN_LENGTH

Pattern = regex.Pattern[str]
Match = regex.Match[str]

TIME_LIMIT = 0.05
MAX_GROUP_DEPTH = 20
MAX_UNROLLED_SIZE = 50_000
MAX_UNROLLED_PER_FILE = 1_000_000  # what repeats add to the patterns' own length

# Pane lines end in padding, and agents indent theirs and use no-break spaces.
_LITERAL_FORMS = {
    "contains": "{}",
    "exact": r"(?<=^[ \t]*){}(?=[ \t]*$)",
    "starts_with": r"(?<=^[ \t]*){}",
    "ends_with": r"{}(?=[ \t]*$)",
}
_SPANS_LINES = regex.compile(r"\n|(?=\\)(?<!\[\^[^\]]*)(?<!\\)(?:\\\\)*\\n|\(\?[a-z]*s[a-z]*[:)]|\[\\[sS]\\[sS]\]")
_GROUP_SIZE = 2
_FOLDED_SET_SIZE = 200  # with full case folding, a set lists each letter that folds to several
_FLAGS = r"(?P<on>(?:V[01]|[a-zA-Z])*)(?:-(?P<off>[a-zA-Z]+))?"
_TOKENS = rf"""(?sx)
    (?P<blank>\(\?\#[^)]*\) | BLANK)
  | (?P<flags>\(\?{_FLAGS}\))
  | (?P<open>\((?:\?{_FLAGS}:)?)
  | (?P<close>\))
  | (?P<repeat>\+ | \{{(?:[\d,] | BLANK)+\}})
  | (?P<set>\[\^?\]?(?:\[:\^?\w+:\] | \\. | [^\]\\])*+\])
  | (?P<text>[^\\(){{\[+\s\#]+)
  | (?P<single>\\. | .)
"""
_KINDS = ("text", "single", "set", "repeat", "open", "close", "flags", "blank")
_STRUCTURE = regex.compile(_TOKENS.replace("BLANK", "(?!)"))
_VERBOSE_STRUCTURE = regex.compile(_TOKENS.replace("BLANK", r"\s | \#[^\n]*+"))
_COUNT = regex.compile(r"\#[^\n]*|(\d)")
_NO_BREAK_SPACE = r"\\?\xa0|\\(?:x|u00)[aA]0|\\[ux]\{0*[aA]0\}"
_IN_SET = r"(?<!\\)\[[^\]]*"
_LONE_NO_BREAK_SPACE = rf"(?=[\\\xa0])(?<!{_IN_SET}-)(?:{_NO_BREAK_SPACE})(?!(?<={_IN_SET})-)"  # not the end of a range
_FROM_OTHER_DIALECTS = regex.compile(
    rf"(?s)\\k<(\w+)>|({_LONE_NO_BREAK_SPACE})|\\[ux]\{{([0-9a-fA-F]{{1,6}})\}}|\[\^\](?![^\[]*\])|\\."
)


def pattern_source(mode: str, value: str) -> str:
    """The regex for a pattern. A no-break space that was copied from a pane counts as a space, as it does there."""
    if mode == "regex":
        return _FROM_OTHER_DIALECTS.sub(_translate, value)
    value = value.replace("\xa0", " ")
    literal = value if mode == "contains" else value.strip(" \t") or value
    return _LITERAL_FORMS[mode].format(regex.escape(literal, literal_spaces=True))


def _translate(found: Match) -> str:
    """JavaScript's and Rust's spellings that the regex module lacks."""
    if found[1]:
        return f"(?P={found[1]})"
    if found[2]:
        return r"\ "
    if found[3]:
        return f"\\U{int(found[3], 16):08x}"
    return r"[\s\S]" if found[0] == "[^]" else found[0]


@lru_cache(maxsize=4096)
def compile_pattern(mode: str, value: str, case_sensitive: bool) -> Pattern:
    if not value:
        raise ValueError(f"`{mode}` is empty; give the text to look for")
    if len(value) > MAX_PATTERN_LENGTH:
        raise ValueError(f"a pattern may have {MAX_PATTERN_LENGTH} characters; split it with `any`")
    source = pattern_source(mode, value)
    unrolled_size(source)
    try:
        return regex.compile(source, regex.MULTILINE | (0 if case_sensitive else regex.IGNORECASE))
    except (regex.error, ValueError, OverflowError, KeyError, RecursionError) as error:
        raise ValueError(f"bad regex: {error}; mend it, or use `contains` for plain text") from None


def unrolled_size(source: str) -> int:
    """Estimate a regex's compiled size, in units of some 100 bytes. Raises ValueError past the limits.

    Compiling writes a repeat out once more than its least count, so nested ones would take gigabytes.
    """
    sizes, flags, last, position = [0], [""], 0, 0
    while token := (_VERBOSE_STRUCTURE if "x" in flags[-1] else _STRUCTURE).match(source, position):
        position, kind = token.end(), next(kind for kind in _KINDS if token[kind] is not None)
        if kind == "open":
            sizes.append(_GROUP_SIZE)
            flags.append(flags[-1])
        if kind in ("open", "flags") and token["on"] is not None:
            flags[-1] = "".join(set(flags[-1] + token["on"]) - set(token["off"] or ""))
        elif kind == "close" and len(sizes) > 1:
            last = sizes.pop()
            sizes[-1] += last
            flags.pop()
        elif kind == "repeat":
            least = 1 if token[0] == "+" else int("0" + "".join(_COUNT.findall(token[0].partition(",")[0]))[:10])
            sizes[-1] += last * least
            last = 0  # a `+` or `?` after it only says how it backtracks
        elif kind in ("text", "single", "close"):
            last = 1
            sizes[-1] += len(token[0]) if kind == "text" else 1
        elif kind == "set":
            last = _FOLDED_SET_SIZE if {"f", "1"} & set(flags[-1]) else 1
            sizes[-1] += last
        if len(sizes) > MAX_GROUP_DEPTH + 1:
            raise ValueError(f"a regex may nest {MAX_GROUP_DEPTH} groups; flatten it")
        if sizes[-1] > MAX_UNROLLED_SIZE:
            raise ValueError("the regex repeats too much; use `*` or a smaller count")
    return sum(sizes)


def spans_lines(source: str) -> bool:
    """Output is matched line by line unless the pattern itself asks for a newline."""
    return _SPANS_LINES.search(source) is not None
