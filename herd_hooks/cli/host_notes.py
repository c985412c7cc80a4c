"""Say which hosts are missing from what a command shows."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

from herd_hooks.errors import HerdError
from herd_hooks.text.naming import counted

Host = Mapping[str, Any]


def absence_lines(hosts: Iterable[Host]) -> list[str]:
    lines = []
    for host in hosts:
        if not host["reachable"]:
            had = f" (last seen with {counted(host['questions'], 'open question')})" if host["questions"] else ""
            lines.append(f"{host['name']} cannot be reached{had}: {host['reason']}")
        lines += [f"not yet known: whether {each} arrived" for each in host["unsettled"]]
    return lines


def warn_of_unreachable(hosts: Iterable[Host]) -> None:
    for line in absence_lines(hosts):
        print(f"herd-hooks: {line}", file=sys.stderr)


def warn_of_missed(missed: Mapping[str, str]) -> None:
    for host, reason in missed.items():
        print(f"herd-hooks: {reason if reason.startswith(host) else f'{host}: {reason}'}", file=sys.stderr)


def require_reachable(name: str, hosts: Iterable[Host]) -> None:
    if (host := next((each for each in hosts if each["name"] == name), None)) is None:
        raise HerdError(f"no host {name!r}; `herd-hooks hosts` lists them")
    if not host["reachable"]:
        raise HerdError(f"{name} cannot be reached: {host['reason']}")
