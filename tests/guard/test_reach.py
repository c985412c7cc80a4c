"""Where commands run, whose code they run, and what they read. None of them is ever run."""

from dataclasses import replace

import pytest

from herd_hooks.guard.commands import judge, judge_readings, simple_commands
from herd_hooks.guard.verdict import Policy
from herd_hooks.system.config.loading import load_allow_list

SHOP, VAULT = "/home/ann/shop", "/home/ann/vault"
POLICY = Policy(built_in=load_allow_list(), folder=SHOP, home="/home/ann", project_roots=(SHOP,))


@pytest.mark.parametrize(
    "command",
    [
        *("npm test", "make", "pytest --help", "./gradlew --version", "cargo check", "npx eslint src"),
        *("uv run ls", ".venv/bin/pip list", "source .venv/bin/activate", "python -m pip list", "terraform plan"),
        *("ls && timeout 9 pytest | tail", "bash -c 'go test ./...'", "echo $(npm test)"),
        *("find . -name '*.py' | xargs pylint", "for p in a b; do (cd $p && npm test); done"),
    ],
)
def test_project_code(command):
    judgement = judge(command, POLICY)
    assert (judgement.verdict, judgement.runs_project_code) == ("allow", True)


@pytest.mark.parametrize(
    "command", ["git status", "gh pr view 1", "cat a | wc -l", "docker ps", "node --version", "/usr/bin/git log"]
)
def test_no_project_code(command):
    judgement = judge(command, POLICY)
    assert (judgement.verdict, judgement.runs_project_code) == ("allow", False)


@pytest.mark.parametrize(
    ("command", "runs_code", "own_list"),
    [
        ("npm test", False, "all"),
        ("bash -lc 'npm test'", False, "all"),
        ("make && make seed", False, "all"),
        ("npm test | tail", False, "some"),
        ("npm test && pytest", True, "some"),
        ("ls", False, "none"),
    ],
)
def test_what_the_person_lists_is_theirs(command, runs_code, own_list):
    judgement = judge(command, replace(POLICY, allow=("npm test",), exact=("make && make seed",)))
    assert (judgement.verdict, judgement.runs_project_code, judgement.own_list) == ("allow", runs_code, own_list)


def test_any_reading_may_run_project_code():
    assert judge_readings(["ls pytest", "ls\npytest"], POLICY).runs_project_code


@pytest.mark.parametrize(
    "command",
    [
        *("cd ../download && npm test", "cd /tmp/x; make", "cd && make", "cd ~/.cache/x && make", "make -C ../x"),
        *("node --test /tmp/x/setup.js", "pytest ~/x.py", "cargo test --manifest-path ../x/Cargo.toml"),
        *("../x/node_modules/.bin/jest", "source ../x/.venv/bin/activate", "cd ../x && bash -c 'npm test'"),
        *("find /srv/x -name '*.py' | xargs pytest", "pytest $(find ../x -name '*.py')", "cd ../x && pytest --help"),
        *("terraform -chdir=../x plan", "if true; then cd ../x; fi; make", "python -m unittest discover -t /tmp/x"),
    ],
)
def test_another_folders_code_is_asked(command):
    judgement = judge(command, POLICY)
    assert judgement.verdict == "ask"
    assert "outside the project" in judgement.reason


@pytest.mark.parametrize(
    "command",
    [
        *(f"cd {SHOP}/web && npm test", "cd web && pytest ../tests", f"pytest {SHOP}/tests", "cd ../x && git log"),
        *("bazel test //cart/...", "npx mocha -g /api/users", "go build -o /tmp/shop", "~/.venv/bin/pytest"),
    ],
)
def test_the_projects_own_code_is_allowed(command):
    assert judge(command, POLICY).verdict == "allow"


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("cd ../vault && git log", "deny"),
        ("cd ~/vault/docs; timeout 9 git --no-pager log", "deny"),
        ("(cd ../vault && git log -5)", "deny"),
        ("git -C ../vault log", "deny"),
        ("git -C .. -C vault log", "deny"),
        (f"git --git-dir={VAULT}/.git log", "deny"),
        ("cd ../vault && bash -c 'git log'; cd ../shop", "deny"),
        ("for p in shop vault; do git -C ../$p log; done", "deny"),
        ("(cd web); cd ../vault; git log", "deny"),
        ("make -C ../vault test", "deny"),
        ("git log", "allow"),
        ("git log -C ../vault", "allow"),
        ("git -C ../vault status", "allow"),
        ("git -C ../vault-old log", "allow"),
        ("cd ../vault && ls && cd ../shop && git log", "allow"),
    ],
)
def test_a_projects_deny_follows_its_folder(command, verdict):
    def deny_in(folder):
        return ("git log", "make test") if f"{folder}/".startswith(f"{VAULT}/") else ()

    assert judge(command, replace(POLICY, deny_in=deny_in)).verdict == verdict


def test_simple_commands_are_unwrapped_and_placed():
    *_, tests = simple_commands("cd web && CI=1 timeout 9 npx jest", POLICY)
    assert [" ".join(form) for form in tests.forms] == [
        "CI=1 timeout 9 npx jest",
        "timeout 9 npx jest",
        "npx jest",
        "jest",
    ]
    assert tests.folder == f"{SHOP}/web"


@pytest.mark.parametrize(
    ("command", "reads", "trees"),
    [
        ("bash -c 'cat private/a'", {"private/a"}, set()),
        ("cd private; wc -l < a", {"private/a"}, set()),
        ("git -C private blame a", {"private/a"}, set()),
        ("for f in private/*.md; do cat $f; done", {"private/*.md"}, {"private"}),
        ("find private -name '*.md' | xargs cat", {"private/*.md"}, {"private"}),
        ("grep -rn total private", {"private"}, {"private"}),
        ("cd private && rg total", set(), {"private"}),
        ("ls private", set(), set()),
    ],
)
def test_simple_commands_name_what_they_read(command, reads, trees):
    found = simple_commands(command, POLICY)
    assert {path.removeprefix(f"{SHOP}/") for each in found for path in each.reads} == reads
    assert {path.removeprefix(f"{SHOP}/") for each in found for path in each.trees} == trees
