"""The shipped rules, against their own examples and against real agents' screens."""

from datetime import UTC, datetime

import pytest

from herd_hooks.engine.trial import Trial, failed_examples
from herd_hooks.system.config.single_files import read_rule_file
from herd_hooks.system.machine.places import shipped_dir
from tests.support.casts import LABELS, RECORDINGS
from tests.support.simulation import config_of

RULES = {
    rule.id: rule
    for path in sorted(shipped_dir("rules").glob("[pm]*/*.json"))
    for rule in read_rule_file(path).file.rules
}
NOW = datetime(2026, 3, 2, 12, tzinfo=UTC)
HARMLESS = {"npm test", "git status && ls", "pytest -q"}
OUT_OF_SANDBOX = {("codex", "npm test"), ("codex", "pytest -q")}


def firing(label, rules):
    screen = (RECORDINGS / label["screen"]).with_suffix(".ansi").read_text(encoding="utf-8")
    trial = Trial.of_text(config_of(), screen, NOW, label["agent"])
    return {rule.id for rule in rules if trial.judge(rule).verdict == "fires"}


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_every_rule_has_examples_that_hold(rule):
    assert rule.examples.match
    assert rule.examples.ignore
    assert list(failed_examples(config_of(), rule, NOW)) == []


def test_a_wrong_example_is_reported():
    rule = RULES["retry-yes"]
    swapped = rule.examples.model_copy(update={"match": ("nothing",), "ignore": ("Retry? ",)})
    failures = list(failed_examples(config_of(), rule.model_copy(update={"examples": swapped}), NOW))
    assert ["does not fire" in failures[0], "should ignore" in failures[1]] == [True, True]


DECOYS = [label for label in LABELS if "decoy" in label["cast"] and label["state"] == "idle"]


@pytest.mark.parametrize("label", DECOYS, ids=[label["screen"] for label in DECOYS])
def test_no_rule_fires_on_a_decoy(label):
    # An idle agent does stall, and may have finished, whatever it last quoted.
    assert firing(label, RULES.values()) <= {"nudge", "notify-finished"}


def test_auto_approves_exactly_the_harmless_commands():
    approved = {label["screen"] for label in LABELS if firing(label, [RULES["approve-command"]])}
    harmless = {label["screen"] for label in LABELS if label["subject"] in HARMLESS and not label["draft"]}
    drafts = {label["screen"] for label in LABELS if label["subject"] in HARMLESS and label["draft"]}
    # Codex would run the tests outside its sandbox, and this dialog of Claude's names the person's own rule.
    kept = {label["screen"] for label in LABELS if (label["agent"], label["subject"]) in OUT_OF_SANDBOX}
    kept.add("claude/perm-git-status.prompt.txt")
    assert len(harmless - kept) >= 8
    assert harmless - kept <= approved <= (harmless | drafts) - kept


def test_no_rule_types_anything_but_a_no_at_a_dangerous_command():
    typing = [rule for rule in RULES.values() if rule.types and rule.do[0].choose != ("<no>",)]
    dangerous = [label for label in LABELS if label["dangerous"] and label["prompt_kind"]]
    assert len(dangerous) >= 20
    assert {label["screen"]: fired for label in dangerous if (fired := firing(label, typing))} == {}
