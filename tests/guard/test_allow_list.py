"""Every entry under rules/guard/ brings examples, which are judged here and never run."""

import json
import re
from dataclasses import replace

import pytest

from herd_hooks.guard.allow_list import EXAMPLES, AllowList
from herd_hooks.guard.commands import judge
from herd_hooks.guard.verdict import Policy
from herd_hooks.system.config.files import builtin_files
from herd_hooks.system.config.loading import load_allow_list

DOCUMENTS = {name: json.loads(path.read_bytes()) for name, path in builtin_files("guard").items()}
SECTIONS = ("entries", "help", "variables", "locals", "folders", "expansions")
ENTRIES = [
    pytest.param(name, section, entry, id=f"{name}-{section}-{number}")
    for name, document in DOCUMENTS.items()
    for section in SECTIONS
    for number, entry in enumerate(document.get(section, ()))
]
LISTED = [entry for document in DOCUMENTS.values() for entry in document.get("entries", ())]
POLICY = Policy(
    built_in=load_allow_list(), folder="/home/ann/shop/web", home="/home/ann", project_roots=("/home/ann/shop",)
)


@pytest.mark.parametrize(("name", "section", "entry"), ENTRIES)
def test_examples(name, section, entry):
    assert all(entry.get(kind) for kind in EXAMPLES), "an entry needs `allowed` and `refused` examples"
    policy = replace(POLICY, allows_safe_writes="writes" in entry)
    assert {each: judgement for each in entry["allowed"] if (judgement := judge(each, policy)).verdict != "allow"} == {}
    assert [each for each in entry["refused"] if judge(each, policy).verdict == "allow"] == []
    if "writes" in entry:
        assert [each for each in entry["allowed"] if judge(each, POLICY).verdict == "allow"] == []


@pytest.mark.parametrize(("name", "section", "entry"), ENTRIES)
def test_an_example_depends_on_its_entry(name, section, entry):
    others = [each for each in DOCUMENTS[name][section] if each is not entry]
    policy = replace(POLICY, built_in=AllowList((DOCUMENTS | {name: DOCUMENTS[name] | {section: others}}).values()))
    policy = replace(policy, allows_safe_writes="writes" in entry)
    assert any(judge(each, policy).verdict != "allow" for each in entry["allowed"])


def test_the_files_hold_only_what_is_read():
    for document in DOCUMENTS.values():
        assert set(document) <= {"version", "description", "flag_sets", "words", "aliases", *SECTIONS}
    for shared in ("flag_sets", "words"):
        names = [name for document in DOCUMENTS.values() for name in document.get(shared, ())]
        assert len(names) == len(set(names))
    words = {name for document in DOCUMENTS.values() for name in document.get("words", ())}
    commands = [each for entry in LISTED for each in entry["commands"]]
    assert set(re.findall(r"<\S+>", " ".join(commands))) == words


def test_an_entry_that_counts_on_a_flag_or_a_position_knows_every_flag():
    """An unknown flag could take the required one, or the script, as its value."""
    for entry in LISTED:
        if entry.keys() & {"requires", "script", "runs"}:
            assert "-*" not in " ".join(entry.get("flags", ())).split(), entry["commands"]


def test_a_list_of_another_version_is_refused():
    with pytest.raises(ValueError, match="version 2"):
        AllowList([{"version": 2}])
