"""What a long history costs the commands that read it."""

import statistics
import subprocess
import time

from herd_hooks.log import events as logged
from herd_hooks.store.log_writer import write_events
from herd_hooks.system.machine.places import state_dir
from tests.support.herd import Herd

DAY = 86_400
APPROVALS_A_DAY = 200
COMMANDS = {
    "report": ("report", "--json"),
    "report --since 8h": ("report", "--json", "--since", "8h"),
    "tail": ("tail", "--no-follow"),
    "status": ("status",),
}


def _approval(number):
    """The events of one approved command, and of the turn around it."""
    dialog = {"question": f"q{number}", "kind": "permission", "text": "Proceed?", "subject": f"ls src/{number % 50}"}
    job, yes = {"rule": "approve", "job": number}, {"by": "rule", "answer": "Yes", "approves": True}
    return (
        logged.State("it shows work", state="working"),
        logged.Asked(**dialog),
        logged.Start("on prompt", rule="approve"),
        logged.Match(rule="approve", matched="Proceed?"),
        logged.Dispatch('choose "Yes"', rule="approve"),
        logged.Answering(**dialog, **job, **yes),
        logged.Sent(sent='choose "Yes"', ok=True, subject=dialog["subject"], question=dialog["question"], **job),
        logged.Answered(**dialog, **job, **yes, truncated=False, project="/srv/shop", waited=0.1),
        logged.State("its input box is empty", state="idle"),
        logged.Turn("Done.", ending="done", seconds=60, words="Done."),
    )


def _records(days):
    began = time.time() - days * DAY
    for number in range(days * APPROVALS_A_DAY):
        place = logged.Place(f"%{number % 4}", "work", "agents", "1.0", "claude", "/srv/shop", "main", True)
        for at, event in enumerate(_approval(number)):
            passed = number * DAY / APPROVALS_A_DAY + at
            yield logged.Record(began + passed, event, place, passed, f"7-{began:.0f}")


def _milliseconds(herd, arguments):
    began = time.perf_counter()
    argv = ["herd-hooks", "-S", herd.socket, *arguments]
    subprocess.run(argv, env=herd.environment, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - began) * 1000


def history(rounds=5):
    """Each command over 9 days and over 90, in turns."""
    with Herd() as short, Herd() as long:
        for herd, days in ((short, 9), (long, 90)):
            write_events(herd.home / "state/herd-hooks" / state_dir(herd.socket).name, _records(days))
            herd.start()
        results = {}
        for name, arguments in COMMANDS.items():
            times = [[_milliseconds(herd, arguments) for herd in (short, long)] for _ in range(rounds)]
            few, many = map(statistics.median, zip(*times, strict=True))
            results[name] = {"9 days ms": few, "90 days ms": many, "ratio": many / few}
    return results
