import asyncio
import os

import psutil

from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import Tmux
from tests.support.herd import until


def start_spare(herd):
    batches, before = Batches(tmux := Tmux(herd.socket), tmux.server()), set(psutil.Process().children())
    batches.start_spare()
    (spare,) = set(psutil.Process().children()) - before
    return batches, spare


def test_a_spare_client_runs_the_next_script(herd):
    async def run():
        batches, spare = start_spare(herd)
        return await batches.run("display -p hello"), spare, batches

    output, spare, batches = asyncio.run(run())
    assert output == "hello\n"
    until(lambda: batches.reap() or not spare.is_running())


def test_an_unused_spare_client_ends_by_itself(herd):
    async def run():
        return await asyncio.to_thread(os.waitpid, start_spare(herd)[1].pid, 0)

    assert os.waitstatus_to_exitcode(asyncio.run(run())[1]) == 0
