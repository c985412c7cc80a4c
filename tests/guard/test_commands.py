"""The guard only judges these strings. None of them is ever run."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herd_hooks.guard import commands
from herd_hooks.guard.verdict import Judgement, Policy
from herd_hooks.system.config.loading import load_allow_list

DATA = Path(__file__).parents[1] / "data"
CASES = json.loads((DATA / "commands.json").read_text(encoding="utf-8"))
ADD = 'to allow it, add "%s" to guard.allow in settings.json'
RIGHT = {"allow": {"allow"}, "ask": {"ask"}, "deny": {"deny"}, "never": {"ask", "deny"}}


def judge(command, allow=(), deny=()):
    return commands.judge(command, Policy(allow, deny, built_in=load_allow_list(), folder="/home/ann/shop"))


@pytest.mark.parametrize(("group", "command"), [(group, command) for group in CASES for command in CASES[group]])
def test_verdict(group, command):
    judgement = judge(command)
    assert judgement.verdict in RIGHT[group], judgement.reason


def test_everyday_commands_are_allowed_and_their_harmful_look_alikes_are_not():
    cases = json.loads((DATA / "everyday.json").read_text(encoding="utf-8"))
    verdicts = {group: {command: judge(command).verdict for command in cases[group]} for group in cases}
    right = RIGHT | {"allow": {"allow", "ask"}, "rare": {"allow", "ask"}}
    assert [
        command for group in cases for command in cases[group] if verdicts[group][command] not in right[group]
    ] == []
    assert list(verdicts["allow"].values()).count("allow") >= 0.97 * len(cases["allow"])
    assert list(verdicts["rare"].values()).count("allow") >= 0.85 * len(cases["rare"])


@pytest.mark.parametrize(
    "arguments",
    [
        *("tail --clear", "tail -fn 5 --clear", "queue --remove 1", "queue --retry 1", "rules disable a", "rearm %1"),
        *("-L work signal finished", "export -f a.json", "status --brand-new", "queue retry", "send -t %1 -- --help"),
    ],
)
def test_our_own_commands_are_denied_unless_they_only_read(arguments):
    for program in ("herd-hooks", "uv run herd-hooks", ".venv/bin/herd-hooks", "python3 -m herd_hooks"):
        assert judge(f"{program} {arguments}").verdict == "deny"


def test_our_package_as_a_folder_is_no_command():
    assert judge("uv run pylint herd_hooks tests").verdict == "allow"


@pytest.mark.parametrize("arguments", ["status --json", "-L work tail -n5 --rule send", "rules show a", "why %1"])
def test_our_reading_commands_are_not_denied(arguments):
    assert judge(f"herd-hooks {arguments}").verdict == "ask"


@pytest.mark.parametrize("name", ["answer", "send", "connect", "suggest", "hosts", "web", "mode", "brand-new"])
def test_an_agent_may_not_steer_herd_hooks(name):
    for command in (f"herd-hooks {name}", f"herd-hooks {name} 1 guard", f"python -m herd_hooks {name}"):
        assert judge(command).verdict == "deny"
    assert judge(f"herd-hooks {name} --help").verdict == "allow"
    assert judge(f"herd-hooks guard -- {name}").verdict == "ask"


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
        ("ruff check --fix", "ask", f"ruff check with '--fix' is not on the allow list; {ADD % 'ruff check --fix'}"),
        ("npm run seed", "ask", f"'npm run seed' is not on the allow list; {ADD % 'npm run seed'}"),
        ("npm install a", "ask", f"'npm install a' is not on the allow list; {ADD % 'npm install a'}"),
        ("yarn jest -u", "ask", f"jest with '-u' is not on the allow list; {ADD % 'yarn jest -u'}"),
        ("black .", "ask", f"black without --check is not on the allow list; {ADD % 'black .'}"),
        ("timeout 9 touch a", "ask", f"'touch a' is not on the allow list; {ADD % 'timeout 9 touch a'}"),
        ("PATH=. ls", "ask", f"setting 'PATH=.' is not on the allow list; {ADD % 'PATH=. ls'}"),
        ("frobnicate .env", "ask", "'.env' may hold secrets"),
        ("ls > out", "ask", "the command redirects into a file"),
        ("npm test …", "ask", "the command looks truncated"),
    ],
)
def test_reason(command, verdict, reason):
    assert judge(command) == Judgement(verdict, reason)


def test_a_reason_holds_no_secret():
    assert "hunter2" not in judge("PASSWORD=hunter2 ls").reason


def test_the_entry_that_a_reason_gives_allows_the_command():
    advised = 0
    for command in CASES["ask"] + CASES["never"]:
        entry = re.search(r'add (".*") to guard.allow', judge(command).reason)
        if entry and not re.search(r"[;&|\n]", command):
            advised += 1
            assert judge(command, allow=(json.loads(entry[1]),)).verdict == "allow", command
    assert advised > 50


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("make deploy", "allow"),
        ("make deploy -j4 && npm test", "allow"),
        ("make deployment", "ask"),
        ("just ship it", "allow"),
        ("just", "ask"),
        ("ssh box uptime", "allow"),
        ("zsh -c 'touch a'", "allow"),
        ("zsh -c 'touch a > b'", "ask"),
        ("bash -c 'make deploy'", "allow"),
        ("bash -c 'touch a'", "ask"),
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
    allow, deny = ("make deploy", "just *", "rm", "ssh box", "zsh -c", ""), ("just nuke", "git log", " ")
    assert judge(command, allow, deny).verdict == verdict


@pytest.mark.parametrize(
    ("readings", "verdict"),
    [([], "ask"), (["ls a", "ls  a"], "allow"), (["ls a", "lsa"], "ask"), (["ls rm a", "ls\nrm a", "x"], "deny")],
)
def test_the_worst_reading_counts(readings, verdict):
    assert commands.judge_readings(readings, Policy(built_in=load_allow_list())).verdict == verdict


@pytest.mark.parametrize(
    "piece", ["$(", "(", "a|", "'", "sh -c ", "env ", "xargs cat ", "cd a;", "{", "<<a ", "\\", "x"]
)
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
