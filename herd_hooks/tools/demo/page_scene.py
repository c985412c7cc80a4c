"""The tasks of `demo --web`: two agents work through a pool under their project's check, at a made-up cost."""

from pathlib import Path

import orjson

from herd_hooks.client import requests
from herd_hooks.client.asking import ask
from herd_hooks.rules.task_list import parse_list
from herd_hooks.system.tmux.client import Tmux
from herd_hooks.tools.demo.task_scene import CHECK, LIST, worker_command

_AGENTS = ("api", "storefront")
_MORE = ("Add a search by brand", "Page through long result lists", "Add alt texts to product photos")
_BUDGET = 10


def start(tmux: Tmux, folder: Path, pace: float) -> None:
    """`folder` holds the demo's config, and gets the project and the agents' records."""
    project, records = folder / "webshop", folder / "records"
    path = folder / "config/herd-hooks/settings.json"
    own = {"projects": {str(project): {"check": CHECK, "budget": _BUDGET}}}
    path.write_bytes(orjson.dumps(orjson.loads(path.read_bytes()) | own))
    ask(tmux.socket, requests.Refresh())
    for name in _AGENTS:
        (place := project / name).mkdir(parents=True)
        window = ("new-window", "-dn", name, "-c", str(place), "-e", f"CLAUDE_CONFIG_DIR={records}")
        tmux.run(*window, *worker_command(pace), str(records))
    ask(tmux.socket, requests.SendTasks([*reversed(parse_list(LIST)), *_MORE], project=str(project), tries=2))
