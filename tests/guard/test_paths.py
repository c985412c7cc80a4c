import pytest

from herd_hooks.guard.paths import judge_edit

PROJECT = "/home/ann/shop"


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


@pytest.mark.parametrize("project", ["/", "/home", "/home/ann", "/home/ann/", "/Users/ann", "/root", "", "shop"])
def test_not_a_project(project):
    assert judge_edit(f"{project}/notes.txt", project).verdict == "ask"


@pytest.mark.parametrize("project", ["/srv/herd-hooks", "/srv/shop/.claude/worktrees/fix"])
def test_a_project_may_be_named_like_settings(project):
    assert judge_edit(f"{project}/a.py", project).verdict == "allow"
