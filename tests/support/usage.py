"""Agents' records, and the daemon's own counter over a real store."""

import asyncio
import json
import shlex
import sys
from datetime import UTC, datetime

from herd_hooks.daemon.committer import Committer
from herd_hooks.daemon.usage.counting import Counter, Followed
from herd_hooks.engine.facts import Checkout
from herd_hooks.engine.usage import Subject
from herd_hooks.engine.work import Conversation
from herd_hooks.store.database import Store
from herd_hooks.system.usage.finding import Finder
from herd_hooks.system.usage.prices import ListPrices
from tests.support.simulation import config_of

_PRICES = ListPrices()  # each model's look-up starts a process


_IDLE_CLAUDE = """
import os, time
rule = "─" * 80
os.write(1, "\\r\\n".join(["\\x1b[2J\\x1b[H● Done.", "", rule, "❯\\xa0", rule, "  ? for shortcuts\\x1b[4;3H"]).encode())
time.sleep(3600)
"""


def start_idle_claude(herd, session):
    """Returns its pane, and the place of its transcript."""
    if not (program := herd.home / "claude").exists():  # another pane may be reading it
        program.write_text(_IDLE_CLAUDE, encoding="utf-8")
    pane = herd.pane(f"exec {shlex.join([sys.executable, '-IS', str(program), '--resume', session])}")
    return pane, herd.home / f".claude/projects/shop/{session}.jsonl"


def claude_row(number, output=10, *, model="claude-sonnet-4-5", at=None, text="Done.", **usage):
    when = datetime.fromtimestamp(at, UTC) if at else datetime.now(UTC)
    message = {"id": f"msg_{number}", "role": "assistant", "model": model, "content": [{"type": "text", "text": text}]}
    message["usage"] = {"input_tokens": 1000, "output_tokens": output, **usage}
    row = {"type": "assistant", "timestamp": when.isoformat(), "requestId": f"req_{number}", "message": message}
    return json.dumps(row) + "\n"


def append(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(rows)


def count(state, agent, home, session, *, conversation="c1", pane="%1", has_replied=False, complete_at=0, prices=None):
    """Count as a daemon that has just started would."""
    known = Conversation(conversation, agent, "/srv/shop", pane, "1/1", 0, session)
    subject = Subject(known, known.folder, Checkout(), known.folder, False, has_replied, complete_at)
    followed = Followed(subject, config_of().profile(agent).usage, str(home))

    async def run():
        committer = Committer(Store(state))
        counter = Counter(committer, "1-1", _PRICES)
        try:
            await counter.count(followed, Finder(), prices or {})
        finally:
            committer.close()

    asyncio.run(run())
    return followed


def tokens(followed):
    bill = followed.bill
    return bill.input, bill.output, bill.cache_read, bill.cache_write
