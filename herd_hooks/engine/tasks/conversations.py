"""Follow which conversation is in a pane. Tasks belong to it, so none goes to the next program there."""

from dataclasses import replace

from herd_hooks.engine.effects import SaveWork
from herd_hooks.engine.facts import process_of
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Turn
from herd_hooks.engine.tasks import queue
from herd_hooks.engine.work import Conversation


def follow(ctx: Context, pane: Pane, last_turn: Turn) -> None:
    """Begin or end the pane's conversation, by what the latest capture shows."""
    agent, program = None if pane.facts.dead else pane.view.agent, pane.facts.program.identity
    if (known := pane.work.conversation) and not (agent and _goes_on(pane, known, last_turn)):
        end(ctx, pane, "its agent has gone")
    if not agent:
        return
    if (known := pane.work.conversation) is None:
        _keep(ctx, pane, Conversation(f"c{ctx.new_token()}", agent, pane.facts.path, pane.id, program, ctx.now.wall))
    elif (known.agent, known.program) != (agent, program):
        _keep(ctx, pane, replace(known, agent=agent, program=program, folder=pane.facts.path))
    if pane.view.interface is None:
        queue.give_back(ctx, pane, f"there is no profile for {agent} any more")


def end(ctx: Context, pane: Pane, reason: str) -> None:
    if known := pane.work.conversation:
        _keep(ctx, pane, replace(known, ended_at=ctx.now.wall, ended_because=reason))
        queue.give_back(ctx, pane, reason)


def _goes_on(pane: Pane, conversation: Conversation, last_turn: Turn) -> bool:
    """Whether it is the same agent, or a launcher has become its agent by `exec`, as Codex's does."""
    program = pane.facts.program
    if program.identity == conversation.program:
        return True
    has_begun = last_turn != Turn()
    return bool(program.agent) and not has_begun and process_of(program.identity) == process_of(conversation.program)


def _keep(ctx: Context, pane: Pane, conversation: Conversation) -> None:
    pane.work.conversation = conversation if conversation.ended_at is None else None
    ctx.effects.append(SaveWork(conversation))
