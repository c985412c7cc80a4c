"""What has made the daemon larger by megabytes before. `python -m tests.benchmarks` measures its size."""

import re
import subprocess
import sys
from pathlib import Path

import herd_hooks
from herd_hooks.daemon import lean
from tests.support.herd import until

LARGE = {"ssl", "httpx", "rich", "textual", "click", "genai_prices", "starlette", "apprise", "anyio._backends"}


def test_the_daemon_watches_its_config_without_a_library_that_only_some_features_need(tmp_path):
    program = f"""if True:
        import runpy, sys, threading
        try:
            runpy.run_module("herd_hooks.daemon.worker", run_name="__main__")
        except ValueError:  # it has no arguments
            pass
        import asyncio
        from herd_hooks.system.machine.watching import watch_folders
        (stop := threading.Event()).set()
        async def watch():
            return [paths async for paths in watch_folders([{str(tmp_path)!r}], stop, debounce=1, step=1)]
        asyncio.run(watch())
        print(*sys.modules)
        import ssl  # it is still there for a notification
    """
    modules = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "herd_hooks.daemon.driver" in modules and not modules & LARGE


def test_no_field_repeats_a_unicode_class_a_counted_number_of_times():
    """pydantic compiles `\\w{1,60}` to 7 MB. Write `[A-Za-z0-9_]`, or use `max_length`."""
    costly = re.compile(r"pattern=.*(?:\\w|\[[^\]]*\\w[^\]]*\])\{\d*,?\d\d")
    sources = Path(herd_hooks.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if costly.search(path.read_text(encoding="utf-8"))] == []


def test_the_variables_that_keep_it_small_do_not_reach_a_rule_s_program(herd):
    listing = ["sh", "-c", 'cd "$HOME" && env >list && mv list variables']
    herd.start({"id": "env", "match": {"contains": "show them"}, "do": [{"run": listing}]})
    herd.program("say('show them\\n')")
    until((herd.home / "variables").exists)
    names = {line.partition("=")[0] for line in (herd.home / "variables").read_text().splitlines()}
    assert "PATH" in names and not names & lean.VARIABLES.keys()
