import pytest

from herd_hooks.guard.edits import judge_edit

PROJECT = "/home/ann/shop"
RUN_LATER = """
    package.json web/package.json pnpm-workspace.yaml package-lock.json .yarnrc.yml .yarn/releases/yarn.cjs Makefile
    makefile GNUmakefile rules.mk justfile Taskfile.yml mise.toml .tool-versions CMakeLists.txt BUILD.bazel
    pyproject.toml setup.py setup.cfg tox.ini noxfile.py tests/conftest.py manage.py sitecustomize.py uv.lock
    .venv/bin/activate venv/lib/python3.12/site-packages/a.pth node_modules/.bin/jest node_modules/jest/index.js
    vendor/bin/phpunit bin/rails gradlew build.gradle.kts pom.xml Cargo.toml build.rs .cargo/config.toml go.mod
    Gemfile Rakefile composer.json mix.exs Shop.csproj jest.config.js vite.config.mts .eslintrc.cjs .mocharc.yml
    lefthook.yml .husky/pre-commit .lintstagedrc .gitattributes .gitmodules .circleci/config.yml Jenkinsfile
    .github/actions/setup/action.yml .travis.yml azure-pipelines.yml CLAUDE.md api/AGENTS.md GEMINI.md
    CLAUDE.local.md .cursorrules .github/copilot-instructions.md .agents/skills/a/SKILL.md scripts/test.sh
    Dockerfile api/Dockerfile.test docker/web.dockerfile Containerfile compose.yaml docker-compose.override.yml tasks.py
    vitest.setup.ts web/jest.setup.js src/setupTests.tsx src/test-setup.ts tests/setup.ts e2e/global-setup.ts
    spec/spec_helper.rb tests/bootstrap.php
"""
SOURCE = """
    README.md docs/agents.txt tests/test_cart.py src/cart.test.ts src/config.ts src/app.config.ts src/build.ts
    src/hooks/useCart.ts src/env/index.ts src/bin/main.rs tsconfig.json app/models/task.rb src/build/plan.go
    shop/tasks.py tests/test_tasks.py src/setup.ts tests/setup.test.ts src/globalSetup.test.ts src/compose.ts
    parser/dockerfile.go src/Dockerfile.tsx src/dockerfile-parser.ts src/dockerfile.test.ts
"""


@pytest.mark.parametrize(
    ("path", "verdict"),
    [
        ("src/cart.js", "allow"),
        ("src/secrets.py", "allow"),
        (".env.example", "allow"),
        (".gitignore", "allow"),
        (".env", "deny"),
        ("web/.env.local", "deny"),
        ("certs/server.pem", "deny"),
        ("../.ssh/config", "deny"),
        ("../.tmux.conf", "deny"),
        ("../.config/tmux/tmux.conf", "deny"),
        ("../.config/herd-hooks/rules/mine.json", "deny"),
        ("../shop2/a.js", "ask"),
        (".", "ask"),
        ("src/ca…", "ask"),
        (".git/hooks/pre-commit", "ask"),
        (".claude/settings.local.json", "ask"),
        (".codex/config.toml", "ask"),
        (".aider.conf.yml", "ask"),
        ("opencode.json", "ask"),
        (".qwen/settings.json", "ask"),
        (".pi/extensions/gate.ts", "ask"),
        (".github/hooks/start.json", "ask"),
        (".mcp.json", "ask"),
        (".github/workflows/ci.yml", "ask"),
        ("dotfiles/.zshrc", "ask"),
    ],
)
def test_edit(path, verdict):
    assert judge_edit(f"{PROJECT}/{path}", PROJECT).verdict == verdict


@pytest.mark.parametrize("path", RUN_LATER.split())
def test_what_is_run_or_instructs_an_agent_is_asked(path):
    assert judge_edit(f"{PROJECT}/{path}", PROJECT).verdict == "ask"


@pytest.mark.parametrize("path", SOURCE.split())
def test_source_and_tests_are_edited(path):
    assert judge_edit(f"{PROJECT}/{path}", PROJECT).verdict == "allow"


def test_a_project_may_lie_in_a_folder_whose_files_are_run():
    assert judge_edit("/srv/ci/vendor/shop/a.py", "/srv/ci/vendor/shop").verdict == "allow"


@pytest.mark.parametrize("project", ["/", "/home", "/home/ann", "/home/ann/", "/Users/ann", "/root", "", "shop"])
def test_not_a_project(project):
    assert judge_edit(f"{project}/notes.txt", project).verdict == "ask"


@pytest.mark.parametrize("project", ["/srv/herd-hooks", "/srv/shop/.claude/worktrees/fix"])
def test_a_project_may_be_named_like_settings(project):
    assert judge_edit(f"{project}/a.py", project).verdict == "allow"
