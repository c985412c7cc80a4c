"""Loops, variables and substitutions. The guard only judges these strings; none of them is ever run."""

import pytest

from tests.guard.test_commands import judge

ALLOWED = [
    'for f in src/*.py; do echo "== $f"; head -5 "$f"; done',
    "for f in $(git diff --name-only); do wc -l $f; done",
    'for d in packages/*/; do echo "$d"; ls "$d"; done',
    'for d in packages/*/; do (cd "$d" && npm test); done',
    'for d in */; do git -C "$d" status -s; done',
    "for p in a b c d e f; do (cd $p && npm test); done",
    "for i in $(seq 1 5); do go test ./... -count=1; done",
    "for i in {1..10}; do npm test || break; done",
    "for t in node npm; do $t --version; done",
    'for w in "def total" \'class Cart\'; do grep -rn "$w" src; done',
    "for f in src/{a,b}.py; do cat $f; done",
    'for f in a b\ndo\n  head "$f"\ndone',
    'for a in x y; do for b in 1 2; do echo "$a $b"; done; done',
    'for f in *.md; do printf \'%s: %s\\n\' "$f" "$(wc -l < "$f")"; done | sort',
    'for f in *.py; do echo "${f%.py}"; done 2>/dev/null',
    'for f in *.py; do [ -f "$f" ] && python -m py_compile "$f"; done',
    'for f in *.py; do if grep -q total "$f"; then echo "$f"; fi; done',
    "git ls-files '*.md' | while read f; do head -1 \"$f\"; done",
    "find . -name '*.go' | sort | while IFS= read -r f; do gofmt -l \"$f\"; done | head",
    'while read a b; do echo "$b"; done < list',
    "until curl -sf localhost:3000/health; do sleep 1; done",
    "while ! pg_isready; do sleep 1; done",
    "wc -l $(git ls-files '*.py')",
    "cat $(find src -name '*.rs' 2>/dev/null | head -3)",
    "ruff check $(git diff --name-only -- '*.py')",
    'echo "Files: $(ls src | wc -l)"',
    'echo "$(echo "$(date)")"',
    "for c in $(git log --format=%h -3); do git show --stat $c; done",
    "go test $(go list ./... | grep -v /e2e)",
    "docker logs $(docker ps -qf name=api)",
    "gh run view $(gh run list -L1 --json databaseId -q '.[0].databaseId')",
    "ls $(go env GOPATH)/bin",
    '[ -z "$(git status --porcelain)" ] && echo clean',
    '[ "$(git log --oneline | wc -l)" -gt 3 ] && echo many',
    "diff <(sort a) <(git show HEAD:a)",
    "F=src/cart.py; sed -n '1,40p' $F",
    'cd web && f="a b.ts" && cat "$f"',
    "FILES=$(git ls-files '*.py')\nmypy $FILES",
    'n=$(grep -c a b); echo "$n"',
    "{ git status; git diff --stat; } | head",
    "(cd web && npm test) 2>&1 | tail",
    "(cd ~); cat .profile",
    'jq . <<< "$(cat a.json)"',
]
DENIED = [
    "for f in a .env; do cat $f; done",
    "for c in rm; do $c a; done",
    "a=reset; git $a --hard",
    'for f in *.log; do rm "$f"; done',
    "f=.e; cat ${f}nv",
]
REFUSED = [
    'for f in *; do cat "$f"; done',
    "for f in .e*; do head $f; done",
    'for f in *.py; do touch "$f"; done',
    "for f in *.sh; do $f; done",
    'for f in *.sh; do bash "$f"; done',
    'for f in *.sh; do bash -c "echo $f"; done',
    'for f in *.py; do sed -n "/$f/p" a; done',
    'for f in *.py; do awk "$f" a; done',
    'for f in *.py; do echo a > "$f"; done',
    "for f in *.py; do uniq $f; done",
    "for f in -o*; do sort $f a; done",
    "for f in -o; do sort $f a b; done",
    "for f in '-o a'; do sort $f b; done",
    'for d in ~/.s*; do cat "$d/config"; done',
    'for d in .*/; do cat "$d/config"; done',
    'for d in ~/*; do grep -r abc "$d"; done',
    'for d in .*; do (cd "$d" && cat config); done',
    'for d in *; do cat "$d"/../.e*; done',
    "for i in 1 2; do cd ..; done",
    "for f in a; do for f in .env; do :; done; cat $f; done",
    "for f in a; do :; done; cat $f",
    "for f; do cat $f; done",
    "for ((i=0; i<3; i++)); do ls; done",
    "select f in a; do ls; done",
    "for f in $(touch a); do :; done",
    'for f in $(cat list); do cat "$f"; done',
    "for f in a; do ls; done > out",
    "for f in a; do ls & done",
    "while true; do ls; done",
    "until touch a; do sleep 1; done",
    "while read PATH; do ls; done",
    'cat list | while read f; do cat "$f"; done',
    "cat list | while read c; do $c; done",
    'git ls-files | while read f; do cat "$f"; done < list',
    'ls && git ls-files | while read f; do cat "$f"; done < list',
    'git ls-files | while read a f; do cat "$f"; done',
    "cat $(echo .env)",
    "cat \"$(printf '.e%s' nv)\"",
    "cat $(ls -a)",
    "cat $(find . -type f)",
    "cat $(git ls-files; echo .env)",
    "cat $(git ls-files && echo .env)",
    "cat $(git ls-files | sed s/a/.env/)",
    "cat $(ls '*.py -o' 2>&1)",
    'cat < "$(echo /dev/tcp/a/1)"',
    "sort $(echo -o) a b",
    "sort $(git log --format=%s -1) a",
    "sort $(go list -f -oa ./...)",
    "sort $(docker ps -q --format=-oa)",
    "sort $(gh pr list --json title -q '.[0].title')",
    "sort -$(git ls-files) a",
    "black --exclude $(git ls-files) --check .",
    "$(echo touch) a",
    "git $(echo push)",
    "git -C $(echo a push) status",
    "timeout -k $(echo 1 1 touch) 5 ls",
    "CI=$(touch a) ls",
    "echo $(touch a)",
    'echo "$(echo $(touch a))"',
    "echo $(ls > a)",
    "echo `touch a`",
    "echo ${x:-$(touch a)}",
    "echo $(ls # )\ntouch a)",
    "cd ~ && echo $(cat .profile)",
    'cd "$(echo ~)" && cat .profile',
    "cd ~; (cat .profile)",
    "{ cd ~; }; cat .profile",
    "pushd ~; pushd /tmp; popd; cat .profile",
    "[ $(echo -v) a ]",
    '[ "$(echo -v)" "$(cat a)" ]',
    '[[ "$(cat a)" -eq 1 ]]',
    'printf "$(cat a)" b',
    'printf %d "$(cat a)"',
    'find . -name a -exec grep "$(cat b)" {} +',
    "pytest <(echo a)",
    "bash <(echo ls)",
    "cat <(touch a)",
    "ls | tee >(cat)",
    "diff <(cat ~/.profile) a",
    "f=a; f=.e; cat ${f}nv",
    "false && f=a; cat $f",
    "true || f=a && cat $f",
    "(f=a); cat $f",
    "f=a | cat $f",
    "f=.env.example; cat $f:r",
    "f='*'; cat $f",
    'f=\'a" ".env\'; cat "$f"x $f',
    "f=$(touch a)",
    "f=(a b); ls",
    "f=$ frobnicate",
    "f=a.py; cat ${f/a.py/.env}",
    "f=a; echo ${!f}",
    "f=a; echo ${f@P}",
    "f=a; echo $((f))",
    "((ls))",
    "ls() { pwd; }",
    "ls *(e:pwd:)",
    "cat ⟨0⟩ $(git ls-files)",
    'cat ⟨"0"⟩',
]


@pytest.mark.parametrize("command", ALLOWED)
def test_harmless_whatever_the_values(command):
    judgement = judge(command)
    assert judgement.verdict == "allow", judgement.reason


@pytest.mark.parametrize("command", DENIED)
def test_denied_once_the_values_are_written_out(command):
    assert judge(command).verdict == "deny"


@pytest.mark.parametrize("command", REFUSED)
def test_some_value_could_be_harmful(command):
    assert judge(command).verdict != "allow"


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("for t in a b; do just $t; done", "allow"),
        ("for t in a nuke; do just $t; done", "deny"),
        ("for v in status log; do git $v; done", "deny"),
        ("for t in *.md; do just $t; done", "ask"),
        ("just $(git ls-files)", "ask"),
    ],
)
def test_a_users_lists_hold_for_each_round(command, verdict):
    assert judge(command, allow=("just *",), deny=("just nuke", "git log")).verdict == verdict


@pytest.mark.parametrize(
    "command",
    [
        "".join(f"for {name} in 1 2 3 4 5 6 7 8 9; do " for name in "abcdefgh") + "ls" + "; done" * 8,
        "a=" + "x" * 1000 + '; b="$a$a$a$a"; c="$b$b$b$b"' + '; d="' + "$c" * 500 + '"; e="' + "$d" * 500 + '"',
        "if ls; then cd a; cd b; cd c; cd d; fi; (" * 5 + "ls" + ")" * 5,
        "echo $(" * 400 + "ls" + ")" * 400,
        "ls" + " && ls" * 600,
        "a=$(git ls-files " + "x " * 700 + "); cat " + "$a " * 700,
    ],
    ids=["loops", "variables", "folders", "substitutions", "chain", "uses"],
)
def test_work_that_multiplies_is_given_up(command):
    assert judge(command).verdict == "ask"
