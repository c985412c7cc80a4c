import json

import pytest

from herd_hooks import api
from tests.support.herd import QUESTION, YES, shares_daemon, until

TELL = YES | {"do": [{"notify": "it asks"}]}


@shares_daemon
def test_the_commands_show_and_answer_a_blocked_prompt_under_pause(herd):
    herd.start(YES)
    pane = herd.program(f"say('will delete the index\\n'); ask({QUESTION!r})")
    (question,) = until(lambda: json.loads(herd.cli("inbox", "--json").stdout)["questions"])
    assert f"main:1 {pane.id}" in (shown := herd.cli("inbox").stdout) and "deny: the question follows" in shown
    herd.cli("pause")
    assert "add --force" in herd.cli("answer", question["id"], "yes").stderr
    assert "'Yes', 'No'" in herd.cli("answer", "main:1", "--option", "Maybe").stderr
    assert herd.cli("answer", question["id"], "no").returncode == 0
    late = herd.cli("answer", question["id"], "no")
    assert (late.returncode, "no key was sent" in late.stderr, pane.reads()) == (1, True, ["n"])


def test_the_api_follows_and_answers(herd):
    herd.start(TELL)
    events = api.follow_events(socket=herd.socket)
    pane = herd.asker()
    asked = next(event for event in events if event["event"] == "asked")
    assert api.get_status(socket=herd.socket)["summary"] == "1 waiting"
    assert [each["id"] for each in api.list_questions(socket=herd.socket)] == [asked["question"]]
    assert api.answer_question(asked["question"], text="-é; #{x}", socket=herd.socket)["pane"] == pane.id
    answered = next(event for event in events if event["event"] == "answered")
    assert (answered["by"], answered["answer"], pane.reads()) == ("script", "-é; #{x}", ["-é; #{x}"])
    herd.cli("stop")
    with pytest.raises(api.HerdError, match="has ended"):
        list(events)
