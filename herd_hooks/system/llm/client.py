"""One question, one verdict, within one time limit."""

import asyncio
import os
from collections.abc import Mapping

from herd_hooks.rules.llm_verdict import LlmVerdict, parse_verdict
from herd_hooks.rules.settings import LlmSettings
from herd_hooks.system.llm.errors import LlmError
from herd_hooks.system.llm.program import run_program
from herd_hooks.system.llm.prompt import build_prompt
from herd_hooks.system.llm.server import Server


class LlmClient:
    """Making one does no I/O and never fails. Calls may overlap."""

    def __init__(self, settings: LlmSettings) -> None:
        self._settings = settings
        self._server = None if settings.provider == "command" else Server(settings)
        self._calls: set[asyncio.Task[str]] = set()

    async def ask(self, question: str, status: Mapping[str, str], text: str) -> LlmVerdict:
        deadline = asyncio.get_running_loop().time() + self._settings.timeout
        call = asyncio.create_task(self._complete(question, status, text, deadline))
        self._calls.add(call)
        try:
            async with asyncio.timeout_at(deadline):
                reply = await call
        except TimeoutError:
            raise LlmError(
                f"the LLM gave no verdict within {self._settings.timeout:g} s; raise llm.timeout, or use a faster model"
            ) from None
        except asyncio.CancelledError:
            if (asker := asyncio.current_task()) and asker.cancelling():
                raise
            raise LlmError("the LLM call was dropped, as its settings changed or the daemon is stopping") from None
        finally:
            self._calls.discard(call)
        try:
            return parse_verdict(reply, allow_pairs=self._server is not None)
        except ValueError as error:
            raise LlmError(
                f"the LLM's reply is no verdict: {error}; reword the rule's question, or use a stronger model"
            ) from None

    async def close(self) -> None:
        """Ends the calls under way; each raises LlmError."""
        calls, self._calls = self._calls, set()
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)

    async def _complete(self, question: str, status: Mapping[str, str], text: str, deadline: float) -> str:
        key = self._server.read_key() if self._server else os.environ.get(self._settings.api_key_env or "", "")
        # Redacting a whole scrollback would hold up other panes.
        prompt = await asyncio.to_thread(build_prompt, question, status, text, key)
        if self._server:
            return await self._server.complete(prompt, key, deadline)
        return await run_program(self._settings.command, prompt, key)
