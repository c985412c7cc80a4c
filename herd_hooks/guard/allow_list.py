"""The commands that are allowed, each with the only flags that it may have.

Flags are globs. One that ends in `=` takes a value. A flag that writes a file, runs a program, loads a
configuration or fixes code is left out.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Usage:
    switches: tuple[str, ...]
    options: tuple[str, ...]  # flags with a value
    operand: re.Pattern[str]
    max_operands: int | None
    requires: tuple[str, ...]  # one of these flags makes the command harmless


USAGES: dict[tuple[str, ...], Usage] = {}


def _allow(commands: str, flags: str = "", operand: str = ".*", most: int | None = None, requires: str = "") -> None:
    switches = tuple(flag for flag in f"{flags} {requires} --help --version".split() if not flag.endswith("="))
    options = tuple(flag[:-1] for flag in flags.split() if flag.endswith("="))
    for command in commands.split(","):
        usage = Usage(switches, options, re.compile(operand, re.DOTALL), most, tuple(requires.split()))
        USAGES[tuple(command.split())] = usage


# Reading files and the system
_allow("ls, cat, head, tail, nl, tac, stat, df, pwd, echo, true, false, basename, dirname, realpath, readlink", "-*")
_allow("which, whoami, id, uname, uptime, nproc, free, cut, tr, comm, cmp, paste, column, rev, seq, sleep", "-*")
_allow("od, hexdump, strings, md5sum, sha1sum, sha256sum, shasum, cksum, pgrep", "-*")
_allow("wc", "-[lwcmL] --lines --words --bytes --chars")
_allow("du", "-[ashckmxb] -d= --max-depth= --exclude= --human-readable --summarize")
_allow("cd", operand="[^-].*", most=1)
_allow("test", "-[defrswxzn] -eq -ne -lt -gt")
_allow("printf, type, command -v")
_allow("hostname", "-[sf]", most=0)
_allow("date", "-[uRI] --utc --iso-8601 -d=", operand=r"\+.*")
_allow("ps", "-[Aaefluxw] -[po]= --sort=", operand=r"[auxw]+")
_allow("file", "-[biL] --brief --mime*")
_allow("tree", "-[adfFhipsCD] -[LIP]= --dirsfirst --gitignore --noreport --prune")
_allow("sort", "-[bdfghMnrsuVz] -[kt]= --reverse --unique --numeric-sort --key=")
_allow("uniq", "-[cdiu] -[fsw]= --count", operand=r"[^*?[]*", most=1)  # a second file would be overwritten
_allow("diff", "-[abBiNqrsuwy] -[Ux]= --brief --color --unified --recursive --exclude= --side-by-side --ignore-*")
_allow(
    "jq",
    "-[rcesSjMCnR] --raw-output --compact-output --slurp --sort-keys --tab",
    operand=r"(?!.*(?<![.\w])(env|ENV|import|include)\b).*",
)
_allow("sed", "-[nEr] --quiet")
_SEARCH = (
    "-[abcEFGhHiIlnoPqsvwx0-9] -[ABCem]= --regexp= --context= --after-context= --before-context= --max-count= --color "
    "--count --fixed-strings --ignore-case --invert-match --line-number --files-with* --only-matching --word-regexp "
    "--quiet --no-filename --with-filename --extended-regexp --perl-regexp --line-buffered --null"
)
_allow("grep, egrep, fgrep", f"{_SEARCH} -[rRLZ] --recursive --include= --exclude= --exclude-dir= --binary-files=")
_allow(
    "rg",
    f"{_SEARCH} -[NSUp] -[gtTM]= --color= --glob= --iglob= --type= --type-not= --max-depth= --sort= --files --json "
    "--heading --no-heading --smart-case --case-sensitive --multiline --column --vimgrep --stats "
    "--count-matches --pcre2",
)
_allow(
    "find",
    "-name= -iname= -path= -ipath= -wholename= -regex= -iregex= -type= -maxdepth= -mindepth= -size= -[acm]time= "
    "-[acm]min= -newer= -user= -group= -perm= -printf= -empty -not -o -a -or -and -prune -print -print0 -ls -quit "
    "-executable -readable -xdev -depth -[LP]",
)
_allow("fd, fdfind", "-[HIiapsgF] -[etdE]= --hidden --extension= --type= --max-depth= --exclude= --glob")

# git
_HISTORY = (
    "-[0-9abcEimMpqrRstuwz] -[nSGLU]= --*stat --summary --name-* --cached --staged --color* --no-color --no-patch "
    "--no-merges --no-ext-diff --no-renames --no-decorate --oneline --graph --decorate --all --branches --tags "
    "--remotes --follow --reverse --merges --first-parent --patch --pretty --format --abbrev* --date* --check "
    "--since= --until= --after= --before= --author= --grep= --max-count= --skip= --diff-filter= --word-diff --unified "
    "--ignore-* --quiet --exit-code --count --left-right --merge-base --raw --relative --find-renames --topo-order"
)
_allow("git diff, git log, git show, git rev-list, git stash list, git stash show, git reflog show", _HISTORY)
_allow("git diff-tree", f"{_HISTORY} --no-commit-id")
_allow("git reflog", _HISTORY, operand="HEAD")
_allow("git status, git rev-parse, git ls-files, git ls-tree, git merge-base, git describe, git show-ref", "-*")
_allow("git check-ignore, git count-objects, git for-each-ref, git name-rev, git worktree list", "-*")
_allow("git shortlog", f"{_HISTORY} -[sne]")
_allow("git blame", "-[wMCelsp] -L= --date= --porcelain --line-porcelain")
_allow("git cat-file", "-[ptse]")
_allow("git grep", f"{_SEARCH} --cached --name-only")
_REFS = "--contains= --merged --no-merged --sort= --format= --points-at="
_allow("git branch", f"{_REFS} -[arv] --all --remotes --verbose --show-current", most=0)
_allow("git tag", f"{_REFS} -n", most=0)
_allow("git branch --list, git tag --list, git tag -l", f"{_REFS} -[arv]")
_allow("git remote", "-v --verbose", most=0)
_allow("git remote get-url, git submodule status")
_allow("git config", "--get --global --local", operand=r"user\.(name|email)|core\.\w+", most=1)

# Python
_allow(
    "pytest, py.test",
    "-[qvxsl] -[kmnrW]= --tb= --maxfail= --lf --ff --sw --last-failed --failed-first --co --collect-only --quiet "
    "--verbose --exitfirst --durations= --no-header --no-cov --cov --cov-branch --cov-fail-under= --ignore= "
    "--deselect= --timeout= --color= --capture= --disable-warnings --strict-markers --doctest-modules --showlocals "
    "--cov-report=term* --no-summary",
)
_allow("python -m unittest", "-[vqfb] -[kspt]= --verbose --failfast")
_allow("python -m py_compile, python -m compileall", "-q")
_allow("python -m build", "--wheel --sdist", most=1)
_allow(
    "ruff check",
    "-[qv] --select= --ignore= --extend-select= --output-format= --statistics --diff --no-fix --quiet --no-cache",
)
_allow("ruff format, black, isort", "-q --quiet", requires="--check --check-only --diff")
_allow(
    "mypy",
    "-[pm]= --strict --ignore-missing-imports --pretty --show-* --no-error-summary "
    "--check-untyped-defs --python-version=",
)
_allow(
    "pyright, flake8, pylint, pyflakes, pycodestyle, shellcheck",
    "-[qvEx] --max-line-length= --select= --ignore= --disable= --statistics --count --errors-only",
)
_allow("tox", "-q -e", operand=r"py\d*|lint|tests?|type|mypy")
_allow(
    "pip list, pip show, pip freeze, pip check, uv pip list, uv tree, poetry check, poetry show", "--outdated --format="
)
_allow("uv build, poetry build, coverage report", "-m --wheel --sdist", most=0)

# JavaScript. Flags after a script's name reach its runner.
_JS_TEST = (
    "-t= --run --ci --coverage --silent --verbose --bail --runInBand --watch=false --watchAll=false --no-watch "
    "--passWithNoTests --testNamePattern= --testPathPattern= --testPathPatterns= --grep= --maxWorkers= --no-coverage "
    "--detectOpenHandles --forceExit --timeout= --no-color --reporter=verbose --reporter=dot --reporter=list"
)
_TASK = (
    r"(tests?|lint|build|check|typecheck|type-check|vet|(format|fmt)[:-]check)"
    r"([:_-](unit|integration|e2e|all|ci|types|js|css|coverage|check))?"
)
_JS_SCRIPT = f"{_JS_TEST} -s --quiet --if-present --workspaces --workspace= --filter= --noEmit --max-warnings="
TASK = re.compile(_TASK)
# `<task>` stands for any script name that matches TASK.
_allow("npm test, npm t, npm run <task>, npm run-script <task>, yarn <task>, yarn run <task>", _JS_SCRIPT)
_allow("pnpm <task>, pnpm run <task>, bun test, bun run <task>, deno task <task>", _JS_SCRIPT)
_allow("jest, vitest, mocha, playwright test, node --test", _JS_TEST)
_allow("npm ls, npm list, npm outdated, pnpm ls, pnpm list, yarn list", "--depth= --all --json")
_allow("eslint, stylelint, biome check, biome lint", "--ext= --max-warnings= --quiet --no-color")
_allow("prettier", requires="--check -c --list-different -l")
_allow("tsc, vue-tsc", "-b -p= --project= --build --noEmit --pretty --strict --skipLibCheck")
_allow("node --check, deno test, deno lint, deno check, deno fmt --check, bash -n, sh -n")
_allow("vite build, next build, next lint", most=0)

# Rust and Go
_allow(
    "cargo test, cargo build, cargo check, cargo clippy, cargo doc, cargo tree, cargo bench, cargo nextest run",
    "-[qvr] -[pjFDWA]= --workspace --all --all-* --release --lib --bins --tests --doc --examples --package= --bin= "
    "--test= --features= --no-default-features --no-run --no-fail-fast --no-deps --locked --offline --frozen --quiet "
    "--verbose --nocapture --exact --ignored --show-output --test-threads= --exclude= --message-format=",
)
_allow("cargo fmt", "--all", requires="--check")
_allow(
    "go test, go build, go vet, go list",
    "-v -race -short -cover -json -m -failfast -benchmem -run= -skip= -count= -timeout= -tags= -bench= -p= -parallel=",
)
_allow("go version, go doc, go mod verify, go mod graph, staticcheck")
_allow("gofmt", "-[lds]")
_allow("golangci-lint run", "-v --timeout=")

# Other build tools
_allow("make, just, task", "-[ks] -j -j[0-9]* --jobs --keep-going --silent", operand=rf"{_TASK}|all|\d+")
_allow("mvn, ./mvnw", "-[qBo] -pl= -am -Dtest= -DskipTests --batch-mode", operand="test|compile|verify|package")
_allow(
    "gradle, ./gradlew",
    "-q --tests= --info --stacktrace --offline --no-daemon",
    operand=r"(:[\w:-]+:)?(test|build|check|assemble|lint)",
)
_allow("dotnet test, dotnet build", "-[cv]= --no-restore --no-build --filter= --configuration= --verbosity= --nologo")
_allow("cmake --build", "-j -j[0-9]* --parallel --config=")
_allow("ctest", "-V -[jRE]= --output-on-failure --test-dir=", most=0)
_allow("rspec, rubocop, rails test, bin/rails test, rake test, rake spec", "-e= --fail-fast", operand=r".*[/.].*|spec")
_allow("phpunit, vendor/bin/phpunit, ./vendor/bin/phpunit, composer test, php -l", "--filter= --testdox")
_allow("swift test, swift build, mix test, mix compile, dart test, dart analyze, flutter test, flutter analyze")
_allow("zig build test, zig test, terraform validate, docker ps, docker images, docker compose ps", "-[aq]")
_allow(
    "python, node, npm, pnpm, yarn, cargo, rustc, git, pip, uv, ruff, ruby, java, gcc, docker",
    most=0,
    requires="--version -V",
)
