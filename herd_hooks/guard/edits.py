"""Whether an agent may edit a file. Names only: no file is read."""

import re
from pathlib import PurePosixPath

from herd_hooks.guard.paths import is_home_or_root, is_own_config, is_secret, normalise
from herd_hooks.guard.verdict import Judgement


def _names(*, folders: str = "(?!)", files: str = "(?!)") -> str:
    """A regex for paths in one of the folders, or of one of the files. Both are regexes, apart by spaces."""
    return rf"(?i)(?:^|/)(?:(?:{'|'.join(folders.split())})(?:/|$)|(?:{'|'.join(files.split())})$)"


# Searched in the whole path, so that they also hold for a pane that works within such a folder.
_SETTINGS = _names(
    folders=r"""\.(?:git|hg|jj|claude|codex|gemini|cursor|opencode|copilot|qwen|pi|vscode|idea|zed|devcontainer)
    \.(?:grok|kimi(?:-code)?|vibe|cline|kilo(?:code)?|crush|goose|factory|amp|antigravity)
    \.config/(?:fish|git|autostart|systemd|opencode)""",
    files=r"""\.aider[^/]* (?:opencode|kilo|\.?crush)\.jsonc? \.mcp\.json \.git(?:config|attributes|modules) \.ripgreprc
    \.(?:bashrc|bash_\w+|profile|zshrc|zshenv|zprofile|zlog(?:in|out)|t?cshrc|kshrc)""",
)
_INSTRUCTIONS = _names(
    folders=r"\.(?:agents?|windsurf|clinerules|roo|kiro|continue|junie|amazonq)",
    files=r"""(?-i:(?:AGENTS?|CLAUDE|GEMINI|QWEN|CONVENTIONS|SKILL)|agents|claude|gemini)(?:\.(?:local|override))?\.md
    (?-i:GROK|KIMI|VIBE|CRUSH|WARP|Claude|Agents)\.md \.goosehints
    \.(?:cursor|windsurf|roo)rules \.(?:cursor|gemini|qwen|claude|cline|vibe|roo)ignore [^/]*[.-]instructions\.md""",
)
_HOOKS_AND_CI = _names(
    folders=r"""\.(?:husky|git-?hooks|hooks|lefthook(?:-local)?|github|gitlab|gitea|forgejo|circleci|buildkite|ci)
    \.(?:woodpecker|teamcity|semaphore|tekton|azure-pipelines) git-?hooks""",
    files=r"""\.?lefthook[^/]* \.pre-commit-[^/]* prek\.toml \.(?:husky|lintstaged|commitlint)rc[^/]* \.overcommit\.yml
    \.?simple-git-hooks[^/]* (?:pre|post|prepare)-(?:commit|push|merge|checkout)(?:-msg)?(?:\.sh)? commit-msg
    Jenkinsfile[^/]* [^/]*\.gitlab-ci\.ya?ml \.?(?:travis|drone|cirrus|appveyor|woodpecker|readthedocs)\.ya?ml
    (?:azure-pipelines|bitbucket-pipelines|cloudbuild|buildspec|codemagic|action)\.ya?ml vercel\.json netlify\.toml""",
)
_INSTALLED = _names(
    folders=r"""node_modules site-packages __pypackages__ \.?venv[\w.-]* \.?env[\w.-]*/(?:bin|lib) vendor
    \.(?:tox|nox|pixi|yarn|bundle|cargo|mvn|gradle|terraform|direnv) gradle buildSrc""",
    files=r"[^/]+\.pth (?:site|user)customize\.py pyvenv\.cfg \.pnp\.[^/]+",
)
# The tasks, plugins and dependencies of the tools on the allow list, and the scripts that such tasks start.
_BUILD = _names(
    folders=r"\.?mise(?:-tasks)? cmake",
    files=r"""(?:GNU)?makefile(?:\.(?:am|in|inc|local|common))? [^/]+\.(?:mk|just|cmake|ninja|bzl|bazel|(?:ba|z)?sh)
    \.?justfile Taskfile[^/]*\.ya?ml \.?mise[^/]*\.toml \.tool-versions CMake(?:Lists\.txt|\w*Presets\.json)
    meson\.build (?-i:BUILD|WORKSPACE) \.bazel(?:isk)?(?:rc|version) configure(?:\.ac)?
    Makefile\.toml Earthfile moon\.yml dodo\.py magefile\.go \.?nextest\.toml flake\.nix package\.yaml

    package(?:-lock)?\.json[5c]? npm-shrinkwrap\.json pnpm-(?:workspace|lock)\.yaml \.?pnpmfile\.[cm]?js [^/]+\.lockb?
    \.yarnrc(?:\.yml)? bunfig\.toml (?:deno|turbo|nx|project|angular|lerna)\.jsonc? (?:gulp|grunt)file\.[^/]+
    (?!app\.)[^/]+\.(?:config|conf|workspace)(?:\.\w+)?\.[cm]?[jt]s jest[^/]*\.json jasmine\.(?:json|m?js)
    \.(?:babel|swc|eslint|prettier|stylelint|mocha|nyc|c8|postcss)rc(?:\.\w+)? \.markdownlint[^/]*\.[cm]?js

    pyproject\.toml setup\.(?:py|cfg) (?:tox|\.?pytest|\.?mypy)\.(?:ini|toml) (?:noxfile|conftest|manage)\.py
    (?:uv|hatch|pixi|poetry|pdm)\.toml Pipfile requirements[^/]*\.txt \.?pylintrc \.flake8 \.coveragerc mkdocs\.ya?ml
    \.python-version alembic\.ini (?:alembic|migrations)/env\.py

    Cargo\.toml build\.(?:rs|zig|sbt) rust-toolchain(?:\.toml)? go\.(?:mod|work) \.golangci\.\w+
    pom\.xml (?:mvn|gradle)w(?:\.\w+)? [^/]+\.gradle(?:\.kts)? gradle\.properties project/[^/]+\.sbt
    [^/]+\.(?:[cf]sproj|vbproj|targets|props|pbxproj|gemspec|rake|cabal) Package\.swift mix\.exs project\.clj
    (?:Gem|Rake)file \.rspec \.rubocop[^/]*\.yml bin/[\w-]+ composer\.json artisan pubspec\.yaml stack\.yaml
    (?:phpunit\.xml|phpstan\.neon)(?:\.dist)? \.php-cs-fixer[^/]*\.php

    (?:vitest|jest|playwright|mocha|tests?|global)[._-]?(?:setup|teardown)(?:[.-](?!test\.|spec\.)\w+)?\.[cm]?[jt]sx?
    setup-?(?:tests?|jest|vitest)\.[cm]?[jt]sx? (?:tests?|__tests__|spec|e2e)/(?:setup|teardown)\.[cm]?[jt]sx?
    cypress/support/(?:e2e|component|index)\.[jt]sx? (?:spec|rails|test)_helper\.(?:rb|exs) tests/bootstrap\.php

    (?:[^/]+\.)?(?:Docker|Container)file
    (?:Docker|Container)file[.-](?!(?:[\w.-]+\.)?(?:[jt]sx?|py|go|rs|rb|java|md)$)[\w.-]+
    (?:docker-|podman-)?compose(?:[.-][\w.-]+)?\.ya?ml docker-bake\.(?:hcl|json)
    terragrunt\.hcl \.tflint\.hcl cdk\.json Pulumi\.ya?ml ansible\.cfg""",
)
# Invoke reads the one at the top. Further down, a tasks.py is ordinary source, as in Celery.
_TOP_TASKS = r"^[^/]+/tasks\.py$"
_ASKED = (
    (_INSTRUCTIONS, "the file instructs an agent"),
    (_HOOKS_AND_CI, "the file controls git hooks or CI"),
    (_INSTALLED, "the file belongs to an installed tool or package"),
    (f"{_BUILD}|{_TOP_TASKS}", "the file says what a test, lint or build command runs"),
)


def judge_edit(path: str, project: str) -> Judgement:
    """Judge an edit to `path`. Both arguments are absolute, with symbolic links already resolved."""
    file, root = PurePosixPath(normalise(path)), PurePosixPath(normalise(project))
    if is_secret(str(file)):
        return Judgement("deny", "the file holds secrets")
    if is_own_config(str(file)):
        return Judgement("deny", "the file configures tmux or herd-hooks")
    if not (file.is_absolute() and root.is_absolute() and path.isprintable()) or "…" in path:
        return Judgement("ask", "the file's full path is not known")
    if is_home_or_root(str(root)):
        return Judgement("ask", "the pane is in / or a home folder, not in a project")
    if root not in file.parents:
        return Judgement("ask", "the file is outside the project")
    # Agents keep work trees under their own folders, and those are ordinary projects.
    if re.search(_SETTINGS, re.sub(r"/\.(?:claude|codex|cursor|gemini|grok|vibe|cline)/worktrees/", "/", str(file))):
        return Judgement("ask", "the file controls git, a shell, an editor or an agent")
    # The pane's own folder counts, since it may be `.github`.
    within = str(file.relative_to(root.parent))
    for names, reason in _ASKED:
        if re.search(names, within):
            return Judgement("ask", reason)
    return Judgement("allow", "the file is inside the project")
