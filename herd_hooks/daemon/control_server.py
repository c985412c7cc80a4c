"""The control socket: what the command line and the dashboard can ask of the daemon."""

import asyncio
import base64
import contextlib
import json
import os
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

import orjson

from herd_hooks import __version__
from herd_hooks.daemon import hooks, inbox, queue
from herd_hooks.daemon.addressing import find_host
from herd_hooks.daemon.driver import Driver
from herd_hooks.daemon.fifos import Fifos
from herd_hooks.daemon.journal import Journal
from herd_hooks.daemon.optional import OptionalParts
from herd_hooks.daemon.pane_tracker import PaneTracker
from herd_hooks.daemon.probe import probe
from herd_hooks.daemon.reloader import Reloader
from herd_hooks.engine.events import Cancel, Declared, Noticed, Rearm, Tick
from herd_hooks.engine.status_types import PaneStatus
from herd_hooks.errors import HerdError, NeedsForceError
from herd_hooks.rules.values import STATES
from herd_hooks.system.machine.waiting import await_for
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.bindings import bind_keys

if TYPE_CHECKING:
    from herd_hooks.daemon.hosts.feed import Feed

Message = dict[str, Any]
Push = Callable[[Message], None]

_MOST_UNSENT = 8 << 20
_CAPTURE_WITHIN = 2


class ControlServer:
    def __init__(
        self,
        about: Message,
        driver: Driver,
        tracker: PaneTracker,
        fifos: Fifos,
        batches: Batches,
        journal: Journal,
        optional: OptionalParts,
        reloader: Reloader,
    ) -> None:
        self._about = {"pid": os.getpid(), "version": __version__, **about}
        self._driver, self._tracker, self._fifos = driver, tracker, fifos
        self._batches, self._journal, self._optional, self._reloader = batches, journal, optional, reloader
        self._feeds: list[Feed] = []
        self._under_way: list[float] = []  # the time limits of other hosts' requests

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        def push(message: Message) -> None:
            if writer.transport.get_write_buffer_size() > _MOST_UNSENT:
                writer.transport.abort()  # a client that has stopped reading must not grow the daemon
            elif not writer.is_closing():
                writer.write(orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE))

        try:
            asked = orjson.loads(await reader.readline())
            with contextlib.ExitStack() as until_served:
                await self._serve(asked, reader, push, until_served)
        except HerdError as error:
            push({"error": str(error), "needs_force": isinstance(error, NeedsForceError)})
        except (ValueError, KeyError, TypeError):
            push({"error": "the daemon does not understand the request; run `herd-hooks start` to replace it"})
        except (OSError, asyncio.CancelledError):
            pass
        finally:
            writer.close()

    async def _serve(
        self, asked: Message, reader: asyncio.StreamReader, push: Push, until: contextlib.ExitStack
    ) -> None:
        host, asked = find_host(asked, self._driver.engine, self._optional.hub)
        if host and self._optional.hub:
            from herd_hooks.daemon.hosts.routing import relay

            await relay(self._optional.hub, host, asked, push, reader)
            return
        if "limit" in asked and asked["request"] != "fate":
            from herd_hooks.system.remote.wire import refuse_if_late

            refuse_if_late(asked)
            self._under_way.append(asked["limit"])
            until.callback(self._under_way.remove, asked["limit"])
        match asked["request"]:
            case "watch" | "events" | "record":
                self._subscribe(asked, push, until)
                await reader.read(1)
            case "answer":
                push({})  # which lifts the client's time limit
                push(await inbox.answer(self._driver.engine, self._driver.tickets, self._journal, asked))
            case "wait":
                push({})
                await queue.while_client_stays(reader, self._wait(asked, push))
            case "link":
                from herd_hooks.daemon.hosts.feed import Feed

                push({"daemon": self._optional.identity, "server": self._about["server"]})
                await Feed(self._driver.engine, self._journal, self._own_status, push, self._feeds).serve(
                    reader, self._driver.changes
                )
            case "fate":
                from herd_hooks.daemon.hosts.outcome import look_up_outcome

                push({})
                push(
                    await look_up_outcome(
                        self._driver.engine, self._journal, self._batches.tmux.socket, self._under_way, asked
                    )
                )
            case _:
                push(await self._reply(asked))

    async def _reply(self, asked: Message) -> Message:
        driver, hub = self._driver, self._optional.hub
        match asked["request"]:
            case "status":
                return self._status(asked)
            case "hosts":
                if hub and asked.get("retry"):
                    await hub.try_all()
                return {"hosts": hub.describe() if hub else []}
            case "inbox":
                driver.feed(Tick())
                own = inbox.list_questions(driver.engine)
                return {"questions": hub.with_questions(own), "hosts": hub.describe()} if hub else {"questions": own}
            case "queue":
                own = list(map(dict, driver.engine.queue()))
                return (
                    {"queue": hub.with_queue(own), "hosts": hub.describe()}
                    if hub and asked.get("all")
                    else {"queue": own}
                )
            case "dequeue":
                return queue.remove(driver.engine, driver.feed, asked["ids"])
            case "send":
                panes = [await self._captured(pane) for pane in dict.fromkeys(asked["panes"])]
                return await queue.send(
                    driver.engine,
                    driver.saver,
                    [await self._pane(pane) for pane in panes],
                    asked["text"],
                    asked.get("ids"),
                )
            case "rearm":
                panes = [await self._pane(asked["pane"])] if asked.get("pane") else driver.engine.pane_ids()
                rearmed = [{"pane": pane, "rule": rule} for pane in panes for rule in driver.engine.held_back(pane)]
                for pane in panes:
                    driver.feed(Rearm(pane))
                return {"rearmed": rearmed}
            case "refresh":
                await self._reloader.refresh()
                await self._tracker.reconcile()
                await self._until_captured(driver.engine.pane_ids())
                return {}
            case "bind":
                await bind_keys(self._batches)
                return {}
            case "why":
                return self._with_cause(driver.engine.explain(await self._captured(asked["pane"])))
            case "signal":
                if asked["state"] not in STATES:
                    raise HerdError(f"{asked['state']!r} is not a state; use one of {', '.join(STATES)}")
                pane = await self._pane(asked["pane"])
                driver.feed(Declared(pane, asked["state"], json.dumps(asked.get("data") or {})))
                return {}
            case "hook":
                await self._meet_agent(asked["agent"], asked["pane"])
                return {"approves": await hooks.take_report(driver.engine, driver.feed, driver.tickets, asked)}
            case "probe":
                return await probe(self._batches, self._fifos, asked["pane"])
            case "cancel":
                panes = [await self._pane(asked["pane"])] if asked.get("pane") else driver.engine.pane_ids()
                cancelled = [
                    {"pane": pane, "rule": job["rule"]} for pane in panes for job in driver.engine.pending(pane)
                ]
                for pane in panes:
                    driver.feed(Cancel(pane))
                return {"cancelled": cancelled}
        raise KeyError

    def _status(self, asked: Message) -> Message:
        status, hub = {"daemon": self._about} | self._own_status(), self._optional.hub
        if not asked.get("all"):
            return status
        return hub.with_status(status) if hub else status | {"hosts": []}

    def _own_status(self, panes: Collection[str] | None = None) -> Message:
        engine = self._driver.engine
        self._driver.feed(Tick())
        broken_files = [str(problem) for problem in self._reloader.loaded.problems if not problem.is_warning]
        return {
            "summary": engine.summary(),
            "modes": sorted(engine.config.modes),
            "timed": [each.as_json() for each in self._driver.capturer.timed.changes],
            "problems": [*broken_files, *self._driver.notifier.problems()],
            "panes": list(map(self._with_cause, engine.status(panes))),
            "questions": inbox.list_questions(self._driver.engine),
            "queue": engine.queue(),
        }

    def _with_cause(self, report: PaneStatus) -> Message:
        return dict(report) | {"unwatched": self._tracker.causes.get(report["pane"])}

    async def _pane(self, pane: str) -> str:
        """Wait until the pane has been read: an agent's first hook can run before that."""
        if pane not in self._driver.engine:
            await self._tracker.reconcile()
        if not await await_for(lambda: self._driver.engine.has_read(pane), 0.5):
            raise HerdError(f"no pane {pane!r}; `herd-hooks status` lists them")
        return pane

    async def _captured(self, pane: str) -> str:
        self._driver.feed(Noticed(await self._pane(pane)))
        await self._until_captured([pane])
        return await self._pane(pane)

    async def _meet_agent(self, agent: str, pane: str | None) -> None:
        """The agent of a hook may have only just started. Or the pane that it names has closed long ago."""
        if pane and all(each.pane != pane for each in self._driver.engine.occupants(agent)):
            await self._tracker.reconcile()
            if pane in self._driver.engine:
                await self._captured(pane)

    async def _wait(self, asked: Message, push: Push) -> None:
        pane = await self._captured(asked["pane"])
        push(await queue.wait(self._driver.engine, self._driver.changes, pane, asked["states"], asked["seconds"]))

    async def _until_captured(self, panes: list[str]) -> None:
        def have_all_been_seen() -> bool:
            panes[:] = filter(self._driver.engine.is_capturing, panes)
            return not panes

        await await_for(have_all_been_seen, _CAPTURE_WITHIN, every=0.005)

    def _subscribe(self, asked: Message, push: Push, until: contextlib.ExitStack) -> None:
        def on_status() -> None:
            push({"status": self._status(asked)})

        def on_entry(entry: Message) -> None:
            push({"log": entry})

        def on_bytes(data: bytes) -> None:
            push({"bytes": base64.b64encode(data).decode()})

        if asked["request"] != "record":
            self._journal.listeners.add(on_entry)
            until.callback(self._journal.listeners.discard, on_entry)
        if asked["request"] != "record" and asked.get("all"):
            until.enter_context(self._driver.changes.remote_entry.calling(on_entry))
        if asked["request"] == "events":
            push({})
        elif asked["request"] == "watch":
            until.enter_context(self._driver.changes.gathered.calling(on_status))
            on_status()
        elif (pane := asked["pane"]) in self._fifos:
            until.callback(self._fifos.tap(pane, on_bytes))
            push({"recording": pane})
        else:
            raise HerdError(f"{pane} has no pipe: {self._tracker.causes.get(pane, 'see `herd-hooks doctor`')}")
