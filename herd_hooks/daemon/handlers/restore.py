"""The requests about lost agents."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from herd_hooks.client import replies, requests
from herd_hooks.daemon.handlers.serving import handles
from herd_hooks.daemon.restorer import Restorer
from herd_hooks.daemon.state_saver import StateSaver
from herd_hooks.engine.events import Event, Restoring
from herd_hooks.engine.queries import Queries
from herd_hooks.engine.status_types import LostAgent
from herd_hooks.engine.work import FORGOTTEN
from herd_hooks.errors import HerdError
from herd_hooks.store.database import StoreError

_POLL = 0.2


@dataclass(frozen=True, kw_only=True)
class RestoreHandlers:
    engine: Queries
    feed: Callable[[Event], object]
    restorer: Restorer
    saver: StateSaver

    @handles
    async def lost(self, asked: requests.Lost) -> replies.LostAgents:
        return {"agents": self.engine.describe_lost()}

    @handles
    async def restore(self, asked: requests.Restore) -> replies.LostAgents:
        """The reply has each agent with the pane that it is back in, or else with its trouble."""
        chosen = self._choose(asked.ids)
        found = [lost for each in chosen if (lost := self.engine.find_lost(each["id"]))]
        for lost in found:
            self.feed(Restoring(lost.conversation.id, "wanted"))
        while any(lost.is_wanted and self.engine.find_lost(lost.conversation.id) is lost for lost in found):
            await asyncio.sleep(_POLL)
        for agent, lost in zip(chosen, found, strict=True):
            agent["pane"], agent["trouble"] = lost.back_in, None if lost.back_in else lost.conversation.trouble
        return {"agents": chosen}

    @handles
    async def forget(self, asked: requests.ForgetLost) -> replies.LostAgents:
        chosen = self._choose(asked.ids)
        for each in chosen:
            self.feed(Restoring(each["id"], "forgotten", FORGOTTEN))
        await self.saver.sync()
        return {"agents": chosen}

    @handles
    async def claim(self, asked: requests.ClaimLost) -> replies.Claimed:
        """The claim is stored first, so that a later daemon does not start the agent again."""
        claimed = await self.restorer.claim(self._choose([asked.id])[0]["id"], asked.pid, asked.path)
        with contextlib.suppress(StoreError):  # a full disk must not keep it away, and the daemon has warned
            await self.saver.sync()
        return claimed

    def _choose(self, ids: Sequence[str] | None) -> list[LostAgent]:
        """By our id or by the agent's own. None stands for all."""
        every = self.engine.describe_lost()
        named = {name: each for each in every for name in (each["id"], each["conversation"])}
        if unknown := [name for name in ids or () if name not in named]:
            raise HerdError(f"{unknown[0]!r:.80} is not a lost agent; `herd-hooks restore` lists them")
        return every if ids is None else list({named[name]["id"]: named[name] for name in ids}.values())
