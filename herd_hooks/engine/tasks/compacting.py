"""Take `send /compact` as the answer to a full context. As a task it would wait behind those that are stuck."""

from herd_hooks.engine.act import answers
from herd_hooks.engine.events import Answer, Reply
from herd_hooks.engine.observe import stops
from herd_hooks.engine.state.context import Context
from herd_hooks.engine.state.pane import Pane
from herd_hooks.engine.tasks import holds, orders, queue


def take_command(ctx: Context, pane: Pane) -> None:
    """Called with each steady capture. The task leaves the queue, and the stop's answer types its text."""
    profile = pane.view.interface
    for question in stops.find(ctx, pane, "context"):
        if question.claim or not (profile and question.takes_text):
            return
        if pane.memory.is_queue_cancelled or holds.keyboard_blocker(pane):
            return
        if task := next((each for each in queue.waiting(pane) if each.text.strip() == profile.compact), None):
            orders.remove(ctx, task.id)
            answers.take_answer(ctx, pane, question, Answer(question.id, "cli", Reply(text=profile.compact), ""))
