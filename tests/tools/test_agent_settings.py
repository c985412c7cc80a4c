"""`connect`, `disconnect`, and what `doctor` says of their entries."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from herd_hooks.cli.app import herd_hooks
from herd_hooks.errors import HerdError
from herd_hooks.tools import agent_settings
from herd_hooks.tools.doctor import examine
from tests.screen.samples import ROOT

THEIRS = {"hooks": [{"type": "command", "command": "say done"}]}
USUAL = json.dumps({"model": "m", "hooks": {"Stop": [THEIRS]}}, indent=4) + "\n"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    homes = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", *homes):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def file(home):
    (home / ".claude").mkdir()
    return home / ".claude/settings.json"


def run(*arguments):
    return CliRunner().invoke(herd_hooks, arguments, catch_exceptions=False).output


@pytest.mark.parametrize(
    "before",
    [
        None,
        b"",
        b"{}",
        USUAL.encode(),
        USUAL.replace("\n", "\r\n").replace("    ", "\t").encode("utf-8-sig"),
        USUAL.encode("utf-16"),
        b'{"hooks":{"Stop":[]},"name":"caf\xc3\xa9"}',
        b'{\n  // mine\n  "hooks": {},\n}\n',
    ],
)
def test_connect_adds_once_and_disconnect_gives_the_same_bytes_back(file, before):
    if before is not None:
        file.write_bytes(before)
    assert "hook claude" in run("connect")
    connected = file.read_bytes()
    assert "already has" in run("connect", "claude")
    assert (file.read_bytes(), agent_settings.find_fault(*agent_settings.hooked_agents(["claude"]))) == (
        connected,
        None,
    )
    assert "Removed" in run("disconnect")
    assert (file.read_bytes() if file.exists() else None) == before


def test_what_the_person_changed_meanwhile_stays(file):
    file.write_text(USUAL)
    run("connect", "claude")
    settings = json.loads(file.read_text())
    assert settings["hooks"]["Stop"][0] == THEIRS
    settings["hooks"]["PermissionRequest"][0]["hooks"] += THEIRS["hooks"]
    file.write_text(json.dumps(settings | {"model": "n"}))
    run("disconnect", "claude")
    assert json.loads(file.read_text()) == {"model": "n", "hooks": {"Stop": [THEIRS], "PermissionRequest": [THEIRS]}}


def test_each_agent_gets_its_own_file_and_unit(home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home / "elsewhere"))
    run("connect", "codex", "gemini")
    assert list(json.loads((home / "elsewhere/hooks.json").read_text())["hooks"]) == ["PermissionRequest", "Stop"]
    [group] = json.loads((home / ".gemini/settings.json").read_text())["hooks"]["BeforeTool"]
    assert (group["hooks"][0]["timeout"], "run_shell_command" in group["matcher"]) == (5000, True)


@pytest.mark.parametrize("content", ["{", "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}', "// nothing"])
def test_a_file_that_cannot_be_understood_changes_nothing(home, file, content):
    file.write_text(content)
    with pytest.raises(HerdError, match=r"settings\.json"):
        run("connect", "codex", "claude")
    assert (file.read_text(), (home / ".codex").exists()) == (content, False)


def test_a_dry_run_and_a_read_only_file_change_nothing(file):
    file.write_text(USUAL)
    assert json.loads(run("connect", "--dry-run", "--json"))["agents"][0]["changed"] is False
    file.chmod(0o444)
    with pytest.raises(HerdError, match="read-only"):
        run("connect")
    assert file.read_text() == USUAL


def test_a_moved_installation_is_harmless_found_and_mended_in_place(home, file, monkeypatch):
    def finding():
        return next(each for each in examine(str(home / "tmux")) if each.check == "agents")

    assert "screen alone" in finding().text
    with monkeypatch.context() as earlier:
        earlier.setattr(sys, "argv", [str(home / "it's gone/herd-hooks")])
        run("connect")
    settings = json.loads(file.read_text())
    old = subprocess.run(["sh", "-c", settings["hooks"]["Stop"][0]["hooks"][0]["command"]], capture_output=True)
    assert (old.returncode, old.stdout, old.stderr) == (0, b"", b"")
    assert (finding().result, "connect claude" in finding().text) == ("warning", True)
    settings["hooks"]["Stop"].append(THEIRS)
    file.write_text(json.dumps(settings))
    run("connect")
    assert (json.loads(file.read_text())["hooks"]["Stop"][1:], finding().text) == ([THEIRS], "claude is connected")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"disableAllHooks": True}))
    assert "turns all hooks off" in finding().text


def with_stop_hook(file, command):
    file.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}))
    return json.loads(file.read_text())


@pytest.mark.parametrize(
    "command",
    [
        "afplay ~/done.aiff; herd-hooks hook claude",
        "say done;herd-hooks hook claude",
        "herd-hooks hook claude && say done",
        "tee -a ~/payloads | /opt/bin/herd-hooks hook claude",
        "herd-hooks hook claude 2>> ~/hook.log",
        "timeout 2 herd-hooks hook claude",
        "test -x /bin/herd-hooks || exit 0; exec /bin/herd-hooks hook claude 2>/dev/null\nsay done",
    ],
)
def test_a_hook_of_the_persons_own_that_also_calls_us_is_neither_changed_nor_doubled(file, command):
    theirs = with_stop_hook(file, command)
    run("connect", "claude")
    connected = json.loads(file.read_text())
    assert (connected["hooks"]["Stop"], len(connected["hooks"])) == (theirs["hooks"]["Stop"], 3)
    assert agent_settings.find_fault(*agent_settings.hooked_agents(["claude"])) is None
    assert "A hook of your own" in run("disconnect", "claude")
    assert json.loads(file.read_text()) == theirs


@pytest.mark.parametrize("command", ["herd-hooks -L night hook claude", "'/my bin/python' -m herd_hooks hook claude"])
def test_a_bare_call_is_ours_to_remove(file, command):
    with_stop_hook(file, command)
    run("disconnect", "claude")
    assert json.loads(file.read_text()) == {}


def test_a_users_profile_keeps_the_built_in_hooks_unless_it_has_its_own(home):
    claude = json.loads((ROOT / "rules/agents/claude.json").read_text())
    table = claude.pop("hooks") | {"home": "~/.pilot", "home_variable": "", "events": {"Done": "end"}}
    (folder := home / ".config/herd-hooks/agents").mkdir(parents=True)
    (folder / "claude.json").write_text(json.dumps(claude))
    (folder / "pilot.json").write_text(json.dumps({"version": 1, "hooks": table}))
    run("connect", "Claude", "pilot")
    assert "PermissionRequest" in json.loads((home / ".claude/settings.json").read_text())["hooks"]
    assert list(json.loads((home / ".pilot/settings.json").read_text())["hooks"]) == ["Done"]
    with pytest.raises(HerdError, match="name one of claude, codex, gemini, pilot"):
        run("connect", "aider")


OWN_LINE = """read -r line; echo "it's $(echo "$line" | wc -c)" # mine\nexit 3"""


@pytest.mark.parametrize("own", [OWN_LINE, None])
def test_a_status_line_comes_back_even_after_other_changes(file, own):
    settings = {"statusLine": {"type": "command", "command": own, "padding": 2}} if own else {}
    file.write_text(json.dumps(settings))
    run("connect", "claude")
    file.write_text(changed := json.dumps(json.loads(file.read_text()) | {"model": "m"}))
    run("connect", "claude")
    assert "hook claude" in json.loads(changed)["statusLine"]["command"]
    assert file.read_text() == changed
    run("disconnect", "claude")
    assert json.loads(file.read_text()) == settings | {"model": "m"}


@pytest.mark.parametrize("is_installed", [True, False])
def test_the_person_s_status_line_gets_its_input_and_so_do_we(file, home, monkeypatch, is_installed):
    (ours := home / "my bin/herd-hooks").parent.mkdir()
    monkeypatch.setattr(agent_settings, "own_command", lambda: [str(ours)])
    if is_installed:
        ours.write_text("#!/bin/sh\ncat > ~/got; echo noise")
        ours.chmod(0o755)
    file.write_text(json.dumps({"statusLine": {"type": "command", "command": OWN_LINE}}))
    run("connect", "claude")
    given = '{"rate_limits": {}, "name": "$(date) \\n"}'
    wrapped, alone = (
        subprocess.run(command, shell=True, input=f"{given}\n", capture_output=True, text=True)
        for command in (json.loads(file.read_text())["statusLine"]["command"], OWN_LINE)
    )
    assert (wrapped.returncode, wrapped.stdout, wrapped.stderr) == (3, alone.stdout, "")
    assert not is_installed or (home / "got").read_text() == given
