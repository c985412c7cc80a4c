import asyncio
import sys

from herd_hooks.system.machine.child import run_child

CHATTY = """
import os, stat, sys
sys.stderr.write("x" * 2_000_000 + "the end")
print(stat.S_ISFIFO(os.fstat(2).st_mode) or stat.S_ISSOCK(os.fstat(2).st_mode))
"""


def test_only_the_end_of_the_errors_is_kept_and_none_of_them_on_disk():
    done = asyncio.run(run_child([sys.executable, "-IS", "-c", CHATTY], max_bytes=100, keeps_background=True))
    assert (done.status, done.stdout) == (0, b"True\n")
    assert done.stderr == b"x" * 93 + b"the end"
