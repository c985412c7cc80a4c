import asyncio
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from herd_hooks.system.machine.processes import HAS_PROC
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import NoServerError, Tmux, TmuxError
from herd_hooks.system.tmux.client_process import ClientProcess
from tests.support.herd import until


def clients(herd, parent=None):
    """The tmux clients of this server that a process has started, and that still run."""
    children = (each.as_dict(["pid", "cmdline"]) for each in psutil.Process(parent).children())
    return [each["pid"] for each in children if str(herd.socket) in (each["cmdline"] or ())]


def start_spare(herd):
    batches, before = Batches(tmux := Tmux(herd.socket), tmux.server()), set(psutil.Process().children())
    batches.expect_script()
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


@pytest.fixture
def keeping(herd, monkeypatch):
    """Batches that keep their clients, and the list of the clients that they have started."""
    tmux, started, spawn = Tmux(herd.socket), [], os.posix_spawn
    if not HAS_PROC or tmux.server().version < (3, 3):
        pytest.skip("clients are kept only on Linux, from tmux 3.3 on")
    monkeypatch.setattr(os, "posix_spawn", lambda *given, **more: started.append(spawn(*given, **more)) or started[-1])
    return Batches(tmux, tmux.server(), keeps_clients=True), started


async def keep_one(batches):
    batches.expect_script()
    await batches.run("")


def test_scripts_in_a_row_share_a_few_clients_which_then_end(herd, keeping):
    batches, started = keeping

    async def run():
        descriptors = psutil.Process().num_fds()
        outputs = [await batches.run(f"kill-pane -t %999\ndisplay -p {n}") for n in range(100)]
        assert herd.tmux("list-clients") == ""
        await asyncio.to_thread(until, lambda: not clients(herd) and psutil.Process().num_fds() == descriptors)
        return outputs

    assert asyncio.run(run()) == [f"{n}\n" for n in range(100)]
    assert len(started) < 10


def test_a_lone_script_leaves_no_client_behind(keeping):
    batches, started = keeping
    asyncio.run(batches.run("display -p once"))
    assert os.waitstatus_to_exitcode(os.waitpid(started[0], 0)[1]) == 0


def test_a_kept_client_takes_scripts_and_outputs_larger_than_a_pipe(keeping):
    batches, started = keeping

    async def run():
        await keep_one(batches)
        return await batches.run("\n".join(f"display -p {n:0100}" for n in range(1500)))

    assert asyncio.run(run()).split() == [f"{n:0100}" for n in range(1500)]
    assert len(started) == 1


def test_a_script_that_waits_holds_up_no_other(keeping):
    batches, _ = keeping

    async def run():
        await keep_one(batches)
        waiting = asyncio.ensure_future(batches.run("wait-for go\ndisplay -p late"))
        await asyncio.sleep(0)
        return await batches.run("wait-for -S go\ndisplay -p early"), await waiting

    assert asyncio.run(run()) == ("early\n", "late\n")


def test_a_script_that_a_dead_client_never_read_runs_once_on_another(herd, keeping):
    batches, started = keeping

    async def run():
        await keep_one(batches)
        os.kill(started[0], signal.SIGKILL)
        until(lambda: not clients(herd))  # the event loop has not heard of it
        await batches.run("set -ga @runs x")

    asyncio.run(run())
    assert herd.tmux("show", "-gv", "@runs") == "x"


def test_a_script_that_a_dead_client_had_read_is_not_run_again(herd, keeping):
    batches, started = keeping

    async def run():
        await keep_one(batches)
        running = asyncio.ensure_future(batches.run("set -ga @runs x\nrun-shell 'sleep 2'"))
        await asyncio.to_thread(until, lambda: herd.tmux("show", "-gqv", "@runs"))
        os.kill(started[0], signal.SIGKILL)
        with pytest.raises(TmuxError):
            await running

    asyncio.run(run())
    assert herd.tmux("show", "-gv", "@runs") == "x"


def test_a_client_that_may_not_open_our_pipes_is_not_kept_again(herd, keeping, monkeypatch):
    batches, started = keeping
    monkeypatch.setattr(os, "getpid", lambda: 0)

    async def run():
        return [await batches.run(f"set -ga @runs {n}\ndisplay -p {n}") for n in range(5)]

    assert asyncio.run(run()) == [f"{n}\n" for n in range(5)]
    assert (herd.tmux("show", "-gv", "@runs"), len(started)) == ("01234", 5)


@pytest.mark.usefixtures("keeping")
def test_a_pipe_that_a_client_may_still_open_keeps_its_number(herd):
    async def run():
        argv = [*Tmux(herd.socket).argv, "source-file", "-"]
        client = ClientProcess(argv, {}, end=b"end\n")
        await client.run(b"display -p end\nwait-for go\n", 20, keep=True)
        pipe = Path(f"/proc/self/fd/{client._reader}")
        name = pipe.readlink()
        client.close()
        assert pipe.readlink() == name
        herd.tmux("wait-for", "-S", "go")
        return await asyncio.to_thread(os.waitpid, client.pid, 0), await asyncio.to_thread(
            until, lambda: not pipe.exists()
        )

    assert os.waitstatus_to_exitcode(asyncio.run(run())[0][1]) == 0


def test_a_kept_client_does_not_keep_a_killed_server(herd, keeping):
    batches, _ = keeping

    async def run():
        await keep_one(batches)
        herd.tmux("kill-server")
        until(lambda: not clients(herd))
        with pytest.raises(NoServerError):
            await batches.run("display -p hello")

    asyncio.run(run())


@pytest.mark.usefixtures("keeping")
def test_a_kept_client_ends_when_its_daemon_is_killed(herd):
    program = f"""if True:
        import asyncio, time
        from herd_hooks.system.tmux.batch import Batches, Tmux
        async def run():
            batches = Batches(tmux := Tmux({str(herd.socket)!r}), tmux.server(), keeps_clients=True)
            batches.expect_script()
            print(await batches.run(""), flush=True)
            time.sleep(60)
        asyncio.run(run())
    """
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as daemon:
        daemon.stdout.readline()
        kept = [psutil.Process(pid) for pid in clients(herd, daemon.pid)]
        daemon.kill()
    assert len(kept) == 1
    until(lambda: not kept[0].is_running() or kept[0].status() == psutil.STATUS_ZOMBIE)


@pytest.mark.parametrize("has_company", [True, False], ids=["with a capture", "alone"])
def test_a_rider_runs_once_and_leaves_a_capture_s_end_alone(herd, keeping, has_company):
    batches, _ = keeping
    herd.tmux("set-hook", "-g", "after-set-option", "display -p hooked")

    async def run():
        await keep_one(batches)
        riding = asyncio.create_task(batches.run_along("set -ga @ridden x"))
        await asyncio.sleep(0)
        output = await batches.query_bytes([["display", "-p", "screen"]], takes_riders=True) if has_company else b""
        await riding
        return output

    assert asyncio.run(run()) == (b"hooked\nscreen\n" if has_company else b"")
    assert herd.tmux("show", "-gv", "@ridden") == "x"
