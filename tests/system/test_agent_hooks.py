"""Payloads that the real agents sent, with their folder renamed."""

import json
from pathlib import Path

import pytest

from herd_hooks.engine.events import Call, Ending
from herd_hooks.system.agents.hooks import LONGEST_TEXT, read_payload
from tests.screen.samples import PROFILES

PAYLOADS = json.loads((Path(__file__).parents[1] / "data/hooks/payloads.json").read_text())
SHOP, CART = "/srv/shop", "/srv/shop/cart.js"


def read(name, **arguments):
    payload = PAYLOADS[name] | ({"tool_input": arguments} if arguments else {})
    report = read_payload(PROFILES[name.partition("/")[0]].hooks.model_dump(), payload)
    return Call(**report["call"]) if "call" in report else Ending(**report["ending"])


@pytest.mark.parametrize(
    ("name", "meaning"),
    {
        "claude/PermissionRequest-shell": Call("permission", "touch a1", SHOP, can_approve=True),
        "claude/PermissionRequest-escalation": Call("permission", "touch /srv/home/out2", SHOP, leaves_sandbox=True),
        "claude/PermissionRequest-ask-rule": Call("permission", "touch asked1", SHOP),
        "claude/PermissionRequest-edit": Call("edit", CART, SHOP, can_approve=True),
        "claude/PermissionRequest-write": Call("edit", f"{SHOP}/notes.md", SHOP, can_approve=True),
        "claude/Stop-done": Ending("All finished."),
        "claude/Stop-subagent-running": Ending("Done.", has_background_work=True),
        "claude/StopFailure-usage-limit": Ending("You've hit your 5-hour limit · resets 10:59am (UTC)", True),
        "codex/PermissionRequest-workdir": Call("permission", "touch b2", f"{SHOP}/build-tmp"),
        "codex/PermissionRequest-edit": Call("edit", CART, SHOP),
        "codex/Stop-done": Ending("All finished."),
        "gemini/BeforeTool-workdir": Call("permission", "touch b2", f"{SHOP}/build-tmp"),
        "gemini/BeforeTool-escalation": Call("permission", "touch /srv/home/out", SHOP, leaves_sandbox=True),
        "gemini/BeforeTool-edit": Call("edit", CART, SHOP),
        "gemini/AfterAgent-done": Ending(""),
    }.items(),
)
def test_a_payload_is_read(name, meaning):
    assert read(name) == meaning


@pytest.mark.parametrize("name", [name for name in PAYLOADS if name.endswith(("question", "plan", "mcp", "stdin"))])
def test_other_tools_are_left_to_the_screen(name):
    with pytest.raises(KeyError):
        read(name)


@pytest.mark.parametrize("command", ["ls " + "a" * LONGEST_TEXT, "ls \ud800", " "], ids=["long", "half", "blank"])
def test_a_command_that_cannot_be_passed_on_is_not_whole(command):
    assert not read("claude/PermissionRequest-shell", command=command).is_whole


def test_a_patch_names_every_file_that_it_touches():
    patch = "*** Update File: cart.js\n*** Move to: ../x.js\n+*** Add File: no\n*** Delete File: .env\n"
    assert read("codex/PermissionRequest-edit", command=patch).subject == f"{CART}\n/srv/x.js\n{SHOP}/.env"
