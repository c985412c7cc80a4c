import asyncio
import json

import pytest

from herd_hooks.daemon.committer import Committer
from herd_hooks.daemon.hosts.unconfirmed import UnconfirmedRequests
from herd_hooks.store.database import Store, read_store
from herd_hooks.store.unconfirmed import Unconfirmed, read_unconfirmed

ANSWER = {"host": "build", "pane": "%1", "about": "q00000001", "limit": 5.5, "by": "cli", "yes": False, "option": None}
TASK = ANSWER | {"about": "m00000001", "by": None, "yes": None}


def in_a_daemon(folder, work):
    async def run():
        committer = Committer(Store(folder))
        try:
            return work(UnconfirmedRequests(committer))
        finally:
            committer.close()

    return asyncio.run(run())


def test_the_last_releases_file_is_imported(tmp_path):
    (tmp_path / "hosts.json").write_text(json.dumps({"version": 1, "doubts": [ANSWER, TASK]}))
    assert in_a_daemon(tmp_path, lambda requests: requests.open) == [Unconfirmed(**ANSWER), Unconfirmed(**TASK)]
    assert not (tmp_path / "hosts.json").exists()


@pytest.mark.parametrize("content", ["{", "[]", '{"version": 2}', '{"version": 1, "doubts": [{"host": "a"}]}'])
def test_a_file_that_cannot_be_read_is_set_aside(tmp_path, content):
    (tmp_path / "hosts.json").write_text(content)
    assert in_a_daemon(tmp_path, lambda requests: requests.open) == []
    assert (tmp_path / "hosts.json.unreadable").read_text() == content


def test_a_request_is_stored_before_it_leaves_and_until_it_is_settled(tmp_path):
    def add(requests):
        requests.add(Unconfirmed(**ANSWER))
        requests.add(Unconfirmed(**TASK))
        with read_store(tmp_path) as db:
            return read_unconfirmed(db)

    assert in_a_daemon(tmp_path, add) == [Unconfirmed(**ANSWER), Unconfirmed(**TASK)]
    in_a_daemon(tmp_path, lambda requests: requests.remove(Unconfirmed(**ANSWER)))
    assert in_a_daemon(tmp_path, lambda requests: requests.open) == [Unconfirmed(**TASK)]
