import json
from contextlib import suppress

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herd_hooks.rules.llm_verdict import VERDICT_SCHEMA, LlmVerdict, parse_verdict

GOOD = {
    "match alone": ('{"match": false}', LlmVerdict(False)),
    "space around": (' \n{"match": true, "command": "go on"}\n', LlmVerdict(True, "go on")),
    "a fence and nothing else": ('```json\n{"match": true}\n```', LlmVerdict(True)),
    "nulls": ('{"match": true, "command": null, "variables": null}', LlmVerdict(True)),
    "a blank command is none": ('{"match": true, "command": " "}', LlmVerdict(True)),
    "scalars become text": (
        '{"match": true, "variables": {"n": 3, "version": 3.10, "ok": true, "word": "é", "unset": null}}',
        LlmVerdict(True, None, {"n": "3", "version": "3.10", "ok": "true", "word": "é"}),
    ),
}

BAD = {
    "empty": (" ", "empty"),
    "prose": ("Sure! Continue.", "not one JSON object"),
    "prose before": ('Here: {"match": true}', "not one JSON object"),
    "prose after": ('{"match": true} Hope that helps', "not one JSON object"),
    "prose around a fence": ('Here:\n```json\n{"match": true}\n```', "not one JSON object"),
    "two objects": ('{"match": false}{"match": true}', "not one JSON object"),
    "cut short": ('{"match": true, "command": "rm', "not one JSON object"),
    "a list": ('[{"match": true}]', "not one JSON object"),
    "deep nesting": ("[" * 100_000, "not one JSON object"),
    "no match": ('{"command": "y"}', "`match`"),
    "match as text": ('{"match": "true"}', "`match`"),
    "match as a number": ('{"match": 1}', "`match`"),
    "match twice": ('{"match": false, "match": true}', "twice"),
    "unknown key": ('{"match": true, "error": "unsure"}', "other than"),
    "command as a number": ('{"match": true, "command": 1}', "`command`"),
    "variables as a list": ('{"match": true, "variables": [{"name": "a", "value": "b"}]}', "`variables`"),
    "nested variable": ('{"match": true, "variables": {"a": [1]}}', "a variable"),
    "NaN": ('{"match": true, "variables": {"a": NaN}}', "a variable"),
    "lone surrogate": (r'{"match": true, "command": "\ud800"}', "Unicode"),
    "long command": (json.dumps({"match": True, "command": "y" * 8001}), "longer"),
    "many variables": (json.dumps({"match": True, "variables": dict.fromkeys(range(65), "")}), "more than 64"),
}


@pytest.mark.parametrize(("reply", "verdict"), GOOD.values(), ids=GOOD)
def test_reads(reply, verdict):
    assert parse_verdict(reply) == verdict


@pytest.mark.parametrize(("reply", "reason"), BAD.values(), ids=BAD)
def test_refuses(reply, reason):
    with pytest.raises(ValueError, match=reason):
        parse_verdict(reply)


def test_reads_what_the_schema_describes():
    reply = {"match": True, "command": "", "variables": [{"name": "n", "value": "3"}]}
    jsonschema.validate(reply, VERDICT_SCHEMA)
    assert parse_verdict(json.dumps(reply), allow_pairs=True) == LlmVerdict(True, None, {"n": "3"})
    reply["variables"] *= 2
    with pytest.raises(ValueError, match="twice"):
        parse_verdict(json.dumps(reply), allow_pairs=True)


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "value"]), inner),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None)
@given(command=VALUES, variables=VALUES)
def test_any_json_gives_text_or_a_value_error(command, variables):
    with suppress(ValueError):
        reply = json.dumps({"match": True, "command": command, "variables": variables})
        verdict = parse_verdict(reply, allow_pairs=True)
        assert verdict.command in (None, command)
        assert all(isinstance(value, str) for value in verdict.variables.values())


@pytest.mark.parametrize("tags", ["<think> </think>", "<thinking> </thinking>", "[THINK] [/THINK]"])
def test_thoughts_in_front_are_skipped_and_never_taken_for_the_verdict(tags):
    (opening, closing), decoy = tags.split(), '{"match": true}'
    assert not parse_verdict(f'\n{opening}\nMaybe {decoy}\n{closing}\n```json\n{{"match": false}}\n```').match
    for reply in (f"{opening}{decoy}", f"{opening}{decoy}{closing}", f"{opening}{closing}{decoy}{closing}{decoy}"):
        with pytest.raises(ValueError):
            parse_verdict(reply)
