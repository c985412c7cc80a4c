"""Take `send /compact` as the answer to a full context. As a task it would wait behind those that are stuck."""

from dataclasses import replace

from herd_hooks.engine.act import answers
from herd_hooks.engine.events import Answer, Reply
from herd_hooks.engine.observe import stops
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.tasks import holds, life, queue


def take_command(ctx: Context, pane: Pane) -> None:
    """Called with each steady capture. The stop's answer types the task's text, and with that the task is done."""
    profile = pane.view.interface
    for question in stops.find(ctx, pane, "context"):
        if question.claim or not (profile and question.takes_text):
            return
        if pane.memory.is_queue_cancelled or holds.keyboard_blocker(pane):
            return
        if task := next((each for each in queue.waiting(pane) if each.text.strip() == profile.compact), None):
            queue.call_off(ctx, pane, "it answers the stop", task.id)
            answers.take_answer(ctx, pane, question, Answer(question.id, "cli", Reply(text=profile.compact), ""))
            if question.claim:
                life.move(ctx, pane, replace(task, began_at=ctx.now.wall, check=None, tries=1), "done")
