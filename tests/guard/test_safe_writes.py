"""With `allows_safe_writes`, what stays in the project and loses nothing is allowed. Nothing is ever run."""

from dataclasses import replace

import pytest

from herd_hooks.guard.commands import judge
from herd_hooks.guard.verdict import Policy
from herd_hooks.system.config.loading import load_allow_list

SHOP = "/home/ann/shop"
PLAIN = Policy(built_in=load_allow_list(), folder=SHOP, home="/home/ann", project_roots=(SHOP,))
WRITING = replace(PLAIN, allows_safe_writes=True)
COMMIT = "git add -A && git commit -m 'Add coupons'"


def with_message(body, before="git commit -m", after=""):
    return f"{before} \"$(cat <<'EOF'\n{body}\nEOF\n)\"{after}"


@pytest.mark.parametrize(
    ("command", "runs_hooks", "runs_code"),
    [
        (COMMIT, True, False),
        (f'bash -lc "{COMMIT}"', True, False),
        (
            with_message('Add coupons (and tests)\n\nThe "total" didn\'t count `qty`.', after=" && git status"),
            True,
            False,
        ),
        ("git switch -c coupons", True, False),
        ("git add src && git status", False, False),
        ("mkdir -p src/{a,b} && touch src/a/index.js", False, False),
        ("npm ci && npm run format", False, True),
    ],
)
def test_a_safe_write_is_allowed_only_with_the_switch(command, runs_hooks, runs_code):
    judgement = judge(command, WRITING)
    assert (judgement.verdict, judgement.runs_git_hooks, judgement.runs_project_code) == (
        "allow",
        runs_hooks,
        runs_code,
    )
    assert judge(command, PLAIN).verdict == "ask"


@pytest.mark.parametrize(
    "command",
    [
        *(f"{COMMIT} && git push", "git commit --amend -m a", "git commit --am -m a", "git commit -anm a"),
        *("git commit --no-verify -m a", "HUSKY=0 git commit -m a", "git rebase main", "git reset HEAD~", "git stash"),
        *("git rm a", "rm a", "mv a b", "git branch -D a", "git merge main", "git add .env", "echo a > b"),
        *("cd ../other && git add -A", "git -C ~/other commit -m a", "cd /tmp && mkdir a", "npm install left-pad"),
        *("find /srv -name '*.py' | xargs black", "touch .git/hooks/pre-commit", 'git commit -m "$(cat notes)"'),
        with_message("a\nEOF\ngit push\ncat <<'EOF'"),
        with_message('a )"; git push; "'),
        with_message("a", after=" --amend"),
        with_message("'; git push; '", before="git commit -m ' -m", after="'"),
        with_message("git push", before="git status # -m"),
    ],
)
def test_what_leaves_the_project_or_loses_something_is_not(command):
    assert judge(command, WRITING).verdict != "allow"


def test_nothing_is_written_outside_any_project():
    assert judge("mkdir a", replace(WRITING, folder="/home/ann", project_roots=())).verdict == "ask"


def test_the_persons_lists_come_first():
    assert judge(COMMIT, replace(WRITING, deny=("git commit",))).verdict == "deny"
    assert not judge(COMMIT, replace(WRITING, allow=("git commit",))).runs_git_hooks
