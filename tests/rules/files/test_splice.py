import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herd_hooks.rules.files import splice
from herd_hooks.rules.files.document import parse_document
from herd_hooks.rules.files.layout import comments, tokens
from herd_hooks.rules.files.writer import to_json


def document(text):
    return parse_document("f", text.encode())


REWRITES = {
    "a value": ('{"a": 1, /* x */ "b": 2}', {"a": 1, "b": 3}, '{"a": 1, /* x */ "b": 3}'),
    "true is not 1": ('{"a": [1]}', {"a": [True]}, '{"a": [true]}'),
    "a key on one line": ('{"a": 1}', {"a": 1, "b": 2}, '{"a": 1, "b": 2}'),
    "after a comment": ('{\n\t"a": 1 // x\n}', {"a": 1, "b": 2}, '{\n\t"a": 1, // x\n\t"b": 2\n}'),
    "with trailing commas": ('{\r\n "a": 1,\r\n}', {"a": 1, "b": 2}, '{\r\n "a": 1,\r\n "b": 2,\r\n}'),
    "the last key goes": ('{\n "a": 1, // x\n "b": 2\n}', {"a": 1}, '{\n "a": 1 // x\n}'),
    "the first key goes": ('{"a": 1, "b": 2}', {"b": 2}, '{"b": 2}'),
    "the last key on a line goes": ('{"a": 1, "b": 2}', {"a": 1}, '{"a": 1}'),
}


@pytest.mark.parametrize(("before", "wanted", "after"), REWRITES.values(), ids=REWRITES)
def test_rewrite_touches_only_what_differs(before, wanted, after):
    assert splice.rewrite(document(before), {(): wanted}).text == after


def test_an_entry_moves_with_its_comments():
    rest, snippet = splice.cut(document("[\n  1, // one\n  // above\n  2 // beside\n]"), (1,))
    assert rest.text == "[\n  1 // one\n]"
    assert splice.insert(rest, (), [snippet], 0).text == "[\n  // above\n  // beside\n  2,\n  1 // one\n]"


VALUES = st.recursive(
    st.sampled_from([None, True, 1, "", "//", 'a"\\', "é\n"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
    max_leaves=6,
)
GAPS = ["", "", " ", "\n", "\r\n  ", " // c,]\n", "/* d\n */"]


def untidy(data, random):
    words = [token[0] for token in tokens(json.dumps(data))]
    text = ""
    for before, word in zip(["[", *words], words, strict=False):
        trailing = "," if word in "]}" and before not in "[{" and random.random() < 0.3 else ""
        text += trailing + random.choice(GAPS) + word
    return document(text)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(VALUES, VALUES, st.randoms(use_true_random=True))
def test_rewrite_gives_the_wanted_data(old, new, random):
    assert splice.rewrite(untidy({"k": old}, random), {("k",): new}).data == {"k": new}


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(VALUES, min_size=1, max_size=4), st.randoms(use_true_random=True))
def test_list_edits_give_the_wanted_data_and_moves_keep_every_comment(entries, random):
    start, source, target = untidy(entries, random), random.randrange(len(entries)), random.randrange(len(entries))
    others = entries[:source] + entries[source + 1 :]
    assert splice.remove(start, (), [source]).data == others
    assert splice.remove(start, (), range(len(entries))).data == []
    assert splice.insert(start, (), [to_json(entries)]).data == [*entries, entries]
    rest, snippet = splice.cut(start, (source,))
    moved = splice.insert(rest, (), [snippet], target)
    assert moved.data == [*others[:target], entries[source], *others[target:]]
    assert len(comments(moved.text)) == len(comments(start.text))
