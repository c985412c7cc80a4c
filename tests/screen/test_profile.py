"""Building profiles, and telling agents' processes from others."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from herd_hooks.screen.agent import read_agent, read_saved
from herd_hooks.screen.model import Capture
from herd_hooks.screen.profile import build_profile, identify
from herd_hooks.screen.styles import strip_styles
from tests.screen.samples import GENERIC, LABELS, NOW, PROFILES, ROOT, SHIPPED, load, output, screen

PROCESSES = {
    "claude": "claude",
    "claude --model mcp 'fix it'": "claude",
    "claude -- -p": "claude",
    "/x/claude.exe": "claude",
    "/nix/store/a/bin/.claude-unwrapped": "claude",
    "/x/.local/share/claude/versions/2.1.3 --resume": "claude",
    "node --no-warnings /x/@anthropic-ai/claude-code/cli.js": "claude",
    "/x/bin/codex": "codex",
    "codex -p work": "codex",
    "node /x/@openai/codex/bin/codex.js resume": "codex",
    "node /x/bin/gemini": "gemini",
    "node --max-old-space-size=8192 /x/@google/gemini-cli/dist/index.js": "gemini",
    "python -m aider": "aider",
    "/x/python3.12 -X utf8 /x/bin/aider --model sonnet": "aider",
    "opencode": "opencode",
    "node /x/bin/copilot": "copilot",
    "/x/@github/copilot-linux-x64/copilot --resume": "copilot",
    "node /x/@qwen-code/qwen-code/cli.js": "qwen",
    "pi": "pi",
    "node /x/pi-coding-agent/dist/bundle/cli.js": "pi",
    "agy": "antigravity",
    "/x/bin/cursor-agent --model fast": "cursor",
    "/x/bin/agent --use-system-ca /x/share/cursor-agent/versions/2026.10.19-6bbf2c4/index.js": "cursor",
    "node --no-warnings /x/@sourcegraph/amp/dist/main.js": "amp",
    "/x/.amp/bin/amp threads continue": "amp",
    "goose session --resume": "goose",
    "kiro-cli chat": "kiro",
    "/x/bin/kiro-cli-chat chat": "kiro",
    "droid": "droid",
    "agent --serve": None,
    "/x/bin/agent --use-system-ca /x/share/cursor-agent/versions/1/index.js -p hello": None,
    "cursor .": None,
    "amp -x hello": None,
    "goose postgres dsn up": None,
    "/x/go/bin/goose fix": None,
    "kiro-cli chat --no-interactive hello": None,
    "droid exec hello": None,
    "opencode run hello": None,
    "copilot -p hello": None,
    "copilot svc deploy": None,
    "pi --mode rpc": None,
    "pip install x": None,
    "vim claude": None,
    "python player.py /x/claude/a.cast": None,
    "tail -f codex": None,
    "sh -c claude": None,
    "bash -lc codex": None,
    "node -e gemini": None,
    "claude-monitor": None,
    "claude -p hello": None,
    "claude mcp serve": None,
    "codex exec hello": None,
    "codex -m o3 exec hello": None,
    "node /x/bin/gemini --prompt=hello": None,
    "python -m aider -m hello": None,
    "python": None,
    "": None,
}


@pytest.mark.parametrize("command", PROCESSES)
def test_identify(command):
    assert identify(PROFILES.values(), shlex.split(command)) == PROCESSES[command]


def test_only_the_watched_agents_have_no_interface():
    watched = {name for name, profile in PROFILES.items() if not profile.has_interface}
    assert watched == {"generic", "amp", "antigravity", "cursor", "droid", "goose", "kiro"}


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "aider"])
def test_a_wake_word_is_in_a_dialog_and_not_in_streaming(agent):
    def wakes(cast):
        stream = strip_styles("".join(output(f"{agent}/{cast}.cast")))
        return any(word in stream for word in PROFILES[agent].wake)

    assert (wakes("perm-npm-test"), wakes("working")) == (True, False)


def test_the_example_in_the_docs_adds_an_agent(tmp_path):
    example = (ROOT / "docs/profiles.md").read_text(encoding="utf-8").split("```json")[1].split("```")[0]
    (tmp_path / "pilot.json").write_text(example, encoding="utf-8")
    profile = build_profile("pilot", load(tmp_path / "pilot.json"), GENERIC)
    box = "\n──────────\n> \n──────────"
    assert identify([profile], ["/bin/pilot"]) == "pilot"
    assert read_saved(profile, "✗ Out of fuel" + box, NOW).state == "rate-limited"
    assert read_saved(profile, "✗ Rate limit reached" + box, NOW).state == "rate-limited"
    assert read_saved(profile, "● Out of fuel" + box, NOW).state == "idle"
    dialog = read_saved(profile, "──────────\n Run this?\n $ ls\n\n ❯ 1. Yes\n   2. No", NOW).dialog
    assert (dialog.kind, dialog.subject, dialog.truncated) == ("permission", "ls", False)


MISTAKES = {
    "version": ({"version": 2}, "version"),
    "unknown-key": ({"wakes": []}, "wakes"),
    "regex": ({"wordings": {"usage": ["("]}}, "mend the regex '\\('"),
    "bracket-closed-by-the-next": ({"wordings": {"usage": ["[y/n", "a]"]}}, "mend the regex '\\[y/n'"),
    "not-a-regex": ({"wordings": {"usage": 3}}, "write a regex"),
    "wordings-as-a-list": ({"wordings": []}, "wordings"),
    "missing-group": ({"dialogs": [{"kind": "edit", "subjects": [{"regex": "x"}]}]}, "add a group"),
    "two-wake-words": ({"wake": ["two words"]}, "wake"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_named(name):
    data, message = MISTAKES[name]
    with pytest.raises(ValidationError, match=message):
        build_profile("mine", {"version": 1} | data, GENERIC)


def test_strip_styles_removes_colours_links_and_shifts():
    assert strip_styles("\x1b[1;38:5:2ma\x1b]8;;http://x\x1b\\b\x1b]8;;\x07\x0ec\x0f\x1b") == "abc"


ROWS = sorted({row for name in LABELS for row in screen(name).split("\n")})
NUMBERS = st.integers(-1, 130)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(
    st.sampled_from(sorted(LABELS)),
    st.dictionaries(st.integers(0, 39), st.sampled_from(ROWS) | st.text("\x1b[;:38m❯›│ 1.\t\n", max_size=9)),
    st.none() | NUMBERS,
    st.none() | st.tuples(NUMBERS, NUMBERS),
)
def test_no_screen_raises(name, replaced, width, cursor):
    text = "\n".join(replaced.get(n, row) for n, row in enumerate(screen(name).split("\n")))
    for profile in PROFILES.values():
        reading = read_agent(profile, Capture(text, width, cursor=cursor), NOW)
        assert reading.lines[: len(reading.transcript)] == reading.transcript


@pytest.mark.parametrize("name", sorted(SHIPPED))
def test_a_shipped_profile_passes_the_checks_that_a_user_s_gets(name):
    assert build_profile(name, SHIPPED[name], GENERIC).has_interface == PROFILES[name].has_interface
