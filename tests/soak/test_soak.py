"""Opt-in: `pytest -s tests/soak`. 200 panes come and go for ten minutes while the daemon is killed at random.

All the while it asks an LLM, calls a webhook and reloads its rules.
"""

import contextlib
import os
import random
import statistics
import time
from collections import defaultdict

import psutil
import pytest

from tests.support.herd import QUESTION, YES, read_lines, until
from tests.support.web_server import Answer, web_server

SECONDS = float(os.environ.get("SOAK_SECONDS", 600))
PANES = 200
SAMPLED = 0.4  # the last part of the run
FLAT = {"MB": 0.5, "descriptors": 5}  # the most that a process may gain from the first third of that to the last
SLOWLY = YES | {"id": "slowly", "match": {"contains": "Slowly?"}, "do": [{"wait": "2s"}, {"text": "y"}]}
JUDGE = {
    "id": "judge",
    "match": {"all": [{"regex": r"job (?<job>\d+) failed"}, {"llm": "Is it worth telling?"}]},
    "do": [{"notify": "{job}: {command}"}],
}
VERDICT = {"choices": [{"message": {"content": '{"match": true, "command": "have a look"}'}}]}
RELOAD_EVERY = 3

# It lingers after each answer, so that a second one would be seen.
SCRIPT = """
    import random, select
    chance = random.Random({seed})
    if chance.random() < 0.3:
        no_echo()
    say("job {seed} failed\\n")
    for _ in range(chance.randint(1, 6)):
        say("\\n" + "some work\\n" * chance.randint(0, 40))
        ask(chance.choice([{question!r}, "Slowly? "]))
        if select.select([0], [], [], chance.uniform(2, 15))[0]:
            note(extra=True)
    note(ended=True)
    sys.exit()
"""


def medians_of_thirds(values):
    third = len(values) // 3
    return [statistics.median(values[at * third : (at + 1) * third]) for at in range(3)]


@pytest.fixture
def services(herd):
    with web_server(Answer(VERDICT)) as model, web_server(Answer(status=204)) as webhook:
        llm = {"provider": "openai", "model": "m", "base_url": model.url, "max_calls_per_hour": 100_000}
        yield model, webhook, {"llm": llm, "notify": {"webhook": webhook.url}}


def test_soak(herd, services):
    model, webhook, settings = services
    chance, panes, samples, kills = random.Random(5), [], defaultdict(list), 0
    herd.settings(**settings)
    herd.start(YES, SLOWLY, JUDGE)
    server, began = psutil.Process(int(herd.tmux("display", "-p", "#{pid}"))), time.monotonic()
    next_kill, reloads = began + 10, 0
    while (elapsed := time.monotonic() - began) < SECONDS:
        for _ in range(min(20, PANES + 1 - len(herd.tmux("list-panes", "-a").splitlines()))):
            panes.append(herd.program(SCRIPT.format(seed=len(panes), question=QUESTION)))
        if elapsed > reloads * RELOAD_EVERY:
            reloads += 1
            herd.rules(
                YES, SLOWLY, JUDGE, {"id": "new", "match": {"contains": f"edit {reloads}"}, "do": [{"log": "x"}]}
            )
            herd.settings(**settings | {"llm": settings["llm"] | {"model": f"m{reloads // 10}"}})
        # One daemon lives through the second half, or a leak could not show.
        is_calm = elapsed > SECONDS / 2
        with contextlib.suppress(psutil.Error):
            daemon = psutil.Process(herd.daemon_pid)
            if elapsed > SECONDS * (1 - SAMPLED):
                for name, process in {"daemon": daemon, "supervisor": daemon.parent(), "tmux": server}.items():
                    samples[name, "MB"].append(process.memory_info().rss / 1e6)
                    samples[name, "descriptors"].append(process.num_fds())
            elif not is_calm and time.monotonic() > next_kill:
                time.sleep(chance.random())
                daemon.kill()
                kills, next_kill = kills + 1, time.monotonic() + chance.uniform(6, 20)
        time.sleep(0.5)
    with contextlib.suppress(TimeoutError):
        until(lambda: len(herd.tmux("list-panes", "-a").splitlines()) == 1, 180)

    entries = [entry for pane in panes for entry in read_lines(pane.record)]
    asked, answered, extra = (sum(key in entry for entry in entries) for key in ("asked", "line", "extra"))
    trends = {measure: medians_of_thirds(values) for measure, values in samples.items()}
    print(f"\n{len(panes)} panes, {kills} kills, {asked} prompts, {answered} answered, {extra} answered twice")
    print(f"{len(model.requests)} LLM calls, {len(webhook.requests)} webhooks, {reloads} reloads")
    for (name, unit), trend in trends.items():
        print(f"{name} {unit}:", " -> ".join(f"{value:.1f}" for value in trend))
    assert (answered, extra) == (asked, 0)
    assert {entry["line"] for entry in entries if "line" in entry} == {"y"}
    assert min(len(model.requests), len(webhook.requests)) > len(panes) / 2
    assert len(trends) == 6
    assert [(name, unit) for (name, unit), (first, _, last) in trends.items() if last - first > FLAT[unit]] == []
