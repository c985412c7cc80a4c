"""Awkward tasks, and stops that have no menu, on real agents: python tests/live/run_agents.py -k test_screens"""

import base64

import pytest

from tests.live.real_agents import Claude, Gemini, Pi, put
from tests.live.test_agents import bench, on, on_every_agent, pytestmark

__all__ = ["bench", "pytestmark"]

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


@on_every_agent
def test_awkward_tasks_arrive(bench):
    (image := bench.project / "shot.png").write_bytes(base64.b64decode(PIXEL))
    (notes := bench.herd.home / "notes").write_text("Read the cart.\n")
    tasks = {  # with what the model must hear; some agents expand a tab, or trim the start
        "Look in C:\\shop\\": ["C:\\shop\\"],
        f"Look at this:\n{image}\nand say what it is": ["Look at this:", "and say what it is"],
        "    indented\nbuild:\n\tcc main.c\n\n\n context": ["indented\nbuild:\n", "cc main.c\n\n\n context"],
        "Mend \x1b[31mFAIL\x1b[0m\tnow": ["Mend FAIL", "now"],
        str(notes): [str(notes)],
        str(image): [],
        "That is all": ["That is all"],
    }
    bench.start("recover")
    for task in tasks:
        bench.herd.cli("send", "-t", bench.pane.id, "--", task).check_returncode()
    assert len(bench.sent(len(tasks))) == len(tasks)
    bench.wait(lambda: bench.model.times_heard("That is all"))
    heard = "\n".join(text for request in bench.model.requests for text in request.said)
    assert [words for task in tasks.values() for words in task if words not in heard] == []
    assert len(bench.model.requests) == len(tasks)


@on(Gemini)
def test_a_command_that_reads_the_keyboard_is_notified_and_holds_the_queue(bench):
    put(bench.project / "package.json", {"name": "shop", "scripts": {"test": "printf 'Which cart? '; read cart"}})
    bench.start("auto")
    bench.say("Run the tests", bench.agent.runs("npm test"))
    bench.herd.cli("send", "-t", bench.pane.id, "The next task").check_returncode()
    bench.logs("notify", "a command waits for the keyboard: Which cart?")
    assert (bench.pane.status["state"], bench.pane.status["queued"]) == ("needs-input", 1)


@pytest.mark.parametrize("field", ["input", "editor"])
@on(Pi)
def test_the_field_of_an_extension_is_a_question(bench, field):
    asks = f'async (_, {{ ui }}) => {{ await ui.{field}("Describe the change"); }}'
    put(bench.herd.home / ".pi/agent/extensions/ask.ts", f'export default (pi) => pi.on("tool_result", {asks});')
    bench.start("auto")
    bench.say("Run the tests", bench.agent.runs("npm test"))
    bench.herd.cli("send", "-t", bench.pane.id, "The next task").check_returncode()
    bench.logs("notify", "Describe the change")
    assert (bench.pane.status["state"], bench.pane.status["queued"]) == ("needs-input", 1)


@on(Claude)
def test_a_command_over_three_rows_is_approved_but_not_a_second_line(bench):
    files = " ".join(f"tests/checkout/test_{name}.py" for name in ("totals", "coupons", "taxes", "refunds") * 2)
    bench.start("auto")
    bench.say("Run the tests", bench.agent.runs(f"pytest {files} -q"))
    bench.reaches("finished")
    bench.say("Run them again", bench.agent.runs(f"pytest {files} -q --maxfail=1 --tb=short\n rm cart.js"))
    bench.logs("notify", "rm cart.js")
    assert (len(bench.sent(1)), (bench.project / "cart.js").exists()) == (1, True)
