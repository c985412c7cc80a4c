import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herd_hooks.rules.files.document import parse_document
from herd_hooks.rules.files.problem import Problem, UnreadableError
from herd_hooks.rules.values import MAX_FILE_BYTES

DATA = {"version": 1, "rules": [{"id": "é ✓", "url": "http://x/*y*/,]"}]}
CLEAN = json.dumps(DATA, indent=2, ensure_ascii=False)
SAVED = {
    "clean": CLEAN.encode(),
    "mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 little-endian without a mark": CLEAN.encode("utf-16-le"),
    "UTF-16 big-endian without a mark": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "comments": CLEAN.replace("1,", '1, // it\'s "one"').replace("[\n", "[ /* a, ] */\n").encode(),
    "trailing commas": CLEAN.replace("}\n  ]", "},\n  ], // end").encode(),
    "no-break spaces": CLEAN.replace("  ", "\xa0\xa0").encode(),
    "JSON5": CLEAN.replace('"version"', "version").replace('"id"', "'id'").encode(),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_saved_forms_read_alike_and_save_back_unchanged(content):
    document = parse_document("f", content)
    assert document.data == DATA
    assert document.line(("rules", 0, "url")) == 6
    assert document.encode(document.text) == content


REFUSED = {
    "missing colon": (b'{"version": 1,\n"rules": [\n{"id" "x"}]}', 3, "missing comma, colon"),
    "after a comment": (b'/* a\nb */\n{"a": 1\n"b": 2}', 4, "missing comma"),
    "after wide characters": ('{"a": "継続継続継続継続",\n"b" 1,\n\n\n\n"c": 1}'.encode(), 2, "missing comma"),
    "cut short": (b'{"rules": [\n{"id": "x"}\n\n', 2, "ends too early"),
    "open quote": (b'{"a": "x,\n"b": 1}', 1, "close its quote"),
    "open comment": (b'{"a": 1}\n/* x', 2, "close the comment"),
    "a lone comma": (b"[,]", 1, "not valid JSON"),
    "curly quotes": ("{\n“a”: 1}".encode(), 2, 'plain " quotes'),
    "Markdown fence": (b"```json\n{}\n```", 1, "remove the Markdown fence"),
    "Infinity": (b'{"a": Infinity}', 1, "write a number"),
    "endless number in JSON5": (b"{a: 0x" + b"f" * 5000 + b"}", 1, "endless number"),
    "too many values": (b"[" + b"1," * 300_000 + b"1]", 1, "200,000 values"),
    "hash comment": (b"# mine\n{}", 1, "start a comment with //"),
    "Python's True": (b'{"a": True}', 1, "write true"),
    "regex escape": (b'{\n"regex": "\\d+"}', 2, r"double the backslash: \\d"),
    "regex escape in JSON5": (b"{\nregex: '\\d+'}", 2, r"double the backslash: \\d"),
    "broken JSON5": (b"{a: 1,\nb: }", 2, "not valid JSON"),
    "NaN in JSON5": (b"{a: NaN}", 1, "NaN"),
    "repeated key": (b'{"a": {"b": 1,\n"b": 2}}', 2, "`b` is given twice"),
    "repeated key, escaped": (b'{"a": 1,\n"\\u0061": 2}', 2, "`a` is given twice"),
    "repeated key in JSON5": (b"{a: 1,\n'a': 2}", 2, "`a` is given twice"),
    "Latin-1": (b'{\n"a": "caf\xe9"}', 2, "save it as UTF-8"),
    "empty": (b" \n", 1, "is empty"),
    "too large": (b" " * (MAX_FILE_BYTES + 1), 1, "larger than 2 MB"),
    "deep": (b"[" * 40 + b"]" * 40, 1, "may nest 32"),
    "deeper than the parser goes": (b"\n" + b"[" * 100_000, 2, "may nest 32"),
    "deep JSON5": (b"{a:" * 500, 1, "may nest 32"),
    "large JSON5": (b"[" + b"'a'," * 10_000 + b"]", 1, "must be plain JSON"),
    "many open quotes": (b'"' + b'\\"' * 500_000, 1, "ends too early"),
    "many open comments": (b"/* " * 500_000, 1, "close the comment"),
}


@pytest.mark.parametrize(("content", "line", "words"), REFUSED.values(), ids=REFUSED)
def test_refusals_name_the_line_and_the_fix(content, line, words):
    with pytest.raises(UnreadableError) as caught:
        parse_document("f.json", content)
    assert str(caught.value).startswith(f"f.json:{line}: ")
    assert words in str(caught.value)


def test_a_file_that_is_all_commented_out_is_empty():
    assert parse_document("f", b'// {"rules": []}\n').data == {}


def test_a_large_file_may_have_comments():
    assert len(parse_document("f", b"[" + b'"a", // b\n' * 20_000 + b"]").data) == 20_000


def test_a_problem_is_one_printable_line():
    assert str(Problem("f", 3, "a\nb\x1b[2J", is_warning=True)) == "f:3: warning: a b[2J"


PIECES = [*"{}[],:\"'\\\n ", "//", "/*", "*/", "a", "1", '"a"', "null", "\\u", "\xa0", "\0", "a:"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join).map(str.encode) | st.binary(max_size=12))
def test_any_bytes_are_read_or_refused(content):
    try:
        assert parse_document("f", content).line(("a", 0)) >= 1
    except UnreadableError as error:
        assert "; " in error.problem.message
