"""A person's rule on a command holds for each way to write it. No command is ever run."""

from dataclasses import replace

import pytest

from herd_hooks.guard.commands import judge, simple_commands
from herd_hooks.rules.agent_rules.model import AgentRule, AgentRules
from tests.guard.test_reach import POLICY

SAME = [
    ("npm test", "npm t"),
    ("npm test", "npm run -s test"),
    ("npm test", "CI=1 npm run-script test --silent"),
    ("npm run test", "npm t"),
    ("npm test -- --coverage", "npm t -- --coverage"),
    ("yarn lint", "yarn run lint"),
    ("pnpm run build", "pnpm build"),
    ("make test", "make -j4 test"),
    ("make test", "gmake -j 4 lint test V=1"),
    ("cargo test", "cargo +nightly t --release"),
    ("python3 -m pytest", "python -m pytest"),
    ("pytest tests/slow", "py.test -q tests/fast tests/slow"),
    ("docker-compose logs", "docker compose logs --tail 5"),
]
OTHER = [
    ("npm test", "npm run test:unit"),
    ("make test", "make -C test lint"),
    ("bun test", "bun run test"),
    ("yarn run list", "yarn list"),
    ("python", "pytest"),
]
CASES = [*((*each, True) for each in SAME), *((*each, False) for each in OTHER)]


def rule_met(command, *rules):
    [simple] = simple_commands(command, POLICY)
    return AgentRules(rules).for_command(simple.forms[-1], simple.other_spellings)


def rule_on(text, decision="ask"):
    return AgentRule(decision, "command", text, "settings.json", (text,))


@pytest.mark.parametrize(("named", "command", "is_same"), CASES)
def test_an_agents_rule_holds_for_another_spelling(named, command, is_same):
    assert bool(rule_met(command, rule_on(named))) == is_same


@pytest.mark.parametrize(("named", "command", "is_same"), CASES)
def test_guard_deny_holds_for_another_spelling(named, command, is_same):
    assert judge(command, POLICY).verdict == "allow"
    assert judge(command, replace(POLICY, deny=(named,))).verdict == ("deny" if is_same else "allow")


def test_a_dry_run_is_another_command():
    assert rule_met("git clean -n", rule_on("git clean")) is None


@pytest.mark.parametrize(
    "rules", [(rule_on("npm test", "allow"), rule_on("npm *")), (replace(rule_on("npm test"), is_negated=True),)]
)
def test_an_exception_holds_only_as_it_is_written(rules):
    assert (rule_met("npm test", *rules), rule_met("npm t", *rules)) == (None, rules[-1])
