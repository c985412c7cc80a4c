"""`output` rules fire once for each occurrence."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herd_hooks.engine.events import Gone, Noticed, Output, Skipped
from herd_hooks.engine.facts import Program
from tests.support.herd import QUESTION, YES
from tests.support.simulation import PlainPane, Simulation


def logging(match, **more):
    return {"id": "seen", "match": match, "do": [{"log": "{match}"}], **more}


JOB = {"regex": r"job (\d+)"}
SOBER = {"all": [JOB, {"not": {"contains": "dry run"}}]}
BLOCK = {"regex": r"BEGIN\n(.*)\nEND"}
CASES = {
    "each line": (JOB, ["job 1\njob 1\n"], ["job 1", "job 1"]),
    "two in a line": (JOB, ["job 1, job 2\n"], ["job 1", "job 2"]),
    "scrolled away": (JOB, ["job 1\n" + "noise\n" * 500], ["job 1"]),
    "no newline yet, then its newline": (JOB, ["job 1 ", 1, "is done\n"], ["job 1"]),
    "a pause does not shorten a capture": (JOB, ["job 1", 0.2, "23\n"], ["job 123"]),
    "a line that never ends": (JOB, ["job 12"], ["job 12"]),
    "a growing line": ({"regex": "copying.*"}, ["copying", 1, " a", 1, " b\n"], ["copying"]),
    "a repainted line": (JOB, ["job 1 |", 0.5, "\rjob 1 /", 0.5, "\rjob 2 -\n"], ["job 1", "job 2"]),
    "not, in the same burst": (SOBER, ["job 1\n", 0.01, "dry run\n"], []),
    "not, in an earlier burst": (SOBER, ["dry run\n", 1, "job 1\n"], ["job 1"]),
    "all, over two lines": ({"all": [JOB, {"contains": "failed"}]}, ["job 1\nit failed\n"], ["job 1"]),
    "any": ({"any": [JOB, {"contains": "job"}, {"exact": "ok"}]}, ["job 1\n  ok \nok then\n"], ["job 1", "ok"]),
    "only not": ({"not": {"contains": "ok"}}, ["a\nb\n", 1, "c\nok\n"], ["a"]),
    "across lines and pauses": (BLOCK, ["BEGIN\n", 1, "x\n", 1, "END\n", 1, "more\n"], ["BEGIN\nx\nEND"]),
    "whitespace stays within a line": ({"regex": r"a\s+b"}, ["a\nb\n"], []),
}


@pytest.mark.parametrize("match, script, matched", CASES.values(), ids=CASES)
def test_occurrences(match, script, matched):
    simulation = Simulation(logging(match))
    pane = simulation.pane()
    for step in [*script, 2]:
        pane.print(step) if isinstance(step, str) else simulation.wait(step)
    assert simulation.matches() == matched


def test_lines_repainted_from_above_are_not_new():
    simulation = Simulation(logging(JOB))
    pane = simulation.pane()
    for frame in range(5):
        simulation.feed(Output(pane.id, b"job 1 is up\r\nwaiting %d\r\n\x1b[2A" % frame))
        simulation.wait(0.5)
    assert simulation.matches() == ["job 1"]


TEXTS = [
    "job ",
    "12",
    "3",
    " ",
    "\r\n",
    "\r",
    "\x1b[1m",
    "\x1b[2A",
    "dry run",
    "继续",
    "BEGIN\r\n",
    "\r\nEND",
    "x" * 50,
]
SPLIT_RULES = [
    logging(JOB),
    logging(SOBER, id="sober"),
    logging(BLOCK, id="block"),
    logging({"regex": ".续$"}, id="end"),
]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(TEXTS), max_size=40), st.integers(1, 9))
def test_any_split_of_the_bytes_gives_the_same_matches(texts, size):
    data = "".join(texts).encode()

    def matches(chunks):
        simulation = Simulation(*SPLIT_RULES)
        pane = simulation.pane()
        for chunk in chunks:
            simulation.feed(Output(pane.id, chunk))
            simulation.wait(0.001)
        simulation.wait(2)
        return sorted((entry["rule"], entry["matched"]) for entry in simulation.log if entry["event"] == "match")

    assert matches(data[at : at + size] for at in range(0, len(data), size)) == matches([data])


@pytest.mark.parametrize("text", ["the build failed", "again"], ids=["holds the pattern", "is the pattern"])
def test_a_rule_does_not_feed_on_its_echo(text):
    simulation = Simulation({"id": "loop", "match": {"regex": "failed|again"}, "do": [{"text": text}]})
    pane = simulation.pane()
    pane.print("step 1 failed\n", then=1)
    pane.print(f"you said: {text}\n", then=10)
    assert pane.typed == [f"{text}\r"]
    pane.print("step 2 failed\n", then=1)
    assert len(pane.typed) == 2


def test_a_pane_that_shows_our_log_is_ignored():
    simulation = Simulation(logging(JOB), YES)
    simulation.pane(program=Program("1/1", "herd-hooks", "viewer")).print(f"match job 1\n{QUESTION}", then=2)
    assert simulation.matches() == []


def test_an_agent_is_matched_on_new_lines_only():
    simulation = Simulation(logging({"contains": "cart"}))
    agent = simulation.agent()
    for _ in range(20):
        agent.draw(0.2)
    agent.draw(2, draft="about the cart")
    assert simulation.matches() == []
    agent.say("● The cart has a bug.", then=2)
    agent.draw(2, width=100)
    assert simulation.matches() == ["cart"]


def test_the_last_words_of_a_pane_are_matched():
    simulation = Simulation({"id": "crash", "match": {"contains": "panic"}, "do": [{"notify": "it crashed"}]})
    pane = simulation.pane()
    pane.print("panic: oh no")
    simulation.feed(Gone(pane.id))
    assert simulation.notices == ["it crashed"]


def test_a_slow_pattern_is_told_and_its_negation_blocks_the_send():
    slow = {"regex": r"(?=a)(a|aa)+\1$"}
    simulation = Simulation(YES | {"match": {"all": [YES["match"], {"not": slow}]}}, YES | {"id": "next"})
    pane = simulation.pane()
    pane.print(f"{'a' * 90}!\n{QUESTION}", then=5)
    assert pane.typed == []
    assert "too slow" in simulation.reasons("error")[0]


def test_skipped_bytes_are_logged_as_a_gap_and_join_no_match():
    simulation = Simulation(logging(JOB))
    pane = simulation.pane()
    pane.print("job ")
    simulation.feed(Skipped(pane.id, 5_000_000))
    pane.print("7\njob 8\n", then=1)
    assert (simulation.reasons("gap"), simulation.matches()) == (
        ["5,000,000 bytes came too fast to be matched"],
        ["job 8"],
    )


def test_an_endless_line_takes_bounded_memory():
    simulation = Simulation(logging(JOB))
    pane = simulation.pane()
    for _ in range(100):
        simulation.feed(Output(pane.id, b"x" * 10_000))
    stream = simulation.engine._panes[pane.id].stream
    assert len(stream.piece) + stream.ring.end - stream.ring.start < 64_000


def test_a_missing_variable_sends_nothing_and_a_capture_cannot_overwrite_context():
    pattern = {"regex": r"in (?<session>\w+)(?<rest> twice)?"}
    rules = [
        {"id": name, "match": pattern, "do": [{"text": "go"}, {"text": f"{{{name}}}"}]} for name in ("rest", "session")
    ]
    simulation = Simulation(*rules)
    pane = simulation.pane()
    pane.print("in hostile\n", then=2)
    assert pane.typed == ["go\r", "main\r"]
    assert "{rest} has no value" in simulation.reasons("error")[0]


def test_a_mode_that_was_just_set_sees_the_output_that_follows():
    simulation = Simulation(logging(JOB, id="always"), files={"modes/mine.json": {"rules": [logging(JOB)]}})
    pane = simulation.pane()
    pane.print("job 1\n", then=2)
    pane.change(mode_option="mine")
    pane.print("job 2\n", then=2)
    assert simulation.matches() == ["job 1", "job 2", "job 2"]


def test_a_path_may_begin_with_the_home_folder():
    simulation = Simulation(logging(JOB, panes={"path": "~/work/*"}))
    for path in (f"{simulation.config.home}/work/shop", "/work/shop"):
        simulation.pane(path=path).print(f"job {len(simulation.panes)}\n", then=1)
    assert simulation.matches() == ["job 1"]


@pytest.mark.parametrize(("is_new", "expected"), [(True, ["job 1"]), (False, [])], ids=["new", "attached later"])
def test_a_new_pane_s_full_screen_is_news_though_its_capture_comes_before_its_bytes(is_new, expected):
    simulation = Simulation(logging(JOB))
    pager = simulation.panes["%0"] = PlainPane(simulation, "%0", alternate=True)
    pager.rows = ["job 1", ""]
    simulation.feed(Noticed(pager.id, streamed=True, is_new=is_new))
    simulation.wait(0.1)
    simulation.feed(Output(pager.id, b"job 1\r\n"))
    simulation.wait(3)
    assert simulation.matches() == expected


def test_a_pager_s_first_screen_is_news_though_its_capture_comes_before_its_bytes():
    simulation = Simulation(logging(JOB))
    pane = simulation.pane()
    pane.rows = ["job 1", ""]
    pane.change(alternate=True)
    simulation.feed(Noticed(pane.id))
    simulation.wait(0.1)
    simulation.feed(Output(pane.id, b"job 1\r\n"))
    simulation.wait(3)
    assert simulation.matches() == ["job 1"]


def test_a_pager_s_first_screen_counts_once_though_its_bytes_come_with_an_older_capture():
    simulation = Simulation(logging(JOB))
    pane = simulation.pane()
    pane.print("job 1\n", then=0.01)
    pane.change(alternate=True)
    simulation.wait(3)
    assert simulation.matches() == ["job 1"]
