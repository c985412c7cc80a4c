import pytest
from textual import events
from textual.message import Message

from herd_hooks.ui.panes import answering
from tests.ui.driving import dashboard, pane, question

pytestmark = pytest.mark.anyio

PANES = [pane(f"%{at}", folder="/srv/shop", branch=f"part-{at}", needs_person=at < 5) for at in range(20)]
READING_TIME = 0.3


@pytest.fixture(autouse=True)
def _quick_reader(monkeypatch, daemon):
    monkeypatch.setattr(answering, "READING_TIME", READING_TIME)
    daemon.replies["answer"] = {"answered": {}}


def answers(daemon):
    asked = [each for each in daemon.asked if each["request"] == "answer"]
    assert {each["by"] for each in asked} <= {"dashboard"}
    return [(each["question"], each["reply"]) for each in asked]


async def read(person, *texts):
    """Wait until the texts show, and the next key will be taken."""

    def takes_a_key():
        reading = person.app.screen._reading
        return reading.is_drawn and Message().time >= max(reading._ready_at, reading._quiet_at)

    await person.sees(*texts)
    await person.settle()
    await person.until(takes_a_key)


def strike(person, *keys):
    """All at once, where the pilot would wait between them."""
    for key in keys:
        person.app.post_message(events.Key(key, key if len(key) == 1 else None))


async def test_one_key_each_and_then_the_next_question(herd, daemon):
    asked = [question(each, subject) for each, subject in zip(PANES, ["make", "pip", "npm", "go"], strict=False)]
    daemon.show(*PANES, pane("%20", "shell", agent=None), questions=asked)
    async with dashboard(herd.socket) as person:
        await person.sees(*(f"shop part-{at} " for at in range(20)))
        await read(person, "waiting 1m", "make", "ask: it is not listed", "claude in shop (part-0), main:0 %0")
        await person.press("y")
        await read(person, "pip")
        await person.press("n")
        await read(person, "npm")
        await person.press("o", sees="2 Always")
        await person.press("2")
        await read(person, "(part-3)")
        await person.press("r", sees="say what to do")
        await person.press("n", "y", "enter")
        await person.until(lambda: len(answers(daemon)) == 4)
        await read(person)
        await person.press("f", sees="20 of 21: agents")
        await person.press("f", sees="5 of 21: waiting")
    assert answers(daemon) == [
        ("q-make", {"yes": True}),
        ("q-pip", {"yes": False}),
        ("q-npm", {"option": "Always"}),
        ("q-go", {"yes": False, "text": "ny"}),
    ]


async def test_a_key_never_reaches_a_question_that_was_not_read(herd, daemon, monkeypatch):
    daemon.show(*PANES[:3], questions=[question(each, f"job {at}") for at, each in enumerate(PANES[:3])])
    async with dashboard(herd.socket) as person:
        await read(person, "job 0")
        strike(person, "down", "y")
        await read(person, "job 1", "was not taken")
        strike(person, "y", "y", "y")
        await read(person, "job 0")
        monkeypatch.setattr(answering, "READING_TIME", 3600)
        daemon.show(*PANES[:3], questions=[question(PANES[0], "changed")])
        person.app.clear_notifications()
        await person.sees_no("was not taken")
        await person.sees("changed")
        await person.press("y", "q", sees="was not taken")
        assert not person.app._exit and await person.until(lambda: answers(daemon))
    assert answers(daemon) == [("q-job 1", {"yes": True})]


RISKS = {
    "denied": ({"needs_force": True}, "The guard advises against it", True),
    "too long to see": ({"subject": "echo\n" * 30}, "It did not fit", False),
}


@pytest.mark.parametrize(("risk", "warning", "force"), RISKS.values(), ids=RISKS)
async def test_a_risk_is_asked_a_second_time(herd, daemon, risk, warning, force):
    daemon.show(PANES[0], questions=[question(PANES[0], "rm") | risk])
    async with dashboard(herd.socket) as person:
        await read(person, "Run it?")
        strike(person, "y", "y")
        await read(person, warning)
        assert answers(daemon) == []
        strike(person, "y", "y")
        assert await person.until(lambda: answers(daemon)) == [("q-rm", {"yes": True, "force": force})]


async def test_a_refused_reply_is_told_and_kept(herd, daemon):
    daemon.replies["answer"] = {"error": "unreachable"}
    daemon.show(PANES[0], questions=[question(PANES[0], "[b]x\x1b", takes_text=True)])
    async with dashboard(herd.socket) as person:
        await read(person, "[b]x\\u001b")
        await person.press("r", sees="your reply")
        await person.press("v", "7", "enter")
        await read(person, "unreachable", "Type a reply")
        await person.press("r", sees="v7")
    assert answers(daemon) == [("q-[b]x\x1b", {"text": "v7"})]


async def test_a_stop_without_a_pane_has_a_row_of_its_own(herd, daemon):
    nowhere = {"pane": "", "session": "", "window": "", "index": "", "yes": None, "no": None, "kind": "stopped"}
    stop = question(PANES[0], "died") | nowhere | {"text": "claude stopped in mid-turn", "options": ["Dismiss"]}
    daemon.show(PANES[9], questions=[stop])
    async with dashboard(herd.socket) as person:
        await read(person, "claude stopped in mid-turn", "o Dismiss")
        await person.press("enter", "w", "c")
        await read(person)
        await person.press("o", sees="1 Dismiss")
        await person.press("1")
        await person.until(lambda: answers(daemon))
    assert answers(daemon) == [("q-died", {"option": "Dismiss"})]
