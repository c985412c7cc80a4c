"""Whether an edit's dialog proves that no file is deleted or moved. The wordings are those of the real agents."""

import pytest

from tests.screen.samples import recorded, screen

CODEX, OPENCODE = "codex/edit.prompt", "opencode/perm-150x40.edit"


def dialog(name, old="", new=""):
    text = screen(name, ".txt")
    assert old in text
    return recorded(name, text.replace(old, new)).dialog


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (CODEX, "", ""),
        (CODEX, "• Edited", "• Added"),
        (OPENCODE, "", ""),
        (OPENCODE, "← Edit", "← Write"),
        ("copilot/perm-150x40.edit", "", ""),
    ],
)
def test_an_edit_or_a_new_file_removes_nothing(name, old, new):
    found = dialog(name, old, new)
    assert (found.kind, found.may_remove_file) == ("edit", False)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (CODEX, "• Edited cart.js", "• Deleted cart.js"),
        (CODEX, "• Edited cart.js", "• Edited cart.js → b.js"),
        (CODEX, "• Edited cart.js", "• Edited 2 files"),
        (CODEX, "• Edited cart.js", "• Edited other.js"),
        (CODEX, "• Edited cart.js (+1 -1)", ""),
        (CODEX, "• Edited cart.js", "• Edited cart.js (+1 -1)\n• Deleted cart.js"),
        (OPENCODE, "← Edit cart.js", "~ Preparing patch…"),
    ],
)
def test_any_other_patch_may_remove_a_file(name, old, new):
    found = dialog(name, old, new)
    assert (found.kind, found.may_remove_file) == ("edit", True)


def test_a_deletion_in_copilot_is_no_edit():
    assert dialog("copilot/perm-150x40.edit", "want to edit", "want to delete").kind != "edit"
