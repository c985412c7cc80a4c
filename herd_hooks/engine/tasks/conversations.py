"""Follow which conversation is in a pane. Tasks belong to it, so none goes to the next program there."""

from dataclasses import replace

from herd_hooks.engine.effects import Changed, SaveWork
from herd_hooks.engine.facts import process_of
from herd_hooks.engine.observe.capture_schedule import capture_at
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.state.records import Turn
from herd_hooks.engine.tasks import queue
from herd_hooks.engine.work import Conversation

_NAMES_ITSELF_WITHIN = 10  # an agent may write its id a moment after it has drawn its screen


def follow(ctx: Context, pane: Pane, last_turn: Turn) -> None:
    """Begin or end the pane's conversation, by what the latest capture shows."""
    agent, program = None if pane.facts.dead else pane.view.agent, pane.facts.program.identity
    if (known := pane.work.conversation) and not (agent and _goes_on(pane, known, last_turn)):
        end(ctx, pane, "its agent has gone")
    if not agent:
        return
    known = pane.work.conversation
    current = known or Conversation(f"c{ctx.new_token()}", agent, pane.facts.path, pane.id, program, ctx.now.wall)
    current = _identified(ctx, pane, replace(current, agent=agent, program=program, folder=pane.facts.path))
    if current != known:
        _keep(ctx, pane, current)
    if pane.view.interface is None:
        queue.give_back(ctx, pane, f"there is no profile for {agent} any more")


def _identified(ctx: Context, pane: Pane, conversation: Conversation) -> Conversation:
    """Take up what is known of its process. An id gives way only to another, as after `/clear`."""
    if (identity := pane.facts.identity) is None:
        return conversation
    if identity.session is None and ctx.now.wall < conversation.began_at + _NAMES_ITSELF_WITHIN:
        capture_at(ctx, pane, ctx.now.steady + 2)
    session = identity.session or conversation.session
    transcript = identity.transcript or (conversation.transcript if session == conversation.session else None)
    return replace(conversation, launch=identity.launch, session=session, transcript=transcript)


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
    ctx.effects += (SaveWork(conversation), Changed(pane.id))
