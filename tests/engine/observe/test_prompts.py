"""One prompt gets one answer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herd_hooks.engine.events import Cancel, Finished, Gone, Noticed, Output
from herd_hooks.engine.facts import Program
from tests.support.herd import QUESTION, YES
from tests.support.simulation import Simulation

SLOW_YES = YES | {"do": [{"wait": "5s"}, {"text": "y"}]}


def test_a_prompt_costs_one_look_before_its_answer():
    simulation = Simulation(YES)
    pane = simulation.pane()
    captures = simulation.captures
    pane.print(QUESTION, then=0.0065)
    assert (pane.typed, simulation.captures - captures) == (["y\r"], 1)


def test_a_silent_pane_is_not_looked_at():
    simulation = Simulation(YES, stall_after="2h")
    simulation.pane().print("waiting for work\n", then=2)
    captures = simulation.captures
    simulation.wait(3600)
    assert simulation.captures == captures


BUSY_PANES = {
    "a spinner": (lambda tick: f"\rworking {tick}", {}, 4),
    "new words": (lambda tick: f"\rworking on {'x' * (tick // 10)}y", {}, 1),
    "a full-screen spinner": (lambda tick: f"\rworking {tick}", {"alternate": True}, 1),
}


@pytest.mark.parametrize("frame, facts, seconds", BUSY_PANES.values(), ids=BUSY_PANES)
def test_how_often_a_busy_pane_is_looked_at(frame, facts, seconds):
    simulation = Simulation(YES)
    pane = simulation.pane(**facts)
    for tick in range(600):
        pane.print(frame(tick), then=0.1)
    assert simulation.captures == pytest.approx(60 / seconds, abs=5)


def test_frames_that_come_a_second_at_a_time_bring_few_looks_and_one_at_their_end():
    simulation = Simulation(YES)
    pane = simulation.pane()
    pane.print("working 0", then=0.1)
    for second in range(60):
        simulation.feed(Output(pane.id, f"\rworking {second}".encode() * 10, repeats_for=1.25))
        simulation.wait(1)
    assert (captures := simulation.captures) <= 5
    simulation.feed(Output(pane.id, b"", repeats_for=-0.25))
    simulation.wait(1.1)
    assert simulation.captures == captures + 1


def test_frames_that_are_still_held_bring_no_look():
    simulation = Simulation()
    pane = simulation.pane()
    pane.print("\rworking 0")
    simulation.feed(Output(pane.id, b"\rworking 1", repeats_for=30))
    simulation.wait(6)
    captures = simulation.captures
    simulation.wait(10)
    assert simulation.captures == captures


def test_a_prompt_that_the_bytes_hide_is_found_under_a_spinner_within_a_second():
    simulation = Simulation(YES)
    pane = simulation.pane()
    for tick in range(95):
        if tick == 83:
            pane.rows = [QUESTION]
            simulation.feed(Output(pane.id, b"\rCon\x1b[5Ginue"))  # the other letters were on the screen already
        simulation.feed(Output(pane.id, f"\rworking {tick}".encode()))
        simulation.wait(0.1)
    assert pane.typed == ["y\r"]


@pytest.mark.parametrize("between", ["", "\f"], ids=["on the next line", "on a wiped screen"])
def test_the_same_question_again_is_new(between):
    simulation = Simulation(YES)
    pane = simulation.pane()
    for _ in range(30):
        pane.print(between + QUESTION, then=0.01 if not between else 0.4)
    assert pane.typed == ["y\r"] * 30


@pytest.mark.parametrize(
    "repaint",
    ["\r" + QUESTION, "\f" + QUESTION, f"\r{QUESTION}(9 s) ", "\rCont"],
    ids=["line", "screen", "timer", "half"],
)
def test_a_repaint_is_not_new(repaint):
    simulation = Simulation(YES)
    pane = simulation.pane(echoes=False)
    for _ in range(5):
        pane.print("\r" + QUESTION, then=0.5)
        pane.print(repaint, then=0.5)
    assert pane.typed == ["y\r"]


def test_a_program_that_has_not_read_its_answer_gets_no_second():
    simulation = Simulation(YES)
    pane = simulation.pane(echoes=False)
    pane.print(QUESTION, then=1)
    pane.change(has_unread_input=True)
    pane.print("\na log line\n" + QUESTION, then=5)
    assert pane.typed == ["y\r"]


def test_a_prompt_rule_and_an_output_rule_do_not_both_answer():
    simulation = Simulation(YES, YES | {"id": "also", "on": "output", "do": [{"text": "n"}]})
    pane = simulation.pane()
    pane.print(QUESTION, then=5)
    assert pane.typed == ["y\r"]


def test_rules_that_do_not_stop_type_in_order():
    simulation = Simulation(SLOW_YES | {"stop": False}, YES | {"id": "second", "do": [{"text": "more"}]})
    pane = simulation.pane()
    pane.print(QUESTION, then=9)
    assert pane.typed == ["y\r", "more\r"]


@pytest.mark.parametrize("passes, typed", [(False, ["n\r", "n\r"]), (True, ["n\r", "y\r"])])
def test_a_cooling_rule_keeps_its_claim_unless_it_passes(passes, typed):
    simulation = Simulation(YES | {"id": "no", "do": [{"text": "n"}], "cooldown": 10, "pass_when_limited": passes}, YES)
    pane = simulation.pane()
    pane.print(QUESTION, then=1)
    pane.print(QUESTION, then=20)
    assert pane.typed == typed


LIMITS = {
    "cooldown": ({"cooldown": "30s"}, {}, [0, 30, 60]),
    "max_per_hour": ({"max_per_hour": 2}, {}, [0, 0, 3600]),
    "max_per_pane": ({"max_per_pane": 2}, {}, [0, 0]),
    "global_cooldown": ({}, {"global_cooldown": 7}, [0, 7, 14]),
    "max_actions_per_minute": ({}, {"max_actions_per_minute": 2}, [0, 0, 60]),
}


@pytest.mark.parametrize("restarts", [False, True], ids=["running", "restarted"])
@pytest.mark.parametrize("limit, setting, times", LIMITS.values(), ids=LIMITS)
def test_a_limited_prompt_is_answered_when_the_limit_ends(limit, setting, times, restarts):
    simulation = Simulation(YES | limit, **setting)
    pane = simulation.pane()
    echo = pane.press

    def ask_again(text):
        echo(text)
        if len(pane.typed) < 3:
            pane.print(QUESTION)

    pane.press = ask_again
    pane.print(QUESTION, then=2)
    if restarts:
        simulation.restart()
    simulation.wait(4000)
    assert [round(at - pane.typed_at[0]) for at in pane.typed_at] == times


def test_the_global_limit_holds_for_panes_that_ask_together():
    simulation = Simulation(YES, max_actions_per_minute=3)
    panes = [simulation.pane() for _ in range(8)]
    for pane in panes:
        pane.print(QUESTION)
    simulation.wait(30)
    assert sum(len(pane.typed) for pane in panes) == 3
    simulation.wait(100)
    assert [pane.typed for pane in panes] == [["y\r"]] * 8


MEANWHILE = {
    "the person answers": (lambda pane: pane.print("n\n"), "the prompt has gone"),
    "another process": (lambda pane: pane.change(program=Program("2/2", "job")), "has gone"),
    "a script's next program": (lambda pane: pane.change(program=Program("1/7", "job")), "has gone"),
    "cancel": (lambda pane: pane.simulation.feed(Cancel(pane.id)), "by the person"),
    "the rule is removed": (lambda pane: pane.simulation.reload(), "no longer in force"),
    "watch mode": (lambda pane: pane.change(mode_option="watch"), "only watches"),
}


@pytest.mark.parametrize("happen, reason", MEANWHILE.values(), ids=MEANWHILE)
def test_a_pending_answer_is_checked_again(happen, reason):
    simulation = Simulation(SLOW_YES)
    pane = simulation.pane()
    pane.print(QUESTION, then=1)
    happen(pane)
    simulation.wait(4.5)
    assert pane.typed == []
    assert reason in simulation.reasons("cancelled")[0]


def test_a_changed_rule_starts_over_and_an_unchanged_one_keeps_its_wait():
    simulation = Simulation(SLOW_YES)
    kept = simulation.pane()
    kept.print(QUESTION, then=3)
    simulation.reload(SLOW_YES | {"description": "only reworded"})
    simulation.wait(2.5)
    changed = simulation.pane()
    changed.print(QUESTION, then=3)
    simulation.reload(YES | {"do": [{"text": "n"}]})
    simulation.wait(9)
    assert (kept.typed, changed.typed) == (["y\r"], ["n\r"])


def test_a_prompt_seen_while_paused_is_answered_on_resume():
    simulation = Simulation(YES)
    pane = simulation.pane(paused=True)
    pane.print(QUESTION, then=30)
    assert (pane.typed, simulation.reasons("skip")) == ([], ['actions are paused; it would text "y"'])
    pane.change(paused=False)
    simulation.reload(YES)
    simulation.wait(1)
    assert pane.typed == ["y\r"]


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_crash_during_a_send_neither_loses_nor_repeats_it(moment):
    simulation = Simulation(YES)
    pane = simulation.pane(echoes=False)
    simulation.crash_at_send = moment
    pane.print(QUESTION, then=10)
    assert pane.typed == ["y\r"]


def test_saved_state_holds_no_secret_and_the_prompt_stays_answered():
    secret = "ghp_" + "a1B2" * 9
    simulation = Simulation(YES | {"do": [{"text": f"use {secret}"}]})
    pane = simulation.pane(echoes=False)
    pane.print(f"token {secret}: {QUESTION}", then=1)
    assert secret.encode() not in simulation.disk[pane.id]
    simulation.restart()
    simulation.wait(5)
    assert len(pane.typed) == 1


HAPPENINGS = [
    "ask",
    "repaint",
    "resize",
    "copy mode",
    "pause",
    "restart",
    "crash before",
    "crash after",
    "reload",
    "clock",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.sampled_from([YES, SLOW_YES, YES | {"cooldown": 3}]),
    st.booleans(),
    st.lists(st.tuples(st.sampled_from(HAPPENINGS), st.sampled_from([0, 0.002, 0.005, 0.05, 0.4, 3, 7])), max_size=25),
)
def test_each_question_is_answered_exactly_once_whatever_happens(rule, echoes, happenings):
    simulation = Simulation(rule, max_actions_per_minute=0)
    pane = simulation.pane(echoes=echoes)
    asked, read, echo = 0, [], pane.press
    pane.press = lambda text: (read.append(text), echo(text))
    for happening, pause in happenings:
        is_waiting = asked > len(read)
        if happening == "ask" and not is_waiting:
            asked += 1
            pane.print(f"\n{QUESTION}")
        elif happening == "repaint" and (is_waiting or (asked and not echoes)):
            pane.print(f"\r{QUESTION}")
        elif happening == "resize" and is_waiting:
            pane.width = 170 - pane.width
        elif happening == "copy mode":
            pane.change(in_mode=not pane.facts.in_mode)
        elif happening == "pause":
            pane.change(paused=not pane.facts.paused)
        elif happening == "restart":
            simulation.restart()
        elif happening.startswith("crash"):
            simulation.crash_at_send = happening.split()[1]
        elif happening == "reload":
            simulation.reload(rule, max_actions_per_minute=0)
        elif happening == "clock":
            simulation.wall_offset -= 86_400
        simulation.wait(pause)
        assert len(pane.typed) <= asked
    pane.change(in_mode=False, paused=False)
    simulation.reload(rule, max_actions_per_minute=0)
    simulation.wait(60)
    assert pane.typed == ["y\r"] * asked


@pytest.mark.parametrize("second, answers", [("Move b?", 2), ("Copy a? |", 1)], ids=["other words", "a spinner"])
def test_a_question_painted_over_another_is_new_if_its_words_are(second, answers):
    pane = Simulation(YES).pane(echoes=False)
    pane.print(f"Copy a? / {QUESTION}", then=1)
    pane.print(f"\r{second} {QUESTION}", then=1)
    assert len(pane.typed) == answers


def test_a_question_asked_again_after_a_resize_is_new():
    pane = Simulation(YES).pane(echoes=False)
    pane.print(QUESTION, then=5)
    pane.width = 50
    pane.print(f"\n{QUESTION}", then=1)
    assert len(pane.typed) == 2


def test_a_send_is_logged_even_if_the_pane_closes_at_once():
    simulation = Simulation(YES)
    pane = simulation.pane()
    pane.print(QUESTION, then=0.004)
    simulation.feed(Gone(pane.id))
    simulation.wait(1)
    assert (simulation.reasons("sent"), simulation.engine.pane_ids()) == ([None], [])


@pytest.mark.parametrize("restarts", [False, True], ids=["running", "restarted"])
def test_clearing_the_history_does_not_make_a_question_new(restarts):
    simulation = Simulation(YES)
    pane = simulation.pane(echoes=False)
    pane.print("a line\n" * 100 + QUESTION, then=1)
    pane.rows = pane.rows[-24:]
    simulation.restart() if restarts else simulation.feed(Noticed(pane.id))
    simulation.wait(5)
    assert pane.typed == ["y\r"]


def test_a_question_is_new_also_when_tmux_trims_a_full_history():
    simulation = Simulation(YES)
    pane = simulation.pane(echoes=False)
    pane.print(f"{QUESTION}\n" * 100 + QUESTION, then=1)
    pane.rows = pane.rows[10:]
    pane.print(f"\n{QUESTION}", then=5)
    assert pane.typed == ["y\r"] * 2


PAGES = {
    "another file": ("Next is shop.py, 10:00", 2),
    "another number in a name": ("Next is cart2.py, 10:00", 2),
    "only the clock": ("Next is cart1.py, 10:01", 1),
}


@pytest.mark.parametrize("page, answers", PAGES.values(), ids=PAGES)
def test_other_words_on_a_wiped_screen_make_a_question_new(page, answers):
    simulation = Simulation(YES)
    pane = simulation.pane(echoes=False)
    pane.print(f"\fNext is cart1.py, 10:00\n{QUESTION}", then=1)
    pane.print(f"\f{page}\n{QUESTION}", then=5)
    assert pane.typed == ["y\r"] * answers


@pytest.mark.parametrize("step", [{"text": "y"}, {"run": ["make"]}], ids=["typing", "running"])
def test_after_a_wait_the_rules_panes_must_still_fit(step):
    simulation = Simulation(YES | {"panes": {"window": "work"}, "do": [{"wait": 5}, step]})
    pane = simulation.pane()
    pane.print(QUESTION, then=1)
    pane.change(window="mine")
    simulation.wait(10)
    assert (pane.typed, simulation.outside) == ([], [])
    assert simulation.reasons("cancelled") == ["`panes.window` does not fit 'mine'"]


@pytest.mark.parametrize("wait", [[], [{"wait": 5}]], ids=["never saved", "saved while waiting"])
def test_what_was_done_while_nothing_could_be_saved_is_not_done_again(wait):
    simulation = Simulation(YES | {"do": [*wait, {"text": "y"}]})
    pane = simulation.pane(echoes=False)
    pane.print(QUESTION, then=1 if wait else 0)
    last_saved = dict(simulation.disk)
    simulation.wait(10)
    simulation.disk = last_saved
    simulation.restart(outdated=[pane.id])
    simulation.wait(10)
    assert pane.typed == ["y\r"]
    assert "left to you" in simulation.notices[0]
    pane.print(f"\n{QUESTION}", then=10)
    assert len(pane.typed) == 2


def test_a_programs_result_and_the_steps_after_it_outlast_the_pane():
    simulation = Simulation(
        {"id": "save", "match": {"contains": "crashed"}, "do": [{"run": ["a"]}, {"notify": "saved"}]}
    )
    pane = simulation.pane()
    pane.print("it crashed\n", then=1)
    simulation.feed(Gone(pane.id))
    simulation.feed(Finished(pane.id, simulation.outside[0].token))
    assert (simulation.notices, simulation.engine.next_due()) == (["saved"], None)
