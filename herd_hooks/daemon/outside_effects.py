"""The effects that reach beyond the pane: programs, people and LLMs. None of them can hold up another pane."""

import asyncio
from typing import TYPE_CHECKING

from herd_hooks.daemon.journal import Journal
from herd_hooks.engine.effects import AskLlm, Menu, Run, Signal
from herd_hooks.engine.events import Finished, LlmAnswered
from herd_hooks.errors import HerdError
from herd_hooks.log import events as logged
from herd_hooks.rules.settings import LlmSettings
from herd_hooks.rules.tmux_actions import aimed_at
from herd_hooks.system.actions import RUN_TIME_LIMIT, run_program, write_signal
from herd_hooks.system.tmux import menus
from herd_hooks.system.tmux.batch import Batches
from herd_hooks.system.tmux.client import TmuxError, command

if TYPE_CHECKING:
    from herd_hooks.system.llm.client import LlmClient


class OutsideEffects:
    def __init__(self, batches: Batches, journal: Journal) -> None:
        self._batches, self._journal = batches, journal
        self._llms: dict[LlmSettings, LlmClient] = {}
        self._one_menu = asyncio.Lock()

    async def run(self, run: Run) -> Finished:
        if run.kind == "run":
            return Finished(run.pane, run.token, await run_program(run, self._batches.tmux.socket))
        try:
            await self._batches.run(command(*aimed_at(run.argv, run.pane)), strict=True, limit=RUN_TIME_LIMIT)
        except TmuxError as error:
            return Finished(run.pane, run.token, str(error))
        return Finished(run.pane, run.token)

    async def ask_person(self, menu: Menu) -> Finished:
        try:
            async with self._one_menu:
                return Finished(menu.pane, menu.token, answer=await menus.ask(self._batches, menu))
        except TmuxError as error:
            return Finished(menu.pane, menu.token, str(error))

    async def ask_llm(self, settings: LlmSettings | None, call: AskLlm) -> LlmAnswered:
        if settings is None:
            return LlmAnswered(call.pane, call.key, "no LLM is set up")
        if settings not in self._llms:
            from herd_hooks.system.llm.client import LlmClient

            self._llms = {settings: LlmClient(settings)}  # calls under way keep the one before alive
        try:
            return LlmAnswered(
                call.pane, call.key, await self._llms[settings].ask(call.question, call.status, call.text)
            )
        except HerdError as error:
            return LlmAnswered(call.pane, call.key, str(error))

    def signal(self, folder: str | None, declared: Signal) -> None:
        try:
            if folder:
                write_signal(folder, declared)
        except OSError as error:
            self._journal.log_once(logged.Error(f"cannot write to `signal_dir` {folder}: {error.strerror}; create it"))

    async def close(self) -> None:
        for client in self._llms.values():
            await client.close()
