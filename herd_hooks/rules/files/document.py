"""Parse JSON as people save it: in any Unicode encoding, with comments and trailing commas."""

import json
import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import getitem
from typing import Any

import orjson

from herd_hooks.rules.files.layout import COMMENT, STRING, Location, Node, lay_out, repeated_key, tokens
from herd_hooks.rules.files.problem import Problem, UnreadableError
from herd_hooks.rules.values import MAX_FILE_BYTES, MAX_NESTING

MAX_DEPTH = 4 * MAX_NESTING  # a level of matchers takes an object and a list
MAX_VALUES = 200_000  # each can cost an error, and a file of real rules is too large before it has this many
MAX_JSON5_LENGTH = 32_000  # the json5 parser needs about a second for this much

LINE_END = re.compile(r"\r\n?|\n")
_STRINGS = re.compile(f"(?s){STRING}")
_COMMENTS = re.compile(f"(?s){STRING}|(?P<blank>{COMMENT}|[\xa0\ufeff\x1a])")
_TRAILING_COMMAS = re.compile(rf"(?s){STRING}|[\[{{]\s*+,|(?P<blank>,)(?=\s*+[\]}}])")
_ESCAPES = re.compile(r"""(?s)\\(?:["'\\/bfnrt\r\n]|u[0-9a-fA-F]{4}|(?P<bad>.))""")
_JSON5_ONLY = re.compile(r"'|[A-Za-z_$][\w$]*+\s*+:")
# By how the text goes on where parsing stopped.
_FIXES = {
    ("“", "”", "‘", "’"): 'use plain " quotes',
    ("#",): "start a comment with //",
    ("/*",): "close the comment with */",
    ("```",): "remove the Markdown fence",
    ("NaN", "Infinity", "-Infinity"): "write a number, or leave the key out",
    ("True", "False", "None"): "write true, false or null",
    ("",): "look for a missing comma, colon, quote or bracket here or just before",
}


@dataclass(frozen=True)
class Document:
    name: str
    text: str
    data: Any
    encoding: str = "utf-8"

    @cached_property
    def root(self) -> Node:
        return lay_out(self.text)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(end.end() for end in LINE_END.finditer(self.text))]

    def value_at(self, location: Location) -> Any:
        return reduce(getitem, location, self.data)

    def line(self, location: Location) -> int:
        return bisect_right(self._line_starts, self.root.nearest(location).lead)

    def problem(self, location: Location, message: str, *, is_warning: bool = False) -> Problem:
        return Problem(self.name, self.line(location), message, is_warning)

    def encode(self, text: str) -> bytes:
        """A new text for this file, saved the way that the file was."""
        return text.encode(self.encoding)


class _SyntaxError(Exception):
    def __init__(self, text: str, offset: int, message: str) -> None:
        super().__init__(len(LINE_END.findall(text, 0, offset)) + 1, message)


def parse_document(name: str, content: bytes) -> Document:
    """Raises UnreadableError."""
    try:
        if len(content) > MAX_FILE_BYTES:
            raise _SyntaxError("", 0, f"the file is larger than {MAX_FILE_BYTES // 1_000_000} MB; split it")
        text = content.decode(encoding := json.detect_encoding(content))
        return Document(name, text, _parse(text), encoding)
    except UnicodeDecodeError as error:
        line = len(LINE_END.findall(error.object[: error.start].decode(error.encoding, errors="replace"))) + 1
        raise UnreadableError(name, line, f"this is not {error.encoding.upper()} text; save it as UTF-8") from None
    except _SyntaxError as error:
        raise UnreadableError(name, *error.args) from None


def _parse(text: str) -> Any:
    if not text.strip():
        raise _SyntaxError("", 0, "the file is empty; write {} in it, or delete it")
    # Blanks keep every offset, and spare most hand-written files the slow parser.
    plain = _TRAILING_COMMAS.sub(_blank, _COMMENTS.sub(_blank, text))
    data = _parse_leniently(plain) if plain.strip() else {}
    _check_size(text, data)
    if _may_repeat_keys(plain, data) and (again := repeated_key(lay_out(text))):
        raise _SyntaxError(text, again.lead, f"the key `{again.key}` is given twice; remove one")
    return data


def _blank(found: re.Match[str]) -> str:
    is_kept = not found["blank"] or (found[0].startswith("/*") and not found[0][2:].endswith("*/"))
    return found[0] if is_kept else re.sub(r"[^\r\n]", " ", found[0])


def _parse_leniently(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        offset = error.pos
        if "depth" in error.msg:
            _check_depth(text)
    # JSON5 would read the regex \d as the letter d.
    if bad := next((escape for escape in _ESCAPES.finditer(text) if escape["bad"]), None):
        raise _SyntaxError(text, bad.start(), f"{bad[0]} is not a JSON escape; double the backslash: \\{bad[0]}")
    if _JSON5_ONLY.match(text, offset):
        return _parse_json5(text, offset)
    raise _syntax_error(text, offset)


def _parse_json5(text: str, offset: int) -> Any:
    import json5

    if len(text) > MAX_JSON5_LENGTH:
        raise _SyntaxError(text, offset, "a file this large must be plain JSON; put keys and text in double quotes")
    _check_depth(text)
    try:
        data, error, offset = json5.parse(text)
    except RecursionError:
        raise _SyntaxError(text, offset, "this nests too deeply for JSON5; put keys in double quotes") from None
    if error:
        raise _syntax_error(text, offset or 0)
    try:
        # JSON5 leaves the halves of an escaped emoji apart, and allows numbers that JSON does not.
        return orjson.loads(json5.dumps(data, quote_keys=True, trailing_commas=False))
    except ValueError:
        raise _SyntaxError(text, 0, "the file holds NaN, an endless number or half a character; remove it") from None


def _syntax_error(text: str, offset: int) -> _SyntaxError:
    rest, before = text[offset:], text[:offset].rstrip()
    if not rest.strip():
        return _SyntaxError(text, len(before), "the file ends too early; close every quote and bracket")
    if rest[0] in "\r\n\t":
        return _SyntaxError(text, offset, "a string holds a line break or tab; close its quote, or write \\n or \\t")
    fix = next(fix for starts, fix in _FIXES.items() if rest.startswith(starts))
    return _SyntaxError(text, offset, f"not valid JSON at {LINE_END.split(rest[:20])[0]!r}; {fix}")


def _check_size(text: str, data: Any) -> None:
    level, count = [data] if isinstance(data, dict | list) else [], 0
    for _ in range(MAX_DEPTH):
        count += sum(map(len, level))
        if count > MAX_VALUES:
            raise _SyntaxError(text, 0, f"a file may hold {MAX_VALUES:,} values; split it")
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [value for values in inside for value in values if isinstance(value, dict | list)]
    if level:
        _check_depth(text)


def _check_depth(text: str) -> None:
    depth = 0
    for token in tokens(text):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if depth > MAX_DEPTH:
            raise _SyntaxError(text, token.start(), f"brackets may nest {MAX_DEPTH} deep; flatten this")


def _may_repeat_keys(plain: str, data: Any) -> bool:
    """A parser keeps one of two equal keys, so the data then has fewer colons outside its strings than the text."""
    return _STRINGS.sub("", plain).count(":") != _STRINGS.sub("", orjson.dumps(data).decode()).count(":")
