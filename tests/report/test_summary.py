import json
import random
import tracemalloc
from pathlib import Path

import pytest

from herd_hooks.engine.events import Gone, Noticed, Rearm
from herd_hooks.engine.facts import Program
from herd_hooks.log.conversion import from_entry
from herd_hooks.log.entries import entry_epoch, iso
from herd_hooks.log.old_entries import with_facts
from herd_hooks.report.summary import summarise
from herd_hooks.store.history import read_history
from tests.support.simulation import Simulation

T0 = 1_772_452_800
FIRST, SECOND = f"100-{T0 - 50}", f"200-{T0 + 500}"
NEW_IN_SENT = {("sent", "question"), ("sent", "approves"), ("sent", "text")}


def entry(at, event, pane="%1", **more):
    place = {"session": "work", "agent": "claude", "server": FIRST}
    return {"time": iso(T0 + at), "event": event, "pane": pane, **place, **more}


def state(at, name, **more):
    return entry(at, "state", state=name, **more)


def daemon(at, reason, server=FIRST):
    return {"time": iso(T0 + at), "event": "daemon", "pane": None, "reason": reason, "server": server}


def asked(at, subject, question="q1", **more):
    return entry(at, "asked", **{"question": question, "kind": "permission", "subject": subject, **more})


def answered(at, by="cli", question="q1", **more):
    return entry(at, "answered", question=question, by=by, **more)


def as_last_release(entries):
    new = {"job", "trigger", "is_gone", "is_declared", "words", "change"}
    return [
        {key: value for key, value in each.items() if key not in new and (each["event"], key) not in NEW_IN_SENT}
        for each in entries
        if each["event"] != "answering"
    ]


def as_released(entries):
    """As the first release would have written them."""
    kept = (each for each in as_last_release(entries) if each["event"] not in ("asked", "answered", "turn", "closed"))
    new = {"subject", "folder", "server", "index", "branch"}
    return [
        {key: value for key, value in each.items() if key not in new and (key != "agent" or each["event"] == "state")}
        for each in kept
    ]


def records(entries):
    return (from_entry(each, entry_epoch(each)) for each in entries)


def report(*entries, since=None, until=None, now=None):
    return summarise(records(with_facts(entries)), *(None if at is None else T0 + at for at in (since, until, now)))


def only(*entries, **times):
    (pane,) = report(*entries, **times)["panes"]
    return pane


def column(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def logged(simulation):
    return [each | {"time": iso(each["time"])} for each in simulation.log]


@pytest.fixture
def night():
    simulation = Simulation(default_mode="auto")
    agent = simulation.agent()
    for _ in range(2):
        agent.draw(100, is_working=True)
        agent.ask_to_run("npm test", 5)
    agent.replies.append("● The cart is mended.")
    agent.say("∷ API Error: 529 Overloaded", 100)
    agent.draw(10, is_working=True)
    agent.ask_to_run("rm -rf build", 600)
    agent.draw(50, menu=None)
    return simulation, agent


def test_it_tells_what_the_engine_did(night):
    told = summarise(records(logged(night[0])))
    (pane,) = told["panes"]
    assert pane["approved"] == [{"subject": "npm test", "count": 2}]
    assert (pane["resumed"], pane["typed"]) == ([{"rule": "resume-error", "count": 1}], [])
    assert column(pane["left_to_you"], "subject", "outcome", "by") == [("rm -rf build", "answered", "pane")]
    assert pane["waited"] == pytest.approx(600, abs=2)
    assert pane["seconds"]["needs-input"] == pytest.approx(600, abs=3)
    assert column(told["needed_you"], "subject", "count") == [("rm -rf build", 1)]


def test_the_same_night_in_the_first_releases_words(night):
    told = report(*as_released(logged(night[0])))
    (pane,) = told["panes"]
    assert (pane["agent"], pane["folder"]) == ("claude", None)
    assert pane["approved"] == [{"subject": "Do you want to proceed?", "count": 2}]
    assert (pane["resumed"], pane["typed"]) == ([{"rule": "resume-error", "count": 1}], [])
    assert column(pane["left_to_you"] + told["needed_you"], "subject") == [("rm -rf build",)] * 2
    assert pane["waited"] == pytest.approx(600, abs=2)


def test_a_task_that_passes_over_a_question_is_no_rules_typing():
    simulation = Simulation()
    agent = simulation.agent()
    agent.replies.append("● The schema is ready. Should I run the migration?")
    for text in ("one", "two"):
        simulation.send(agent, text)
    simulation.wait(20)
    simulation.feed(Rearm(agent.id))
    simulation.wait(5)
    (pane,) = summarise(records(logged(simulation)))["panes"]
    assert (agent.messages, pane["typed"]) == (["one", "two"], [])


def test_a_released_log():
    lines = (Path(__file__).parents[1] / "data/version-1/log.jsonl").read_text().splitlines()
    (pane,) = report(*map(json.loads, lines))["panes"][-1:]
    assert (pane["pane"], pane["left_to_you"]) == ("%1", [])
    assert pane["approved"] == [{"subject": "Continue? [y/n]", "count": 1}]


def test_an_agents_time_ends_when_it_exits_or_its_pane_closes():
    simulation = Simulation()
    exits, closes = simulation.agent(), simulation.agent()
    exits.ask_to_run("make")
    closes.ask_to_run("make", 100)
    exits.change(program=Program("2/2", "bash", kind="shell"))
    exits.draw(menu=None)
    simulation.feed(Gone(closes.id))
    simulation.wait(1000)
    panes = summarise(records(logged(simulation)), now=simulation.steady + simulation.wall_offset)["panes"]
    assert [pane["ended"]["how"] for pane in panes] == ["exited", "closed"]
    assert [round(sum(pane["seconds"].values()), -1) for pane in panes] == [100, 100]
    assert [len(pane["left_to_you"]) for pane in panes] == [1, 1]


def test_an_agent_whose_mode_is_off_is_not_said_to_work_on():
    simulation = Simulation()
    agent = simulation.agent()
    for mode in ("", "off", ""):
        agent.change(mode_option=mode)
        simulation.feed(Noticed(agent.id, streamed=True))
        agent.draw(100, is_working=True)
    (pane,) = summarise(records(logged(simulation)), now=simulation.steady + simulation.wall_offset)["panes"]
    assert [pane["seconds"][each] for each in ("working", "unknown")] == pytest.approx([200, 100], abs=2)


def test_what_began_before_since_counts_from_then():
    early = [state(0, "working"), asked(1, "ls", "q0"), answered(2, "rule", "q0", approves=True, subject="ls")]
    pane = only(*early, asked(10, "make"), state(10, "needs-input"), since=100, now=160)
    assert (pane["seconds"], pane["waited"], pane["approved"]) == ({"needs-input": 60}, 60, [])
    assert pane["timeline"] == [{"state": "needs-input", "start": iso(T0 + 100), "end": iso(T0 + 160), "seconds": 60}]
    assert column(pane["left_to_you"], "subject", "time", "outcome") == [("make", iso(T0 + 10), "open")]
    assert report(*early, entry(20, "closed"), since=100, now=160)["panes"] == []


def test_until_cuts_a_state_short():
    assert only(state(0, "working"), state(100, "idle"), until=40, now=500)["seconds"] == {"working": 40}


@pytest.mark.parametrize(
    ("between", "working", "reason"),
    [
        ([daemon(100, "stopped"), daemon(400, "started")], 200, "the daemon stopped"),
        ([entry(30, "log"), daemon(400, "started")], 130, "the daemon was killed"),
        ([daemon(400, "restarted: the last daemon crashed")], 500, "the daemon crashed"),
    ],
)
def test_time_without_a_daemon_is_nobodys(between, working, reason):
    told = report(daemon(0, "started"), state(0, "working"), *between, state(400, "working"), now=500)
    assert column(told["panes"], "seconds") == [({"working": working},)]
    assert column(told["unwatched"], "seconds", "reason") == [(500 - working, reason)]


def test_nothing_is_said_of_the_time_after_the_last_entry_unless_a_daemon_runs():
    told = report(state(0, "working"), entry(30, "log"))
    assert (told["until"], told["is_watched"], told["panes"][0]["seconds"]) == (iso(T0 + 30), False, {"working": 30})


def test_a_question_that_outlives_the_daemon_is_one():
    before = [asked(0, "make"), state(0, "needs-input"), daemon(10, "stopped"), daemon(100, "started")]
    pane = only(*before, state(100, "needs-input"), answered(130, approves=False), state(130, "idle"), now=200)
    assert column(pane["left_to_you"], "outcome", "waited") == [("refused", 40)]


def test_an_agent_that_went_while_no_daemon_ran():
    pane = only(asked(0, "make"), state(0, "needs-input"), daemon(10, "stopped"), daemon(100, "started"), now=900)
    assert (pane["ended"]["how"], pane["state"], pane["waited"]) == ("gone", None, 10)
    assert column(pane["left_to_you"], "outcome") == [("gone",)]


@pytest.mark.parametrize("release", [list, as_released])
@pytest.mark.parametrize("end", ["tmux has ended", "stopped"])
def test_a_later_servers_pane_is_another(release, end):
    later = [daemon(600, "started", SECOND), state(600, "idle", server=SECOND, session="new")]
    panes = report(*release([state(0, "working"), daemon(100, end), *later]), now=650)["panes"]
    assert column(panes, "pane", "seconds") == [("%1", {"working": 100}), ("%1", {"idle": 50})]


@pytest.mark.parametrize(("server", "blocks"), [(FIRST, 1), (SECOND, 2)])
def test_an_upgrade_keeps_a_pane_of_the_same_server(server, blocks):
    before = as_released([state(0, "working"), daemon(100, "upgraded")])
    told = report(*before, daemon(600, "started", server), state(600, "idle", server=server), now=650)
    assert len(told["panes"]) == blocks


def test_each_agent_of_a_pane_has_its_own_block():
    again = [state(10, "exited", agent=None), state(15, "idle", agent=None), state(20, "working")]
    panes = report(state(0, "working"), *again, state(30, "working", agent="codex"), now=100)["panes"]
    assert column(panes, "agent", "seconds") == [("claude", {"working": 20}), ("codex", {"working": 70})]


def test_a_closing_question_waits_though_the_agent_is_idle_and_two_count_once():
    both = [asked(10, None, kind="closing", text="Shall I?"), asked(20, None, "q2", kind="ask", text="Which?")]
    pane = only(state(0, "idle"), *both, answered(50, answer="go"), answered(60, question="q2"), now=100)
    assert (pane["waited"], column(pane["waits"], "seconds")) == (50, [(50,)])
    assert column(pane["left_to_you"], "subject", "answer") == [("Shall I?", "go"), ("Which?", None)]


def test_a_dialog_that_a_rule_is_waiting_out_is_not_left_to_you():
    waits = [asked(0, None, kind="limit"), entry(0, "start", rule="r", reason="on prompt"), entry(0, "wait", rule="r")]
    assert only(*waits, state(0, "rate-limited"), now=100)["left_to_you"] == []
    done = [entry(90, "sent", rule="r", ok=True), answered(90, "rule", rule="r", kind="limit")]
    assert only(*waits, *done)["resumed"] == [{"rule": "r", "count": 1}]


def test_answers_and_messages_whose_beginning_was_rotated_away():
    sent = entry(90, "sent", message="m", sent='text "next"', ok=True)
    pane = only(entry(0, "log"), answered(80, waited=500, subject="make", approves=True), sent)
    assert column(pane["left_to_you"], "subject", "outcome", "waited") == [("make", "approved", 80)]
    assert column(pane["queue"], "text", "outcome") == [("next", "sent")]


def test_the_queue_the_turns_and_a_death():
    pane = only(
        state(0, "working"),
        *(entry(1, "queued", message=name, text=name) for name in "abc"),
        entry(10, "turn", ending="done", seconds=10, reason="All pass."),
        entry(11, "sent", message="a", ok=True),
        entry(12, "cancelled", message="b"),
        entry(20, "notify", about="death", text="claude stopped in mid-turn", agent=None),
        entry(20, "notify", about="dropped", message="c", agent=None),
        state(21, "exited", agent=None),
    )
    assert column(pane["queue"], "text", "outcome") == [("a", "sent"), ("b", "removed"), ("c", "dropped")]
    assert (column(pane["turns"], "ending"), pane["last_words"]) == ([("done",)], "All pass.")
    assert column(pane["troubles"], "text") == [("claude stopped in mid-turn",)]


def test_a_clock_that_is_set_back_counts_no_time_twice():
    pane = only(state(0, "working"), state(100, "idle"), state(40, "working"), state(120, "idle"), now=130)
    assert pane["seconds"] == {"working": 120, "idle": 10}


def test_damaged_entries_never_stop_it(night, tmp_path):
    entries, chance = as_last_release(logged(night[0])), random.Random(1)
    for _ in range(100):
        odd = chance.choice([None, 7, [], {"a": 1}, "", "9999-12-31T23:59:59", True, -1e300])
        damaged = [each | {chance.choice([*each, "server", "message", "about"]): odd} for each in entries]
        (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, damaged)))
        assert json.dumps(summarise(read_history(tmp_path)))


def test_the_last_releases_log_gives_the_same_report(night):
    assert report(*as_last_release(logged(night[0]))) == summarise(records(logged(night[0])))


def test_no_fact_comes_from_a_sentence_or_from_chatter(night):
    def facts(entries):
        (pane,) = summarise(records(entries))["panes"]
        return pane | {"left_to_you": [each | {"reason": None} for each in pane["left_to_you"]]}

    entries = logged(night[0])
    bare = [each | {"reason": None} for each in entries if from_entry(each, 0).event.shelf != "chatter"]
    assert facts(bare) == facts(entries)


@pytest.mark.parametrize("by", ["rule", "cli"])
@pytest.mark.parametrize("first", [asked(1, "make", "q2"), state(1, "exited", agent=None)], ids=["dialog", "exit"])
def test_an_approval_that_is_logged_after_what_followed_it(by, first):
    pane = only(asked(0, "ls"), first, answered(1, by, approves=True, kind="permission", subject="ls"), now=9)
    left = [each["outcome"] for each in pane["left_to_you"] if each["subject"] == "ls"]
    assert (column(pane["approved"], "subject"), left) == (([("ls",)], []) if by == "rule" else ([], ["approved"]))


@pytest.mark.parametrize(
    ("then", "is_approved"),
    [
        ([], True),
        ([daemon(600, "started", SECOND)], True),
        ([daemon(2, "restarted"), answered(3, "rule", approves=True, subject="ls")], True),
        ([daemon(2, "restarted"), answered(3, "pane")], False),
        ([entry(2, "cancelled", job=4), daemon(3, "stopped")], False),
    ],
)
def test_an_approval_whose_daemon_died_as_its_key_left(then, is_approved):
    answering = entry(1, "answering", question="q1", by="rule", approves=True, subject="ls", job=4)
    pane = only(asked(0, "ls"), answering, *then)
    assert (column(pane["approved"], "count"), len(pane["left_to_you"])) == (([(1,)], 0) if is_approved else ([], 1))


def test_entries_that_change_nothing_take_no_memory():
    def peak(count):
        tracemalloc.start()
        summarise(records(entry(at, "skip", rule="r") for at in range(count)))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(3000) < peak(100) + 50_000
