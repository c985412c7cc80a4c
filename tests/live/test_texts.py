"""Tasks that an agent's input box treats specially arrive all the same: python tests/live/run_agents.py -k awkward"""

import base64

from tests.live.test_agents import bench, on_every_agent, pytestmark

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
