from pathlib import Path

import pytest

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from tests.support.herd import YES, Herd, until
from tests.web.browsing import Browser, Served

TELL = {"id": "tell", "on": "prompt", "match": {"contains": "Name?"}, "do": [{"notify": "it asks"}]}


def pytest_collection_modifyitems(items):
    """Idle workers take tests from the end of a queue, which would start a browser in each."""
    items.sort(key=lambda item: item.path.parent != Path(__file__).parent)


@pytest.fixture(scope="package")
def shared_herd():
    with Herd() as herd:
        herd.start(YES, TELL)
        yield herd


@pytest.fixture
def herd(shared_herd):
    """One daemon serves all the tests here, and each takes its panes, stops and tasks away."""
    yield shared_herd
    shared_herd.tmux("kill-window", "-at", "main:0")
    until(lambda: len(shared_herd.status()["panes"]) == 1)
    for stop in shared_herd.status()["questions"]:  # such as that of an agent which was at work
        ask(shared_herd.socket, requests.Answer(stop["id"], "cli", {"option": stop["options"][-1]}))
    if pooled := [each["id"] for each in shared_herd.status()["queue"]]:
        ask(shared_herd.socket, requests.Dequeue(pooled))


@pytest.fixture(scope="package")
def served(shared_herd):
    with Served(shared_herd) as served:
        yield served


@pytest.fixture(scope="package")
def shared_browser():
    with Browser() as browser:
        yield browser


@pytest.fixture
def browser(shared_browser):
    yield shared_browser
    shared_browser.open("about:blank")
    assert shared_browser.faults() == []
