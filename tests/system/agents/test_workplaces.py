"""Real processes under the agents' names, with their arguments, variables and files."""

import asyncio
import json
import subprocess
import sys

import pytest

from herd_hooks.engine.events import Captured
from herd_hooks.engine.facts import PaneFacts, Program
from herd_hooks.screen.model import Capture
from herd_hooks.system.agents.workplaces import Workplaces
from herd_hooks.system.machine.programs import Programs
from tests.support.simulation import config_of


@pytest.fixture
def home(tmp_path):
    for name in ("shop/.git", "shop/web", "private"):
        (tmp_path / name).mkdir(parents=True)
    return tmp_path.resolve()


@pytest.fixture
def start(home):
    """Starts an agent in ~/shop/web, and returns what gives the pane's facts for a screen."""
    children, workplaces = [], Workplaces(Programs(config_of().profiles.values()))

    def start(agent, *arguments, **variables):
        (home / agent).write_text("print(flush=True); input()")
        argv, folder = [sys.executable, "-S", home / agent, *arguments], home / "shop/web"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        children.append(child := subprocess.Popen(argv, cwd=folder, env={"HOME": home, **variables}, **pipes))
        child.stdout.readline()
        facts = PaneFacts(path=str(folder), program=Program(f"1/{child.pid}", agent, agent=agent))

        async def place(screen):
            workplaces.refresh(["%1"])
            await workplaces.update([seen := Captured("%1", facts, Capture(screen))])
            return workplaces.placed(seen).facts

        return lambda screen="": asyncio.run(place(screen))

    yield start
    for child in children:
        child.communicate(b"\n")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def codex_foot(folder):
    return f"{'─' * 80}\n› \n{'─' * 80}\n  demo-model default · \x1b[32m{folder}\x1b[0m · fix the total\n\n\n"


@pytest.mark.parametrize("flags", [["-C", "../../private"], ["-C../../private"], ["resume", "--cd=../../private"]])
def test_a_flag_names_the_folder(start, home, flags):
    facts = start("codex", *flags)()
    assert (facts.path, facts.is_path_certain) == (f"{home}/private", True)


@pytest.mark.parametrize(
    ("argv", "foot"),
    [
        (["codex", "resume", "--last"], codex_foot("~/private")),
        (["opencode", "-s", "ses_1"], f"  ┃\n  ╹{'▀' * 70}\n   ~/private      tab agents  ctrl+p commands\n\n"),
    ],
)
def test_a_resumed_agents_folder_is_in_doubt_until_its_screen_shows_it(start, home, argv, foot):
    facts_of = start(*argv)
    seen = [facts_of(screen) for screen in ("", foot, "a dialog")]
    assert [each.is_path_certain and each.path for each in seen] == [False, f"{home}/private", f"{home}/private"]


@pytest.mark.parametrize(("shown", "is_certain"), [("~/sh…/web", True), ("~/pri…", False)])
def test_a_folder_that_the_screen_cuts_must_fit(start, shown, is_certain):
    assert start("codex")(codex_foot(shown)).is_path_certain is is_certain


@pytest.mark.parametrize(
    ("rows", "folder"),
    [
        ("demo-model · ~/private · do the\n  next step\n  ← for agents", "private"),
        ("demo-model ·\n  ~/private\n  ? for shortcuts", "private"),
        ("demo-model · ~/shop/\n  web", "shop/web"),
    ],
)
def test_a_wrapped_footer_names_its_folder_whole_or_not_at_all(start, home, rows, folder):
    assert start("codex")(f"› \n{'─' * 40}\n  {rows}\n").path == f"{home}/{folder}"


def test_a_reply_cannot_name_the_folder(start, home):
    assert start("codex")(f"• Look:\n  {'─' * 70}\n  demo-model · ~/private\n").path == f"{home}/shop/web"


def test_rules_come_from_the_agents_own_config_folder_its_project_and_its_flags(start, home):
    write(home / ".claude/settings.json", {"permissions": {"ask": ["Bash(unused)"]}})
    write(home / "[work]/settings.json", {"permissions": {"ask": ["Bash(user)"]}})
    write(home / "shop/.claude/settings.local.json", {"permissions": {"deny": ["Bash(project)"]}})
    flags = ["--settings", '{"permissions": {"ask": ["Bash(inline)"]}}', "--disallowedTools", "Bash(a b)", "Bash(c)"]
    rules = start("claude", *flags, CLAUDE_CONFIG_DIR=home / "[work]")().agent_rules.rules
    assert {rule.text for rule in rules} == {f"Bash({each})" for each in ("user", "project", "inline", "a b", "c")}


def test_a_new_rule_holds_for_the_next_dialog(start, home):
    facts_of = start("codex")
    assert facts_of().agent_rules.rules == ()
    write(home / ".codex/rules/mine.rules", 'prefix_rule(pattern=["ls"], decision="prompt")')
    assert facts_of().agent_rules.for_command(["ls"]).source == f"{home}/.codex/rules/mine.rules"


def test_a_file_that_cannot_be_read_is_a_doubt(start, home):
    (home / ".claude/settings.json").mkdir(parents=True)
    assert "settings.json cannot be read" in start("claude")().agent_rules.unreadable
