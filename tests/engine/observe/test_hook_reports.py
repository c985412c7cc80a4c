"""Calls and endings that an agent's own hooks report, on the virtual clock."""

import pytest

from herd_hooks.engine import events
from herd_hooks.engine.facts import Checkout, Program
from tests.support.simulation import Simulation

PAGES = [f"echo 'checking page {number}'" for number in range(30)]
LONG = "\n".join([*PAGES, "npm test"])
HIDDEN = f"rm -rf build\n{LONG}"
REFUSE = {"id": "no", "on": "prompt", "priority": 1, "match": {"contains": "page 1'"}, "do": [{"choose": "No"}]}


def working(*rules, mode="auto", include=(), facts=None, **settings):
    simulation = Simulation(*rules, include=include, default_mode=mode, **settings)
    pane = simulation.agent(**facts or {})
    pane.draw(1, is_working=True)
    return simulation, pane


def report(pane, subject, kind="permission", *, then=0.1, within=1.2, **call):
    """True if the hook approves, False if it abstains, and None if it still waits."""
    simulation = pane.simulation
    ticket = f"hook {len(simulation.results)}"
    simulation.results[ticket] = []
    told = events.Call(kind, subject, **{"folder": pane.facts.path, "can_approve": True} | call)
    simulation.feed(events.Hooked(pane.id, pane.facts.program.identity, told, ticket, within))
    simulation.wait(then)
    assert len(simulation.results[ticket]) <= 1
    return next((not each.error for each in simulation.results[ticket]), None)


def show(pane, command, then=2.0):
    lines = command.split("\n")
    if len(lines) == 1:
        return pane.ask_to_run(command, then)
    shown = ["╌" * 80, *(f" │ {line}" for line in lines[-5:]), "╌" * 80, " ↑ 26 more lines"]
    return pane.ask([" Bash command", *shown, " Do you want to proceed?"], ("Yes", "No"), then)


def asked(simulation, *keys):
    return [tuple(each[key] for key in keys) for each in simulation.engine.questions()]


def test_an_allowed_call_is_asked_approved_and_logged_once_without_a_key():
    simulation, pane = working()
    assert report(pane, LONG) is True
    simulation.wait(10)
    assert simulation.entries("asked", "subject") == [(LONG,)]
    assert simulation.entries("answered", "by", "rule", "approves") == [("rule", "approve-command", True)]
    assert simulation.entries("sent", "reason", "ok") == [("approved through the agent's hook", True)]
    assert (pane.typed, simulation.notices, simulation.state(pane)) == ([], [], "working")


@pytest.mark.parametrize("command", ["npm test", LONG])
@pytest.mark.parametrize("lead", [-0.2, -0.004, 0, 0.01, 0.03, 0.1, 0.25])
def test_a_dialog_that_shows_while_the_hook_runs_gets_no_key(command, lead):
    simulation, pane = working()
    if lead >= 0:
        show(pane, command, lead)
    else:
        simulation.later(-lead, lambda: show(pane, command, 0))
    assert report(pane, command, then=1) is True
    pane.draw(10, menu=None)
    assert (pane.typed, simulation.entries("answered", "by", "subject")) == ([], [("rule", command)])


@pytest.mark.parametrize("lag", [0.3, 0.32, 0.33, 0.34, 0.35, 0.4, 1, 2])
def test_a_late_hook_and_the_key_never_both_answer(lag):
    simulation, pane = working()
    show(pane, "npm test", lag)
    approves = report(pane, "npm test", then=1)
    pane.draw(10, menu=None)
    assert approves + len(pane.typed) == len(simulation.entries("answered")) == 1


def test_a_dialog_that_outlasts_its_approval_is_left_to_the_person():
    simulation, pane = working()
    assert report(pane, "npm test")
    show(pane, "npm test", 10)
    assert (pane.typed, len(simulation.notices)) == ([], 1)
    assert simulation.reasons("blocked") == ["its hook has approved this already, so no key follows"]
    assert not simulation.answer(simulation.engine.questions()[0], yes=True).error


def test_the_same_call_twice_is_approved_twice():
    simulation, pane = working()
    assert [report(pane, "npm test", then=0.06) for _ in range(2)] == [True, True]
    assert len(simulation.entries("answered")) == 2


def test_a_hidden_rm_reaches_the_inbox_whole_straight_after_its_allowed_twin():
    simulation, pane = working()
    assert (report(pane, LONG), report(pane, HIDDEN)) == (True, False)
    show(pane, HIDDEN)
    assert asked(simulation, "subject", "verdict", "truncated") == [(HIDDEN, "deny", False)]
    assert (pane.typed, len(simulation.entries("asked")), len(simulation.entries("blocked"))) == ([], 2, 1)


def test_a_report_does_not_outlive_its_dialog():
    simulation, pane = working()
    assert report(pane, LONG, can_approve=False) is False
    show(pane, LONG)
    assert pane.picked == ["Yes"]
    show(pane, HIDDEN, 10)
    assert (pane.picked, asked(simulation, "truncated", "verdict")) == (["Yes"], [(True, "deny")])


@pytest.mark.parametrize(
    ("reports", "pause"), [([LONG], 6), ([LONG, f"ls\n{LONG}"], 0), ([LONG.replace("29", "92")], 0)]
)
def test_a_stale_ambiguous_or_other_report_cannot_stand_for_a_cut_dialog(reports, pause):
    simulation, pane = working()
    for command in reports:
        report(pane, command, can_approve=False)
    simulation.wait(pause)
    show(pane, HIDDEN)
    assert (pane.typed, asked(simulation, "truncated")) == ([], [(True,)])


def test_a_dialog_stays_one_question_when_another_part_of_its_command_comes_into_view():
    simulation, pane = working(mode="recover")
    report(pane, HIDDEN)
    show(pane, HIDDEN)
    show(pane, "\n".join(PAGES[:20]))
    assert (asked(simulation, "subject"), len(simulation.entries("asked"))) == ([(HIDDEN,)], 1)


def test_a_report_waits_behind_another_dialog():
    simulation, pane = working()
    report(pane, "make docs")
    show(pane, "make docs", 0.5)
    assert report(pane, LONG) is False
    simulation.wait(300)
    show(pane, LONG)
    assert pane.picked == ["Yes"]


@pytest.mark.parametrize(("told", "shown"), [("npm test", "rm -rf build"), ("rm -rf build", "npm test")])
def test_the_stricter_of_payload_and_screen_holds(told, shown):
    simulation, pane = working()
    show(pane, shown, 0.05)
    assert report(pane, told, then=5) is False
    assert (pane.typed, asked(simulation, "subject", "verdict")) == ([], [(shown, "deny")])


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("npm test", {"leaves_sandbox": True}),
        ("npm test", {"is_whole": False}),
        ("npm test", {"folder": "/srv/other"}),
        ("cat credentials", {"folder": "/srv/shop/.aws"}),
        ("TOKEN=ghp_" + "a1" * 18 + " npm test", {"leaves_sandbox": True}),
    ],
)
def test_what_only_the_payload_shows_holds_back_the_key_also_after_a_restart(command, call):
    simulation, pane = working()
    assert report(pane, command, **call) is False
    show(pane, command)
    simulation.restart()
    simulation.wait(30)
    assert (pane.typed, len(simulation.entries("asked"))) == ([], 1)
    assert b"ghp_a1" not in simulation.disk[pane.id]


def test_a_call_in_another_folder_of_the_project_is_approved():
    _, pane = working(facts={"path": "/srv/shop/web", "checkout": Checkout("/srv/shop", "/srv/shop")})
    assert report(pane, "npm test", folder="/srv/shop/api") is True


@pytest.mark.parametrize(
    "setting",
    [
        {"mode": "recover"},
        {"mode": "watch"},
        {"mode": "off"},
        {"facts": {"paused": True}},
        {"facts": {"in_mode": True}},
        {"facts": {"person_idle": 0}},
        {"guard": {"deny": ["npm test"]}},
    ],
)
def test_it_abstains_at_once_and_in_silence_where_no_key_would_go(setting):
    simulation, pane = working(**setting)
    assert report(pane, "npm test", then=0.05) is False
    assert simulation.entries("asked") == simulation.entries("match") == []


@pytest.mark.parametrize("limit", [{"max_actions_per_minute": 2}, {"max_repeats": 2}])
def test_limits_count_approvals_by_hook(limit):
    _, pane = working(**limit)
    assert [report(pane, "npm test", then=1) for _ in range(3)] == [True, True, False]
    show(pane, "npm test", 5)
    assert pane.typed == []


@pytest.mark.parametrize("mishap", ["pause", "cancel", "close", "delay"])
def test_an_approval_under_way_can_still_be_stopped(mishap):
    simulation, pane = working()
    stops = {
        "pause": lambda: pane.change(paused=True),
        "cancel": lambda: simulation.feed(events.Cancel(pane.id)),
        "close": lambda: simulation.feed(events.Gone(pane.id)),
        "delay": lambda: None,
    }
    simulation.later(0.004, stops[mishap])
    assert report(pane, "npm test", then=2, within=0.005 if mishap == "delay" else 1) is False
    assert (simulation.entries("sent"), simulation.entries("answered", "approves")) == ([], [(None,)])


def test_an_earlier_rule_that_could_refuse_by_the_dialogs_words_gets_the_whole_command():
    _, pane = working(REFUSE)
    assert report(pane, LONG) is False
    show(pane, LONG)
    assert pane.picked == ["No"]


def test_a_persons_own_rule_approves_through_the_hook():
    rule = {"id": "docs", "on": "prompt", "match": {"exact": "make docs"}, "do": [{"choose": "Yes"}, {"log": "done"}]}
    simulation, pane = working(rule, mode="recover")
    assert (report(pane, "make docs"), report(pane, "make docs install")) == (True, False)
    assert simulation.reasons("log") == ["done"]


@pytest.mark.parametrize(
    ("path", "approves"),
    [("/srv/shop/cart.js", True), ("/srv/shop/.claude/settings.json", False), ("/srv/other/cart.js", False)],
)
def test_edits_are_judged_by_their_path(path, approves):
    _, pane = working(include=["edit"])
    assert report(pane, path, "edit") is approves


def test_a_report_ends_with_its_process():
    _, pane = working()
    report(pane, LONG, can_approve=False)
    pane.change(program=Program("2/2", "claude", agent="claude"))
    show(pane, LONG)
    assert pane.typed == []


def test_a_turns_end_gives_the_whole_message_and_background_work():
    simulation, pane = working()
    simulation.feed(events.TurnEnded(pane.id, events.Ending("The checks are running.", has_background_work=True)))
    pane.say("● running.", 5)
    assert simulation.entries("turn", "ending", "reason") == [("background", "The checks are running.")]


@pytest.mark.parametrize("shown", ["● I will look.", "  ⎿  API Error: 529 Overloaded"])
def test_a_failure_is_retried_once_whether_or_not_the_screen_shows_it(shown):
    simulation, pane = working(mode="recover")
    pane.replies.append("● The work is finished.")
    simulation.feed(events.TurnEnded(pane.id, events.Ending("API Error: 529 Overloaded", has_failed=True)))
    pane.say(shown, 3)
    assert simulation.state(pane) == "error"
    simulation.wait(600)
    assert (len(pane.messages), simulation.state(pane)) == (1, "finished")


def test_a_dialog_that_is_laid_out_anew_before_it_takes_the_key_is_no_new_question():
    simulation, pane = working()
    report(pane, LONG, can_approve=False)

    def press(_):
        pane.transcript = ["● I will run that."]
        show(pane, LONG, 0)
        simulation.later(0.1, lambda: show(pane, "\n".join(PAGES), 0))
        simulation.later(0.6, lambda: pane.draw(menu=None))

    pane.press = press
    show(pane, LONG, 10)
    assert (pane.typed, simulation.entries("answered", "by", "subject")) == (["\r"], [("rule", LONG)])
