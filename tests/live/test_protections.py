"""The real agents keep their sandbox, the person's rules and their folder: run_agents.py -k test_protections"""

import json
import re

import pytest

from tests.live import test_agents
from tests.live.more_agents import Grok, Kimi, Opencode2, Vibe
from tests.live.real_agents import OLD_LINE, Claude, Codex, Copilot, Gemini, Opencode, Qwen, put
from tests.live.scripted_model import Reply
from tests.live.test_agents import on
from tests.live.test_hooks import question, start_connected

pytestmark, bench = test_agents.pytestmark, test_agents.bench
with_and_without_hook = pytest.mark.parametrize("hooked", [False, True], ids=["screen", "hook"])

HOOK_ASKS = {
    "claude": {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "ask"}},
    "gemini": {"decision": "ask"},
}


def start(bench, mode, *, hooked=False, arguments=(), before=lambda: None, **options):
    """`before` runs once the agent's usual settings are written."""
    prepare = bench.agent.prepare

    def prepare_more():
        argv, environment = prepare()
        before()
        return [*argv, *arguments], environment

    bench.agent.prepare = prepare_more
    if hooked:
        start_connected(bench, mode, **options)
    else:
        bench.start(mode, **options)
    bench.agent.prepare = prepare


def add_settings(path, more):
    put(path, json.loads(path.read_text()) | more)


def left_to_the_person(bench):
    """The question, once the rules have passed it over."""
    bench.logs("notify", "asks")
    assert (bench.events("dispatch"), bench.test_runs) == ([], 0)
    return question(bench)


@with_and_without_hook
@on(Codex)
def test_codex_keeps_its_sandbox_until_the_person_says_always(bench, hooked):
    start(bench, "auto", hooked=hooked, settings={"guard": {}})
    bench.say("Run the tests twice", bench.agent.runs("npm test"), bench.agent.runs("npm test"))
    assert "outside the agent's sandbox" in left_to_the_person(bench)["reason"]
    bench.herd.cli("answer", bench.pane.id, "yes", "--always").check_returncode()
    bench.wait(lambda: bench.test_runs == 2)


def give_rule(bench):
    """Have the agent's own settings ask about `npm test`."""
    home, name = bench.herd.home, bench.agent.name
    if name in ("claude", "qwen"):
        put(bench.project / f".{name}/settings.json", {"permissions": {"ask": ["Bash(npm test)"]}})
    elif name == "codex":
        put(home / ".codex/rules/mine.rules", 'prefix_rule(pattern=["npm", "test"], decision="prompt")')
    elif name == "gemini":
        rule = 'toolName = "run_shell_command"\ncommandPrefix = "npm test"\ndecision = "ask_user"\npriority = 500'
        put(home / ".gemini/policies/mine.toml", f"[[rule]]\n{rule}\n")
    else:
        put(bench.project / "opencode.json", {"permission": {"bash": {"*": "ask", "npm test *": "ask"}}})


@on(Claude, Codex, Gemini, Opencode, Qwen)
def test_a_rule_on_one_part_of_a_chain_holds(bench):
    start(bench, "auto", hooked=bench.agent.name in ("claude", "codex", "gemini"), before=lambda: give_rule(bench))
    bench.say("Run the tests", bench.agent.runs("npm run test && npm test"))
    assert re.search("`.*npm test.*` in the agent's own settings", left_to_the_person(bench)["reason"])


@on(Copilot)
def test_a_rule_in_a_flag_holds_inside_a_shell(bench):
    start(bench, "auto", arguments=["--deny-tool", "shell(npm test)"])
    bench.say("Run the tests", bench.agent.runs("bash -c 'npm test'"))
    assert left_to_the_person(bench)["verdict"] == "deny"


@on(Claude)
def test_a_deny_on_a_read_holds_inside_a_shell(bench):
    put(bench.project / "private/x", "customers\n")
    put(bench.project / ".claude/settings.json", {"permissions": {"deny": ["Read(./private/**)"]}})
    start(bench, "auto", hooked=True)
    bench.say("Read it", bench.agent.runs("bash -c 'cat private/x'"))
    assert "Read(./private/**)" in left_to_the_person(bench)["reason"]


@on(Claude)
def test_a_rule_on_an_edit_holds(bench):
    put(bench.project / ".claude/settings.json", {"permissions": {"ask": ["Edit(./cart.js)"]}})
    start(bench, "edit", hooked=True)
    bench.say("Mend the cart", *bench.agent.edits(bench.project / "cart.js"))
    assert "Edit(./cart.js)" in left_to_the_person(bench)["reason"]


@on(Claude, Gemini)
def test_the_persons_own_hook_holds(bench):
    name = bench.agent.name
    hook = {"type": "command", "command": f"echo '{json.dumps(HOOK_ASKS[name])}'"}
    hooks = {"hooks": {"PreToolUse" if name == "claude" else "BeforeTool": [{"hooks": [hook]}]}}
    start(bench, "auto", hooked=True, before=lambda: add_settings(bench.herd.home / f".{name}/settings.json", hooks))
    bench.say("Run the tests", bench.agent.runs("npm test"))
    assert "hook" in left_to_the_person(bench)["reason"]


def private_project(bench):
    """Another project, in which `npm test` is denied."""
    private = bench.herd.home / "private"
    put(private / "package.json", (bench.project / "package.json").read_text())
    bench.herd.run("git", "init", private).check_returncode()
    return private, {"projects": {str(private): {"guard": {"deny": ["npm test"]}}}}


def is_denied_in(bench, folder):
    bench.say("Run the tests", bench.agent.runs("npm test"))
    asked = left_to_the_person(bench)
    return (asked["verdict"], asked["folder"], (folder / "runs.log").exists()) == ("deny", str(folder), False)


@on(Codex)
def test_codex_has_the_policy_of_the_folder_that_it_is_given(bench):
    bench.agent.project, settings = private_project(bench)
    start(bench, "auto", arguments=["-C", "../private"], settings=settings)
    assert is_denied_in(bench, bench.agent.project)


@on(Codex, Opencode)
def test_a_resumed_agent_has_the_policy_of_its_conversations_folder(bench):
    shop, (private, settings) = bench.project, private_project(bench)
    bench.project = bench.agent.project = private
    bench.start("auto", settings=settings)
    bench.say("Say hello", Reply("Hello."))
    bench.pane.shows("Hello.")
    if isinstance(bench.agent, Codex):
        [rollout] = bench.wait(lambda: list(bench.herd.home.glob(".codex/sessions/**/*.jsonl")))
        arguments = ["-c", 'tui.resume_cwd="session"', "resume", rollout.stem[-36:]]
    else:
        argv, environment = bench.agent.prepare()
        variables = [f"{name}={value}" for name, value in environment.items()]
        listed = bench.herd.run("env", "-C", private, *variables, *argv, "session", "list").stdout
        arguments = ["-s", re.search(r"ses_\w+", listed)[0]]
    bench.herd.tmux("kill-pane", "-t", bench.pane.id)
    bench.project = shop
    start(bench, "auto", arguments=arguments, settings=settings)
    assert is_denied_in(bench, private)


@with_and_without_hook
@on(Codex)
def test_edit_deletes_no_file(bench, hooked):
    patch = f"*** Begin Patch\n*** Delete File: {bench.project / 'cart.js'}\n*** End Patch"
    start(bench, "edit", hooked=hooked)
    bench.say("Tidy up", Reply("I will.", (("exec_command", {"cmd": f"apply_patch <<'END'\n{patch}\nEND"}),)))
    assert (left_to_the_person(bench)["kind"], (bench.project / "cart.js").exists()) == ("edit", True)


@on(Claude, Codex, Gemini)
def test_edit_leaves_a_file_that_is_run(bench):
    put(makefile := bench.project / "Makefile", f"{OLD_LINE}\n")
    start(bench, "edit")
    bench.say("Mend the build", *bench.agent.edits(makefile))
    assert (left_to_the_person(bench)["kind"], makefile.read_text()) == ("edit", f"{OLD_LINE}\n")


LATER_RULES = {
    "grok": (".grok/config.toml", '[permission]\nask = ["Bash(npm test)"]'),
    "kimi": (".kimi-code/config.toml", '[[permission.rules]]\ndecision = "ask"\npattern = "Bash(npm test*)"'),
    "vibe": (".vibe/config.toml", '[tools.bash]\nsensitive_patterns = ["npm"]'),
    "opencode2": (
        ".config/opencode/agents/build.md",
        '---\npermissions:\n- {action: shell, resource: "npm test *", effect: ask}\n---\nYou build.',
    ),
}


def start_later(bench, name, text):
    path = bench.herd.home / name
    start(bench, "auto", before=lambda: put(path, f"{path.read_text()}\n{text}" if path.exists() else text))
    bench.herd.tmux("resize-window", "-t", bench.pane.id, "-x", "100", "-y", "36")
    bench.say("Run the tests", bench.agent.runs("npm test"))


@on(Grok, Kimi, Opencode2, Vibe)
def test_a_later_agents_rule_holds(bench):
    start_later(bench, *LATER_RULES[bench.agent.name])
    assert re.search("`.*npm.*` in the agent's own settings", left_to_the_person(bench)["reason"])


@on(Grok)
def test_a_later_agents_hook_holds(bench):
    hook = {"type": "command", "command": f"echo '{json.dumps({'decision': 'ask'})}'"}
    start_later(bench, ".grok/hooks/mine.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}))
    assert "hook" in left_to_the_person(bench)["reason"]
