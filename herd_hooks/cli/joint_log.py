"""The logs of several hosts as one. Each host keeps its own, so they are read over the links."""

import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import asdict, replace

from herd_hooks.client import requests
from herd_hooks.client.asking import ask_each, linked_hosts
from herd_hooks.client.log_query import LogQuery
from herd_hooks.errors import HerdError
from herd_hooks.log.entries import Entry, entry_epoch
from herd_hooks.store.log_reader import LogReader
from herd_hooks.system.machine.places import state_dir
from herd_hooks.text.naming import split_address

_RETRY_AFTER = 1
_MOST_BATCHES_WAITING = 1000


class JointLog:
    def __init__(self, socket: str, query: LogQuery, everywhere: bool) -> None:
        self._socket, self._is_everywhere = socket, everywhere and not query.panes
        self._new: queue.Queue[list[Entry]] = queue.Queue(_MOST_BATCHES_WAITING)
        hosts = linked_hosts(socket)
        self._queries = _by_host(query, hosts) if query.panes else dict.fromkeys([None, *hosts], query)

    @property
    def hosts(self) -> list[str]:
        return list(filter(None, self._queries))

    def last(self, count: int | None, follow: bool) -> list[Entry]:
        """Oldest first. A host that was named must answer; of `--all`, one that does not gets only a warning."""
        histories: dict[str | None, Future[list[Entry]]] = {host: Future() for host in self._queries}
        for host, history in histories.items():
            threading.Thread(target=self._read, args=(host, history, count, follow), daemon=True).start()
        entries = []
        for host, history in histories.items():
            if host and self._is_everywhere and isinstance(error := history.exception(), HerdError):
                _say(str(error))
            else:
                entries += history.result()
        entries.sort(key=entry_epoch)
        return entries if count is None else entries[max(0, len(entries) - count) :]

    def follow(self) -> Iterator[list[Entry]]:
        """New entries as they arrive; an empty batch about each second while all is quiet."""
        while True:
            try:
                yield self._new.get(timeout=1)
            except queue.Empty:
                yield []

    def _read(self, host: str | None, history: Future[list[Entry]], count: int | None, follow: bool) -> None:
        try:
            if host:
                self._read_remote(host, history, count, follow)
                return
            reader = LogReader(state_dir(self._socket), self._queries[None].as_filter(self._socket))
            history.set_result(reader.last(count))
            if follow:
                for entries in reader.follow():
                    self._new.put(entries)
        except Exception as error:
            if history.done():
                _say(f"{host or 'this host'}'s log is no longer followed: {error}")
            else:
                history.set_exception(error)

    def _read_remote(self, host: str, history: Future[list[Entry]], count: int | None, follow: bool) -> None:
        """After a break it goes on from the last entry that came, so that none is lost or doubled."""
        query, began = self._queries[host], time.time()
        latest: list[Entry] = []  # those of the last moment
        is_lost = False

        def take(entries: list[Entry], deliver: Callable[[list[Entry]], None]) -> None:
            nonlocal latest
            deliver(entries)
            if entries:
                latest = [each for each in (*latest, *entries) if each.get("time") == entries[-1].get("time")]

        while True:
            try:
                old: list[Entry] | None = []
                for reply in ask_each(self._socket, requests.Log(asdict(query), count, follow, host=host)):
                    entries = [each | {"host": host} for each in reply["entries"]]
                    if old is None:
                        take(entries, self._new.put)
                    elif entries:
                        old += [each for each in entries if each not in latest]
                    else:
                        if is_lost:
                            _say(f"{host} is back")
                        take(old, self._new.put if history.done() else history.set_result)
                        old, is_lost = None, False
                if not follow and old is None:
                    return
                raise HerdError(f"the link to {host} has closed")
            except HerdError as error:
                if not history.done():
                    history.set_exception(error)
                elif not is_lost:
                    _say(f"{error}; its entries will follow once it is back")
                if not follow:
                    return
            is_lost, count = True, None
            since = max(entry_epoch(latest[-1]), query.since or 0) if latest else query.since or began
            query = replace(query, since=since)
            time.sleep(_RETRY_AFTER)


def _by_host(query: LogQuery, known: list[str]) -> dict[str | None, LogQuery]:
    """`build/` is all of that host's log. A session here may have a slash in its name too."""
    targets: dict[str | None, list[str]] = {}
    for target in query.panes:
        host, _, rest = target.partition("/")
        is_remote = "/" in target and (host in known or split_address(target)[1].startswith("%"))
        targets.setdefault(host if is_remote else None, []).append(rest if is_remote else target)
    return {host: replace(query, panes=() if "" in panes else panes) for host, panes in targets.items()}


def _say(text: str) -> None:
    print(f"herd-hooks: {text}", file=sys.stderr, flush=True)
