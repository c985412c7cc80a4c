"""Only the person's own `herd-hooks answer` is logged as theirs, since `suggest` learns from it."""

from tests.support.herd import YES, until


def test_a_rules_program_answers_as_a_script(herd):
    answer = {"run": ["sh", "-c", 'herd-hooks answer "$TMUX_PANE" no >/dev/null 2>&1 &']}
    herd.start(YES | {"do": [{"notify": "it asks"}, answer]})
    assert herd.asker().logs("answered")["by"] == "script"


def test_an_agent_answers_as_a_script_and_the_person_does_not(herd):
    herd.start(YES | {"do": [{"notify": "it asks"}]})
    first, second = herd.asker(), herd.asker()
    agent = herd.program(f"import os; wait_for(); os.system('herd-hooks answer {first.id} no'); ask()")
    herd.tmux("set-option", "-p", "-t", agent.id, "@herd-agent", "mine")
    first.logs("asked")
    second.logs("asked")
    until(lambda: "mine" in herd.cli("status").stdout)
    herd.open()
    herd.cli("answer", second.id, "no")
    assert [each.logs("answered")["by"] for each in (first, second)] == ["script", "cli"]
