import pytest

from herd_hooks.rules.patterns import compile_pattern, spans_lines

MATCHES = {
    "contains is literal": ("contains", "a.b [y/n]", "x A.B [Y/N] z", "A.B [Y/N]"),
    "contains is no regex": ("contains", "a.b", "axb", None),
    "exact ignores padding": ("exact", "done", "x\n  done  \ny", "done"),
    "exact is the whole line": ("exact", "done", "well done", None),
    "starts_with": ("starts_with", "Error:", "ok\n  error: x", "error:"),
    "starts_with, not inside": ("starts_with", "Error:", "no Error:", None),
    "ends_with": ("ends_with", "failed.", "it failed. \nnext", "failed."),
    "JavaScript's back reference": ("regex", r"(?<q>['x])a\k<q>", "xax", "xax"),
    "JavaScript's any character": ("regex", "a[^]b", "a\nb", "a\nb"),
    "JavaScript's any character, then a class": ("regex", "a[^]*[bc]", "a\nb", "a\nb"),
    "code point in braces": ("regex", r"\u{1F600}\x{41}", "😀A", "😀A"),
    "an escaped backslash stays": ("regex", r"\\k<q>", r"\k<q>", r"\k<q>"),
    "a pasted no-break space": ("contains", "⎿ \xa0Stop", "⎿  Stop", "⎿  Stop"),
    "a pasted no-break space at the edge": ("exact", "\xa0done", "done", "done"),
    "no-break spaces in a regex": ("regex", "(?x)a\xa0-\xa0\\u00a0[\\xA0b]\\x{a0}c", "a -    c", "a -    c"),
    "a no-break space that ends a range": ("regex", r"[\xa0-\xff][\x80-\xa0]", "ab é\x90", "é\x90"),
    "counts in a verbose regex": ("regex", "(?x) (\\d {2} : ) {2} # {99999}", "10:20:", "10:20:"),
    "Rust's classes and end": ("regex", r"[[:digit:]]\p{Han}\z", "1继", "1继"),
}


@pytest.mark.parametrize(("mode", "value", "text", "found"), MATCHES.values(), ids=MATCHES)
def test_matches(mode, value, text, found):
    match = compile_pattern(mode, value, False).search(text)
    assert (match and match[0]) == found


def test_case_sensitive():
    assert compile_pattern("contains", "A", True).search("a") is None


REFUSED = {
    "empty": ("", "is empty"),
    "long": ("a" * 2001, "2000 characters"),
    "unbalanced": ("a)", "bad regex"),
    "no such code point": (r"\u{FFFFFF}", "bad regex"),
    "clashing flags": ("(?V0)(?V1)a", "bad regex"),
    "deep": ("(" * 21 + ")" * 21, "nest 20"),
    "deep sets": ("(?V1)" + "[" * 900 + "a" + "]" * 900, "bad regex"),
    "nested counts": ("((a{1000}){1000}){1000}", "repeats too much"),
    "counts after spaces": ("(?x)((a{100}) {100}) {100}", "repeats too much"),
    "spaces in counts": ("(?x:(a{1 000}){1 000})", "repeats too much"),
    "counts after comments": ("(?x)(a{1000}#)\n)(?#x)(?i){1000}", "repeats too much"),
    "a bracket in a set": ("(a{1000}[[:alpha:](]){1000}", "repeats too much"),
    "nested plus": ("(" * 16 + "ab" + ")+" * 16, "repeats too much"),
    "folded sets": (r"(?f)[\x00-\uffff]{9000}", "repeats too much"),
}


@pytest.mark.parametrize(("value", "why"), REFUSED.values(), ids=REFUSED)
def test_refused(value, why):
    with pytest.raises(ValueError, match=why):
        compile_pattern("regex", value, False)


def test_only_a_pattern_that_asks_for_a_newline_spans_lines():
    assert all(map(spans_lines, [r"a\nb", "a\nb", "(?s)a.b", "(?is:a.b)", r"a[\s\S]b", r"a[\S\s]b"]))
    assert not any(map(spans_lines, [r"a\sb", r"[^\n]+", r"C:\\new", "(?i)a"]))
