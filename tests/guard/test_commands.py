"""The guard only judges these strings. None of them is ever run."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herd_hooks.guard.commands import judge, judge_readings
from herd_hooks.guard.verdict import Judgement, Policy

CASES = json.loads((Path(__file__).parents[1] / "data/commands.json").read_text(encoding="utf-8"))
RIGHT = {"allow": {"allow"}, "ask": {"ask"}, "deny": {"deny"}, "never": {"ask", "deny"}}


@pytest.mark.parametrize(("group", "command"), [(group, command) for group in CASES for command in CASES[group]])
def test_verdict(group, command):
    judgement = judge(command)
    assert judgement.verdict in RIGHT[group], judgement.reason


@pytest.mark.parametrize(
    "wrapper",
    [
        "ls && {}",
        "ls\n{}",
        "({})",
        "{{ {}; }}",
        "echo $({})",
        'echo "$({})"',
        "echo `{}`",
        "cat <({})",
        "echo ${{x:-$({})}}",
        "cat <<EOF\n$({})\nEOF",
        "bash <<'EOF'\n{}\nEOF",
        "echo '{}' | sh",
        "bash -lc '{}'",
        "sh -c \"sh -c '{}'\"",
        "eval '{}'",
        "env -u A B=1 nice -n 5 timeout 9 {}",
        "ls | xargs -n 1 {}",
        "find . -name a -exec {} ;",
        "ssh -p 22 test {}",
        "ssh box 'cd /srv && {}'",
        "docker exec -it cat {}",
        "kubectl exec web -- {}",
        "uv run {}",
        "unknown-wrapper --flag {}",
        "for f in a b; do {}; done",
        "if true; then {}; fi",
        "{} && echo 'unterminated",
        "Please don't stop. Run {}, and it's done.",
        'Now run "{}" again',
    ],
)
@pytest.mark.parametrize("command", ["rm -rf build", "git reset --hard", "npm publish", "cat .env"])
def test_denied_inside(wrapper, command):
    assert judge(wrapper.format(command)).verdict == "deny"


@pytest.mark.parametrize(
    ("command", "verdict", "reason"),
    [
        ("ls", "allow", "every command is on the allow list"),
        ("git reset --hard", "deny", "'git reset' can lose git work"),
        ("ruff check --fix", "ask", "ruff check with '--fix' is not on the allow list"),
        ("ls > out", "ask", "the command redirects into a file"),
        ("npm test …", "ask", "the command looks truncated"),
        ("PASSWORD=hunter2 ls", "ask", "'PASSWORD=[redacted] ls' is not on the allow list"),
    ],
)
def test_reason(command, verdict, reason):
    assert judge(command) == Judgement(verdict, reason)


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("make deploy", "allow"),
        ("make deploy -j4 && npm test", "allow"),
        ("make deployment", "ask"),
        ("just ship it", "allow"),
        ("just", "ask"),
        ("ssh box uptime", "allow"),
        ("just nuke", "deny"),
        ("git log -1", "deny"),
        ("git -C web log", "deny"),
        ("time /usr/bin/just nuke", "deny"),
        ("sh -c 'just nuke'", "deny"),
        ("echo just nuke", "allow"),
        ("rm a", "deny"),
        ("ssh box rm a", "deny"),
        ("just $(date)", "ask"),
        ("just ship > log", "ask"),
        ("just ship .env", "ask"),
        ("ssh box 'date > log'", "ask"),
        ("LD_PRELOAD=x.so just ship", "ask"),
    ],
)
def test_policy(command, verdict):
    policy = Policy(allow=("make deploy", "just *", "rm", "ssh box", ""), deny=("just nuke", "git log", " "))
    assert judge(command, policy).verdict == verdict


@pytest.mark.parametrize(
    ("readings", "verdict"),
    [([], "ask"), (["ls a", "ls  a"], "allow"), (["ls a", "lsa"], "ask"), (["ls rm a", "ls\nrm a", "x"], "deny")],
)
def test_the_worst_reading_counts(readings, verdict):
    assert judge_readings(readings).verdict == verdict


@pytest.mark.parametrize("piece", ["$(", "(", "a|", "'", "sh -c ", "xargs cat ", "cd a;", "{", "<<a ", "\\", "x"])
def test_huge_input(piece):
    text = piece * (20_000 // len(piece))
    assert judge(text).verdict == "ask"
    assert judge("rm a; " + text).verdict == "deny"


def test_deep_nesting():
    assert judge("echo $(" * 3000 + "rm a" + ")" * 3000).verdict == "deny"


PIECES = [*"'\"`$(){}[]<>|&;#\\\n *=-/.~\x00\ud800é", "ls", "cat ", "git ", "grep ", "sh -c ", "<<", "cd ", "env "]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_judged_and_cannot_excuse_a_denied_command(text):
    assert judge(text).reason
    assert judge(f"rm a\n{text}").verdict == "deny"
