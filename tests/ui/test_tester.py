import pytest

from herd_hooks.ui.fields import Choice
from herd_hooks.ui.tester import Sample
from tests.support.config_folder import rule
from tests.ui.driving import dashboard

pytestmark = pytest.mark.anyio


def marked(person):
    """What is drawn on a match's or a group's background, in the text's first row."""
    segments = person.app.screen.query_one(Sample).render_line(0)
    return [each.text for each in segments if each.style.color and each.style.color.triplet == (0, 0, 0)]


async def test_matches_and_captures_are_marked_and_become_a_rule(folder):
    folder.write("rules/mine.json", {"rules": [rule("failed")]})
    async with dashboard(folder.root / "socket", "4", sees="Type a pattern") as person:
        await person.paste(r"JOB (?<job>\d+")
        await person.sees("✗")
        person.app.screen.query_one(Sample).focus()
        await person.paste("a \x1b[31mjob 42\x1b[0m failed [/b]\njob 7")
        await person.sees("a job 42 failed [/b]", "failed  fires")
        await person.press("tab", "tab", "tab", "end", ")", sees=("Matches (2)", "{job} 42", "{$1} 7"))
        assert marked(person) == ["job ", "42"]
        await person.press("tab", "tab", "enter", "down", "enter", sees="No match")
        assert marked(person) == []
        await person.press("enter", "up", "enter", sees="Matches (2)")
        await person.press("ctrl+n", sees="New rule")
        await person.fill("Id", "jobs")
        await person.fill("Action", "{job}")
        await person.sees('would do: text "42"')
        await person.press("ctrl+s", sees="Saved jobs")
    assert folder.data()["rules"][1] == {
        "id": "jobs",
        "on": "output",
        "match": {"regex": r"JOB (?<job>\d+)"},
        "do": [{"text": "{job}"}],
    }


async def test_a_live_pane_is_followed_and_the_pasted_text_comes_back(herd):
    other = herd.pane("exec cat")
    async with dashboard(herd.socket, "4", "x", sees="No match") as person:
        person.app.screen.query_one(Sample).text = "kept"
        person.app.screen.query_one("#source", Choice).value = other.id
        other.type("tell x", "Enter")
        await person.sees(f"live from {other.id}", "Matches (2)", "tell", "Rules of recover")
        person.app.screen.query_one("#mode", Choice).value = "auto"
        await person.sees("Rules of auto", "allow")
        herd.tmux("kill-pane", "-t", other.id)
        await person.sees("kept", "pasted text")
