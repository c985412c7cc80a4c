"""The control socket: what the command line and the dashboard can ask of the daemon."""

import asyncio
import base64
import contextlib
import json
import os
from collections.abc import Callable
from typing import Any

import orjson

from herd_hooks import __version__
from herd_hooks.daemon import hooks, inbox, messages
from herd_hooks.daemon.driver import Driver
from herd_hooks.daemon.fifos import Fifos
from herd_hooks.daemon.pane_tracker import PaneTracker
from herd_hooks.daemon.probe import probe
from herd_hooks.daemon.publisher import Publisher
from herd_hooks.daemon.reloader import Reloader
from herd_hooks.engine.events import Cancel, Declared, Noticed, Rearm, Tick
from herd_hooks.errors import HerdError, NeedsForceError
from herd_hooks.rules.values import STATES
from herd_hooks.system.host.waiting import await_for
from herd_hooks.system.tmux.bindings import bind_keys

Message = dict[str, Any]
Push = Callable[[Message], None]

_MOST_UNSENT = 8 << 20
_LOOK_WITHIN = 2


class ControlServer:
    def __init__(
        self,
        about: Message,
        driver: Driver,
        tracker: PaneTracker,
        fifos: Fifos,
        publisher: Publisher,
        reloader: Reloader,
    ) -> None:
        self._about = {"pid": os.getpid(), "version": __version__, **about}
        self._driver, self._tracker, self._fifos = driver, tracker, fifos
        self._publisher, self._reloader = publisher, reloader

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        def push(message: Message) -> None:
            if writer.transport.get_write_buffer_size() > _MOST_UNSENT:
                writer.transport.abort()  # a client that has stopped reading must not grow the daemon
            elif not writer.is_closing():
                writer.write(orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE))

        try:
            asked = orjson.loads(await reader.readline())
            with contextlib.ExitStack() as subscriptions:
                if asked["request"] in ("watch", "events", "record"):
                    self._subscribe(asked, push, subscriptions)
                    await reader.read(1)
                elif asked["request"] == "answer":
                    push({})  # which lifts the client's time limit
                    push(await inbox.answer(self._driver, asked))
                elif asked["request"] == "wait":
                    push({})
                    await self._wait(asked, reader, push)
                else:
                    push(await self._reply(asked))
        except HerdError as error:
            push({"error": str(error), "needs_force": isinstance(error, NeedsForceError)})
        except (ValueError, KeyError, TypeError):
            push({"error": "the daemon does not understand the request; run `herd-hooks start` to replace it"})
        except (OSError, asyncio.CancelledError):
            pass
        finally:
            writer.close()

    async def _reply(self, asked: Message) -> Message:
        driver = self._driver
        match asked["request"]:
            case "status":
                return self._status()
            case "inbox":
                driver.feed(Tick())
                return {"questions": inbox.list_questions(driver)}
            case "queue":
                return {"queue": driver.engine.queue()}
            case "dequeue":
                return messages.remove(driver, asked["ids"])
            case "send":
                panes = [await self._looked_at(pane) for pane in dict.fromkeys(asked["panes"])]
                return messages.send(driver, [await self._pane(pane) for pane in panes], asked["text"])
            case "rearm":
                panes = [await self._pane(asked["pane"])] if asked.get("pane") else driver.engine.pane_ids()
                rearmed = [{"pane": pane, "rule": rule} for pane in panes for rule in driver.engine.held_back(pane)]
                for pane in panes:
                    driver.feed(Rearm(pane))
                return {"rearmed": rearmed}
            case "refresh":
                await self._reloader.refresh()
                await self._tracker.reconcile()
                await self._until_looked(driver.engine.pane_ids())
                return {}
            case "bind":
                await bind_keys(driver.batches)
                return {}
            case "why":
                return self._with_cause(driver.engine.explain(await self._looked_at(asked["pane"])))
            case "signal":
                if asked["state"] not in STATES:
                    raise HerdError(f"{asked['state']!r} is not a state; use one of {', '.join(STATES)}")
                pane = await self._pane(asked["pane"])
                driver.feed(Declared(pane, asked["state"], json.dumps(asked.get("data") or {})))
                return {}
            case "hook":
                await self._meet_agent(asked["agent"], asked["pane"])
                return {"approves": await hooks.take_report(driver, asked)}
            case "probe":
                return await probe(driver.batches, self._fifos, asked["pane"])
            case "cancel":
                panes = [await self._pane(asked["pane"])] if asked.get("pane") else driver.engine.pane_ids()
                cancelled = [
                    {"pane": pane, "rule": job["rule"]} for pane in panes for job in driver.engine.pending(pane)
                ]
                for pane in panes:
                    driver.feed(Cancel(pane))
                return {"cancelled": cancelled}
        raise KeyError

    def _status(self) -> Message:
        engine = self._driver.engine
        self._driver.feed(Tick())
        return {
            "daemon": self._about,
            "summary": engine.summary(),
            "modes": sorted(engine.config.modes),
            "timed": [each.as_json() for each in self._driver.timed.changes],
            "problems": [str(problem) for problem in self._reloader.loaded.problems if not problem.is_warning],
            "panes": list(map(self._with_cause, engine.status())),
            "questions": inbox.list_questions(self._driver),
            "queue": engine.queue(),
        }

    def _with_cause(self, report: Message) -> Message:
        return report | {"unwatched": self._tracker.causes.get(report["pane"])}

    async def _pane(self, pane: str) -> str:
        """Wait until the pane has been read: an agent's first hook can run before that."""
        if pane not in self._driver.engine:
            await self._tracker.reconcile()
        if not await await_for(lambda: self._driver.engine.has_read(pane), 0.5):
            raise HerdError(f"no pane {pane!r}; `herd-hooks status` lists them")
        return pane

    async def _looked_at(self, pane: str) -> str:
        self._driver.feed(Noticed(await self._pane(pane)))
        await self._until_looked([pane])
        return await self._pane(pane)

    async def _meet_agent(self, agent: str, pane: str | None) -> None:
        """The agent of a hook may have only just started. Or the pane that it names has closed long ago."""
        if pane and all(each.pane != pane for each in self._driver.engine.occupants(agent)):
            await self._tracker.reconcile()
            if pane in self._driver.engine:
                await self._looked_at(pane)

    async def _wait(self, asked: Message, reader: asyncio.StreamReader, push: Push) -> None:
        """Ends early if the client goes."""
        pane, states = await self._looked_at(asked["pane"]), asked["states"]
        waiting = asyncio.ensure_future(messages.wait(self._driver, self._publisher, pane, states, asked["seconds"]))
        leaving = asyncio.ensure_future(reader.read(1))
        try:
            await asyncio.wait([waiting, leaving], return_when=asyncio.FIRST_COMPLETED)
            if waiting.done():
                push(waiting.result())
        finally:
            waiting.cancel()
            leaving.cancel()

    async def _until_looked(self, panes: list[str]) -> None:
        def have_all_been_seen() -> bool:
            panes[:] = filter(self._driver.engine.is_looking, panes)
            return not panes

        await await_for(have_all_been_seen, _LOOK_WITHIN, every=0.005)

    def _subscribe(self, asked: Message, push: Push, until: contextlib.ExitStack) -> None:
        def on_status() -> None:
            push({"status": self._status()})

        def on_entry(entry: Message) -> None:
            push({"log": entry})

        def on_bytes(data: bytes) -> None:
            push({"bytes": base64.b64encode(data).decode()})

        if asked["request"] != "record":
            self._driver.journal.listeners.add(on_entry)
            until.callback(self._driver.journal.listeners.discard, on_entry)
        if asked["request"] == "events":
            push({})
        elif asked["request"] == "watch":
            self._publisher.listeners.add(on_status)
            until.callback(self._publisher.listeners.discard, on_status)
            on_status()
        elif (pane := asked["pane"]) in self._fifos:
            until.callback(self._fifos.tap(pane, on_bytes))
            push({"recording": pane})
        else:
            raise HerdError(f"{pane} has no pipe: {self._tracker.causes.get(pane, 'see `herd-hooks doctor`')}")
